/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Hot and dead pixels, and samples that are not finite. */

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

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/analysis/defects/hot-and-dead", test_hot_and_dead);
  g_test_add_func ("/analysis/defects/stuck-in-texture", test_stuck_in_texture);
  g_test_add_func ("/analysis/defects/detail-stays", test_detail_stays);
  g_test_add_func ("/analysis/defects/not-finite", test_not_finite);
  return g_test_run ();
}
