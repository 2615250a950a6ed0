/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Given over read over guessed, what must not matter, and bad input. */

#include "tests/analysis/shot.h"

static void
test_precedence (void)
{
  NdSensor file = camera (1e-4, 1e-6), user = camera (0, 0);
  g_autofree float *samples = expose (chart, &file);

  file.known = ND_FIELD_WB | ND_FIELD_WHITE;
  user.white = 2;
  g_autoptr (NdMosaic) mosaic = wrap (samples, ND_SAMPLE_FLOAT, &file);
  NdSettings settings = giving (&user, ND_FIELD_WHITE);
  settings.develop.wb_mode = ND_WB_CUSTOM;
  g_autoptr (NdRecipe) recipe = analysed (mosaic, &settings);

  g_assert_cmpfloat (recipe->settings.sensor.white, ==, 2);
  g_assert_cmpfloat (recipe->settings.sensor.wb[0], ==, file.wb[0]);
  g_assert_cmpfloat (recipe->settings.develop.wb[0], ==, 1);
  g_assert_cmpint (nd_recipe_get_origin (recipe, ND_FIELD_WHITE), ==, ND_ORIGIN_GIVEN);
  g_assert_cmpint (nd_recipe_get_origin (recipe, ND_FIELD_WB), ==, ND_ORIGIN_READ);
  g_assert_cmpint (nd_recipe_get_origin (recipe, ND_FIELD_BLACK), ==, ND_ORIGIN_GUESSED);
  g_assert_true (has_note (recipe, "uncalibrated"));

  g_autoptr (NdRecipe) again = analysed (mosaic, &recipe->settings);
  g_assert_cmpmem (&again->settings.sensor, sizeof user, &recipe->settings.sensor, sizeof user);
  g_assert_null (nd_recipe_get_notes (again)[0]);
}

static void
test_custom_gains_inform_the_network (void)
{
  const NdSensor sensor = camera (1e-4, 1e-6);
  g_autofree float *samples = expose (chart, &sensor);
  g_autoptr (NdMosaic) mosaic = wrap (samples, ND_SAMPLE_FLOAT, NULL);
  NdSettings settings = giving (&sensor, 0);

  settings.develop =
      (NdDevelop) { .wb_mode = ND_WB_CUSTOM, .wb = { 6, 2, 3 }, .space = ND_SPACE_CAMERA };
  g_autoptr (NdRecipe) recipe = analysed (mosaic, &settings);
  g_assert_cmpfloat (recipe->settings.sensor.wb[0], ==, 3);
  g_assert_cmpfloat (recipe->settings.sensor.wb[2], ==, 1.5);
  assert_within (recipe->auto_wb[0], 2, 0.1);
  g_assert_false (has_note (recipe, "uncalibrated"));
}

static void
test_nonsense_in_a_file (void)
{
  const NdSensor sensor = camera (1e-4, 1e-6), zeros = { 0 };
  g_autofree float *samples = expose (chart, &sensor);
  g_autoptr (NdRecipe) recipe = opened (samples, &zeros, ND_FIELD_WB | ND_FIELD_MATRIX);

  g_assert_true (has_note (recipe, "ignored"));
  g_assert_cmpint (nd_recipe_get_origin (recipe, ND_FIELD_MATRIX), ==, ND_ORIGIN_GUESSED);
  g_assert_true (nd_settings_check (&recipe->settings, NULL));
}

static void
test_threads_and_type_do_not_matter (void)
{
  NdSensor sensor = camera (1e-3, 1e-5);

  set_levels (&sensor, 200, 4095);
  g_autofree float *samples = expose (chart, &sensor);
  samples[9999] = samples[77777] = 4095;
  g_autoptr (NdMosaic) words = wrap (samples, ND_SAMPLE_U16, NULL);
  g_autoptr (NdMosaic) floats = wrap (samples, ND_SAMPLE_FLOAT, NULL);
  NdSettings settings = giving (&sensor, 0);
  settings.threads = 1;
  g_autoptr (NdRecipe) a = analysed (words, &settings);
  settings.threads = 5;
  g_autoptr (NdRecipe) b = analysed (floats, &settings);

  g_assert_cmpmem (&a->settings.sensor, sizeof sensor, &b->settings.sensor, sizeof sensor);
  g_assert_cmpuint (a->defects->len, >, 0);
  g_assert_cmpmem (a->defects->data, a->defects->len * sizeof (NdDefect), b->defects->data,
                   b->defects->len * sizeof (NdDefect));
}

static void
assert_fails (const float *samples, const NdSensor *file, const NdSettings *settings, int code)
{
  g_autoptr (NdMosaic) mosaic = wrap (samples, ND_SAMPLE_FLOAT, file);
  g_autoptr (GError) error = NULL;

  g_assert_null (nd_analyse (mosaic, settings, &error));
  g_assert_error (error, ND_ERROR, code);
}

static void
test_refusals (void)
{
  NdSensor sensor = camera (0, 0);
  g_autofree float *samples = expose (chart, &sensor);

  set_levels (&sensor, 2, 1);
  const NdSettings none = giving (&sensor, 0), black = giving (&sensor, ND_FIELD_BLACK);
  sensor.known = ND_FIELD_WHITE;
  assert_fails (samples, &sensor, &black, ND_ERROR_SETTINGS);
  sensor.known |= ND_FIELD_BLACK;
  assert_fails (samples, &sensor, &none, ND_ERROR_INPUT);
  for (int i = 0; i < PIXELS; i++)
    samples[i] = NAN;
  assert_fails (samples, NULL, &none, ND_ERROR_INPUT);
}

/* Whatever the numbers and the size, the result is usable or an error. */
static void
test_any_numbers (void)
{
  static const float kinds[] = { 0, 1, -1, 1e-40f, 0.3f, 255, 65535, 1e20f, 3e38f, -3e38f, NAN };
  g_autoptr (GRand) random = g_rand_new_with_seed (3);
  const NdSensor sensor = camera (0, 0);
  int accepted = 0;

  for (int round = 0; round < 1500; round++)
    {
      const int width = g_rand_int_range (random, 2, 70), height = g_rand_int_range (random, 2, 40);
      const float a = kinds[g_rand_int_range (random, 0, G_N_ELEMENTS (kinds))];
      const float b = kinds[g_rand_int_range (random, 0, G_N_ELEMENTS (kinds))];
      const double share = pow (g_rand_double (random), 3), jitter = g_rand_boolean (random);
      float *values = g_new (float, (gsize) width *height);

      for (int i = 0; i < width * height; i++)
        values[i] = (float) ((g_rand_double (random) < share ? a : b)
                             * (1 - jitter * g_rand_double (random)));

      g_autoptr (NdMosaic) mosaic = float_mosaic (values, width, height);
      g_autoptr (GError) error = NULL;
      NdSettings settings = giving (&sensor, g_rand_int_range (random, 0, 256));
      settings.threads = 1;
      g_autoptr (NdRecipe) recipe = nd_analyse (mosaic, &settings, &error);
      if (!recipe)
        {
          g_assert_error (error, ND_ERROR, ND_ERROR_INPUT);
          continue;
        }
      accepted++;
      nd_settings_check (&recipe->settings, &error);
      g_assert_no_error (error);
      g_assert_true (isfinite (recipe->auto_wb[0] + recipe->auto_wb[2]));
      for (guint i = 0; i < recipe->defects->len; i++)
        g_assert_true (isfinite (g_array_index (recipe->defects, NdDefect, i).value));
    }
  g_assert_cmpint (accepted, >, 1400);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/analysis/fields/precedence", test_precedence);
  g_test_add_func ("/analysis/fields/custom-gains-inform-the-network",
                   test_custom_gains_inform_the_network);
  g_test_add_func ("/analysis/fields/nonsense-in-a-file", test_nonsense_in_a_file);
  g_test_add_func ("/analysis/fields/threads-and-type-do-not-matter",
                   test_threads_and_type_do_not_matter);
  g_test_add_func ("/analysis/fields/refusals", test_refusals);
  g_test_add_func ("/analysis/fields/any-numbers", test_any_numbers);
  return g_test_run ();
}
