/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Every engine's whole pictures: against PyTorch, against the CPU, and across tile sizes. */

#include "tests/support/support.h"

static gboolean
is_cpu (const char *device)
{
  return g_str_equal (device, "cpu");
}

/* The random networks amplify fp16's rounding more than trained ones do. */
static double
tolerance (const char *device)
{
  return is_cpu (device) ? 1e-4 : 5e-3 * rounding_factor (device);
}

static void
check_saved (const char *device, const char *model, const char *file, const char *result,
             NdSettings settings)
{
  const NdPlane saved = fixture_plane (file, "mosaic");
  const NdPlane expected = fixture_plane (file, result);
  g_autoptr (NdMosaic) mosaic = float_mosaic (saved.values, saved.rect.width, saved.rect.height);

  memset (settings.sensor.black, 0, sizeof settings.sensor.black);
  settings.sensor.white = 1;

  g_autoptr (NdRecipe) recipe = analysed (mosaic, &settings);
  g_autoptr (NdEngine) engine = engine_for (device, model, 0);
  g_autofree float *actual = rendered (engine, recipe, NULL);
  g_test_message ("%s, %s", model, result);
  assert_close (actual, expected.values, (gsize) 3 * saved.rect.width * saved.rect.height,
                tolerance (device));
  g_free (expected.values);
}

static void
test_pytorch (gconstpointer device)
{
  NdSettings kept = scene_settings ();
  NdSettings srgb = scene_settings ();

  if (!need_device (device))
    return;

  kept.develop.strength = 0;
  srgb.sensor.encoding = ND_ENCODING_SRGB;
  srgb.sensor.shot = 0;
  srgb.sensor.read = 1e-3;
  check_saved (device, "unet.safetensors", "unet-whole.safetensors", "linear", scene_settings ());
  check_saved (device, "unet.safetensors", "unet-whole.safetensors", "linear-kept", kept);
  check_saved (device, "unet.safetensors", "unet-whole.safetensors", "srgb", srgb);
  check_saved (device, "classic.cnn", "classic-whole.safetensors", "linear", scene_settings ());
}

static NdRect
random_area (GRand *random, int width, int height)
{
  const int x = g_rand_int_range (random, 0, width);
  const int y = g_rand_int_range (random, 0, height);

  return (NdRect) { x, y, g_rand_int_range (random, 1, width - x + 1),
                    g_rand_int_range (random, 1, height - y + 1) };
}

static void
test_tiles (gconstpointer device)
{
  static const char *const models[] = { "unet.safetensors", "classic.cnn", "fast" };
  g_autoptr (GRand) random = g_rand_new_with_seed (11);

  if (!need_device (device))
    return;

  for (int round = 0; round < 12; round++)
    {
      const char *model = models[round % G_N_ELEMENTS (models)];
      const int width = round < 3 ? 2 + round : g_rand_int_range (random, 40, 260);
      const int height = round < 3 ? 2 : g_rand_int_range (random, 3, 170);
      const int tile = g_rand_int_range (random, g_str_equal (model, "fast") ? 64 : 16, 130);
      NdSettings settings = scene_settings ();

      settings.sensor.pattern = round % 4;
      g_autoptr (NdMosaic) mosaic = scene_mosaic (width, height, round % 2, round);
      g_autoptr (NdRecipe) recipe = analysed (mosaic, &settings);
      g_autoptr (NdEngine) at_once = engine_for (device, model, 1024);
      g_autoptr (NdEngine) in_tiles = engine_for (device, model, tile);
      g_autofree float *whole = rendered (at_once, recipe, NULL);
      g_autofree float *tiled = rendered (in_tiles, recipe, NULL);
      assert_close (tiled, whole, (gsize) 3 * width * height, tolerance (device));

      const NdRect area = random_area (random, width, height);
      g_autofree float *part = rendered (in_tiles, recipe, &area);
      for (gsize y = 0; y < (gsize) area.height; y++)
        assert_close (part + 3 * y * area.width, whole + 3 * ((area.y + y) * width + area.x),
                      (gsize) 3 * area.width, tolerance (device));
    }
}

/* The cuda engine's tiles follow the card's free memory, and the pixels must not. */
static void
test_same_bits (gconstpointer device)
{
  if (!need_device (device))
    return;

  const NdSettings settings = scene_settings ();
  g_autoptr (NdMosaic) mosaic = scene_mosaic (230, 190, ND_SAMPLE_U16, 1);
  g_autoptr (NdRecipe) recipe = analysed (mosaic, &settings);
  g_autoptr (NdEngine) at_once = engine_for (device, "best", 1024);
  g_autoptr (NdEngine) in_tiles = engine_for (device, "best", 48);
  g_autofree float *whole = rendered (at_once, recipe, NULL);
  g_autofree float *tiled = rendered (in_tiles, recipe, NULL);
  g_assert_cmpfloat (largest_difference (tiled, whole, (gsize) 3 * 230 * 190), ==, 0);
}

static void
add_gain_map (NdMosaic *mosaic)
{
  static const float gains[2][2][4] = { { { 1.5f, 1.4f, 1.3f, 1.2f }, { 1, 1, 1, 1 } },
                                        { { 1, 1.1f, 1, 1.2f }, { 2, 1.9f, 1.8f, 1.7f } } };
  g_autoptr (GBytes) bytes = g_bytes_new_static (gains, sizeof gains);
  const NdGainMap map = { 2, 2, 10, 10, 100, 60, bytes };

  g_assert_true (nd_mosaic_set_gain_map (mosaic, &map, NULL));
}

/* Highlight repair and the curve are steep enough to blow the network's rounding up, so the card's
 * finishing is compared with the CPU's on the card's own passes, which a patch holds. */
static void
check_finishing (NdEngine *engine, NdMosaic *mosaic, const NdSettings *settings, gsize count)
{
  const NdDepth depth = settings->develop.depth;
  g_autoptr (NdRecipe) recipe = analysed (mosaic, settings);
  g_autoptr (NdPatch) patch = nd_patch_new (engine, recipe, NULL, NULL, NULL);
  g_autofree void *pixels = g_new (float, count);

  g_assert_true (nd_patch_develop (patch, recipe, pixels,
                                   nd_mosaic_get_width (mosaic) * nd_pixel_size (depth)));
  g_autofree float *expected = as_floats (pixels, depth, count);
  g_autofree float *actual = rendered (engine, recipe, NULL);
  assert_close (actual, expected, count, depth == ND_DEPTH_8 ? 1.01 / 255 : 5e-4);
}

/* With a small model, so that a software driver can run it too. */
static void
test_colour (gconstpointer device)
{
  if (!need_device (device))
    return;

  g_autoptr (NdEngine) engine = engine_for (device, "unet.safetensors", 0);
  g_autoptr (NdMosaic) mosaic = scene_mosaic (75, 38, ND_SAMPLE_U16, 1);
  for (int round = 0; round < 6; round++)
    {
      NdSettings settings = scene_settings ();

      settings.sensor.encoding = round == 5 ? ND_ENCODING_SRGB : ND_ENCODING_LINEAR;
      settings.develop.strength = round < 4 ? 100 : round % 2 ? 50 : 10;
      settings.develop.depth = round % 3;
      settings.develop.space = round % 2 ? ND_SPACE_SRGB : ND_SPACE_LINEAR_SRGB;
      settings.develop.look = round > 0;
      settings.develop.roll_off = round > 1;
      settings.develop.highlights = round % 3 * -30;
      settings.develop.shadows = round % 3 * 20;
      settings.develop.contrast = round % 3 * 15;
      settings.develop.saturation = round % 3 * -25;
      check_finishing (engine, mosaic, &settings, (gsize) 3 * 75 * 38);
    }
}

/* Each stage of finishing, each depth and each kind of sample, with each model. */
static void
test_as_cpu (gconstpointer device)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  if (!need_device (device))
    return;

  g_setenv ("ND_CPU", "fp32", TRUE);
  g_strv_builder_add (builder, "classic.cnn");
  g_strv_builder_addv (builder, (const char **) nd_list_models ());
  g_auto (GStrv) models = g_strv_builder_end (builder);
  for (char **model = models; *model; model++)
    {
      g_autoptr (NdEngine) reference = engine_for ("cpu", *model, 0);
      g_autoptr (NdEngine) engine = engine_for (device, *model, 0);

      for (int round = 0; round < 6; round++)
        {
          const int width = g_test_quick () ? 75 : 777;
          const int height = g_test_quick () ? 38 : 301;
          const gsize count = (gsize) 3 * width * height;
          g_autoptr (NdMosaic) mosaic = scene_mosaic (width, height, round % 2, round);
          NdSettings settings = scene_settings ();

          if (round % 3 == 1)
            add_gain_map (mosaic);
          settings.sensor.pattern = round % 4;
          settings.sensor.black[1] = 250;
          settings.sensor.encoding = round == 3 ? ND_ENCODING_SRGB : ND_ENCODING_LINEAR;
          settings.develop.strength = 150 - 30 * round;
          settings.develop.grain = round == 2 ? 50 : 0;
          settings.develop.depth = round % 3;
          settings.develop.space = round;
          settings.develop.look = round % 2;

          check_finishing (engine, mosaic, &settings, count);

          settings.develop.space = ND_SPACE_CAMERA;
          settings.develop.depth = ND_DEPTH_FLOAT;
          g_autoptr (NdRecipe) recipe = analysed (mosaic, &settings);
          g_autofree float *expected = rendered (reference, recipe, NULL);
          g_autofree float *actual = rendered (engine, recipe, NULL);
          assert_close (actual, expected, count, 2 * tolerance (device));
        }
    }
  g_unsetenv ("ND_CPU");
}

int
main (int argc, char **argv)
{
  static const char *const devices[] = { "cuda", "cudnn", "vulkan", "cpu" };
  static const struct
  {
    const char *name;
    GTestDataFunc test;
  } tests[] = { { "pytorch", test_pytorch },
                { "tiles", test_tiles },
                { "colour", test_colour },
                { "as-cpu", test_as_cpu } };

  g_test_init (&argc, &argv, NULL);
  g_test_set_nonfatal_assertions ();
  g_test_add_data_func ("/cuda/pictures/same-bits", "cuda", test_same_bits);
  for (gsize d = 0; d < G_N_ELEMENTS (devices); d++)
    for (gsize t = 0; t < G_N_ELEMENTS (tests); t++)
      {
        g_autofree char *path = g_strdup_printf ("/%s/pictures/%s", devices[d], tests[t].name);
        if (!is_cpu (devices[d]) || tests[t].test != test_as_cpu)
          g_test_add_data_func (path, devices[d], tests[t].test);
      }
  return g_test_run ();
}
