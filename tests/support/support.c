/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the C tests of net, core and the engines share. */

#include "tests/support/support.h"

#include "core/engine/registry.h"

const char *
fixture_path (const char *name)
{
  g_autofree char *path = g_test_build_filename (G_TEST_DIST, "fixtures", name, NULL);

  return g_intern_string (path);
}

GBytes *
fixture_bytes (const char *name)
{
  char *data;
  gsize size;

  g_assert_true (g_file_get_contents (fixture_path (name), &data, &size, NULL));
  return g_bytes_new_take (data, size);
}

NdPlane
fixture_plane (const char *file, const char *tensor)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) bytes = fixture_bytes (file);
  g_autoptr (NdTensorFile) tensors = nd_tensor_file_new (bytes, &error);
  NdShape shape;

  g_assert_no_error (error);
  g_autofree float *planar = nd_tensor_file_read (tensors, tensor, &shape, &error);
  g_assert_no_error (error);

  NdPlane plane = { .rect = { 0, 0, shape.shape[shape.rank - 1], shape.shape[shape.rank - 2] },
                    .channels = shape.rank == 3 ? shape.shape[0] : 1 };
  const gsize pixels = (gsize) plane.rect.width * plane.rect.height;
  plane.values = g_new (float, pixels *plane.channels);
  for (gsize i = 0; i < pixels * plane.channels; i++)
    plane.values[i] = planar[i % plane.channels * pixels + i / plane.channels];
  return plane;
}

static NdMosaic *
wrap (gpointer samples, NdSampleType type, int width, int height)
{
  const gsize stride = width * (type == ND_SAMPLE_U16 ? sizeof (guint16) : sizeof (float));
  g_autoptr (GBytes) bytes = g_bytes_new_take (samples, stride * height);
  g_autoptr (GError) error = NULL;
  NdMosaic *mosaic = nd_mosaic_new (bytes, type, width, height, stride, NULL, &error);

  g_assert_no_error (error);
  return mosaic;
}

NdMosaic *
float_mosaic (float *values, int width, int height)
{
  return wrap (values, ND_SAMPLE_FLOAT, width, height);
}

NdMosaic *
scene_mosaic (int width, int height, NdSampleType type, guint32 seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  gpointer samples = g_new (float, (gsize) width *height);

  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      {
        const double wave = 0.5 + 0.5 * sin (0.11 * x + 0.07 * y + (x & 1) + 2 * (y & 1));
        const double light = wave * ((x / 23 + y / 17) % 3 == 0 ? 1.2 : 0.3);
        const double noisy = light + g_rand_double_range (random, -0.03, 0.03);
        const guint16 value = (guint16) MIN (256 + noisy * 3839, 4095);
        const gsize i = (gsize) y * width + x;

        if (type == ND_SAMPLE_U16)
          ((guint16 *) samples)[i] = value;
        else
          ((float *) samples)[i] = value;
      }
  return wrap (samples, type, width, height);
}

NdSettings
scene_settings (void)
{
  NdSettings settings;

  nd_settings_init (&settings);
  settings.sensor = (NdSensor) {
    .known = ND_FIELD_PATTERN | ND_FIELD_BLACK | ND_FIELD_WHITE | ND_FIELD_ENCODING | ND_FIELD_WB
             | ND_FIELD_MATRIX | ND_FIELD_NOISE,
    .black = { 256, 256, 256, 256 },
    .white = 4095,
    .wb = { 2, 1, 1.6 },
    .matrix = { 1.7, -0.58, -0.12, -0.18, 1.56, -0.38, 0.03, -0.52, 1.49 },
    .shot = 1e-3,
    .read = 1e-5,
  };
  settings.repair_hot_pixels = FALSE;
  settings.develop.space = ND_SPACE_CAMERA;
  settings.develop.depth = ND_DEPTH_FLOAT;
  return settings;
}

NdRecipe *
analysed (NdMosaic *mosaic, const NdSettings *settings)
{
  g_autoptr (GError) error = NULL;
  NdRecipe *recipe = nd_analyse (mosaic, settings, &error);

  g_assert_no_error (error);
  return recipe;
}

NdEngine *
engine_for (const char *device, const char *model, int tile)
{
  const NdEngineOptions options = { .device = device,
                                    .model = strchr (model, '.') ? fixture_path (model) : model,
                                    .tile = tile };
  g_autoptr (GError) error = NULL;
  NdEngine *engine = nd_engine_new (&options, &error);

  g_assert_no_error (error);
  return engine;
}

gboolean
need_device (const char *device)
{
  g_autoptr (GPtrArray) devices = nd_list_devices ();
  const NdDeviceInfo *info = NULL;

  for (guint i = devices->len; i-- > 0;)
    if (g_str_has_prefix (((NdDeviceInfo *) devices->pdata[i])->device, device))
      info = devices->pdata[i];
  g_assert_nonnull (info);
  if (!info->problem && !g_getenv ("ND_TEST_SOFTWARE")
      && nd_backend_is_software (
          nd_backend_get (nd_backend_parse (device, &(int) { 0 }, NULL), NULL), 0))
    {
      g_test_skip ("a software driver is too slow for these; tests/vulkan runs a part on it");
      return FALSE;
    }
  if (info->problem && g_getenv ("ND_NEED_GPU"))
    g_test_fail_printf ("%s", info->problem);
  else if (info->problem)
    g_test_skip (info->problem);
  return !info->problem;
}

double
rounding_factor (const char *device)
{
  int index;
  const NdBackend *backend = nd_backend_get (nd_backend_parse (device, &index, NULL), NULL);
  g_autofree char *name = backend->describe (index, NULL);

  return g_str_has_suffix (name, "(packed fp16)") ? 3 : 1;
}

float *
as_floats (const void *pixels, NdDepth depth, gsize count)
{
  float *values = g_new (float, count);

  for (gsize i = 0; i < count; i++)
    values[i] = depth == ND_DEPTH_FLOAT ? ((float *) pixels)[i]
                : depth == ND_DEPTH_16  ? (float) ((guint16 *) pixels)[i] / 65535
                                        : (float) ((guint8 *) pixels)[i] / 255;
  return values;
}

float *
rendered (NdEngine *engine, const NdRecipe *recipe, const NdRect *area)
{
  const NdMosaic *mosaic = nd_recipe_get_mosaic (recipe);
  const NdDepth depth = nd_recipe_get_settings (recipe)->develop.depth;
  const gsize width = area ? area->width : nd_mosaic_get_width (mosaic);
  const gsize count = 3 * width * (area ? area->height : nd_mosaic_get_height (mosaic));
  g_autoptr (GError) error = NULL;
  g_autofree void *pixels = g_new (float, count);

  memset (pixels, 0xff, count * sizeof (float));
  nd_render (engine, recipe, area, pixels, width * nd_pixel_size (depth), NULL, &error);
  g_assert_no_error (error);
  return as_floats (pixels, depth, count);
}

double
largest_difference (const float *a, const float *b, gsize count)
{
  double largest = 0;

  for (gsize i = 0; i < count; i++)
    {
      const double difference = fabs ((double) a[i] - b[i]);
      largest = isnan (difference) ? INFINITY : MAX (largest, difference);
    }
  return largest;
}
