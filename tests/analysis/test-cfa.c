/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The colour filter's type: text, geometry, kinds, and its place in a sensor. */

#include "neural-demosaic.h"

static NdCfa
parse (const char *text)
{
  NdCfa cfa;

  g_assert_true (nd_cfa_parse (&cfa, text, NULL));
  return cfa;
}

static void
test_text (void)
{
  static const char *const same[][2] = {
    { "rggb", "RGGB" },           { "GR/BG", "GRBG" },
    { "Mono", "mono" },           { "GG/GG", "mono" },
    { "RGRG/GBGB", "RGGB" },      { "RRGGRRGGGGBBGGBB", "RRGG/RRGG/GGBB/GGBB" },
    { "RGBG/RGBG", "RGBG/RGBG" }, { "R/G/B", "R/G/B" },
  };
  static const char *const wrong[] = {
    "", "/", "RGB", "RGGX", "RG/", "/RG", "RG/GBB", "RG/G", "RG//GB", "R/G/B/R/G/B/R/G/B/R/G/B/R"
  };
  for (gsize i = 0; i < G_N_ELEMENTS (same); i++)
    {
      const NdCfa cfa = parse (same[i][0]);
      g_autofree char *text = nd_cfa_format (&cfa);
      g_assert_cmpstr (text, ==, same[i][1]);
    }
  for (gsize i = 0; i < G_N_ELEMENTS (wrong); i++)
    {
      g_autoptr (GError) error = NULL;
      NdCfa cfa;
      g_assert_false (nd_cfa_parse (&cfa, wrong[i], &error));
      g_assert_error (error, ND_ERROR, ND_ERROR_SETTINGS);
    }
}

static void
test_geometry (void)
{
  const NdCfa cfa = parse ("RGBBG/GGRBR/BRRGG");
  const NdCfa shifted = nd_cfa_shift (&cfa, -7, 4), flipped = nd_cfa_flip (&cfa, 13, 0);
  const NdCfa turned = nd_cfa_transpose (&cfa);

  g_assert_cmpint (nd_cfa_get_kind (&cfa), ==, ND_CFA_OTHER);
  for (int y = -6; y < 6; y++)
    for (int x = -6; x < 6; x++)
      {
        g_assert_cmpint (nd_cfa_colour (&shifted, x + 7, y - 4), ==, nd_cfa_colour (&cfa, x, y));
        g_assert_cmpint (nd_cfa_colour (&flipped, 12 - x, y), ==, nd_cfa_colour (&cfa, x, y));
        g_assert_cmpint (nd_cfa_colour (&turned, y, x), ==, nd_cfa_colour (&cfa, x, y));
      }
}

static void
test_every_phase (void)
{
  for (NdCfaKind kind = 0; kind < ND_CFA_OTHER; kind++)
    for (int i = 0; i < 36 * 8; i++)
      {
        const NdCfa cell = nd_cfa_from_kind (kind), cut = nd_cfa_shift (&cell, i % 6, i / 6 % 6);
        const NdCfa flipped = nd_cfa_flip (&cut, i / 36 & 1 ? 101 : 0, i / 36 & 2 ? 50 : 0);
        const NdCfa cfa = i / 36 & 4 ? nd_cfa_transpose (&flipped) : flipped;
        const NdCfaGrid grid = nd_cfa_get_grid (&cfa);
        const NdCfa placed =
            nd_cfa_shift (&cell, grid.phase_x + grid.shift_x, grid.phase_y + grid.shift_y);
        NdSensor given = { 0 }, copy = { 0 };

        g_assert_cmpint (nd_cfa_get_kind (&cfa), ==, kind);
        g_assert_true (nd_cfa_equal (&placed, &cfa));
        g_assert_cmpint ((grid.phase_x | grid.phase_y) & 1, ==, 0);

        nd_sensor_set_cfa (&given, &cfa);
        nd_sensor_copy_fields (&copy, &given, ND_FIELD_PATTERN);
        const NdCfa kept = nd_sensor_get_cfa (&copy);
        g_assert_true (nd_cfa_equal (&kept, &cfa));
        g_assert_cmpint (copy.pattern, <=, ND_PATTERN_BGGR);
      }
}

static void
test_bayer_stays_a_pattern (void)
{
  static const char *const names[] = { "RGGB", "GRBG", "GBRG", "BGGR" };

  for (NdPattern pattern = 0; pattern <= ND_PATTERN_BGGR; pattern++)
    {
      const NdCfa mono = parse ("mono"), cfa = parse (names[pattern]);
      const NdSensor old = { .known = ND_FIELD_PATTERN, .pattern = pattern };
      const NdCfa of_old = nd_sensor_get_cfa (&old);
      NdSensor sensor = { 0 };

      nd_sensor_set_cfa (&sensor, &mono);
      nd_sensor_set_cfa (&sensor, &cfa);
      g_assert_cmpint (sensor.pattern, ==, pattern);
      g_assert_cmpmem (sensor.cell, sizeof sensor.cell, old.cell, sizeof old.cell);
      g_assert_true (nd_cfa_equal (&of_old, &cfa));
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/cfa/text", test_text);
  g_test_add_func ("/cfa/geometry", test_geometry);
  g_test_add_func ("/cfa/every-phase", test_every_phase);
  g_test_add_func ("/cfa/bayer-stays-a-pattern", test_bayer_stays_a_pattern);
  return g_test_run ();
}
