/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The Bayer pattern, and pictures that have none. */

#include "tests/analysis/shot.h"

static gboolean
same_greens (NdPattern a, NdPattern b)
{
  return a == b || a == (b ^ 3);
}

static void
test_all_four (void)
{
  const Scene scenes[] = { landscape, chart, fabric, sky };
  NdSensor sensor = camera (1e-3, 1e-6);

  for (sensor.pattern = 0; sensor.pattern < 4; sensor.pattern++)
    for (gsize i = 0; i < G_N_ELEMENTS (scenes); i++)
      {
        g_autofree float *samples = expose (scenes[i], &sensor);
        g_autoptr (NdRecipe) recipe = examined (samples, &sensor, 0);

        g_assert_true (same_greens (recipe->settings.sensor.pattern, sensor.pattern));
        g_assert_true (has_note (recipe, "is a guess"));
        if (scenes[i] == landscape)
          g_assert_cmpint (recipe->settings.sensor.pattern, ==, sensor.pattern);
      }
}

static void
test_red_equals_blue_and_greens_differ (void)
{
  NdSensor sensor = camera (1e-5, 0);

  sensor.wb[2] = sensor.wb[0];
  sensor.pattern = ND_PATTERN_GBRG;
  g_autofree float *samples = expose (ramp, &sensor);
  for (int i = 0; i < PIXELS; i += 2)
    samples[i] *= i / WIDTH % 2 ? 1.0f : 1.02f;
  g_assert_true (same_greens (found (samples, &sensor, 0).pattern, sensor.pattern));
}

static void
grey_fabric (int x, int y, double rgb[3])
{
  fabric (x, y, rgb);
  rgb[0] = rgb[2] = rgb[1];
}

static void
test_grey_picture (void)
{
  for (int i = 0; i < 4; i++)
    {
      NdSensor sensor = camera (i & 1 ? 1e-3 : 0, 0);
      sensor.wb[0] = sensor.wb[2] = 1;
      g_autofree float *samples = expose (i & 2 ? ramp : grey_fabric, &sensor);
      g_autoptr (NdMosaic) mosaic = wrap (samples, ND_SAMPLE_FLOAT, NULL);
      g_autoptr (GError) error = NULL;
      const NdSettings settings = giving (&sensor, 0);

      g_assert_null (nd_analyse (mosaic, &settings, &error));
      g_assert_error (error, ND_ERROR, ND_ERROR_INPUT);
      g_assert_nonnull (strstr (error->message, "give its pattern"));

      g_autoptr (NdRecipe) given = examined (samples, &sensor, ND_FIELD_PATTERN);
      g_autoptr (NdRecipe) read = opened (samples, &sensor, ND_FIELD_PATTERN);
      g_assert_false (has_note (given, "pattern") || has_note (read, "pattern"));
    }
}

static void
one_red_thing (int x, int y, double rgb[3])
{
  grey_fabric (x, y, rgb);
  rgb[0] *= x < 80 && y < 64 ? 2 : 1;
}

static void
test_grey_scene_with_some_colour (void)
{
  NdSensor sensor = camera (1e-4, 0);

  sensor.wb[0] = sensor.wb[2] = 1;
  sensor.pattern = ND_PATTERN_GRBG;
  g_autofree float *samples = expose (one_red_thing, &sensor);
  g_assert_true (same_greens (found (samples, &sensor, 0).pattern, sensor.pattern));
}

static void
test_contradicted_file (void)
{
  NdSensor sensor = camera (1e-4, 1e-7);
  g_autofree float *samples = expose (sky, &sensor);

  for (sensor.pattern = 0; sensor.pattern < 4; sensor.pattern++)
    {
      g_autoptr (NdRecipe) recipe = opened (samples, &sensor, ND_FIELD_PATTERN);

      g_assert_cmpint (recipe->settings.sensor.pattern, ==, sensor.pattern);
      g_assert_cmpint (has_note (recipe, "contradicts"), ==,
                       !same_greens (sensor.pattern, ND_PATTERN_RGGB));
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/analysis/pattern/all-four", test_all_four);
  g_test_add_func ("/analysis/pattern/red-equals-blue-and-greens-differ",
                   test_red_equals_blue_and_greens_differ);
  g_test_add_func ("/analysis/pattern/grey-picture", test_grey_picture);
  g_test_add_func ("/analysis/pattern/grey-scene-with-some-colour",
                   test_grey_scene_with_some_colour);
  g_test_add_func ("/analysis/pattern/contradicted-file", test_contradicted_file);
  return g_test_run ();
}
