/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Hot and dead pixels, and samples that are not finite. */

#include "core/analysis/sieve.h"
#include "tests/analysis/shot.h"

static void
test_hot_and_dead (void)
{
  static const int spots[][2] = { { 0, 0 },     { 383, 1 },   { 200, 63 },  { 63, 64 },
                                  { 300, 100 }, { 303, 101 }, { 340, 130 }, { 250, 200 },
                                  { 1, 254 },   { 383, 255 } };
  NdSensor sensor = camera (2e-4, 1e-6);

  set_levels (&sensor, 256, 4095);
  g_autofree float *truth = expose (ramp, &sensor);
  g_autofree float *samples = g_memdup2 (truth, PIXELS * sizeof (float));
  for (gsize i = 0; i < G_N_ELEMENTS (spots); i++)
    {
      float *sample = &samples[spots[i][1] * WIDTH + spots[i][0]];
      *sample = i == 6 ? 0 : i == 7 ? 256 : i == 3 ? *sample + 150 : 4095;
    }

  g_autoptr (NdMosaic) mosaic = wrap (samples, ND_SAMPLE_U16, NULL);
  NdSettings settings = giving (&sensor, LEVELS);
  g_autoptr (NdRecipe) recipe = analysed (mosaic, &settings);
  g_assert_cmpuint (recipe->defects->len, ==, G_N_ELEMENTS (spots));
  for (guint i = 0; i < recipe->defects->len; i++)
    {
      const NdDefect *defect = &g_array_index (recipe->defects, NdDefect, i);

      g_assert_cmpint (defect->x, ==, spots[i][0]);
      g_assert_cmpint (defect->y, ==, spots[i][1]);
      g_assert_cmpfloat_with_epsilon (defect->value, truth[defect->y * WIDTH + defect->x], 120);
    }

  settings.repair_hot_pixels = FALSE;
  g_autoptr (NdRecipe) untouched = analysed (mosaic, &settings);
  g_assert_cmpuint (untouched->defects->len, ==, 0);
}

static void
test_stuck_in_texture (void)
{
  const NdSensor sensor = camera (2e-4, 1e-6);
  g_autofree float *samples = expose (fabric, &sensor);
  guint count = 0;

  for (int i = 500; i < PIXELS; i += 997, count++)
    samples[i] = 1;
  g_autoptr (NdRecipe) recipe = examined (samples, &sensor, LEVELS);
  g_assert_cmpuint (recipe->defects->len, >=, count * 9 / 10);
  g_assert_cmpuint (recipe->defects->len, <=, count);
}

/* One pixel wide: a row, a column and a diagonal, light on dark and dark on light. */
static void
lines (int x, int y, double rgb[3])
{
  const gboolean on = (y == 41 && x > 20 && x < 300) || (x == 330 && y > 9) || x == y + 60;

  rgb[0] = rgb[1] = rgb[2] = on == (y < 128) ? 0.9 : 0.01;
}

static void
test_detail_stays (void)
{
  const Scene scenes[] = { sky, lines, fabric, chart, landscape };

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (scenes); i++)
    {
      const NdSensor sensor = camera (i % 2 ? 1e-4 : 0, i % 2 ? 1e-7 : 0);
      g_autofree float *samples = expose (scenes[i / 2], &sensor);
      g_autoptr (NdRecipe) recipe = examined (samples, &sensor, LEVELS | ND_FIELD_NOISE);

      g_assert_cmpuint (recipe->defects->len, ==, 0);
    }
}

static void
test_not_finite (void)
{
  const float gaps[] = { NAN, INFINITY, -INFINITY };
  const NdSensor sensor = camera (1e-5, 0);
  g_autofree float *truth = expose (ramp, &sensor);
  g_autofree float *samples = g_memdup2 (truth, PIXELS * sizeof (float));
  guint count = 0;

  for (int i = 0; i < PIXELS; i++)
    if (i % 211 == 0 || (i % WIDTH > 100 && i % WIDTH < 200 && i / WIDTH > 150))
      samples[i] = gaps[count++ % 3];

  g_autoptr (NdMosaic) mosaic = wrap (samples, ND_SAMPLE_FLOAT, NULL);
  for (int hot = 0; hot < 2; hot++)
    {
      NdSettings settings = giving (&sensor, 0);
      settings.repair_hot_pixels = hot;
      g_autoptr (NdRecipe) recipe = analysed (mosaic, &settings);

      assert_within (recipe->settings.sensor.shot, sensor.shot, 0.1);
      g_assert_cmpuint (recipe->defects->len, ==, count);
      for (guint i = 0; i < count; i++)
        {
          const NdDefect *d = &g_array_index (recipe->defects, NdDefect, i);
          const gboolean deep = d->x > 104 && d->x < 196 && d->y > 154;

          g_assert_false (isfinite (samples[d->y * WIDTH + d->x]));
          g_assert_cmpfloat_with_epsilon (d->value, deep ? 0 : truth[d->y * WIDTH + d->x], 0.02);
        }
    }
}

static gboolean
is_repaired (const NdRecipe *recipe, int x, int y)
{
  int u, v;

  for (guint i = 0; nd_recipe_get_defect (recipe, i, &u, &v); i++)
    if (u == x && v == y)
      return TRUE;
  return FALSE;
}

static NdSensor
camera_of (NdCfaKind kind)
{
  NdSensor sensor = camera (1e-4, 4e-7);
  const NdCfa cfa = nd_cfa_from_kind (kind);

  nd_sensor_set_cfa (&sensor, &cfa);
  set_levels (&sensor, 256, 4095);
  return sensor;
}

static void
dusk (int x, int y, double rgb[3])
{
  ramp (x, y, rgb);
  for (int c = 0; c < 3; c++)
    rgb[c] = 0.01 + rgb[c] / 10;
}

/* Rows of three pixels, as bits: pairs, neighbours of one colour, a corner, a bar and a square. */
static const int shapes[] = { 03, 011, 021, 05, 0101, 013, 07, 033 };

/* Adds `value` to a shape in every square of 24 pixels, and returns how many pixels that is. */
static guint
spoil (float *samples, float value)
{
  guint count = 0;

  for (int i = 0; i < 150; i++)
    for (int bit = 0; bit < 9; bit++)
      if (shapes[i % G_N_ELEMENTS (shapes)] >> bit & 1)
        {
          const int x = 8 + i % 15 * 24 + i % 7 + bit % 3, y = 8 + i / 15 * 24 + i % 5 + bit / 3;
          float *sample = &samples[y * WIDTH + x];

          *sample = CLAMP (*sample + value * (1 - 0.1f * (float) (bit % 4)), 0, 4095);
          count++;
        }
  return count;
}

static void
check_spoilt (NdCfaKind kind, Scene scene, float value, double share)
{
  const NdSensor sensor = camera_of (kind);
  g_autofree float *truth = expose (scene, &sensor);
  g_autofree float *samples = g_memdup2 (truth, PIXELS * sizeof (float));
  const guint count = spoil (samples, value);
  g_autoptr (NdRecipe) recipe = examined (samples, &sensor, LEVELS | ND_FIELD_NOISE);

  g_test_message ("filter %d, %g: %u of %u", kind, value, recipe->defects->len, count);
  g_assert_cmpfloat (recipe->defects->len, >=, share * count);
  for (guint i = 0; i < recipe->defects->len; i++)
    {
      const NdDefect *defect = &g_array_index (recipe->defects, NdDefect, i);
      const int at = defect->y * WIDTH + defect->x;

      g_assert_cmpfloat (samples[at], !=, truth[at]);
      g_assert_cmpfloat_with_epsilon (defect->value, truth[at], scene == dusk ? 60 : 700);
    }
}

static void
test_clusters (void)
{
  for (NdCfaKind kind = ND_CFA_BAYER; kind <= ND_CFA_MONO; kind++)
    {
      check_spoilt (kind, dusk, 600, 0.95);
      check_spoilt (kind, dusk, 8000, 0.95);
    }
}

static void
test_marked_with_zero (void)
{
  for (NdCfaKind kind = ND_CFA_BAYER; kind <= ND_CFA_MONO; kind++)
    check_spoilt (kind, fabric, -8000, 1);

  const NdSensor sensor = camera_of (ND_CFA_BAYER);
  g_autofree float *padded = expose (ramp, &sensor);
  memset (padded, 0, sizeof (float[8][WIDTH]));
  g_autoptr (NdRecipe) recipe = examined (padded, &sensor, LEVELS);
  g_assert_cmpuint (recipe->defects->len, ==, 0);
}

/* As `sky`, with stars as sharp as a good lens makes them: 1.3 to 1.7 pixels wide. */
static void
sharp_sky (int x, int y, double rgb[3])
{
  const int star = y / 16 * 24 + x / 16;
  const double dx = x % 16 - 8 - star % 5 * 0.25, dy = y % 16 - 8 - star % 3 * 0.5;
  const double width = 1.3 + star % 2 * 0.4;

  rgb[0] = rgb[1] = rgb[2] =
      0.004 + 3 * pow (0.6, star % 11) * exp2 (-4 * (dx * dx + dy * dy) / (width * width));
}

static void
test_sharp_stars_stay (void)
{
  for (NdCfaKind kind = ND_CFA_BAYER; kind <= ND_CFA_MONO; kind++)
    {
      const NdSensor sensor = camera_of (kind);
      g_autofree float *samples = expose (sharp_sky, &sensor);

      samples[32 * WIDTH + 32] = samples[32 * WIDTH + 33] = 2000;
      g_autoptr (NdRecipe) recipe = examined (samples, &sensor, LEVELS | ND_FIELD_NOISE);
      g_test_message ("filter %d: %u", kind, recipe->defects->len);
      g_assert_true (is_repaired (recipe, 32, 32) && is_repaired (recipe, 33, 32));
      g_assert_cmpuint (recipe->defects->len, ==, 2);
    }
}

static void
test_suspects (void)
{
  static const int places[] = { 50, 60, 90, 60, -1, 3, WIDTH, HEIGHT };
  const NdSensor sensor = camera_of (ND_CFA_BAYER);
  g_autofree float *samples = expose (dusk, &sensor);
  NdSettings settings = giving (&sensor, LEVELS);

  samples[60 * WIDTH + 50] += 25;
  samples[60 * WIDTH + 70] += 25;
  g_autoptr (NdMosaic) mosaic = wrap (samples, ND_SAMPLE_U16, NULL);
  nd_mosaic_set_suspects (mosaic, places, 4);
  g_autoptr (NdRecipe) recipe = analysed (mosaic, &settings);
  g_assert_true (is_repaired (recipe, 50, 60));
  g_assert_cmpuint (recipe->defects->len, ==, 1);

  settings.repair_hot_pixels = FALSE;
  g_autoptr (NdRecipe) untouched = analysed (mosaic, &settings);
  g_assert_cmpuint (untouched->defects->len, ==, 0);
}

/* Whole numbers pass a coarser sieve first, which must hold nothing back. */
static void
test_sieves_agree (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (int i = 0; i < 24; i++)
    {
      const NdCfa cfa = nd_cfa_from_kind (i % 4);
      NdSensor sensor = camera ((const double[]) { 3e-3, 3e-4, 3e-5 }[i / 8], 1e-7);
      const double range = (const double[]) { 900, 15000, 65000 }[i % 3];
      const NdSieve sieve = { 100.5f, (float) (range / 1000), (float) (16 * sensor.shot * range),
                              (float) (16 * sensor.read * range * range) };
      int total = 0;

      set_levels (&sensor, 100, 100 + range);
      nd_sensor_set_cfa (&sensor, &cfa);
      g_autofree float *samples = expose (i / 4 % 2 ? ramp : landscape, &sensor);
      for (int k = 0; k < PIXELS; k += 97)
        samples[k] =
            (float) fmin (round (samples[k] * g_rand_double_range (random, 0.5, 1.5)), 65535);

      g_autoptr (NdMosaic) whole = wrap (samples, ND_SAMPLE_U16, NULL);
      g_autoptr (NdMosaic) floats = wrap (samples, ND_SAMPLE_FLOAT, NULL);
      const NdNeighbours both[2] = { nd_neighbours_for (whole, &sensor),
                                     nd_neighbours_for (floats, &sensor) };
      for (int y = 0; y < HEIGHT; y++)
        {
          int places[2][WIDTH];
          const int count = nd_sift_row (&sieve, &both[0], y, places[0]);

          g_assert_cmpint (nd_sift_row (&sieve, &both[1], y, places[1]), ==, count);
          g_assert_cmpmem (places[0], count * sizeof (int), places[1], count * sizeof (int));
          total += count;
        }
      g_assert_cmpint (total, >, 10);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/analysis/defects/hot-and-dead", test_hot_and_dead);
  g_test_add_func ("/analysis/defects/stuck-in-texture", test_stuck_in_texture);
  g_test_add_func ("/analysis/defects/detail-stays", test_detail_stays);
  g_test_add_func ("/analysis/defects/not-finite", test_not_finite);
  g_test_add_func ("/analysis/defects/clusters", test_clusters);
  g_test_add_func ("/analysis/defects/marked-with-zero", test_marked_with_zero);
  g_test_add_func ("/analysis/defects/sharp-stars-stay", test_sharp_stars_stay);
  g_test_add_func ("/analysis/defects/suspects", test_suspects);
  g_test_add_func ("/analysis/defects/sieves-agree", test_sieves_agree);
  return g_test_run ();
}
