/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Every engine's stages, in tiles and areas, against the host's on the same engine's passes. */

#include "core/recipe.h"
#include "core/sensor/mosaic.h"
#include "tests/support/support.h"

typedef enum
{
  SHARPEN = 1 << 0,
  GRAIN = 1 << 1,
  FRINGES = 1 << 2,
  GAINS = 1 << 3,
  WARP = 1 << 4,
  CROP = 1 << 5,
  STRETCH = 1 << 6,
  DITHER = 1 << 7,
  MIXED = 1 << 8,
  SRGB = 1 << 9,
  FLUX = 1 << 10,
  NOISY = 1 << 11,
  LIFTED = 1 << 15,
  CORRECTED = SHARPEN | GRAIN | FRINGES | GAINS | WARP,
} Feature;

typedef struct
{
  const char *model;
  guint features;
  NdDepth depth;
  NdCfaKind filter;
  int width, height;
} Case;

static const Case cases[] = {
  { "unet.safetensors", SHARPEN, ND_DEPTH_FLOAT, ND_CFA_BAYER, 151, 83 },
  { "unet.safetensors", GRAIN | CROP, ND_DEPTH_16, ND_CFA_BAYER, 90, 71 },
  { "unet.safetensors", DITHER | CROP, ND_DEPTH_8, ND_CFA_BAYER, 90, 71 },
  { "unet.safetensors", STRETCH | CROP, ND_DEPTH_16, ND_CFA_BAYER, 90, 71 },
  { "unet.safetensors", SHARPEN | GRAIN | SRGB | MIXED, ND_DEPTH_FLOAT, ND_CFA_BAYER, 90, 71 },
  { "unet.safetensors", SHARPEN | FLUX, ND_DEPTH_FLOAT, ND_CFA_BAYER, 90, 71 },
  { "unet.safetensors", SHARPEN | GRAIN | FRINGES, ND_DEPTH_16, ND_CFA_BAYER, 3, 2 },
  { "shifted.safetensors", FRINGES, ND_DEPTH_FLOAT, ND_CFA_BAYER, 90, 71 },
  { "shifted.safetensors", CORRECTED | DITHER, ND_DEPTH_8, ND_CFA_BAYER, 151, 83 },
  { "shifted.safetensors", CORRECTED, ND_DEPTH_FLOAT, ND_CFA_BAYER, 40, 700 },
  { "xtrans.safetensors", CORRECTED | MIXED, ND_DEPTH_16, ND_CFA_XTRANS, 90, 71 },
  { "unet.safetensors", LIFTED | SHARPEN, ND_DEPTH_16, ND_CFA_BAYER, 90, 71 },
  { "unet.safetensors", NOISY, ND_DEPTH_FLOAT, ND_CFA_BAYER, 301, 83 },
  { "unet.safetensors", NOISY | SRGB, ND_DEPTH_16, ND_CFA_BAYER, 3, 2 },
  { "shifted.safetensors", CORRECTED | NOISY, ND_DEPTH_FLOAT, ND_CFA_BAYER, 40, 700 },
  { "xtrans.safetensors", NOISY | FRINGES | LIFTED, ND_DEPTH_16, ND_CFA_XTRANS, 90, 71 },
  { "classic.cnn", SHARPEN | GRAIN | GAINS, ND_DEPTH_16, ND_CFA_BAYER, 50, 41 },
};

static NdSettings
settings_for (const Case *c, int index)
{
  NdSettings settings = scene_settings ();
  NdDevelop *develop = &settings.develop;
  const NdCfa cell = nd_cfa_from_kind (c->filter);
  const NdCfa cfa = nd_cfa_shift (&cell, index % 2, index / 2 % 2);

  nd_sensor_set_cfa (&settings.sensor, &cfa);
  settings.sensor.black[1] = 250;
  settings.sensor.encoding = c->features & SRGB ? ND_ENCODING_SRGB : ND_ENCODING_LINEAR;
  develop->space = ND_SPACE_LINEAR_SRGB;
  develop->repair_highlights = (c->features & LIFTED) != 0;
  develop->depth = c->depth;
  develop->sharpen = c->features & SHARPEN ? 100 : 0;
  develop->softness[0] = 0.6;
  develop->softness[1] = 1.2;
  develop->grain = c->features & GRAIN ? 60 : 0;
  develop->dither = (c->features & DITHER) != 0;
  develop->keep_flux = (c->features & FLUX) != 0;
  develop->strength = c->features & FLUX    ? 0
                      : c->features & MIXED ? 10
                      : c->features & NOISY ? 60
                                            : 100;
  return settings;
}

static NdRecipe *
recipe_for (const Case *c, int index)
{
  static const float gains[2][2][4] = { { { 1.5f, 1.4f, 1.3f, 1.2f }, { 1, 1, 1, 1 } },
                                        { { 1, 1.1f, 1, 1.2f }, { 1.2f, 1.1f, 1.3f, 1 } } };
  static const float shifts[2][2][4] = { { { -2, -3, 1, 0.5f }, { -2, 3, 1, -0.5f } },
                                         { { 2, -3, -1, 0.5f }, { 2, 3, -1, -0.5f } } };
  static const float moves[2][3][2] = { { { 3, 4 }, { 0, 0 }, { 2, -5 } },
                                        { { -3, 2 }, { -1, 1 }, { -4, -3 } } };
  g_autoptr (NdMosaic) mosaic = scene_mosaic (c->width, c->height, index % 2, index);
  g_autoptr (GBytes) bytes = g_bytes_new_static (gains, sizeof gains);
  const NdSettings settings = settings_for (c, index);

  if (c->features & (GAINS | LIFTED))
    g_assert_true (
        nd_mosaic_set_gain_map (mosaic, &(NdGainMap) { 2, 2, 5, 5, 70, 50, bytes }, NULL));

  g_autoptr (NdRecipe) recipe = analysed (mosaic, &settings);
  NdFraming framing = recipe->framing;
  if (c->features & FRINGES)
    {
      recipe->settings.fringe_mode = ND_FRINGES_GIVEN;
      recipe->maps[ND_MAP_SHIFTS] = nd_map_over (c->width, c->height, 2, 2, 4, shifts[0][0]);
    }
  /* As if the gains were vignetting's. */
  recipe->settings.vignetting = mosaic->grey_gains = (c->features & LIFTED) != 0;
  if (c->features & WARP)
    recipe->maps[ND_MAP_WARP] = nd_map_over (c->width, c->height, 3, 2, 2, moves[0][0]);
  if (c->features & CROP)
    framing = (NdFraming) { { 17, 3, 60, 50 }, c->features & STRETCH ? 83 : 60, 50 };
  return nd_recipe_frame (recipe, &framing, NULL);
}

static void
check_case (const char *device, const Case *c, int index)
{
  g_autoptr (NdRecipe) recipe = recipe_for (c, index);
  const int width = recipe->framing.width, height = recipe->framing.height;
  const gsize count = (gsize) 3 * width * height;
  g_autoptr (NdEngine) at_once = engine_for (device, c->model, 1024);
  g_autoptr (NdEngine) in_tiles = engine_for (device, c->model, 48);
  g_autoptr (NdPatch) patch = nd_patch_new (at_once, recipe, NULL, NULL, NULL);
  g_autofree void *pixels = g_new (float, count);

  g_assert_true (nd_patch_develop (patch, recipe, pixels, width * nd_pixel_size (c->depth)));

  g_autofree float *expected = as_floats (pixels, c->depth, count);
  g_autofree float *whole = rendered (at_once, recipe, &(NdRect) { 0, 0, width, height });
  const double step = c->depth == ND_DEPTH_8 ? 1.01 / 255 : 0;
  g_test_message ("case %d: %g", index, largest_difference (whole, expected, count));
  assert_close (whole, expected, count, MAX (step, 5e-4));

  /* A dither that moved with the area would change a third of the values. Sharpening amplifies the
   * rounding of half precision, which differs between tiles. */
  const NdRect area = { width / 3, height / 4, width - width / 3, height / 2 };
  g_autofree float *part = rendered (in_tiles, recipe, &area);
  const gboolean exact = g_str_equal (device, "cpu");
  const gsize row = (gsize) 3 * area.width;
  double sum = 0;
  for (gsize y = 0; y < (gsize) area.height; y++)
    {
      const float *wanted = expected + 3 * ((area.y + y) * width + area.x);

      assert_close (part + y * row, wanted, row, exact ? MAX (step, 1e-3) : 0.1);
      for (gsize i = 0; i < row; i++)
        sum += fabsf (part[y * row + i] - wanted[i]);
    }
  g_assert_cmpfloat (sum / (double) (row * area.height), <, exact ? 2e-5 : 6e-4);
}

static void
test_as_host (gconstpointer device)
{
  if (need_device (device))
    for (int i = 0; i < (int) G_N_ELEMENTS (cases); i++)
      check_case (device, &cases[i], i);
}

int
main (int argc, char **argv)
{
  static const char *const devices[] = { "cuda", "cudnn", "vulkan", "cpu" };

  g_test_init (&argc, &argv, NULL);
  g_test_set_nonfatal_assertions ();
  for (gsize d = 0; d < G_N_ELEMENTS (devices); d++)
    {
      g_autofree char *path = g_strdup_printf ("/%s/stages/as-host", devices[d]);
      g_test_add_data_func (path, devices[d], test_as_host);
    }
  return g_test_run ();
}
