/* SPDX-License-Identifier: GPL-3.0-or-later */
/* White balance: estimated, picked, and as a temperature. */

#include "tests/analysis/shot.h"

/* Grey world would be wrong by over a half here. */
static void
lawn_with_paper (int x, int y, double rgb[3])
{
  landscape (x % 250, 100 + y, rgb);
  if (x > 100 && x < 180 && y > 50 && y < 120)
    rgb[0] = rgb[1] = rgb[2] = 0.8;
}

static void
blown_window (int x, int y, double rgb[3])
{
  chart (x, y, rgb);
  if (x > 300)
    rgb[0] = rgb[1] = rgb[2] = 5;
}

/* A dim street, with sodium lamps whose glow is far brighter than anything else. */
static void
lamps (int x, int y, double rgb[3])
{
  const double glow = 6 / pow (1 + (pow (x % 192 - 96, 2) + pow (y - 40, 2)) / 100, 2);

  chart (x, y, rgb);
  rgb[0] = rgb[0] / 30 + glow;
  rgb[1] = rgb[1] / 30 + glow * 0.45;
  rgb[2] = rgb[2] / 30 + glow * 0.1;
}

static void
test_guess_is_named (void)
{
  const NdSensor sensor = camera (1e-5, 1e-8);
  g_autofree float *samples = expose (lamps, &sensor);
  g_autoptr (NdRecipe) guessed = opened (samples, &sensor, LEVELS);
  g_autoptr (NdRecipe) recorded = opened (samples, &sensor, LEVELS | ND_FIELD_WB);

  g_assert_true (has_note (guessed, "white balance is a guess"));
  g_assert_false (has_note (recorded, "white balance"));
  for (int c = 0; c < 3; c++)
    assert_within (guessed->settings.sensor.wb[c], sensor.wb[c], 0.12);
}

static void
test_estimate (void)
{
  const Scene scenes[] = { ramp, lawn_with_paper, blown_window };
  NdSensor sensor = camera (1e-4, 1e-6);

  set_levels (&sensor, 64, 1023);
  for (gsize i = 0; i < G_N_ELEMENTS (scenes); i++)
    {
      g_autofree float *samples = expose (scenes[i], &sensor);
      const NdSensor result = found (samples, &sensor, LEVELS);

      for (int c = 0; c < 3; c++)
        assert_within (result.wb[c], sensor.wb[c], 0.05);
    }
}

static void
assert_refused (const NdRecipe *recipe, NdRect area, const char *words)
{
  g_autoptr (GError) error = NULL;
  double wb[3];

  g_assert_false (nd_wb_from_area (recipe, &area, wb, &error));
  g_assert_nonnull (strstr (error->message, words));
}

static void
test_spot (void)
{
  const NdRect areas[] = {
    { 11, 21, 40, 33 }, { 0, 0, 1, 1 }, { -5, -5, 30, 30 }, { 201, 7, 0, 0 }
  };
  NdSensor sensor = camera (0, 0);

  set_levels (&sensor, 256, 4095);
  for (int i = 0; i < 8; i++)
    {
      sensor.pattern = i % 4;
      sensor.encoding = i / 4;
      g_autofree float *samples = expose (blown_window, &sensor);
      for (int k = PIXELS - 8 * WIDTH; k < PIXELS; k++)
        samples[k] = 256;
      g_autoptr (NdRecipe) recipe = examined (samples, &sensor, LEVELS);
      double wb[3];

      g_assert_true (nd_wb_from_area (recipe, &areas[i % 4], wb, NULL));
      for (int c = 0; c < 3; c++)
        assert_within (wb[c], sensor.wb[c], 0.005);
      assert_refused (recipe, (NdRect) { 330, 10, 9, 9 }, "clipped");
      assert_refused (recipe, (NdRect) { 10, HEIGHT - 1, 9, G_MAXINT }, "black");
      assert_refused (recipe, (NdRect) { WIDTH, 10, 9, 9 }, "outside");
    }
}

static void
test_known_lights (void)
{
  NdSensor sensor = { .wb = { 3, 1, 3 }, .matrix = { 1, 0, 0, 0, 1, 0, 0, 0, 1 } };
  const double d65[3] = { 2, 1, 1.5 };
  /* CIE illuminant A, a black body at 2856 K, is 1.8451, 0.8262, 0.2333 in linear sRGB. */
  const double tungsten[3] = { 2 * 0.8262 / 1.8451, 1, 1.5 * 0.8262 / 0.2333 };
  double kelvin, tint;

  nd_wb_to_temperature (&sensor, sensor.wb, &kelvin, &tint);
  assert_within (kelvin, 6504, 0.005);

  memcpy (sensor.daylight, d65, sizeof d65);
  nd_wb_to_temperature (&sensor, d65, &kelvin, &tint);
  assert_within (kelvin, 6504, 0.005);
  g_assert_cmpfloat_with_epsilon (tint, 9.6, 0.5);
  nd_wb_to_temperature (&sensor, tungsten, &kelvin, &tint);
  assert_within (kelvin, 2856, 0.005);
  g_assert_cmpfloat_with_epsilon (tint, 0, 0.5);
}

static void
test_temperature_round_trip (void)
{
  const NdSensor sensor = camera (0, 0);
  NdSettings settings = giving (&sensor, 0);

  settings.develop.wb_mode = ND_WB_CUSTOM;
  for (int kelvin = 2000; kelvin <= 15000; kelvin += 500)
    for (int tint = -150; tint <= 150; tint += 30)
      {
        double back_kelvin, back_tint;

        nd_wb_from_temperature (&sensor, kelvin, tint, settings.develop.wb);
        g_assert_true (nd_settings_check (&settings, NULL));
        /* Warm, green lights lie outside the colours that exist. */
        if (kelvin < 4000 && tint > 0)
          continue;
        nd_wb_to_temperature (&sensor, settings.develop.wb, &back_kelvin, &back_tint);
        assert_within (back_kelvin, kelvin, 1e-4);
        g_assert_cmpfloat_with_epsilon (back_tint, tint, 0.01);
      }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/analysis/balance/estimate", test_estimate);
  g_test_add_func ("/analysis/balance/guess-is-named", test_guess_is_named);
  g_test_add_func ("/analysis/balance/spot", test_spot);
  g_test_add_func ("/analysis/balance/known-lights", test_known_lights);
  g_test_add_func ("/analysis/balance/temperature-round-trip", test_temperature_round_trip);
  return g_test_run ();
}
