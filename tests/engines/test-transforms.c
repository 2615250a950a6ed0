/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Every engine's way in and out of a network: colour filters, shifts and maps of the noise. */

#include "core/engine/models.h"
#include "core/recipe.h"
#include "net/model-parts.h"
#include "tests/engines/random.h"
#include "tests/support/support.h"

#include <glib/gstdio.h>

static double
tolerance (const char *device)
{
  return g_str_equal (device, "cpu") ? 1e-4 : 1e-2;
}

/* The settings leave nothing to guess, so the analysis need not know the filter. */
static NdRecipe *
recipe_under (NdMosaic *mosaic, const NdSettings *settings, NdCfaKind kind, int x, int y)
{
  const NdCfa cell = nd_cfa_from_kind (kind);
  const NdCfa cfa = nd_cfa_shift (&cell, x, y);
  NdRecipe *recipe = analysed (mosaic, settings);

  nd_sensor_set_cfa (&recipe->settings.sensor, &cfa);
  return recipe;
}

static NdSettings
unit_settings (gboolean srgb)
{
  NdSettings settings = scene_settings ();

  memset (settings.sensor.black, 0, sizeof settings.sensor.black);
  settings.sensor.white = 1;
  if (srgb)
    {
      settings.sensor.encoding = ND_ENCODING_SRGB;
      settings.sensor.shot = 0;
      settings.sensor.read = 1e-3;
    }
  return settings;
}

/* The fixtures' shifts are linear, so those of the corners give them all. */
static NdMap
saved_shifts (const char *file, int width, int height)
{
  g_autofree float *dy = fixture_plane (file, "dy").values;
  g_autofree float *dx = fixture_plane (file, "dx").values;
  float corners[4][2][2];

  for (int corner = 0; corner < 4; corner++)
    for (int blue = 0; blue < 2; blue++)
      {
        corners[corner][blue][0] = dy[2 * blue * height + corner / 2 * (height - 1)];
        corners[corner][blue][1] = dx[2 * blue * width + corner % 2 * (width - 1)];
      }
  return nd_map_over (width, height, 2, 2, 4, (float *) corners);
}

static void
test_pytorch (gconstpointer device)
{
  static const struct
  {
    const char *model, *result;
    NdCfaKind kind;
    int x, y;
  } cases[] = {
    { "shifted", "linear" },
    { "shifted", "srgb" },
    { "shifted", "unshifted" },
    { "xtrans", "linear", ND_CFA_XTRANS },
    { "xtrans", "odd", ND_CFA_XTRANS, 4, 3 },
    { "quad", "odd", ND_CFA_QUAD_BAYER, 3, 1 },
    { "quad", "mono", ND_CFA_MONO },
  };

  if (!need_device (device))
    return;

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *model = g_strconcat (cases[i].model, ".safetensors", NULL);
      g_autofree char *file = g_strconcat (cases[i].model, "-whole.safetensors", NULL);
      const NdPlane saved = fixture_plane (file, "mosaic");
      const NdPlane result = fixture_plane (file, cases[i].result);
      const NdSettings settings = unit_settings (g_str_equal (cases[i].result, "srgb"));
      const gsize count = (gsize) 3 * saved.rect.width * saved.rect.height;
      g_autoptr (NdMosaic) mosaic =
          float_mosaic (saved.values, saved.rect.width, saved.rect.height);
      g_autoptr (NdRecipe) recipe =
          recipe_under (mosaic, &settings, cases[i].kind, cases[i].x, cases[i].y);
      g_autoptr (NdEngine) engine = engine_for (device, model, 0);
      g_autofree float *expected = g_new (float, count);

      if (!g_str_equal (cases[i].result, "unshifted"))
        recipe->maps[ND_MAP_SHIFTS] = saved_shifts (file, saved.rect.width, saved.rect.height);
      for (gsize k = 0; k < count; k++)
        expected[k] = result.values[k * result.channels / 3];

      g_autofree float *actual = rendered (engine, recipe, NULL);
      g_test_message ("%s, %s: %g", model, cases[i].result,
                      largest_difference (actual, expected, count));
      assert_close (actual, expected, count, tolerance (device));
      g_free (result.values);
    }
}

static NdMap
random_map (GRand *random, const NdMosaic *mosaic, int depth, float middle, double spread)
{
  const int columns = g_rand_int_range (random, 1, 30);
  const int rows = g_rand_int_range (random, 1, 30);
  const gsize count = (gsize) columns * rows * depth;
  g_autofree float *values = random_values (random, count, spread);

  for (gsize i = 0; i < count; i++)
    values[i] += middle;
  return nd_map_over (nd_mosaic_get_width (mosaic), nd_mosaic_get_height (mosaic), columns, rows,
                      depth, values);
}

/* Any phase, with every map. */
static NdRecipe *
random_recipe (GRand *random, NdCfaKind kind, int width, int height)
{
  g_autoptr (NdMosaic) mosaic = scene_mosaic (width, height, g_rand_boolean (random), 1);
  NdMap map = random_map (random, mosaic, 4, 1.2f, 0.2);
  const NdGainMap gains = { map.columns, map.rows, 5, 3, map.step_x / 2, map.step_y, map.values };
  NdSettings settings = scene_settings ();

  g_assert_true (nd_mosaic_set_gain_map (mosaic, &gains, NULL));
  nd_map_clear (&map);
  settings.sensor.black[1] = 240;
  settings.develop.strength = (double[]) { 100, 100, 60, 10 }[g_rand_int_range (random, 0, 4)];

  const int phase = g_rand_int_range (random, 0, 36);
  NdRecipe *recipe = recipe_under (mosaic, &settings, kind, phase % 6, phase / 6);
  recipe->maps[ND_MAP_SHIFTS] = random_map (random, mosaic, 4, 0, 1.5);
  recipe->maps[ND_MAP_NOISE] = random_map (random, mosaic, 2, 2, 1.5);
  recipe->maps[ND_MAP_BRIGHTNESS] = nd_map_along (0.5, 5, (float[]) { 3, 1, 2, 0.5f, 1.5f });
  return recipe;
}

static const struct
{
  const char *model;
  NdCfaKind kind;
} pairs[] = {
  { "unet.safetensors", ND_CFA_BAYER },    { "shifted.safetensors", ND_CFA_BAYER },
  { "xtrans.safetensors", ND_CFA_XTRANS }, { "quad.safetensors", ND_CFA_QUAD_BAYER },
  { "quad.safetensors", ND_CFA_MONO },
};

/* Regions and tiles on the device, against the CPU's whole picture. */
static void
test_tiles (gconstpointer device)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (7);

  if (!need_device (device))
    return;

  for (gsize round = 0; round < 3 * G_N_ELEMENTS (pairs); round++)
    {
      const char *model = pairs[round / 3].model;
      const int width = g_rand_int_range (random, 2, round % 3 ? 300 : 6);
      const int height = g_rand_int_range (random, 2, round % 3 ? 90 : 6);
      const int x = round % 3 == 2 ? g_rand_int_range (random, 0, width) : 0;
      const int y = round % 3 == 2 ? g_rand_int_range (random, 0, height) : 0;
      const NdRect area = { x, y, width - x, height - y };
      g_autoptr (NdRecipe) recipe = random_recipe (random, pairs[round / 3].kind, width, height);
      g_autoptr (NdEngine) at_once = engine_for ("cpu", model, 1024);
      g_autoptr (NdEngine) in_tiles = engine_for (device, model, g_rand_int_range (random, 16, 90));
      g_autofree float *whole = rendered (at_once, recipe, NULL);
      g_autofree float *part = rendered (in_tiles, recipe, &area);

      for (gsize j = 0; j < (gsize) area.height; j++)
        assert_close (part + 3 * j * area.width, whole + 3 * ((y + j) * width + x),
                      (gsize) 3 * area.width, 2 * tolerance (device));
    }
}

/* A card has other kernels for a first layer of 64 channels than for the fixtures' 16. */
static void
test_wide (gconstpointer device)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (8);

  if (!need_device (device))
    return;

  for (gsize i = 0; i < G_N_ELEMENTS (pairs); i++)
    {
      g_autoptr (NdModel) narrow = nd_model_load (fixture_path (pairs[i].model), NULL);
      g_autoptr (NdModel) model = g_new0 (NdModel, 1);
      g_autofree char *path = NULL;

      model->transform = narrow->transform;
      model->transform.output_scale /= 4;
      model->layers = g_new0 (NdLayer, 2);
      add_layer (model, random, ND_OP_CONV, 3, 64);
      add_layer (model, random, ND_OP_CONV, 3, 12);
      g_autoptr (GBytes) bytes = nd_model_to_safetensors (model, "wide", "");
      g_close (g_file_open_tmp (NULL, &path, NULL), NULL);
      g_file_set_contents (path, g_bytes_get_data (bytes, NULL), (gssize) g_bytes_get_size (bytes),
                           NULL);

      g_autoptr (NdRecipe) recipe = random_recipe (random, pairs[i].kind, 151, 45);
      g_autoptr (NdEngine) cpu =
          nd_engine_new (&(NdEngineOptions) { .device = "cpu", .model = path }, NULL);
      g_autoptr (NdEngine) engine =
          nd_engine_new (&(NdEngineOptions) { .device = device, .model = path, .tile = 96 }, NULL);
      g_autofree float *expected = rendered (cpu, recipe, NULL);
      g_autofree float *actual = rendered (engine, recipe, NULL);
      assert_close (actual, expected, (gsize) 3 * 151 * 45, tolerance (device));
      g_remove (path);
    }
}

/* The left half is within a stop of white, and the right over three stops under it. */
static NdMosaic *
two_halves (int width, int height)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (9);
  float *values = random_values (random, (gsize) width * height, 0.05);

  for (int i = 0; i < width * height; i++)
    values[i] += i % width < width / 2 ? 0.7f : 0.07f;
  return float_mosaic (values, width, height);
}

/* A map's factors must do what the same factors on the sensor's noise do, and only where they
 * hold. An sRGB-encoded mosaic has no lift, which would differ. */
static void
test_noise (gconstpointer device)
{
  static const NdRect ends[2] = { { 0, 0, 8, 8 }, { 248, 0, 8, 8 } };
  static const float by_place[] = { 1, 1, 1, 1, 4, 9, 4, 9 };
  static const float by_brightness[] = { 1, 1, 5, 9, 9 };

  if (!need_device (device))
    return;

  g_autoptr (NdEngine) engine = engine_for (device, "shifted.safetensors", 0);
  g_autoptr (NdMosaic) mosaic = two_halves (256, 8);
  for (int place = 0; place < 2; place++)
    {
      NdSettings settings = unit_settings (TRUE);
      settings.sensor.shot = place ? 0.01 : 0;
      g_autoptr (NdRecipe) plain = analysed (mosaic, &settings);
      g_autoptr (NdRecipe) mapped = analysed (mosaic, &settings);
      settings.sensor.shot *= 4;
      settings.sensor.read *= 9;
      g_autoptr (NdRecipe) noisier = analysed (mosaic, &settings);

      if (place)
        mapped->maps[ND_MAP_NOISE] = nd_map_over (256, 8, 4, 1, 2, by_place);
      else
        mapped->maps[ND_MAP_BRIGHTNESS] = nd_map_along (1, 5, by_brightness);
      for (int end = 0; end < 2; end++)
        {
          g_autofree float *actual = rendered (engine, mapped, &ends[end]);
          g_autofree float *expected = rendered (engine, end ? noisier : plain, &ends[end]);
          g_autofree float *other = rendered (engine, end ? plain : noisier, &ends[end]);

          g_assert_cmpfloat (largest_difference (actual, expected, 192), <,
                             largest_difference (actual, other, 192) / 20);
        }
    }
}

static void
test_wrong_sensor (void)
{
  static const struct
  {
    const char *model;
    NdCfaKind kind;
  } cases[] = {
    { "classic.cnn", ND_CFA_XTRANS },
    { "shifted.safetensors", ND_CFA_MONO },
    { "xtrans.safetensors", ND_CFA_QUAD_BAYER },
    { "quad.safetensors", ND_CFA_BAYER },
  };
  g_autoptr (NdMosaic) mosaic = scene_mosaic (12, 12, ND_SAMPLE_U16, 1);
  const NdSettings settings = scene_settings ();
  float pixels[12][12][3];

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (NdRecipe) recipe = recipe_under (mosaic, &settings, cases[i].kind, 0, 0);
      g_autoptr (NdEngine) engine = engine_for ("cpu", cases[i].model, 0);
      g_autoptr (GError) error = NULL;

      g_assert_false (nd_render (engine, recipe, NULL, pixels, sizeof pixels[0], NULL, &error));
      g_assert_error (error, ND_ERROR, ND_ERROR_MODEL);
      g_assert_nonnull (strstr (error->message, cases[i].model));
      g_assert_nonnull (strstr (error->message, nd_cfa_kind_name (cases[i].kind)));
    }
}

/* nd_engine_get_margin () knows no sensor, so it must hold for a whole family. */
static void
test_families (void)
{
  static const char *const names[] = { "best", "fast", NULL };
  static const char *const endings[] = { "", "-xtrans", "-quad", "-quad" };
  g_autoptr (NdMosaic) mosaic = scene_mosaic (12, 12, ND_SAMPLE_U16, 1);
  const NdSettings settings = scene_settings ();

  g_assert_cmpstrv (nd_list_models (), names);
  for (const char *const *name = names; *name; name++)
    {
      g_autoptr (NdModels) models = nd_models_load (*name, NULL);
      const NdModel *any = nd_models_pick (models, NULL, NULL);

      for (NdCfaKind kind = 0; kind < ND_CFA_OTHER; kind++)
        {
          g_autoptr (NdRecipe) recipe = recipe_under (mosaic, &settings, kind, 0, 0);
          g_autofree char *member = g_strconcat (*name, endings[kind], NULL);
          g_autoptr (GBytes) shipped = nd_get_built_in_model (member);
          g_autoptr (GError) error = NULL;
          const NdModel *model = nd_models_pick (models, recipe, &error);

          g_assert_cmpstr (nd_models_name (models, recipe), ==, *name);
          g_assert_true ((model != NULL) == (shipped != NULL));
          g_assert_nonnull (strstr (model ? model->name : error->message, member));
          if (model)
            g_assert_cmpint (model->halo + model->align, <=, any->halo + any->align);
        }
    }
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *name;
    GTestDataFunc test;
  } tests[] = { { "pytorch", test_pytorch },
                { "tiles", test_tiles },
                { "wide", test_wide },
                { "noise", test_noise } };

  g_test_init (&argc, &argv, NULL);
  g_test_set_nonfatal_assertions ();
  for (const char *const *device = nd_list_engines (); *device; device++)
    for (gsize t = 0; t < G_N_ELEMENTS (tests); t++)
      {
        g_autofree char *path = g_strdup_printf ("/%s/transforms/%s", *device, tests[t].name);
        g_test_add_data_func (path, *device, tests[t].test);
      }
  g_test_add_func ("/models/wrong-sensor", test_wrong_sensor);
  g_test_add_func ("/models/families", test_families);
  return g_test_run ();
}
