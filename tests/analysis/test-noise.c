/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The blind noise estimate. */

#include "tests/analysis/shot.h"

static double
sigma (const NdSensor *sensor, double level)
{
  return sqrt (sensor->shot * level + sensor->read);
}

static void
assert_noise (const float *samples, const NdSensor *sensor, double level, double share)
{
  const NdSensor result = found (samples, sensor, LEVELS);

  assert_within (sigma (&result, level), sigma (sensor, level), share);
}

static void
test_smooth_scenes (void)
{
  const double noises[][2] = { { 1e-6, 0 },   { 1e-5, 0 },    { 1e-5, 1e-6 }, { 1e-4, 1e-7 },
                               { 2.5e-3, 0 }, { 1e-2, 1e-4 }, { 3e-2, 1e-3 }, { 0, 1e-4 } };

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (noises); i++)
    {
      const NdSensor sensor = camera (noises[i / 2][0], noises[i / 2][1]);
      g_autofree float *samples = expose (i % 2 ? ramp : chart, &sensor);
      const NdSensor result = found (samples, &sensor, LEVELS);

      g_assert_cmpfloat_with_epsilon (result.shot, sensor.shot,
                                      0.15 * sensor.shot + sensor.read / 2);
      assert_within (sigma (&result, 0.03), sigma (&sensor, 0.03), 0.05);
      assert_within (sigma (&result, 0.4), sigma (&sensor, 0.4), 0.07);
    }
}

static void
test_texture_is_no_noise (void)
{
  const NdSensor noisy = camera (7e-4, 0), clean = camera (0, 0);
  g_autofree float *samples = expose (fabric, &noisy);
  g_autofree float *exact = expose (fabric, &clean);
  const NdSensor result = found (exact, &clean, LEVELS);

  assert_noise (samples, &noisy, 0.2, 0.15);
  /* The texture's own sigma is 0.02 at this level. */
  g_assert_cmpfloat (sigma (&result, 0.2), <, 0.003);
}

static void
test_srgb_has_encoded_units (void)
{
  NdSensor sensor = camera (0, pow (10 / 255.0, 2));

  sensor.encoding = ND_ENCODING_SRGB;
  g_autofree float *samples = expose (landscape, &sensor);
  g_assert_cmpfloat (found (samples, &sensor, LEVELS).shot, ==, 0);
  assert_noise (samples, &sensor, 0.5, 0.04);
}

static void
harsh (int x, int y, double rgb[3])
{
  ramp (x, y, rgb);
  for (int c = 0; c < 3; c++)
    rgb[c] = y < 80 ? 0 : 4 * rgb[c];
}

static void
night (int x, int y, double rgb[3])
{
  rgb[0] = rgb[1] = rgb[2] = 0.004 * x / WIDTH;
}

static void
test_clamped_and_clipped (void)
{
  NdSensor sensor = camera (1e-3, 1e-4);

  sensor.white = 4095;
  g_autofree float *samples = expose (harsh, &sensor);
  g_autofree float *dark = expose (night, &sensor);
  assert_noise (samples, &sensor, 0, 0.1);
  assert_noise (samples, &sensor, 0.7, 0.05);
  assert_noise (dark, &sensor, 0.005, 0.08);

  /* The sensor saturates under its stated white, and not quite evenly. */
  for (int i = 0; i < PIXELS; i++)
    samples[i] = MIN (samples[i], (float) (3300 + i * 7919L % 1013 % 5));
  samples[PIXELS / 2] = 4095;
  assert_noise (samples, &sensor, 0.4, 0.1);
}

static void
test_quantising_counts (void)
{
  NdSensor sensor = camera (0, 1.5e-6);

  sensor.white = 255;
  g_autofree float *samples = expose (ramp, &sensor);
  sensor.read += 1 / (12 * 255.0 * 255.0);
  assert_noise (samples, &sensor, 0.2, 0.08);
}

static void
test_heavy_tails (void)
{
  NdSensor sensor = camera (0, 1e-4);
  const NdSensor wide = camera (0, 16e-4);
  g_autofree float *samples = expose (ramp, &sensor);
  g_autofree float *tails = expose (ramp, &wide);

  for (int i = 0; i < PIXELS; i += 53)
    samples[i] = tails[i];
  sensor.read += (wide.read - sensor.read) / 53;
  assert_noise (samples, &sensor, 0.1, 0.08);
}

static void
test_what_is_not_white_noise (void)
{
  const NdSensor sensor = camera (1e-4, 1e-6);
  g_autofree float *samples = expose (ramp, &sensor);

  for (int i = 0; i < PIXELS; i++)
    {
      const int x = i % WIDTH, y = i / WIDTH;
      const float banding = 0.002f * (sinf ((float) (y * y)) + sinf ((float) (x * x)));

      samples[i] = y < 32 ? 0.25f : i % 1009 == 0 ? 1.0f : samples[i] + banding;
    }
  assert_noise (samples, &sensor, 0.2, 0.12);
}

static void
test_file_is_a_hint (void)
{
  const double factors[] = { 1.05, 1.6, 0.1, 10 };
  const NdSensor truth = camera (1e-4, 1e-6);
  g_autofree float *samples = expose (chart, &truth);

  for (gsize i = 0; i < G_N_ELEMENTS (factors); i++)
    {
      const NdSensor claim = camera (truth.shot * factors[i], truth.read * factors[i]);
      g_autoptr (NdRecipe) recipe = opened (samples, &claim, LEVELS | ND_FIELD_NOISE);

      assert_within (recipe->settings.sensor.shot, i ? truth.shot : claim.shot, i ? 0.1 : 1e-9);
      g_assert_cmpint (nd_recipe_get_origin (recipe, ND_FIELD_NOISE), ==,
                       i ? ND_ORIGIN_GUESSED : ND_ORIGIN_READ);
      g_assert_cmpint (has_note (recipe, "noise"), ==, i >= 2);
      g_assert_cmpfloat (found (samples, &claim, ND_FIELD_NOISE).shot, ==, claim.shot);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/analysis/noise/smooth-scenes", test_smooth_scenes);
  g_test_add_func ("/analysis/noise/texture-is-no-noise", test_texture_is_no_noise);
  g_test_add_func ("/analysis/noise/srgb-has-encoded-units", test_srgb_has_encoded_units);
  g_test_add_func ("/analysis/noise/clamped-and-clipped", test_clamped_and_clipped);
  g_test_add_func ("/analysis/noise/heavy-tails", test_heavy_tails);
  g_test_add_func ("/analysis/noise/quantising-counts", test_quantising_counts);
  g_test_add_func ("/analysis/noise/what-is-not-white-noise", test_what_is_not_white_noise);
  g_test_add_func ("/analysis/noise/file-is-a-hint", test_file_is_a_hint);
  return g_test_run ();
}
