/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Times a GPU engine from device memory to device memory: a 16-bit mosaic to 16-bit sRGB, in the
 * tiles and on the lanes that a render would use, halos included.
 *
 *   gpu-device ENGINE MODEL WIDTH HEIGHT [ROUNDS [PATTERN]]
 *
 * The last line is the median in milliseconds. */

#include "base/parallel.h"
#include "base/rect.h"
#include "core/engine/models.h"
#include "core/engine/registry.h"
#include "core/render/guide.h"
#include "core/render/parameters.h"
#include "core/render/schedule.h"

#include <stdlib.h>

/* Pictures between two readings of the clock, so that starting the threads does not count. */
#define PICTURES 4

typedef struct
{
  NdDevice *device;
  NdTile tile;
} Bench;

static void
check (gboolean done, GError **error)
{
  if (done)
    return;
  g_printerr ("gpu-device: %s\n", (*error)->message);
  exit (1);
}

static NdRecipe *
noise_recipe (int width, int height, const char *pattern)
{
  const gsize count = (gsize) width * height;
  guint16 *samples = g_new (guint16, count);
  guint32 state = 1;
  GError *error = NULL;
  NdSettings settings;

  for (gsize i = 0; i < count; i++)
    {
      state = state * 1664525U + 1013904223U;
      samples[i] = (guint16) (2000 + i % 3001 + (state >> 23));
    }
  nd_settings_init (&settings);
  settings.sensor = (NdSensor) {
    .known = ND_FIELD_PATTERN | ND_FIELD_BLACK | ND_FIELD_WHITE | ND_FIELD_ENCODING | ND_FIELD_WB
             | ND_FIELD_NOISE,
    .white = 16383,
    .wb = { 2, 1, 1.6 },
    .shot = 1e-3,
  };
  settings.repair_hot_pixels = FALSE;

  g_autofree char *text = g_strconcat ("pattern=", pattern, NULL);
  check (nd_settings_from_string (&settings, text, &error), &error);

  g_autoptr (GBytes) bytes = g_bytes_new_take (samples, count * sizeof (guint16));
  g_autoptr (NdMosaic) mosaic =
      nd_mosaic_new (bytes, ND_SAMPLE_U16, width, height, width * sizeof (guint16), NULL, &error);
  NdRecipe *recipe = mosaic ? nd_analyse (mosaic, &settings, &error) : NULL;
  check (recipe != NULL, &error);
  return recipe;
}

static void
run_tile (int index, int lane, gpointer data)
{
  const Bench *bench = data;
  GError *error = NULL;

  check (bench->device->backend->run (g_array_index (bench->device->lanes, NdLane, lane).lane,
                                      &bench->tile, &error),
         &error);
}

/* Other sensors than Bayer's need one. The first lane's serves all. */
static void
add_guide (Bench *bench, const NdRecipe *recipe, const NdRect *source)
{
  const NdTransform *transform = &bench->device->model->transform;
  const gsize size = nd_recipe_guide (recipe, transform, source, NULL).size;
  GError *error = NULL;

  if (size == 0)
    return;

  void *memory = nd_device_buffer (bench->device, &g_array_index (bench->device->lanes, NdLane, 0),
                                   ND_BUFFER_GUIDE, size, &error);
  check (memory != NULL, &error);
  bench->tile.guide = nd_recipe_guide (recipe, transform, source, memory);
}

/* Gives each lane a mosaic, which then stays on the card. */
static void
fill_lanes (Bench *bench, const NdRecipe *recipe)
{
  bench->tile.samples = nd_mosaic_get_row (nd_recipe_get_mosaic (recipe), 0);
  for (guint lane = 0; lane < bench->device->lanes->len; lane++)
    run_tile (0, (int) lane, bench);
  bench->tile.samples = NULL;
}

static int
compare_times (const void *a, const void *b)
{
  return (*(const gint64 *) a > *(const gint64 *) b) - (*(const gint64 *) a < *(const gint64 *) b);
}

static int
positive (const char *text)
{
  return (int) CLAMP (g_ascii_strtoll (text, NULL, 10), 1, ND_MAX_SIDE);
}

int
main (int argc, char **argv)
{
  GError *error = NULL;
  int index;

  if (argc < 5 || g_str_equal (argv[1], "cpu"))
    {
      g_printerr ("usage: gpu-device cuda|cudnn|vulkan MODEL WIDTH HEIGHT [ROUNDS [PATTERN]]\n");
      return 2;
    }

  const NdEngineKind *kind = nd_backend_parse (argv[1], &index, &error);
  check (kind != NULL, &error);
  const NdBackend *backend = nd_backend_get (kind, &error);
  g_autoptr (NdModels) models = backend ? nd_models_load (argv[2], &error) : NULL;
  g_autoptr (NdDevice) device =
      models ? nd_device_open (backend, index, nd_thread_count (0), &error) : NULL;
  const char *pattern = argc > 6 ? argv[6] : "RGGB";
  g_autoptr (NdRecipe) sensor = noise_recipe (ND_GRID, ND_GRID, pattern);
  const NdModel *model = device ? nd_models_pick (models, sensor, &error) : NULL;
  check (model && nd_device_prepare (device, model, &error), &error);

  const int width = positive (argv[3]);
  const int height = positive (argv[4]);
  const NdTiling tiling = backend->tiling (device->network, width, height);
  const NdRect area = { 0, 0, nd_even_out (width, tiling.width, tiling.align),
                        nd_even_out (height, tiling.height, tiling.align) };
  const NdRect source = nd_rect_grow (&area, device->model->halo);
  const int tiles = nd_divide_up (width, area.width) * nd_divide_up (height, area.height);
  const int lanes = MIN (tiling.lanes, tiles);
  g_autoptr (NdRecipe) recipe = noise_recipe (source.width, source.height, pattern);
  Bench bench = { device,
                  { .area = area,
                    .passes = ND_PASS_DENOISE,
                    .pack = nd_recipe_pack (recipe, &device->model->transform),
                    .finish = nd_recipe_finish (recipe, ND_PASS_DENOISE) } };

  check (nd_device_add_lanes (device, lanes, &error), &error);
  add_guide (&bench, recipe, &source);
  fill_lanes (&bench, recipe);

  const int rounds = argc > 5 ? positive (argv[5]) : 9;
  g_autofree gint64 *times = g_new (gint64, rounds);
  for (int round = 0; round < rounds; round++)
    {
      const gint64 start = g_get_monotonic_time ();
      nd_parallel_for (PICTURES * tiles, lanes, run_tile, &bench);
      times[round] = g_get_monotonic_time () - start;
    }
  qsort (times, rounds, sizeof (gint64), compare_times);
  const gint64 median = times[rounds / 2];
  g_print ("%d tiles of %d by %d on %d lanes\n%.3f\n", tiles, area.width, area.height, lanes,
           (double) median / 1e3 / PICTURES);
  return 0;
}
