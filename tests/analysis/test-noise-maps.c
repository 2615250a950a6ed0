/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Noise that varies by scale, by place and by brightness. */

#include "base/rect.h"
#include "tests/analysis/shot.h"

#define SHOT 5e-4

typedef double (*Factor) (int x, int y, double level);

static const NdSensor *
sensor_of (const NdRecipe *recipe)
{
  return &recipe->settings.sensor;
}

/* What the engines tell the network. */
static double
told (const NdRecipe *recipe, int x, int y, double level)
{
  const NdMap *place = &recipe->maps[ND_MAP_NOISE], *light = &recipe->maps[ND_MAP_BRIGHTNESS];
  const double shot = sensor_of (recipe)->shot * (place->values ? nd_map_at (place, x, y, 0) : 1);
  const double read = sensor_of (recipe)->read * (place->values ? nd_map_at (place, x, y, 1) : 1);

  return sqrt ((shot * level + read)
               * (light->values ? nd_map_at (light, -log2 (level), 0, 0) : 1));
}

static NdSensor
camera_with (NdCfaKind kind, double shot)
{
  const NdCfa cfa = nd_cfa_from_kind (kind);
  NdSensor sensor = camera (shot, 0);

  nd_sensor_set_cfa (&sensor, &cfa);
  return sensor;
}

/* With the noise's variance times `factor`, if there is one, and then smeared. */
static float *
expose_unevenly (Scene scene, NdCfaKind kind, Factor factor, float smear)
{
  const NdSensor noisy = camera_with (kind, SHOT), exact = camera_with (kind, 0);
  g_autofree float *noise = expose (scene, &noisy);
  float *samples = expose (scene, &exact);
  const float taps[3] = { smear, 1 - 2 * smear, smear };

  for (int i = 0; i < PIXELS; i++)
    noise[i] = (noise[i] - samples[i])
               * (float) sqrt (factor ? factor (i % WIDTH, i / WIDTH, samples[i]) : 1);
  for (int i = 0; i < PIXELS; i++)
    for (int tap = 0; tap < 9; tap++)
      samples[i] += taps[tap / 3] * taps[tap % 3]
                    * noise[nd_mirror (i / WIDTH + tap / 3 * 2 - 2, HEIGHT) * WIDTH
                            + nd_mirror (i % WIDTH + tap % 3 * 2 - 2, WIDTH)];
  return samples;
}

static NdRecipe *
measured (const float *samples, NdCfaKind kind)
{
  const NdSensor sensor = camera_with (kind, 0);

  return examined (samples, &sensor, LEVELS);
}

static double
corners (int x, int y, double level)
{
  return exp2 (pow (2.0 * x / WIDTH - 1, 2) + pow (2.0 * y / HEIGHT - 1, 2));
}

static double
one_side (int x, int y, double level)
{
  return exp2 (2.5 * x / WIDTH);
}

/* Three exposures, two stops apart. */
static double
brackets (int x, int y, double level)
{
  return level > 0.25 ? 1 : level > 0.0625 ? 1 / 4.0 : 1 / 16.0;
}

/* Every brightness lies in every part of the frame. */
static void
tiles (int x, int y, double rgb[3])
{
  rgb[0] = rgb[1] = rgb[2] = 0.05 * (1 + (x / 32 + 2 * (y / 32)) % 5);
}

static void
test_by_scale (void)
{
  for (NdCfaKind kind = 0; kind < ND_CFA_OTHER; kind++)
    for (int tenths = 1; tenths <= 2; tenths++)
      {
        g_autofree float *samples = expose_unevenly (chart, kind, NULL, 0.1f * (float) tenths);
        g_autoptr (NdRecipe) recipe = measured (samples, kind);

        assert_within (told (recipe, 0, 0, 0.2), sqrt (SHOT * 0.2), 0.13);
        g_assert_true (has_note (recipe, "smoothed"));
      }
}

/* As a lossy codec does. */
static void
test_smoothed_in_bright_parts (void)
{
  g_autofree float *samples = expose_unevenly (ramp, ND_CFA_BAYER, NULL, 0);
  g_autofree float *smoothed = expose_unevenly (ramp, ND_CFA_BAYER, NULL, 0.2f);

  for (int i = 0; i < PIXELS; i++)
    samples[i] = i % WIDTH < 224 ? samples[i] : smoothed[i];
  g_autoptr (NdRecipe) recipe = measured (samples, ND_CFA_BAYER);
  assert_within (told (recipe, 100, 100, 0.05), sqrt (SHOT * 0.05), 0.13);
  assert_within (told (recipe, 300, 100, 0.4), sqrt (SHOT * 0.4), 0.13);
}

static void
test_by_place (void)
{
  static const int places[][2] = { { 20, 20 }, { WIDTH / 2, HEIGHT / 2 }, { WIDTH - 20, 200 } };

  for (int i = 0; i < 2 * ND_CFA_OTHER; i++)
    {
      const Factor factor = i % 2 ? corners : one_side;
      g_autofree float *samples = expose_unevenly (tiles, i / 2, factor, 0);
      g_autoptr (NdRecipe) recipe = measured (samples, i / 2);

      g_assert_cmpint (sensor_of (recipe)->noise_varies, ==, ND_NOISE_BY_PLACE);
      g_assert_true (has_note (recipe, "by place"));
      for (gsize k = 0; k < G_N_ELEMENTS (places); k++)
        assert_within (told (recipe, places[k][0], places[k][1], 0.1),
                       sqrt (SHOT * 0.1 * factor (places[k][0], places[k][1], 0)), 0.08);
    }
}

static void
test_by_brightness (void)
{
  static const double levels[] = { 0.03, 0.12, 0.4 };

  for (NdCfaKind kind = 0; kind < ND_CFA_OTHER; kind++)
    {
      g_autofree float *samples = expose_unevenly (ramp, kind, brackets, 0);
      g_autoptr (NdRecipe) recipe = measured (samples, kind);

      g_assert_true (has_note (recipe, "by brightness"));
      for (gsize i = 0; i < G_N_ELEMENTS (levels); i++)
        assert_within (told (recipe, WIDTH / 2, HEIGHT / 2, levels[i]),
                       sqrt (SHOT * levels[i] * brackets (0, 0, levels[i])), 0.15);
    }
}

static void
test_even_noise_has_no_map (void)
{
  const Scene scenes[] = { ramp, chart, landscape, fabric, sky };

  for (gsize i = 0; i < G_N_ELEMENTS (scenes); i++)
    for (NdCfaKind kind = 0; kind < ND_CFA_OTHER; kind++)
      {
        const NdSensor sensor = camera_with (kind, SHOT);
        g_autofree float *samples = expose (scenes[i], &sensor);
        g_autoptr (NdRecipe) recipe = measured (samples, kind);

        g_assert_cmpint (sensor_of (recipe)->noise_varies, ==, 0);
        g_assert_false (has_note (recipe, "noise"));
      }
}

static void
test_resolved_settings_bring_the_maps_back (void)
{
  for (int i = 0; i < 2; i++)
    {
      g_autofree float *samples =
          expose_unevenly (i ? ramp : tiles, ND_CFA_BAYER, i ? brackets : corners, 0);
      g_autoptr (NdRecipe) first = measured (samples, ND_CFA_BAYER);
      g_autofree char *line = nd_settings_to_string (&first->settings);
      NdSettings settings;

      nd_settings_init (&settings);
      g_assert_true (nd_settings_from_string (&settings, line, NULL));
      g_autoptr (NdRecipe) again = analysed (first->mosaic, &settings);
      g_assert_true (nd_recipe_same_maps (first, again));

      settings.sensor.noise_varies = 0;
      g_autoptr (NdRecipe) plain = analysed (first->mosaic, &settings);
      g_assert_null (plain->maps[ND_MAP_NOISE].values);
      g_assert_null (plain->maps[ND_MAP_BRIGHTNESS].values);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/analysis/noise/by-scale", test_by_scale);
  g_test_add_func ("/analysis/noise/smoothed-in-bright-parts", test_smoothed_in_bright_parts);
  g_test_add_func ("/analysis/noise/by-place", test_by_place);
  g_test_add_func ("/analysis/noise/by-brightness", test_by_brightness);
  g_test_add_func ("/analysis/noise/even-noise-has-no-map", test_even_noise_has_no_map);
  g_test_add_func ("/analysis/noise/resolved-settings-bring-the-maps-back",
                   test_resolved_settings_bring_the_maps_back);
  return g_test_run ();
}
