/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The stages between the network and the finish, through every way of rendering. */

#include "tests/support/support.h"

#define WIDTH 150
#define HEIGHT 90
#define SLOPE 0.004f

static const NdFraming stretched = { { 3, 5, 140, 80 }, 301, 80 };

static NdRecipe *
framed (NdMosaic *mosaic, const NdSettings *settings, const NdFraming *framing)
{
  g_autoptr (NdRecipe) whole = analysed (mosaic, settings);
  g_autoptr (GError) error = NULL;
  NdRecipe *recipe = nd_recipe_frame (whole, framing, &error);

  g_assert_no_error (error);
  return recipe;
}

static void
assert_part (const float *part, const NdRect *area, const float *whole, int width)
{
  for (int y = 0; y < area->height; y++)
    assert_close (part + (gsize) 3 * y * area->width,
                  whole + 3 * ((gsize) (area->y + y) * width + area->x), (gsize) 3 * area->width,
                  2e-4);
}

static void
test_parts_equal_the_whole (void)
{
  static const NdRect areas[] = { { 0, 0, 1, 1 }, { 250, 31, 51, 49 }, { 17, 9, 270, 3 } };
  g_autoptr (NdMosaic) mosaic = scene_mosaic (WIDTH, HEIGHT, ND_SAMPLE_U16, 1);
  g_autoptr (NdEngine) engine = engine_for ("cpu", "unet.safetensors", 0);
  g_autoptr (NdEngine) small_tiles = engine_for ("cpu", "unet.safetensors", 64);
  NdSettings settings = scene_settings ();

  settings.sensor.pattern = ND_PATTERN_BGGR;
  settings.develop.strength = 0;
  settings.develop.keep_flux = TRUE;
  g_autoptr (NdRecipe) recipe = framed (mosaic, &settings, &stretched);
  g_autofree float *whole = rendered (engine, recipe, &(NdRect) { 0, 0, 301, 80 });

  for (const NdRect *area = areas; area < areas + G_N_ELEMENTS (areas); area++)
    {
      g_autofree float *part = rendered (small_tiles, recipe, area);
      assert_part (part, area, whole, 301);

      g_autoptr (NdPatch) patch = nd_patch_new (engine, recipe, area, NULL, NULL);
      memset (part, 0, sizeof (float) * 3 * area->width * area->height);
      g_assert_true (nd_patch_develop (patch, recipe, part, sizeof (float) * 3 * area->width));
      assert_part (part, area, whole, 301);
    }
}

static void
test_a_patch_follows_a_stage (void)
{
  const NdRect area = { 32, 32, 32, 32 };
  g_autoptr (NdMosaic) mosaic = scene_mosaic (WIDTH, HEIGHT, ND_SAMPLE_U16, 2);
  g_autoptr (NdEngine) engine = engine_for ("cpu", "unet.safetensors", 0);
  NdSettings settings = scene_settings ();
  float pixels[32 * 32 * 3];

  settings.develop.strength = 0.001;
  settings.develop.keep_flux = TRUE;
  g_autoptr (NdRecipe) before = analysed (mosaic, &settings);
  g_autoptr (NdPatch) patch = nd_patch_new (engine, before, &area, NULL, NULL);
  settings.develop.strength = 0;
  g_autoptr (NdRecipe) after = nd_recipe_adjust (before, &settings.develop, NULL);
  g_autofree float *without = rendered (engine, before, &area);
  g_autofree float *with = rendered (engine, after, &area);

  g_assert_true (nd_patch_develop (patch, after, pixels, sizeof pixels / 32));
  assert_close (pixels, with, G_N_ELEMENTS (pixels), 2e-4);
  g_assert_cmpfloat (largest_difference (with, without, G_N_ELEMENTS (pixels)), >, 0.01);
}

/* As nd_engine_get_margin () promises. */
static void
test_a_cut_has_the_noise_of_the_whole (void)
{
  g_autoptr (NdEngine) engine = engine_for ("cpu", "unet.safetensors", 0);
  const int margin = nd_engine_get_margin (engine), width = margin + 16, height = 12;
  g_autoptr (NdMosaic) mosaic = scene_mosaic (ND_GRID + width, height, ND_SAMPLE_FLOAT, 4);
  float *samples = g_new (float, (gsize) width *height);
  NdSettings settings = scene_settings ();

  for (int y = 0; y < height; y++)
    memcpy (samples + (gsize) y * width, (const float *) nd_mosaic_get_row (mosaic, y) + ND_GRID,
            width * sizeof (float));
  settings.develop.strength = 30;

  g_autoptr (NdMosaic) part = float_mosaic (samples, width, height);
  g_autoptr (NdRecipe) whole = analysed (mosaic, &settings), cut = analysed (part, &settings);
  g_autofree float *expected =
      rendered (engine, whole, &(NdRect) { ND_GRID + margin, 0, 16, height });
  g_autofree float *actual = rendered (engine, cut, &(NdRect) { margin, 0, 16, height });

  assert_close (actual, expected, (gsize) 3 * 16 * height, 2e-4);
}

static void
test_a_crop_is_that_area (void)
{
  const NdFraming crop = { { 7, 3, 100, 50 }, 100, 50 };
  g_autoptr (NdMosaic) mosaic = scene_mosaic (WIDTH, HEIGHT, ND_SAMPLE_U16, 3);
  g_autoptr (NdEngine) engine = engine_for ("cpu", "unet.safetensors", 0);
  const NdSettings settings = scene_settings ();
  g_autoptr (NdRecipe) whole = analysed (mosaic, &settings);
  g_autoptr (NdRecipe) cropped = framed (mosaic, &settings, &crop);
  g_autofree float *expected = rendered (engine, whole, &crop.crop);
  g_autofree float *actual = rendered (engine, cropped, &(NdRect) { 0, 0, 100, 50 });

  assert_close (actual, expected, (gsize) 3 * 100 * 50, 0);
}

static void
test_a_stretched_ramp_keeps_its_place (void)
{
  float *values = g_new (float, (gsize) WIDTH *HEIGHT);
  NdSettings settings = scene_settings ();
  static float pixels[80][301][3];

  for (int i = 0; i < WIDTH * HEIGHT; i++)
    values[i] = 256 + (4095 - 256) * SLOPE * ((float) (i % WIDTH) + 0.5f);
  g_autoptr (NdMosaic) mosaic = float_mosaic (values, WIDTH, HEIGHT);
  g_autoptr (NdRecipe) recipe = framed (mosaic, &settings, &stretched);

  for (int reduction = 1; reduction <= 4; reduction *= 4)
    {
      g_assert_true (nd_render_plain (recipe, NULL, reduction, pixels, sizeof pixels[0], NULL));
      for (int x = 20 / reduction; x < 280 / reduction; x++)
        g_assert_cmpfloat_with_epsilon (pixels[9][x][1],
                                        SLOPE * (3 + (x + 0.5) * reduction * 140 / 301), 1e-5);
    }
}

static void
test_bad_framings (void)
{
  static const NdFraming bad[] = {
    { { -1, 0, 10, 10 }, 10, 10 },
    { { 1, 0, G_MAXINT, 10 }, G_MAXINT, 10 },
    { { 0, 0, 0, 10 }, 10, 10 },
    { { 0, 0, 10, 10 }, 9, 10 },
  };
  g_autoptr (NdMosaic) mosaic = scene_mosaic (WIDTH, HEIGHT, ND_SAMPLE_U16, 4);
  const NdSettings settings = scene_settings ();
  g_autoptr (NdRecipe) recipe = analysed (mosaic, &settings);

  for (gsize i = 0; i < G_N_ELEMENTS (bad); i++)
    {
      g_autoptr (GError) error = NULL;
      g_assert_null (nd_recipe_frame (recipe, &bad[i], &error));
      g_assert_error (error, ND_ERROR, ND_ERROR_SETTINGS);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/stages/parts", test_parts_equal_the_whole);
  g_test_add_func ("/stages/patch", test_a_patch_follows_a_stage);
  g_test_add_func ("/stages/crop", test_a_crop_is_that_area);
  g_test_add_func ("/stages/stretch", test_a_stretched_ramp_keeps_its_place);
  g_test_add_func ("/stages/bad-framings", test_bad_framings);
  g_test_add_func ("/stages/cut", test_a_cut_has_the_noise_of_the_whole);
  return g_test_run ();
}
