/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Scheduling, progress, cancelling, choosing models, and falling back when a card fails. */

#include "tests/support/support.h"

#include <glib/gstdio.h>

#define WIDTH 300
#define HEIGHT 201
#define ROW ((gsize) 3 * WIDTH)
#define MODEL "unet.safetensors"

typedef struct
{
  NdRecipe *recipe;
  float *expected;
  float *actual;
  int rows;
  int fail_at_row;
  double progress;
  GThread *caller;
  NdMonitor monitor;
} Scene;

static void
note_progress (double fraction, gpointer data)
{
  Scene *scene = data;

  g_assert_true (g_thread_self () == scene->caller);
  g_assert_cmpfloat (fraction, >, scene->progress);
  scene->progress = fraction;
  g_cancellable_cancel (scene->monitor.cancellable);
}

static void
set_up (Scene *scene, gconstpointer fault)
{
  NdSettings settings = scene_settings ();
  g_autoptr (NdMosaic) mosaic = scene_mosaic (WIDTH, HEIGHT, ND_SAMPLE_U16, 4);
  g_autoptr (NdEngine) engine = engine_for ("cpu", MODEL, 0);

  g_setenv ("FAULT", fault, TRUE);
  settings.sensor.pattern = ND_PATTERN_BGGR;
  scene->recipe = analysed (mosaic, &settings);
  scene->expected = rendered (engine, scene->recipe, NULL);
  scene->actual = g_new0 (float, ROW *HEIGHT);
  scene->fail_at_row = HEIGHT;
  scene->caller = g_thread_self ();
  scene->monitor = (NdMonitor) { note_progress, scene, NULL };
}

static void
tear_down (Scene *scene, gconstpointer fault)
{
  nd_recipe_unref (scene->recipe);
  g_free (scene->expected);
  g_free (scene->actual);
  g_clear_object (&scene->monitor.cancellable);
}

static gboolean
collect (const NdRect *rows, const void *pixels, gsize stride, gpointer data, GError **error)
{
  Scene *scene = data;

  g_assert_true (g_thread_self () == scene->caller);
  g_assert_cmpint (rows->y, ==, scene->rows);
  if (rows->y >= scene->fail_at_row)
    {
      g_set_error (error, ND_ERROR, ND_ERROR_MEMORY, "the sink is full");
      return FALSE;
    }
  for (int y = 0; y < rows->height; y++)
    memcpy (scene->actual + ROW * scene->rows++, (const guint8 *) pixels + y * stride,
            ROW * sizeof (float));
  return TRUE;
}

static gboolean
render_rows (Scene *scene, NdEngine *engine, GError **error)
{
  return nd_render_rows (engine, scene->recipe, NULL, collect, scene, &scene->monitor, error);
}

static void
check_whole (Scene *scene, NdEngine *engine)
{
  g_autoptr (GError) error = NULL;

  render_rows (scene, engine, &error);
  g_assert_no_error (error);
  g_assert_cmpint (scene->rows, ==, HEIGHT);
  g_assert_cmpfloat (scene->progress, ==, 1);
  assert_close (scene->actual, scene->expected, ROW * HEIGHT, 1e-4);
}

static void
test_rows_in_order (Scene *scene, gconstpointer fault)
{
  g_autoptr (NdEngine) engine = engine_for ("auto", MODEL, 48);

  check_whole (scene, engine);
  g_assert_cmpstr (nd_engine_get_device (engine), ==, "cuda:0");
  g_assert_null (nd_engine_get_fallback_reason (engine));
}

static void
test_cancel (Scene *scene, gconstpointer fault)
{
  g_autoptr (NdEngine) engine = engine_for ("auto", MODEL, 32);
  g_autoptr (GError) error = NULL;

  scene->monitor.cancellable = g_cancellable_new ();
  g_assert_false (render_rows (scene, engine, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_cmpint (scene->rows, <, HEIGHT);
  g_assert_cmpstr (nd_engine_get_device (engine), ==, "cuda:0");
}

/* Its error is no reason to doubt the card. */
static void
test_sink_fails (Scene *scene, gconstpointer fault)
{
  g_autoptr (NdEngine) engine = engine_for ("auto", MODEL, 64);
  g_autoptr (GError) error = NULL;

  scene->fail_at_row = 1;
  g_assert_false (render_rows (scene, engine, &error));
  g_assert_cmpstr (error->message, ==, "the sink is full");
  g_assert_cmpstr (nd_engine_get_device (engine), ==, "cuda:0");
}

static void
test_smaller_tiles (Scene *scene, gconstpointer fault)
{
  g_autoptr (NdEngine) engine = engine_for ("cuda", MODEL, 512);

  check_whole (scene, engine);
}

static void
test_falls_back (Scene *scene, gconstpointer fault)
{
  g_autoptr (NdEngine) engine = engine_for ("auto", MODEL, 160);

  check_whole (scene, engine);
  g_assert_cmpstr (nd_engine_get_device (engine), ==, "cpu");
  g_assert_true (
      g_str_has_prefix (nd_engine_get_fallback_reason (engine), "using the CPU: the card"));
}

static void
test_named_device_fails (Scene *scene, gconstpointer fault)
{
  g_autoptr (NdEngine) engine = engine_for ("cuda", MODEL, 64);
  g_autoptr (GError) error = NULL;

  g_assert_false (render_rows (scene, engine, &error));
  g_assert_cmpstr (error->message, ==, "the card fell off the bus");
}

static void
test_bad_area (Scene *scene, gconstpointer fault)
{
  g_autoptr (NdEngine) engine = engine_for ("cpu", MODEL, 0);
  g_autoptr (GError) error = NULL;

  g_assert_false (nd_render (engine, scene->recipe, &(NdRect) { 1, 0, WIDTH, 1 }, scene->actual,
                             ROW * sizeof (float), NULL, &error));
  g_assert_error (error, ND_ERROR, ND_ERROR_SETTINGS);
}

/* Only a tile this large is copied by several threads. */
static void
test_shared_copies (void)
{
  const NdSettings settings = scene_settings ();
  const NdRect area = { 3, 5, 1400, 1191 };
  g_autoptr (NdMosaic) mosaic = scene_mosaic (1411, 1203, ND_SAMPLE_U16, 6);
  g_autoptr (NdRecipe) recipe = analysed (mosaic, &settings);
  const NdEngineOptions options = {
    .device = "cpu", .model = fixture_path (MODEL), .tile = 2048, .threads = 3
  };
  g_autoptr (NdEngine) large = nd_engine_new (&options, NULL);
  g_autoptr (NdEngine) small = engine_for ("cpu", MODEL, 700);
  g_autofree float *actual = rendered (large, recipe, &area);
  g_autofree float *expected = rendered (small, recipe, &area);

  assert_close (actual, expected, (gsize) 3 * area.width * area.height, 1e-4);
}

static void
test_bad_options (void)
{
  static const struct
  {
    NdEngineOptions options;
    NdError code;
  } cases[] = {
    { { .device = "opencl" }, ND_ERROR_SETTINGS }, { { .device = "cuda:x" }, ND_ERROR_SETTINGS },
    { { .device = "cudnn" }, ND_ERROR_DEVICE },    { { .tile = -1 }, ND_ERROR_SETTINGS },
    { { .model = "fastest" }, ND_ERROR_MODEL },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;
      g_assert_null (nd_engine_new (&cases[i].options, &error));
      g_assert_error (error, ND_ERROR, (int) cases[i].code);
    }
}

static void
test_classic_folder (void)
{
  static const char *const names[] = { "run_0.800_100_1999.cnn", "iso 6400.CNN", "800.cnn" };
  static const double shots[] = { 0, 0.02, 3e-4 };
  g_autofree char *folder = g_dir_make_tmp (NULL, NULL);
  g_autoptr (GBytes) bytes = fixture_bytes ("classic.cnn");
  g_autoptr (NdMosaic) mosaic = scene_mosaic (8, 8, ND_SAMPLE_U16, 1);
  g_auto (GStrv) paths = g_new0 (char *, G_N_ELEMENTS (names) + 1);

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    {
      paths[i] = g_build_filename (folder, names[i], NULL);
      g_file_set_contents (paths[i], g_bytes_get_data (bytes, NULL),
                           (gssize) g_bytes_get_size (bytes), NULL);
    }

  g_autoptr (NdEngine) engine =
      nd_engine_new (&(NdEngineOptions) { .device = "cpu", .model = folder }, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    {
      NdSettings settings = scene_settings ();
      settings.sensor.shot = shots[i];
      settings.sensor.read = 0;
      g_autoptr (NdRecipe) recipe = analysed (mosaic, &settings);
      g_assert_cmpstr (nd_engine_get_model (engine, recipe), ==, names[i]);
      g_unlink (paths[i]);
    }
  g_rmdir (folder);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_autofree char *modules = g_test_build_filename (G_TEST_BUILT, "core", NULL);
  g_setenv ("ND_MODULE_PATH", modules, TRUE);

#define ADD(name, fault, test) g_test_add ("/engine/" name, Scene, fault, set_up, test, tear_down)
  ADD ("rows-in-order", "", test_rows_in_order);
  ADD ("cancel", "", test_cancel);
  ADD ("sink-fails", "", test_sink_fails);
  ADD ("full-card-gets-smaller-tiles", "full", test_smaller_tiles);
  ADD ("old-card-falls-back", "old", test_falls_back);
  ADD ("crash-in-mid-picture-falls-back", "crash", test_falls_back);
  ADD ("named-device-fails", "crash", test_named_device_fails);
  ADD ("bad-area", "", test_bad_area);
  g_test_add_func ("/engine/shared-copies", test_shared_copies);
  g_test_add_func ("/engine/bad-options", test_bad_options);
  g_test_add_func ("/engine/classic-folder", test_classic_folder);
  return g_test_run ();
}
