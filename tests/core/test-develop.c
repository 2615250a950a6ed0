/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From sensor values to finished pixels: patterns, levels, colour, strength and previews. */

#include "core/recipe.h"
#include "core/sensor/mosaic.h"
#include "tests/support/support.h"

#define SIDE 24
#define COUNT ((gsize) 3 * SIDE * SIDE)

/* One colour, on the sensor's scale, through the settings' pattern and levels. */
static NdMosaic *
flat_mosaic (const NdSensor *sensor, const double colour[3], int width, int height)
{
  const NdCfa cfa = nd_sensor_get_cfa (sensor);
  float *values = g_new (float, (gsize) width *height);

  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      {
        const double black = sensor->black[y % 2 * 2 + x % 2];
        const int c = nd_cfa_colour (&cfa, x, y);
        values[y * width + x] = (float) (black + colour[c] * (sensor->white - black));
      }
  return float_mosaic (values, width, height);
}

/* Develops one colour without a network, so that the result is exact. */
static void
check_colour (const NdSettings *settings, const double camera[3], const float expected[3])
{
  g_autoptr (NdMosaic) mosaic = flat_mosaic (&settings->sensor, camera, 5, 3);
  g_autoptr (NdRecipe) recipe = analysed (mosaic, settings);
  float pixels[3][5][3];

  for (int reduction = 1; reduction <= 2; reduction++)
    {
      g_assert_true (nd_render_plain (recipe, NULL, reduction, pixels, sizeof pixels[0], NULL));
      assert_close (pixels[0][0], expected, 3, 2e-4);
      assert_close (pixels[2 / reduction][4 / reduction], expected, 3, 2e-4);
    }
}

static void
test_patterns_and_levels (void)
{
  static const double colour[3] = { 0.1, 0.4, 0.25 };
  static const float expected[3] = { 0.1f, 0.4f, 0.25f };
  g_autoptr (NdEngine) engine = engine_for ("cpu", "fast", 0);

  for (NdPattern pattern = 0; pattern <= ND_PATTERN_BGGR; pattern++)
    {
      NdSettings settings = scene_settings ();
      settings.sensor.pattern = pattern;
      settings.sensor.shot = settings.sensor.read = 0;
      for (int i = 0; i < 4; i++)
        settings.sensor.black[i] = 100 + 300 * i;
      check_colour (&settings, colour, expected);

      g_autoptr (NdMosaic) mosaic = flat_mosaic (&settings.sensor, colour, 2 + (int) pattern, 3);
      g_autoptr (NdRecipe) recipe = analysed (mosaic, &settings);
      g_autofree float *pixels = rendered (engine, recipe, NULL);
      for (gsize i = 0; i < 3 * (2 + (gsize) pattern); i++)
        assert_close (pixels + 3 * i, expected, 3, 0.01);
    }
}

static void
test_spaces (void)
{
  /* sRGB's red at half its light, by the standards' own numbers. */
  static const struct
  {
    NdSpace space;
    float rgb[3];
  } cases[] = {
    { ND_SPACE_SRGB, { 0.73536f, 0, 0 } },
    { ND_SPACE_LINEAR_SRGB, { 0.5f, 0, 0 } },
    { ND_SPACE_REC2020, { 0.55316f, 0.14248f, 0.03688f } },
    { ND_SPACE_PROPHOTO, { 0.47781f, 0.18759f, 0.07045f } },
    { ND_SPACE_ADOBE_RGB, { 0.62648f, 0, 0 } },
    { ND_SPACE_DISPLAY_P3, { 0.67354f, 0.13625f, 0.09001f } },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      NdSettings settings = scene_settings ();
      settings.sensor.known &= ~ND_FIELD_MATRIX;
      settings.develop.space = cases[i].space;
      check_colour (&settings, (double[]) { 0.25, 0, 0 }, cases[i].rgb);
    }
}

static void
test_balance_matrix_exposure (void)
{
  NdSettings settings = scene_settings ();

  settings.develop.space = ND_SPACE_LINEAR_SRGB;
  settings.develop.wb_mode = ND_WB_CUSTOM;
  memcpy (settings.develop.wb, (double[]) { 6, 2, 4 }, sizeof settings.develop.wb);
  settings.develop.exposure = 1;
  check_colour (&settings, (double[]) { 0.1, 0.1, 0.1 }, (float[]) { 0.856f, 0.052f, 0.51f });
}

static void
test_encodings (void)
{
  static const double encoded[3] = { 0.5, 0.02, 1 };
  NdSettings settings = scene_settings ();

  settings.sensor.encoding = ND_ENCODING_SRGB;
  check_colour (&settings, encoded, (float[]) { 0.5f, 0.02f, 1 });
  settings.develop.space = ND_SPACE_CAMERA_LINEAR;
  check_colour (&settings, encoded, (float[]) { 0.21404f, 0.001548f, 1 });
}

static void
test_camera_space_is_unclipped (void)
{
  NdSettings settings = scene_settings ();

  check_colour (&settings, (double[]) { -0.02, 3, 0.5 }, (float[]) { -0.02f, 3, 0.5f });
  settings.develop.pedestal = 0.1;
  check_colour (&settings, (double[]) { -0.02, 1, 0 }, (float[]) { 0.082f, 1, 0.1f });
}

static void
test_clipped_is_neutral (void)
{
  NdSettings settings = scene_settings ();

  settings.develop.space = ND_SPACE_LINEAR_SRGB;
  settings.develop.exposure = -2;
  check_colour (&settings, (double[]) { 1.2, 1.2, 1.2 }, (float[]) { 0.5f, 0.5f, 0.5f });
  /* A grey of 1.4 clips only green. */
  check_colour (&settings, (double[]) { 0.7, 1, 0.875 }, (float[]) { 0.35f, 0.35f, 0.35f });
}

static void
test_gain_map (void)
{
  static const float gains[2][4] = { { 1, 1, 1, 1 }, { 3, 2, 2, 1.5f } };
  const NdSettings settings = scene_settings ();
  g_autoptr (NdMosaic) mosaic = flat_mosaic (&settings.sensor, (double[]) { 0.2, 0.2, 0.2 }, 40, 4);
  g_autoptr (GBytes) bytes = g_bytes_new_static (gains, sizeof gains);
  const NdGainMap map = { 2, 1, 10, 0, 20, 1, bytes };
  float row[40][3];

  g_assert_true (nd_mosaic_set_gain_map (mosaic, &map, NULL));
  g_autoptr (NdRecipe) recipe = analysed (mosaic, &settings);
  g_assert_true (nd_render_plain (recipe, &(NdRect) { 0, 1, 40, 1 }, 1, row, sizeof row, NULL));
  assert_close (row[2], ((float[]) { 0.2f, 0.2f, 0.2f }), 3, 1e-5);
  assert_close (row[20], ((float[]) { 0.4f, 0.3f, 0.25f }), 3, 1e-5);
  assert_close (row[39], ((float[]) { 0.6f, 0.4f, 0.3f }), 3, 1e-5);
}

/* Each colour's mean in a square, of what the bilinear picture has at that colour's own samples. */
static void
test_reduced (void)
{
  static const float gains[2][4] = { { 1, 1, 1, 1 }, { 3, 2, 2, 1.5f } };
  static float whole[24][72][3], reduced[12][36][3];
  g_autoptr (GBytes) bytes = g_bytes_new_static (gains, sizeof gains);

  for (int i = 0; i < 12; i++)
    {
      const int side = 2 + i / 4 * 2;
      const NdRect area = { 3, 2, 72, 24 };
      NdSettings settings = scene_settings ();
      g_autoptr (NdMosaic) mosaic =
          scene_mosaic (80, 30, i % 2 ? ND_SAMPLE_U16 : ND_SAMPLE_FLOAT, i);

      settings.sensor.pattern = i % 4;
      settings.sensor.black[i % 3] += 20;
      if (i % 3 == 0)
        g_assert_true (
            nd_mosaic_set_gain_map (mosaic, &(NdGainMap) { 2, 1, 10, 0, 50, 1, bytes }, NULL));

      const NdCfa cfa = nd_sensor_get_cfa (&settings.sensor);
      g_autoptr (NdRecipe) recipe = analysed (mosaic, &settings);
      g_assert_true (nd_render_plain (recipe, &area, 1, whole, sizeof whole[0], NULL));
      g_assert_true (nd_render_plain (recipe, &area, side, reduced, sizeof reduced[0], NULL));
      for (int top = 0; top < area.height; top += side)
        for (int left = 0; left < area.width; left += side)
          {
            float means[3] = { 0 };

            for (int y = top; y < top + side; y++)
              for (int x = left; x < left + side; x++)
                {
                  const int c = nd_cfa_colour (&cfa, area.x + x, area.y + y);
                  means[c] += whole[y][x][c] * (c == 1 ? 2.0f : 4.0f) / (float) (side * side);
                }
            assert_close (reduced[top / side][left / side], means, 3, 1e-5);
          }
    }
}

/* The halo mirrors the corner many times over, and each copy must be repaired. */
static void
test_dead_pixels (void)
{
  const NdSettings settings = scene_settings ();
  g_autoptr (NdMosaic) mosaic =
      flat_mosaic (&settings.sensor, (double[]) { 0.2, 0.3, 0.1 }, SIDE, SIDE);
  g_autoptr (NdEngine) engine = engine_for ("cpu", "unet.safetensors", 0);
  g_autoptr (NdRecipe) sound = analysed (mosaic, &settings);
  g_autofree float *expected = rendered (engine, sound, NULL);

  ((float *) nd_mosaic_get_row (mosaic, 0))[0] = NAN;
  ((float *) nd_mosaic_get_row (mosaic, 9))[SIDE - 2] = INFINITY;
  g_autoptr (NdRecipe) holed = analysed (mosaic, &settings);
  g_autofree float *actual = rendered (engine, holed, NULL);
  assert_close (actual, expected, COUNT, 1e-5);
}

static NdRecipe *
with_strength (const NdRecipe *recipe, double strength, double grain)
{
  NdDevelop develop = nd_recipe_get_settings (recipe)->develop;

  develop.strength = strength;
  develop.grain = grain;
  return nd_recipe_adjust (recipe, &develop, NULL);
}

static float *
rendered_at (NdEngine *engine, const NdRecipe *recipe, double strength, double grain)
{
  g_autoptr (NdRecipe) adjusted = with_strength (recipe, strength, grain);

  return rendered (engine, adjusted, NULL);
}

static void
test_strength_and_grain (void)
{
  const NdSettings settings = scene_settings ();
  g_autoptr (NdMosaic) mosaic = scene_mosaic (SIDE, SIDE, ND_SAMPLE_U16, 1);
  g_autoptr (NdRecipe) recipe = analysed (mosaic, &settings);
  g_autoptr (NdEngine) engine = engine_for ("cpu", "unet.safetensors", 0);
  g_autofree float *kept = rendered_at (engine, recipe, 0, 0);
  g_autofree float *denoised = rendered_at (engine, recipe, 100, 0);
  g_autofree float *between = rendered_at (engine, recipe, 25, 0);
  g_autofree float *near = rendered_at (engine, recipe, 75, 0);
  g_autofree float *stronger = rendered_at (engine, recipe, 200, 0);
  g_autofree float *grainy = rendered_at (engine, recipe, 100, 100);

  g_assert_cmpfloat (largest_difference (kept, denoised, COUNT), >, 1e-3);
  g_assert_cmpfloat (largest_difference (between, denoised, COUNT), >, 1e-3);
  g_assert_cmpfloat (largest_difference (stronger, denoised, COUNT), >, 1e-3);
  g_assert_cmpfloat (largest_difference (grainy, denoised, COUNT), >, 1e-4);
  for (gsize i = 0; i < COUNT; i++)
    {
      const gsize green = i / 3 * 3 + 1;
      g_assert_cmpfloat_with_epsilon (between[i] - denoised[i], 3 * (near[i] - denoised[i]), 1e-5);
      /* Grain is grey once the picture is balanced. */
      g_assert_cmpfloat_with_epsilon ((grainy[i] - denoised[i]) * settings.sensor.wb[i % 3],
                                      grainy[green] - denoised[green], 1e-5);
    }
}

/* At the ends, and where the second pass comes in. */
static void
test_strength_has_no_jump (void)
{
  static const double pairs[][2] = { { 0, 0.001 }, { 19.999, 20 }, { 99.999, 100 } };
  NdSettings settings = scene_settings ();
  g_autoptr (NdMosaic) mosaic = scene_mosaic (SIDE, SIDE, ND_SAMPLE_U16, 1);
  g_autoptr (NdEngine) engine = engine_for ("cpu", "unet.safetensors", 0);

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (pairs); i++)
    {
      settings.sensor.encoding = i % 2 ? ND_ENCODING_SRGB : ND_ENCODING_LINEAR;
      g_autoptr (NdRecipe) recipe = analysed (mosaic, &settings);
      g_autofree float *below = rendered_at (engine, recipe, pairs[i / 2][0], 0);
      g_autofree float *above = rendered_at (engine, recipe, pairs[i / 2][1], 0);

      assert_close (below, above, COUNT, 1e-4);
    }
}

static void
test_a_classic_strength_is_a_mix (void)
{
  const NdSettings settings = scene_settings ();
  g_autoptr (NdMosaic) mosaic = scene_mosaic (SIDE, SIDE, ND_SAMPLE_U16, 1);
  g_autoptr (NdRecipe) recipe = analysed (mosaic, &settings);
  g_autoptr (NdEngine) engine = engine_for ("cpu", "classic.cnn", 0);
  g_autofree float *kept = rendered_at (engine, recipe, 0, 0);
  g_autofree float *denoised = rendered_at (engine, recipe, 100, 0);
  g_autofree float *between = rendered_at (engine, recipe, 25, 0);

  for (gsize i = 0; i < COUNT; i++)
    g_assert_cmpfloat_with_epsilon (between[i], 0.75 * kept[i] + 0.25 * denoised[i], 1e-5);
}

static void
test_patch (void)
{
  static const NdRect area = { 7, 3, SIDE, SIDE };
  NdSettings settings = scene_settings ();
  float pixels[COUNT];

  settings.develop.space = ND_SPACE_SRGB;
  settings.develop.look = ND_LOOK_STANDARD;
  /* The network then runs on the patch's own rectangle, and so rounds alike. */
  settings.develop.sharpen = 100;
  g_autoptr (NdMosaic) mosaic = scene_mosaic (50, 40, ND_SAMPLE_U16, 2);
  g_autoptr (NdRecipe) recipe = analysed (mosaic, &settings);
  g_autoptr (NdRecipe) weak = with_strength (recipe, 40, 30);
  g_autoptr (NdRecipe) weaker = with_strength (recipe, 10, 30);
  g_autoptr (NdRecipe) stronger = with_strength (recipe, 140, 0);
  g_autoptr (NdEngine) engine = engine_for ("cpu", "unet.safetensors", 0);
  g_autoptr (NdPatch) first = nd_patch_new (engine, recipe, &area, NULL, NULL);
  g_autoptr (NdPatch) both = nd_patch_complete (first, engine, NULL, NULL);
  g_autofree float *expected = rendered (engine, recipe, &area);
  g_autofree float *expected_weak = rendered (engine, weak, &area);
  g_autofree float *expected_weaker = rendered (engine, weaker, &area);

  g_assert_true (nd_patch_develop (first, recipe, pixels, sizeof pixels / SIDE));
  assert_close (pixels, expected, COUNT, 0);
  g_assert_true (nd_patch_develop (first, weak, pixels, sizeof pixels / SIDE));
  assert_close (pixels, expected_weak, COUNT, 0);
  g_assert_false (nd_patch_develop (first, weaker, pixels, sizeof pixels / SIDE));
  g_assert_true (nd_patch_develop (both, weaker, pixels, sizeof pixels / SIDE));
  assert_close (pixels, expected_weaker, COUNT, 0);
  g_assert_false (nd_patch_develop (both, stronger, pixels, sizeof pixels / SIDE));

  /* A patch that was made without stages holds enough for them. */
  settings.develop.sharpen = 0;
  g_autoptr (NdRecipe) soft = analysed (mosaic, &settings);
  g_autoptr (NdPatch) plain = nd_patch_new (engine, soft, &area, NULL, NULL);
  g_assert_true (nd_patch_develop (plain, recipe, pixels, sizeof pixels / SIDE));
  assert_close (pixels, expected, COUNT, 0);

  settings.sensor.pattern = ND_PATTERN_BGGR;
  g_autoptr (NdRecipe) swapped = analysed (mosaic, &settings);
  g_assert_false (nd_patch_develop (both, swapped, pixels, sizeof pixels / SIDE));
}

static void
test_bad_settings (void)
{
  for (int fault = 0; fault < 6; fault++)
    {
      static const char *const causes[] = { "white level", "strength", "gains",
                                            "matrix",      "noise",    "exposure" };
      NdSettings settings = scene_settings ();
      double *const values[] = { &settings.sensor.white, &settings.develop.strength,
                                 &settings.sensor.wb[2], &settings.sensor.matrix[4],
                                 &settings.sensor.shot,  &settings.develop.exposure };
      g_autoptr (GError) error = NULL;

      *values[fault] = fault % 2 ? NAN : -1;
      g_assert_false (nd_settings_check (&settings, &error));
      g_assert_error (error, ND_ERROR, ND_ERROR_SETTINGS);
      g_assert_nonnull (strstr (error->message, causes[fault]));
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/develop/patterns-and-levels", test_patterns_and_levels);
  g_test_add_func ("/develop/spaces", test_spaces);
  g_test_add_func ("/develop/balance-matrix-exposure", test_balance_matrix_exposure);
  g_test_add_func ("/develop/encodings", test_encodings);
  g_test_add_func ("/develop/camera-space-is-unclipped", test_camera_space_is_unclipped);
  g_test_add_func ("/develop/clipped-is-neutral", test_clipped_is_neutral);
  g_test_add_func ("/develop/gain-map", test_gain_map);
  g_test_add_func ("/develop/reduced", test_reduced);
  g_test_add_func ("/develop/dead-pixels", test_dead_pixels);
  g_test_add_func ("/develop/strength-and-grain", test_strength_and_grain);
  g_test_add_func ("/develop/strength-has-no-jump", test_strength_has_no_jump);
  g_test_add_func ("/develop/classic-strength", test_a_classic_strength_is_a_mix);
  g_test_add_func ("/develop/patch", test_patch);
  g_test_add_func ("/develop/bad-settings", test_bad_settings);
  return g_test_run ();
}
