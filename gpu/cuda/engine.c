/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The cuda engine: our own kernels, on the driver alone. */

#include "config.h"

#include "base/rect.h"
#include "gpu/cuda/program.h"
#include "gpu/graph.h"
#include "gpu/nvidia/lane.h"

/* Of a tile. Larger ones compute less halo, but leave the card idle for longer during the first
 * upload and the last download. */
#define MOST_PIXELS 3600000
/* A wide halo is worth a larger tile: a square with this many halos to its side. Only Hopper is so
 * fast that the copies of a still larger one cost more than its halo saves. */
#define MOST_HALOS 20.5
#define MOST_HALOS_ON_HOPPER 15.0
/* With two, one pass's kernels fill the processors that the other's leave idle as they end. */
#define WORKSPACES 2
/* Each may take this share of the card's free memory, or else that many bytes. */
#define WORKSPACE_SHARE 6
#define LEAST_BUDGET ((gsize) 480 << 20)
/* Most of a lane's time goes to the host's copies, so it takes this many to keep a card busy. */
#define LANES 4

typedef struct
{
  NdCard *card;
  NdKernelSet kernels;
  int threads;
} Device;

/* The tensors of one pass. Lanes take turns in them, since most of a lane's time goes to copies. */
typedef struct
{
  GMutex mutex;  /* held while a pass is queued */
  CUevent freed; /* when the last queued pass has ended */
  NdCardBuffer memory;
} Workspace;

typedef struct
{
  Device *device;
  NdCudaProgram *program;
  Workspace workspaces[WORKSPACES];
  gsize budget; /* of a workspace */
  int lanes;
} Network;

typedef struct
{
  NdGpuLane common;
  Network *network;
  Workspace *workspace;
  const NdCudaProgram *program;
} Lane;

static void
device_close (gpointer data)
{
  Device *device = data;

  nd_card_enter (device->card, NULL);
  nd_kernel_set_clear (&device->kernels);
  nd_card_close (device->card);
  g_free (device);
}

static gpointer
device_open (int index, int threads, GError **error)
{
  NdCard *card = nd_card_open (index, threads, error);

  if (!card)
    return NULL;

  Device *device = g_new0 (Device, 1);
  device->card = card;
  device->threads = threads;
  if (nd_kernel_set_load (&device->kernels, card, error))
    return device;
  device_close (device);
  return NULL;
}

static gpointer
host_alloc (gpointer device, gsize size, GError **error)
{
  return nd_card_host_alloc (((Device *) device)->card, size, error);
}

static void
host_free (gpointer device, gpointer memory)
{
  nd_card_host_free (((Device *) device)->card, memory);
}

static void
network_free (gpointer data)
{
  Network *network = data;

  nd_card_enter (network->device->card, NULL);
  g_clear_pointer (&network->program, nd_program_free);
  for (int i = 0; i < WORKSPACES; i++)
    {
      g_clear_pointer (&network->workspaces[i].freed, nd_driver.cuEventDestroy);
      g_mutex_clear (&network->workspaces[i].mutex);
    }
  g_free (network);
}

static gpointer
network_new (gpointer device, const NdModel *model, GError **error)
{
  Network *network = g_new0 (Network, 1);

  network->device = device;
  size_t available = 0, total;
  gboolean ready = nd_card_enter (network->device->card, error)
                   && ND_CU (error, cuMemGetInfo, &available, &total);
  network->budget = MAX (available / WORKSPACE_SHARE, LEAST_BUDGET);
  for (int i = 0; i < WORKSPACES; i++)
    {
      Workspace *workspace = &network->workspaces[i];
      g_mutex_init (&workspace->mutex);
      ready = ready && ND_CU (error, cuEventCreate, &workspace->freed, CU_EVENT_DISABLE_TIMING);
    }
  if (ready)
    network->program =
        nd_program_new (&network->device->kernels, model, model->n_layers, TRUE, error);
  if (network->program)
    return network;
  network_free (network);
  return NULL;
}

/* The most pixels, halo included, that a tile may have. */
static int
largest_tile (const Network *network)
{
  const NdCudaProgram *program = network->program;
  const NdModel *model = program->model;
  const NdRect sample = { 0, 0, 2048 / model->cell, 2048 / model->cell };
  const double side = 2048 + 2 * model->halo;
  NdGpuTensor tensors[ND_MAX_LAYERS + 1];
  const double bytes = (double) nd_program_lay_out (program, &sample, tensors);
  const double wide =
      (network->device->kernels.hopper ? MOST_HALOS_ON_HOPPER : MOST_HALOS) * model->halo;

  return (int) MIN (side * side * (double) network->budget / bytes, MAX (wide * wide, MOST_PIXELS));
}

static NdTiling
tiling (gpointer data, int width, int height)
{
  const Network *network = data;
  const NdModel *model = network->program->model;
  /* The blocks take rows in pairs, which must be the same in any tile. */
  const int align = MIN (2 * model->align, ND_GRID);
  NdTiling best = nd_least_halo (model, align, largest_tile (network), width, height);

  best.lanes = CLAMP (network->device->threads, 2, LANES);
  return best;
}

/* Lays the tensors out in the workspace. */
static gboolean
place_tensors (const Lane *lane, const NdRect *wanted, NdGpuTensor *tensors, GError **error)
{
  Workspace *workspace = lane->workspace;
  const gsize size = nd_program_lay_out (lane->program, wanted, tensors);

  if (size > workspace->memory.size
      && !(ND_CU (error, cuEventSynchronize, workspace->freed)
           && nd_card_reserve (&workspace->memory, size, error)))
    return FALSE;
  for (int t = 0; t <= lane->program->tensor; t++)
    tensors[t].data += workspace->memory.data;
  return TRUE;
}

static gboolean
queue_graph (NdGpuLane *common, const NdGpuTensor *input, int tensor, const NdRect *wanted,
             NdGpuTensor *output, GError **error)
{
  const Lane *lane = (Lane *) common;
  NdGpuTensor tensors[ND_MAX_LAYERS + 1];

  if (!place_tensors (lane, wanted, tensors, error))
    return FALSE;
  tensors[0] = *input;
  *output = tensors[tensor];
  return nd_program_queue (lane->program, tensors, NULL, common->stream, error);
}

static gboolean
queue_whole_pass (const Lane *lane, const NdGpuTile *tile, GError **error)
{
  const NdRect wanted = { 0, 0, tile->width / 2, tile->height / 2 };
  NdGpuTensor tensors[ND_MAX_LAYERS + 1];

  return place_tensors (lane, &wanted, tensors, error)
         && nd_program_queue (lane->program, tensors, tile, lane->common.stream, error);
}

static gboolean
queue_pass (NdGpuLane *common, const NdGpuTile *tile, GError **error)
{
  const Lane *lane = (Lane *) common;
  Workspace *workspace = lane->workspace;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&workspace->mutex);

  const gboolean queued = ND_CU (error, cuStreamWaitEvent, common->stream, workspace->freed, 0)
                          && (lane->program->whole_pass ? queue_whole_pass (lane, tile, error)
                                                        : nd_gpu_lane_pass (common, tile, error));
  return ND_CU (queued ? error : NULL, cuEventRecord, workspace->freed, common->stream) && queued;
}

static void
lane_free (gpointer data)
{
  Lane *lane = data;

  nd_gpu_lane_clear (&lane->common);
  if (--lane->network->lanes == 0)
    for (int i = 0; i < WORKSPACES; i++)
      nd_card_release (&lane->network->workspaces[i].memory);
  g_free (lane);
}

static gpointer
lane_new (gpointer data, GError **error)
{
  Network *network = data;
  Lane *lane = g_new0 (Lane, 1);

  lane->workspace = &network->workspaces[network->lanes++ % WORKSPACES];
  lane->network = network;
  lane->program = network->program;
  if (!nd_gpu_lane_init (&lane->common, network->device->card, network->program->model, queue_graph,
                         error))
    {
      lane_free (lane);
      return NULL;
    }
  lane->common.pass = queue_pass;
  return lane;
}

static gboolean
probe (gpointer data, const NdPlane *input, int tensor, NdPlane *output, GError **error)
{
  const Network *network = data;
  Lane *lane = lane_new (data, error);

  if (!lane)
    return FALSE;

  g_autoptr (NdCudaProgram) program =
      nd_program_new (&network->device->kernels, network->program->model, tensor, FALSE, error);
  lane->program = program;
  const gboolean done = program && nd_gpu_lane_probe (&lane->common, input, tensor, output, error);
  lane_free (lane);
  return done;
}

const NdBackend *
nd_backend_v1 (void)
{
  static const NdBackend backend = {
    .version = ND_VERSION,
    .describe = nd_card_describe,
    .count = nd_card_count,
    .speed = nd_card_speed,
    .open = device_open,
    .close = device_close,
    .network_new = network_new,
    .network_free = network_free,
    .tiling = tiling,
    .lane_new = lane_new,
    .lane_free = lane_free,
    .run = nd_gpu_lane_run,
    .takes_stages = TRUE,
    .host_alloc = host_alloc,
    .host_free = host_free,
    .probe = probe,
  };

  return &backend;
}
