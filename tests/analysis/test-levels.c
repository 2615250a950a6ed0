/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Black, white and encoding. */

#include "tests/analysis/shot.h"

static void
test_bits_aligned_low_and_high (void)
{
  const double blacks[] = { 16, 64, 0, 2048, 512 };

  for (int bits = 8; bits <= 16; bits += 2)
    {
      NdSensor sensor = camera (1e-4, 1e-7);
      set_levels (&sensor, blacks[bits / 2 - 4], exp2 (bits) - 1);
      g_autofree float *samples = expose (chart, &sensor);
      const double factors[] = { 1, exp2 (16 - bits), 65535 / sensor.white };

      for (gsize f = 0; f < G_N_ELEMENTS (factors); f++)
        {
          g_autofree float *scaled = g_new (float, PIXELS);
          for (int i = 0; i < PIXELS; i++)
            scaled[i] = (float) round (samples[i] * factors[f]);

          const NdSensor result = found (scaled, &sensor, 0);
          /* Eight bits times 257 and whole 16 bits look alike, and have the same white. */
          g_assert_cmpfloat_with_epsilon (result.white, sensor.white * factors[f], 0.01);
          g_assert_cmpfloat_with_epsilon (result.black[3], sensor.black[3] * factors[f],
                                          0.002 * result.white);
          g_assert_cmpint (result.encoding, ==, ND_ENCODING_LINEAR);
        }
    }
}

static void
test_plateau (void)
{
  NdSensor sensor = camera (1e-4, 1e-7);

  set_levels (&sensor, 0, 16383);
  g_autofree float *samples = expose (ramp, &sensor);
  g_assert_cmpfloat (found (samples, &sensor, 0).white, ==, 16383);
  for (int i = 0; i < PIXELS; i++)
    samples[i] = MIN (samples[i], 13584);
  g_assert_cmpfloat (found (samples, &sensor, 0).white, ==, 13584);
}

static void
hazy (int x, int y, double rgb[3])
{
  chart (x, y, rgb);
  for (int c = 0; c < 3; c++)
    rgb[c] = 0.15 + 0.8 * rgb[c];
}

static void
test_haze_is_no_pedestal (void)
{
  NdSensor sensor = camera (1e-4, 1e-7);

  set_levels (&sensor, 0, 4095);
  g_autofree float *samples = expose (hazy, &sensor);
  g_autoptr (NdRecipe) recipe = opened (samples, &sensor, LEVELS);
  g_assert_cmpfloat (found (samples, &sensor, 0).black[0], ==, 0);
  g_assert_false (has_note (recipe, "black"));
}

static void
test_contradicted_file (void)
{
  NdSensor sensor = camera (1e-4, 1e-7);

  set_levels (&sensor, 512, 16383);
  g_autofree float *samples = expose (chart, &sensor);
  for (int black = 0; black <= 1024; black += 512)
    {
      set_levels (&sensor, black, 16383);
      g_autoptr (NdRecipe) recipe = opened (samples, &sensor, LEVELS | ND_FIELD_WB);

      g_assert_cmpfloat (recipe->settings.sensor.black[0], ==, black);
      g_assert_cmpint (has_note (recipe, "suggests 5"), ==, black == 0);
      g_assert_cmpint (has_note (recipe, "goes down to"), ==, black == 1024);
    }
}

static void
test_levels_in_the_wrong_units (void)
{
  NdSensor sensor = camera (1e-4, 1e-7);

  set_levels (&sensor, 512, 16383);
  g_autofree float *samples = expose (chart, &sensor);
  for (int i = 0; i < 3; i++)
    {
      const double factor = pow (64, i - 1);
      set_levels (&sensor, 512 * factor, 16383 * factor);
      g_autoptr (NdRecipe) recipe = examined (samples, &sensor, LEVELS);
      g_assert_cmpint (has_note (recipe, "own units"), ==, i != 1);
    }
}

static void
test_floats_keep_0_and_1 (void)
{
  const NdSensor sensor = camera (1e-2, 1e-4);
  g_autofree float *samples = expose (hazy, &sensor);

  samples[5000] = 1e30f;
  const NdSensor result = found (samples, &sensor, 0);
  g_assert_cmpfloat (result.black[0], ==, 0);
  g_assert_cmpfloat (result.white, ==, 1);
  g_assert_cmpint (result.encoding, ==, ND_ENCODING_LINEAR);
}

/* The sky stays over black and the stars under white, on any scale and with any offset. */
static void
test_star_fields (void)
{
  const double scales[] = { 1e-6, 1, 50, 60000, 1e9 }, offsets[] = { -0.05, -0.001, 0, 0.03 };
  const NdSensor sensor = camera (2e-5, 1e-6);
  g_autofree float *samples = expose (sky, &sensor);
  g_autofree float *scaled = g_new (float, PIXELS);

  for (gsize s = 0; s < G_N_ELEMENTS (scales); s++)
    for (gsize o = 0; o < G_N_ELEMENTS (offsets); o++)
      {
        float top = 0;
        for (int i = 0; i < PIXELS; i++)
          {
            scaled[i] = (float) ((samples[i] + offsets[o]) * scales[s]);
            top = MAX (top, scaled[i]);
          }

        const NdSensor result = found (scaled, &sensor, 0);
        const double range = result.white - result.black[0];
        const double green = ((0.004 + offsets[o]) * scales[s] - result.black[0]) / range;
        g_assert_cmpfloat (result.white, >=, top);
        g_assert_cmpfloat (result.white, <=, 4 * top);
        g_assert_cmpfloat (green, >, 0);
        g_assert_cmpfloat (green, <, 0.05);
        assert_within (sqrt (result.shot * green + result.read) * range, 1.04e-3 * scales[s], 0.15);
      }
}

static void
test_mosaicked_photograph (void)
{
  NdSensor sensor = camera (0, 0);

  sensor.encoding = ND_ENCODING_SRGB;
  sensor.wb[0] = sensor.wb[2] = 1;
  sensor.white = 255;
  g_autofree float *samples = expose (chart, &sensor);
  for (int pass = 0; pass < 2; pass++)
    {
      g_autoptr (NdRecipe) recipe = examined (samples, &sensor, 0);
      const NdSensor *result = &recipe->settings.sensor;

      g_assert_cmpint (result->encoding, ==, ND_ENCODING_SRGB);
      g_assert_true (has_note (recipe, "sRGB"));
      g_assert_cmpfloat (result->black[0], ==, 0);
      g_assert_cmpfloat (result->white, ==, pass ? 1 : 255);
      g_assert_cmpfloat (result->wb[0], ==, 1);
      for (int i = 0; i < PIXELS; i++)
        samples[i] /= 255;
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/analysis/levels/bits-aligned-low-and-high", test_bits_aligned_low_and_high);
  g_test_add_func ("/analysis/levels/wrong-units", test_levels_in_the_wrong_units);
  g_test_add_func ("/analysis/levels/plateau", test_plateau);
  g_test_add_func ("/analysis/levels/haze-is-no-pedestal", test_haze_is_no_pedestal);
  g_test_add_func ("/analysis/levels/contradicted-file", test_contradicted_file);
  g_test_add_func ("/analysis/levels/floats-keep-0-and-1", test_floats_keep_0_and_1);
  g_test_add_func ("/analysis/levels/star-fields", test_star_fields);
  g_test_add_func ("/analysis/levels/mosaicked-photograph", test_mosaicked_photograph);
  return g_test_run ();
}
