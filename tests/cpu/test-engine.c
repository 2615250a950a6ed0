/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Whole pictures with each table of kernels that this processor can run. */

#include "cpu/cpu.h"
#include "cpu/kernels/kernels.h"
#include "tests/support/support.h"

/* Wide enough that many threads cut a band into several parts. */
#define WIDTH 437
#define HEIGHT 27
#define VALUES ((gsize) WIDTH * HEIGHT * 3)

static const char *const models[] = { "unet.safetensors", "classic.cnn" };

static NdRecipe *
recipe_with (const NdSettings *settings)
{
  g_autoptr (NdMosaic) mosaic = scene_mosaic (WIDTH, HEIGHT, ND_SAMPLE_U16, 3);
  return analysed (mosaic, settings);
}

static NdEngine *
engine_with (const char *kernels, const char *model, int threads)
{
  const NdEngineOptions options = { "cpu", strchr (model, '.') ? fixture_path (model) : model, 0,
                                    threads };
  g_autoptr (GError) error = NULL;

  g_setenv ("ND_CPU", kernels, TRUE);
  NdEngine *engine = nd_engine_new (&options, &error);
  g_assert_no_error (error);
  return engine;
}

static float *
picture_with (const char *kernels, const char *model, int threads)
{
  NdSettings settings = scene_settings ();

  settings.develop.strength = 10; /* both passes */
  g_autoptr (NdRecipe) recipe = recipe_with (&settings);
  g_autoptr (NdEngine) engine = engine_with (kernels, model, threads);
  return rendered (engine, recipe, NULL);
}

static void
test_reference (gconstpointer kernels)
{
  for (gsize m = 0; m < G_N_ELEMENTS (models); m++)
    {
      g_autofree float *expected = picture_with ("c", models[m], 2);
      g_autofree float *actual = picture_with (kernels, models[m], 2);

      assert_close (actual, expected, VALUES, 2e-5);
      /* Equal bits would mean that ND_CPU had no effect. */
      g_assert_cmpfloat (largest_difference (actual, expected, VALUES), >, 0);
    }
}

static void
test_threads (gconstpointer kernels)
{
  /* Under the sanitizers, plain C would take minutes over the classic network. */
  const gsize count = g_str_equal (kernels, "c") ? 1 : G_N_ELEMENTS (models);

  for (gsize m = 0; m < count; m++)
    {
      g_autofree float *expected = picture_with (kernels, models[m], 1);

      for (int threads = 2; threads < 40; threads *= 4)
        {
          g_autofree float *actual = picture_with (kernels, models[m], threads);
          g_assert_cmpmem (actual, VALUES * sizeof (float), expected, VALUES * sizeof (float));
        }
    }
}

/* The fixtures are too narrow for bf16. */
static void
test_bf16 (gconstpointer kernels)
{
  g_autofree float *exact = picture_with ("fp32", "fast", 2);
  g_autofree float *alone = picture_with (kernels, "fast", 1);
  g_autofree float *shared = picture_with (kernels, "fast", 33);
  double squares = 0;

  for (gsize i = 0; i < VALUES; i++)
    squares += pow (alone[i] - exact[i], 2);
  g_assert_cmpfloat (sqrt (squares / VALUES), >, 1e-5);
  g_assert_cmpfloat (sqrt (squares / VALUES), <, 5e-4);
  g_assert_cmpmem (shared, VALUES * sizeof (float), alone, VALUES * sizeof (float));
}

static double
flat_deviation (const char *kernels)
{
  enum
  {
    SIDE = 64
  };
  float *samples = g_new (float, (gsize) SIDE *SIDE);
  const NdCfa cell = nd_cfa_from_kind (ND_CFA_XTRANS);
  NdSettings settings = scene_settings ();
  double squares = 0;

  for (int i = 0; i < SIDE * SIDE; i++)
    samples[i] = 1200;
  settings.sensor.shot = 1e-6;
  settings.sensor.read = 0;
  nd_sensor_set_cfa (&settings.sensor, &cell);
  g_autoptr (NdMosaic) mosaic = float_mosaic (samples, SIDE, SIDE);
  g_autoptr (NdRecipe) recipe = analysed (mosaic, &settings);
  g_autoptr (NdEngine) engine = engine_with (kernels, "fast", 2);
  g_autofree float *pixels = rendered (engine, recipe, NULL);

  for (int i = 3; i < 3 * SIDE * SIDE; i++)
    squares += pow (pixels[i] - pixels[i - 3], 2);
  return sqrt (squares / (3 * SIDE * SIDE));
}

/* X-Trans shows it most if the first layer's weights are rounded. */
static void
test_bf16_pattern (gconstpointer kernels)
{
  const double exact = flat_deviation ("fp32");
  const double rounded = flat_deviation (kernels);

  g_test_message ("%g against %g", rounded, exact);
  g_assert_cmpfloat (rounded, <, exact + 1e-4);
}

/* The area starts off the grid, so a pixel has another place in a vector each way. It runs to
 * the far edges, so that the margin of a patch does not change how the network rounds. */
static void
test_preview (gconstpointer kernels)
{
  const NdRect area = { 5, 3, WIDTH - 5, HEIGHT - 3 };
  g_autoptr (NdEngine) engine = engine_with (kernels, models[0], 2);

  for (int variant = 0; variant < 48; variant++)
    {
      NdSettings settings = scene_settings ();
      NdDevelop *develop = &settings.develop;

      develop->space = ND_SPACE_SRGB;
      develop->depth = variant / 16;
      develop->grain = variant & 1 ? 30 : 0;
      develop->sharpen = variant % 3 == 0 ? 100 : 0;
      develop->look = variant & 2 ? ND_LOOK_STANDARD : ND_LOOK_NONE;
      develop->repair_highlights = (variant & 4) != 0;
      settings.sensor.encoding = variant & 8 ? ND_ENCODING_SRGB : ND_ENCODING_LINEAR;

      const gsize stride = area.width * nd_pixel_size (develop->depth);
      g_autoptr (NdRecipe) recipe = recipe_with (&settings);
      g_autoptr (NdPatch) patch = nd_patch_new (engine, recipe, &area, NULL, NULL);
      g_autofree guint8 *expected = g_malloc (stride * area.height);
      g_autofree guint8 *actual = g_malloc (stride * area.height);

      g_assert_true (nd_render (engine, recipe, &area, expected, stride, NULL, NULL));
      g_assert_true (nd_patch_develop (patch, recipe, actual, stride));
      g_assert_cmpmem (actual, stride * area.height, expected, stride * area.height);
    }
}

static void
test_cancelled_tile (void)
{
  static float samples[512 * 512];
  const NdBackend *cpu = nd_cpu_backend ();
  g_autoptr (NdModel) model = nd_model_load (fixture_path (models[0]), NULL);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;
  guint16 pixels[16 * 16 * 3] = { 7 };
  const NdTile tile = { .area = { 0, 0, 16, 16 },
                        .samples = samples,
                        .passes = ND_PASS_DENOISE,
                        .pixels = pixels,
                        .cancellable = cancellable };

  g_unsetenv ("ND_CPU");
  gpointer device = cpu->open (0, 2, NULL);
  gpointer network = cpu->network_new (device, model, NULL);
  gpointer lane = cpu->lane_new (network, NULL);

  g_cancellable_cancel (cancellable);
  g_assert_false (cpu->run (lane, &tile, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_cmpint (pixels[0], ==, 7);

  g_cancellable_reset (cancellable);
  g_assert_true (cpu->run (lane, &tile, NULL));
  g_assert_cmpint (pixels[0], ==, 0);
  cpu->lane_free (lane);
  cpu->network_free (network);
  cpu->close (device);
}

static void
test_unknown_kernels (void)
{
  const NdEngineOptions options = { "cpu" };
  g_autoptr (GError) error = NULL;

  g_setenv ("ND_CPU", "mmx", TRUE);
  g_assert_null (nd_engine_new (&options, &error));
  g_assert_error (error, ND_ERROR, ND_ERROR_DEVICE);
  g_assert_nonnull (strstr (error->message, "mmx"));
}

static void
add (const char *kernels, const char *name, GTestDataFunc test)
{
  g_autofree char *path = g_strdup_printf ("/cpu/%s/%s", kernels, name);
  g_test_add_data_func (path, kernels, test);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (int i = 0; nd_cpu_kernels (i); i++)
    {
      if (nd_cpu_kernels (i)->bf16)
        {
          add (nd_cpu_kernels (i)->name, "bf16", test_bf16);
          add (nd_cpu_kernels (i)->name, "bf16-pattern", test_bf16_pattern);
        }
      if (i > 0)
        add (nd_cpu_kernels (i)->name, "reference", test_reference);
      add (nd_cpu_kernels (i)->name, "threads", test_threads);
      add (nd_cpu_kernels (i)->name, "preview", test_preview);
    }
  g_test_add_func ("/cpu/cancelled-tile", test_cancelled_tile);
  g_test_add_func ("/cpu/unknown-kernels", test_unknown_kernels);
  return g_test_run ();
}
