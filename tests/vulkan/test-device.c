/* SPDX-License-Identifier: GPL-3.0-or-later */
/* How the vulkan engine shares a device, and what it does when that fails. It is linked in, so that
 * its calls to the driver can be watched. */

#include "core/engine/engine.h"
#include "core/engine/models.h"
#include "core/engine/trial.h"
#include "gpu/vulkan/memory.h"
#include "gpu/vulkan/store.h"
#include "tests/support/support.h"

#define WIDTH 200
#define HEIGHT 60

typedef struct
{
  NdModel *model;
  NdRecipe *recipe;
  NdDevice *device;
  NdVkDevice *own;
  float pixels[HEIGHT][WIDTH][3];
} Scene;

static PFN_vkQueueSubmit real_submit;
static int submissions;
static int lost_at;

static VKAPI_ATTR VkResult VKAPI_CALL
counted_submit (VkQueue queue, guint32 count, const VkSubmitInfo *info, VkFence fence)
{
  return ++submissions >= lost_at ? VK_ERROR_DEVICE_LOST : real_submit (queue, count, info, fence);
}

static void
set_up (Scene *scene, gconstpointer without)
{
  const NdSettings settings = scene_settings ();
  g_autoptr (NdMosaic) mosaic = scene_mosaic (WIDTH, HEIGHT, ND_SAMPLE_U16, 1);
  g_autoptr (GError) error = NULL;

  g_setenv ("ND_VULKAN_WITHOUT", without, TRUE);
  scene->model = nd_model_load (fixture_path ("unet.safetensors"), NULL);
  scene->recipe = analysed (mosaic, &settings);
  scene->device = nd_device_open (nd_backend_v1 (), 0, 2, &error);
  g_assert_no_error (error);
  scene->own = scene->device->device;
  real_submit = nd_vk.QueueSubmit;
  nd_vk.QueueSubmit = counted_submit;
  lost_at = G_MAXINT;
}

static void
tear_down (Scene *scene, gconstpointer without)
{
  nd_device_drop_network (scene->device);
  g_assert_cmpuint (scene->own->held, ==, 0);
  nd_device_close (scene->device);
  nd_recipe_unref (scene->recipe);
  nd_model_free (scene->model);
  nd_vk.QueueSubmit = real_submit;
}

/* In one tile. */
static gboolean
render (Scene *scene, GError **error)
{
  const NdTiling tiling = { 256, 256, scene->model->align, 1 };
  NdRenderJob job;

  g_assert_true (nd_job_init (&job, scene->recipe, &scene->model->transform, NULL, NULL, NULL));
  g_assert_true (nd_device_prepare (scene->device, scene->model, NULL));
  job.pixels = (guint8 *) scene->pixels;
  job.stride = sizeof scene->pixels[0];
  memset (scene->pixels, 0xff, sizeof scene->pixels);
  submissions = 0;
  return nd_schedule (scene->device, &tiling, &job, error);
}

static void
check_render (Scene *scene)
{
  g_autoptr (NdEngine) cpu = engine_for ("cpu", "unet.safetensors", 0);
  g_autofree float *expected = rendered (cpu, scene->recipe, NULL);

  g_assert_true (render (scene, NULL));
  assert_close (scene->pixels[0][0], expected, (gsize) 3 * WIDTH * HEIGHT, 1e-2);
}

static void
test_copies (Scene *scene, gconstpointer without)
{
  scene->own->rate = 1e15;
  check_render (scene);
  g_assert_cmpint (submissions, ==, scene->own->adapter.shares_memory ? 1 : 3);
  g_assert_false (strstr (without, "sharing") && scene->own->adapter.shares_memory);
}

static void
test_short_submissions (Scene *scene, gconstpointer without)
{
  scene->own->rate = 1;
  check_render (scene);
  g_assert_cmpint (submissions, >, scene->model->n_layers / 2);
}

static void
test_lost (Scene *scene, gconstpointer without)
{
  scene->own->rate = 1e15;
  check_render (scene);
  for (lost_at = 1; lost_at <= 3; lost_at++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_false (render (scene, &error));
      g_assert_error (error, ND_ERROR, ND_ERROR_DEVICE);
    }
}

/* Tiles shrink with the free memory, and a buffer beyond it is refused. */
static void
test_budget (Scene *scene, gconstpointer without)
{
  g_autoptr (NdModels) models = nd_models_load ("best", NULL);
  const NdModel *model = nd_models_pick (models, NULL, NULL);
  g_autoptr (GError) error = NULL;
  NdVkBuffer buffer = { 0 };
  double pixels[2];

  scene->own->rate = 1e15;
  for (int i = 0; i < 2; i++)
    {
      g_setenv ("ND_VULKAN_MEMORY", i ? "100" : "200", TRUE);
      g_assert_true (nd_device_prepare (scene->device, model, NULL));

      const NdTiling tiling = nd_backend_v1 ()->tiling (scene->device->network, 6000, 4000);
      pixels[i] = (double) (tiling.width + 2 * model->halo) * (tiling.height + 2 * model->halo);
      nd_device_drop_network (scene->device);
    }
  g_assert_cmpfloat (pixels[1], <, 0.6 * pixels[0]);
  g_assert_false (nd_vk_reserve (scene->own, &buffer, 101 << 20, &error));
  g_assert_error (error, ND_ERROR, ND_ERROR_MEMORY);
  g_unsetenv ("ND_VULKAN_MEMORY");
}

static void
test_store (Scene *scene, gconstpointer without)
{
  g_autoptr (NdDevice) again = nd_device_open (nd_backend_v1 (), 0, 2, NULL);
  g_autoptr (GDir) folder = NULL;
  g_autofree char *path =
      g_build_filename (g_get_user_cache_dir (), "neural-demosaic", "vulkan", NULL);

  g_assert_cmpfloat (((NdVkDevice *) again->device)->rate, ==, scene->own->rate);
  check_render (scene);
  g_autoptr (GBytes) whole = nd_vk_store_read (&scene->own->adapter, "pipelines");
  g_assert_nonnull (whole);

  folder = g_dir_open (path, 0, NULL);
  for (const char *name; (name = g_dir_read_name (folder));)
    {
      g_autofree char *file = g_build_filename (path, name, NULL);
      g_autofree char *contents = NULL;
      gsize size;

      g_assert_true (g_file_get_contents (file, &contents, &size, NULL));
      contents[size - 1] ^= 1;
      g_assert_true (g_file_set_contents_full (file, contents, (gssize) size, 0, 0600, NULL));
    }
  g_assert_null (nd_vk_store_read (&scene->own->adapter, "pipelines"));
  g_assert_null (nd_vk_store_read (&scene->own->adapter, "rate"));
}

static void
test_trial (Scene *scene, gconstpointer without)
{
  g_autoptr (GError) error = NULL;

  nd_device_try (scene->device, "device", FALSE, &error);
  g_assert_no_error (error);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add ("/device/shared", Scene, "halves", set_up, test_copies, tear_down);
  g_test_add ("/device/copied", Scene, "halves,sharing", set_up, test_copies, tear_down);
  g_test_add ("/device/short", Scene, "halves", set_up, test_short_submissions, tear_down);
  g_test_add ("/device/lost", Scene, "halves,sharing", set_up, test_lost, tear_down);
  g_test_add ("/device/budget", Scene, "halves", set_up, test_budget, tear_down);
  g_test_add ("/device/store", Scene, "halves", set_up, test_store, tear_down);
  g_test_add ("/trial/passes", Scene, "", set_up, test_trial, tear_down);
  return g_test_run ();
}
