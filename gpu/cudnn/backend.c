/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The cudnn engine: any graph, on NVIDIA's library. */

#include "base/i18n.h"
#include "base/rect.h"
#include "gpu/cudnn/program.h"
#include "gpu/nvidia/lane.h"

#define MAX_PROGRAMS 32
#define WORKSPACE_LIMIT ((gsize) 128 << 20) /* for each lane */

/* Timing the algorithms costs more than it saves on one picture, so it waits until a process has
 * shown, by this many mosaic pixels, that it has many. ND_CUDNN_TUNE overrides the number. */
#define TUNE_AFTER_MEGAPIXELS 64

typedef struct
{
  NdCudnnNetwork graph;
  const NdCard *card;

  /* Lanes take turns to queue their work, which still overlaps on the card. */
  GMutex lock;
  cudnnHandle_t handle;
  GHashTable *programs; /* by the input's size */
  NdChoice *fastest;    /* for each layer that is its own twin; NULL until they have been timed */
  gint64 pixels_until_tuning;
  gint64 largest_tile;
} Network;

typedef struct
{
  NdGpuLane base;
  Network *network;
  NdCardBuffer arena, workspace;
} Lane;

static int
count (GError **error)
{
  const int cards = nd_card_count (error);

  return cards > 0 && nd_cudnn_load (error) ? cards : 0;
}

static char *
describe (int index, GError **error)
{
  return count (error) > 0 ? nd_card_describe (index, error) : NULL;
}

static gpointer
open_card (int index, int threads, GError **error)
{
  return count (error) > 0 ? nd_card_open (index, threads, error) : NULL;
}

static void
network_free (gpointer data)
{
  Network *self = data;

  nd_card_enter (self->card, NULL);
  g_hash_table_unref (self->programs);
  if (self->handle)
    nd_cudnn.cudnnDestroy (self->handle);
  nd_cudnn_network_clear (&self->graph);
  g_free (self->fastest);
  g_mutex_clear (&self->lock);
  g_free (self);
}

static gpointer
network_new (gpointer device, const NdModel *model, GError **error)
{
  const char *tune = g_getenv ("ND_CUDNN_TUNE");
  Network *self = g_new0 (Network, 1);

  self->card = device;
  g_mutex_init (&self->lock);
  self->programs =
      g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, (GDestroyNotify) nd_program_free);
  self->pixels_until_tuning =
      (gint64) 1e6 * (tune ? (int) g_ascii_strtoll (tune, NULL, 10) : TUNE_AFTER_MEGAPIXELS);

  if (nd_card_enter (self->card, error) && ND_CUDNN_CALL (error, cudnnCreate, &self->handle)
      && nd_cudnn_network_init (&self->graph, model, TRUE, FALSE, error))
    return self;
  network_free (self);
  return NULL;
}

static NdTiling
tiling (gpointer network, int width, int height)
{
  const NdModel *model = ((Network *) network)->graph.model;

  return (NdTiling) { 1024 * model->cell, 768 * model->cell, model->align, .lanes = 4 };
}

/* Counts the tile, and says whether to time the algorithms on it. A sliver at the edge would not
 * speak for the other tiles. */
static gboolean
tuning_is_due (Network *self, const NdRect *rect)
{
  const int cell = self->graph.model->cell;
  const gint64 pixels = (gint64) rect->width * rect->height * cell * cell;

  self->largest_tile = MAX (self->largest_tile, pixels);
  self->pixels_until_tuning -= pixels;
  return !self->fastest && self->pixels_until_tuning < 0 && 2 * pixels > self->largest_tile;
}

/* With `afresh`, all plans are dropped and the card is idle on return. */
static NdCudnnProgram *
find_program (Network *self, const NdRect *rect, gboolean afresh, GError **error)
{
  const gint64 key = (gint64) rect->width << 32 | rect->height;

  if (afresh || g_hash_table_size (self->programs) >= MAX_PROGRAMS)
    {
      if (!nd_driver_check (nd_driver.cuCtxSynchronize (), "cuCtxSynchronize", error))
        return NULL;
      g_hash_table_remove_all (self->programs);
    }

  NdCudnnProgram *program = g_hash_table_lookup (self->programs, &key);
  if (!program)
    {
      program = nd_program_new (&self->graph, rect->width, rect->height, error);
      if (program)
        g_hash_table_insert (self->programs, g_memdup2 (&key, sizeof key), program);
    }
  return program;
}

/* Copies `input` into `target`, which covers it, with zeros around. */
static gboolean
queue_copy (const NdGpuTensor *input, const NdGpuTensor *target, CUstream stream, GError **error)
{
  const gsize pixel = input->channels * sizeof (guint16);
  const CUDA_MEMCPY2D copy = {
    .srcMemoryType = CU_MEMORYTYPE_DEVICE,
    .srcDevice = input->data,
    .srcPitch = input->width * pixel,
    .dstMemoryType = CU_MEMORYTYPE_DEVICE,
    .dstDevice = target->data,
    .dstPitch = target->width * pixel,
    .dstXInBytes = (input->x - target->x) * pixel,
    .dstY = input->y - target->y,
    .WidthInBytes = input->width * pixel,
    .Height = input->height,
  };

  return ND_CU (error, cuMemsetD8Async, target->data, 0, nd_gpu_tensor_size (target), stream)
         && ND_CU (error, cuMemcpy2DAsync, &copy, stream);
}

static NdGpuTensor
locate (const Lane *lane, const NdCudnnProgram *program, const NdRect *rect, int tensor)
{
  const int scale = nd_model_scale (lane->base.model, tensor);
  const NdBatch *t = &program->tensors[tensor];

  return (NdGpuTensor) {
    lane->arena.data + t->data, rect->x / scale, rect->y / scale, t->width, t->height, t->channels
  };
}

/* The part of the picture that every tensor covers, in the input's pixels. */
static NdRect
common_rect (const NdModel *model, const NdGpuTensor *input, int tensor, const NdRect *wanted)
{
  NdRect all = { input->x, input->y, input->width, input->height };
  NdRect rects[ND_MAX_LAYERS + 1];

  nd_model_plan (model, tensor, wanted, rects);
  for (int t = 1; t <= tensor; t++)
    {
      const int scale = nd_model_scale (model, t);
      const NdRect *r = &rects[t];
      all = nd_rect_union (
          &(NdRect) { r->x * scale, r->y * scale, r->width * scale, r->height * scale }, &all);
    }
  return nd_rect_align (&all, model->align / model->cell);
}

static gboolean
queue_graph (NdGpuLane *base, const NdGpuTensor *input, int tensor, const NdRect *wanted,
             NdGpuTensor *output, GError **error)
{
  Lane *lane = (Lane *) base;
  Network *self = lane->network;
  const NdModel *model = base->model;
  const NdRect rect = common_rect (model, input, tensor, wanted);
  const NdQueue queue = { self->handle, self->graph.kernels, base->stream, &lane->workspace,
                          WORKSPACE_LIMIT };
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  const gboolean tune = tensor == model->n_layers && tuning_is_due (self, &rect);
  g_autofree NdChoice *timing = tune ? g_new0 (NdChoice, model->n_layers) : NULL;
  NdCudnnProgram *program = find_program (self, &rect, tune, error);
  if (!program || !nd_card_reserve (&lane->arena, program->arena_size, error)
      || !ND_CUDNN_CALL (error, cudnnSetStream, self->handle, base->stream)
      || !nd_program_prepare (program, tensor, self->fastest, timing, lane->arena.data, &queue,
                              error))
    return FALSE;
  if (tune)
    self->fastest = g_steal_pointer (&timing);

  const NdGpuTensor first = locate (lane, program, &rect, 0);
  *output = locate (lane, program, &rect, tensor);
  return queue_copy (input, &first, base->stream, error)
         && nd_program_run (program, tensor, lane->arena.data, &queue, error);
}

static void
lane_free (gpointer data)
{
  Lane *lane = data;

  /* The handle must not keep a stream that is gone. */
  nd_card_enter (lane->base.card, NULL);
  g_mutex_lock (&lane->network->lock);
  nd_cudnn.cudnnSetStream (lane->network->handle, NULL);
  g_mutex_unlock (&lane->network->lock);
  nd_gpu_lane_clear (&lane->base);
  nd_card_release (&lane->arena);
  nd_card_release (&lane->workspace);
  g_free (lane);
}

static gpointer
lane_new (gpointer network, GError **error)
{
  Lane *lane = g_new0 (Lane, 1);

  lane->network = network;
  if (nd_gpu_lane_init (&lane->base, lane->network->card, lane->network->graph.model, queue_graph,
                        error))
    return lane;
  lane_free (lane);
  return NULL;
}

static gboolean
probe (gpointer network, const NdPlane *input, int tensor, NdPlane *output, GError **error)
{
  Lane *lane = lane_new (network, error);
  const gboolean ok = lane && nd_gpu_lane_probe (&lane->base, input, tensor, output, error);

  g_clear_pointer (&lane, lane_free);
  return ok;
}

const NdBackend *
nd_backend_v1 (void)
{
  static const NdBackend backend = {
    .version = ND_VERSION,
    .describe = describe,
    .count = count,
    .speed = nd_card_speed,
    .open = open_card,
    .close = nd_card_close,
    .network_new = network_new,
    .network_free = network_free,
    .tiling = tiling,
    .lane_new = lane_new,
    .lane_free = lane_free,
    .run = nd_gpu_lane_run,
    .takes_stages = TRUE,
    .host_alloc = nd_card_host_alloc,
    .host_free = nd_card_host_free,
    .probe = probe,
  };

  return &backend;
}
