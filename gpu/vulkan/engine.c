/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The vulkan engine: our own shaders, on any make of GPU. */

#include "config.h"

#include "gpu/graph.h"
#include "gpu/vulkan/lane.h"
#include "gpu/vulkan/probe.h"

/* Of a tile with its halo. Larger ones compute less halo and wait at fewer barriers, but leave the
 * device idle for longer during the first upload and the last download. */
#define MOST_PIXELS 7500000
#define MOST_BYTES ((gsize) 960 << 20)
/* On a slow device, so that no single layer holds up the desktop. */
#define SECONDS_A_TILE 0.3
/* Below a square with this many halos to its side, most of the work would be halo. */
#define LEAST_HALOS 5
/* One computes, one copies, and the host fills or empties the third. */
#define LANES 3
/* A pixel's bytes beside the tensors: the kept pass, and in each lane a sample and a float pixel.
 */
#define OTHER_BYTES (12 + LANES * 16)
/* Operations a second, at which the largest model takes about 0.8 s for 24 megapixels. */
#define FAST_RATE 15e12

static char *
describe (int index, GError **error)
{
  static const char *const paths[] = { "fp32", "packed fp16", "matrices" };
  NdVkAdapter adapter;

  if (!nd_vk_get_adapter (index, &adapter, error))
    return NULL;
  return g_strdup_printf ("%s (%s)", adapter.properties.deviceName, paths[adapter.path]);
}

static gboolean
is_software (int index)
{
  NdVkAdapter adapter;

  return nd_vk_get_adapter (index, &adapter, NULL) && nd_vk_is_software (&adapter);
}

static gpointer
device_open (int index, int threads, GError **error)
{
  NdVkAdapter adapter;
  g_autoptr (NdVkDevice) device =
      nd_vk_get_adapter (index, &adapter, error) ? nd_vk_device_open (&adapter, error) : NULL;

  return device && nd_vk_find_rate (device, error) ? g_steal_pointer (&device) : NULL;
}

static void
device_close (gpointer device)
{
  nd_vk_device_close (device);
}

static double
rate (gpointer device)
{
  return ((NdVkDevice *) device)->rate;
}

static NdSpeed
speed (gpointer device)
{
  return rate (device) >= FAST_RATE ? ND_SPEED_FAST : ND_SPEED_MODEST;
}

/* It leaves a quarter of the free memory to other programs. */
static int
largest_tile (const NdVkProgram *program)
{
  NdVkDevice *device = program->device;
  const NdModel *model = program->model;
  const NdRect sample = { 0, 0, 1024 / model->cell, 1024 / model->cell };
  const double pixels = pow (1024 + 2 * model->halo, 2);
  NdVkTensor tensors[ND_MAX_LAYERS + 1];
  const double bytes = (double) nd_vk_lay_out (program, &sample, 0, tensors) / pixels;
  const double cost = nd_model_cost (model, &sample) / pixels;

  const double by_time =
      MAX (SECONDS_A_TILE * device->rate / cost, pow (LEAST_HALOS * model->halo, 2));
  const double by_memory = 0.75 * (double) nd_vk_free_memory (device) / (bytes + OTHER_BYTES);
  const double by_buffer = (double) MIN (MOST_BYTES, device->adapter.largest_buffer) / (bytes + 16);
  return (int) MIN (MIN (by_time, MOST_PIXELS), MIN (by_memory, by_buffer));
}

static void
network_free (gpointer data)
{
  NdVkNetwork *network = data;

  g_clear_pointer (&network->program, nd_vk_program_free);
  g_mutex_clear (&network->mutex);
  g_free (network);
}

static gpointer
network_new (gpointer device, const NdModel *model, GError **error)
{
  NdVkNetwork *network = g_new0 (NdVkNetwork, 1);

  g_mutex_init (&network->mutex);
  network->program = nd_vk_program_new (device, model, model->n_layers, error);
  if (!network->program || !nd_vk_ends_init (&network->ends, device, model, error)
      || !nd_vk_stages_init (&network->stages, device, error))
    {
      network_free (network);
      return NULL;
    }
  network->most_pixels = largest_tile (network->program);
  nd_vk_pipelines_save (device);
  return network;
}

static NdTiling
tiling (gpointer data, int width, int height)
{
  const NdVkNetwork *network = data;
  const NdModel *model = network->program->model;
  NdTiling best = nd_least_halo (model, model->align, network->most_pixels, width, height);

  best.align = MAX (best.align, ND_VK_ALIGN);
  best.lanes = LANES;
  return best;
}

static gboolean
probe (gpointer data, const NdPlane *input, int tensor, NdPlane *output, GError **error)
{
  const NdVkProgram *whole = ((NdVkNetwork *) data)->program;
  g_autoptr (NdVkProgram) program = nd_vk_program_new (whole->device, whole->model, tensor, error);
  g_autoptr (NdVkProbe) alone = program ? nd_vk_probe_new (program, &output->rect, error) : NULL;

  return alone && nd_vk_probe_run (alone, input, output, error);
}

const NdBackend *
nd_backend_v1 (void)
{
  static const NdBackend backend = {
    .version = ND_VERSION,
    .describe = describe,
    .count = nd_vk_count_adapters,
    .is_software = is_software,
    .open = device_open,
    .close = device_close,
    .speed = speed,
    .rate = rate,
    .network_new = network_new,
    .network_free = network_free,
    .tiling = tiling,
    .lane_new = nd_vk_lane_new,
    .lane_free = nd_vk_lane_free,
    .run = nd_vk_lane_run,
    .takes_stages = TRUE,
    .host_alloc = nd_vk_lend,
    .host_free = nd_vk_take_back,
    .probe = probe,
  };

  return &backend;
}
