/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Queues the kernels of stages.cuh. */

#include "gpu/nvidia/stages.h"

#include "base/rect.h"

/* Rows that go through the detail stage together. Its planes then take less memory than the tile's
 * pixels, and their margins add a twentieth. */
#define BAND 512

typedef struct
{
  const NdCard *card;
  CUstream stream;
  NdStageArguments arguments;
} Queue;

/* A picture's tiles differ a little in size, and growing a buffer stalls the card. */
static gboolean
reserve (NdCardBuffer *buffer, gsize size, GError **error)
{
  return buffer->size >= size || nd_card_reserve (buffer, size + size / 8, error);
}

static NdView
view_of (CUdeviceptr data, const NdRect *rect)
{
  return (NdView) { rect->x,        rect->y, rect->width, rect->height, 3 * (gint64) rect->width,
                    .address = data };
}

static NdView
part_of (const NdView *view, const NdRect *rect)
{
  const gint64 first = (rect->y - view->y) * view->stride + 3 * (gint64) (rect->x - view->x);
  NdView part = view_of (view->address + first * sizeof (float), rect);

  part.stride = view->stride;
  return part;
}

/* A block of threads has `across` of a row of `rect`. */
static gboolean
launch_blocks (Queue *queue, const char *name, NdRect rect, int across, int threads, GError **error)
{
  const NdLaunch shape = { nd_divide_up (rect.width, across), rect.height, 1, threads, 0 };
  CUfunction kernel;

  queue->arguments.left = rect.x;
  queue->arguments.top = rect.y;
  queue->arguments.width = rect.width;
  return ND_CU (error, cuModuleGetFunction, &kernel, queue->card->ends, name)
         && nd_card_launch (kernel, shape, queue->stream, &queue->arguments, error);
}

/* With a thread for each pixel of `rect`. */
static gboolean
launch (Queue *queue, const char *name, NdRect rect, GError **error)
{
  return launch_blocks (queue, name, rect, ND_ENDS_THREADS, ND_ENDS_THREADS, error);
}

static gboolean
queue_cells (Queue *queue, const NdRect *band, GError **error)
{
  NdRect cells;

  nd_noise_cells (band->x, band->width, &cells.x, &cells.width);
  nd_noise_cells (band->y, band->height, &cells.y, &cells.height);
  return launch_blocks (queue, "detail_cells", cells, ND_CELLS_THREADS / ND_NOISE_CELL,
                        ND_CELLS_THREADS, error);
}

static gboolean
queue_band (Queue *queue, const NdRect *band, GError **error)
{
  NdStageArguments *a = &queue->arguments;
  const NdRect around = nd_rect_grow (band, ND_DETAIL_REACH);

  a->planes.x = around.x;
  a->planes.y = around.y;
  a->planes.row = around.width;
  a->planes.plane = (gint64) around.width * around.height;
  if (a->detail.steps & (ND_DETAIL_PURPLE | ND_DETAIL_SHARPEN)
      && !launch (queue, "detail_split", around, error))
    return FALSE;

  for (int i = 0; i < ND_DETAIL_BLURS; i++)
    {
      a->blur = nd_detail_blurs[i];

      const NdRect result = nd_rect_grow (band, a->blur.margin);
      const int reach = ND_BLUR_TAPS * a->blur.spacing;
      const NdRect wider = { result.x - reach, result.y, result.width + 2 * reach, result.height };
      if (a->detail.steps & a->blur.step
          && !(launch (queue, "detail_blur_down", wider, error)
               && launch (queue, "detail_blur_across", result, error)))
        return FALSE;
    }
  return (!(a->detail.steps & ND_DETAIL_NOISE) || queue_cells (queue, band, error))
         && launch (queue, "detail_steps", *band, error);
}

/* Its output becomes the next kernel's input. */
static gboolean
queue_detail (Queue *queue, NdGpuStages *memory, const NdRect *area, GError **error)
{
  NdStageArguments *a = &queue->arguments;
  const int rows = nd_divide_up (area->height, nd_divide_up (area->height, BAND));
  const gsize plane = (gsize) (area->width + 2 * ND_DETAIL_REACH)
                      * (MIN (area->height, BAND) + 2 * ND_DETAIL_REACH);

  if (!reserve (&memory->planes, (ND_DETAIL_PLANES + 1) * plane * sizeof (float), error)
      || !reserve (&memory->detailed, (gsize) area->width * area->height * 3 * sizeof (float),
                   error))
    return FALSE;
  a->planes.data = memory->planes.data;
  a->output = view_of (memory->detailed.data, area);

  for (int y = 0; y < area->height; y += rows)
    if (!queue_band (queue,
                     &(NdRect) { area->x, area->y + y, area->width, MIN (rows, area->height - y) },
                     error))
      return FALSE;
  a->input = a->output;
  return TRUE;
}

gboolean
nd_gpu_stages_upload (NdGpuStages *memory, const NdTileStages *stages, CUstream stream,
                      GError **error)
{
  const gsize size = (gsize) stages->warp.columns * stages->warp.rows * 2 * sizeof (float);

  return !stages->moves
         || (nd_card_reserve (&memory->moves, size, error)
             && ND_CU (error, cuMemcpyHtoDAsync, memory->moves.data, stages->moves, size, stream));
}

gboolean
nd_gpu_stages_queue (NdGpuStages *memory, const NdTileStages *stages, const NdGpuTile *tile,
                     const NdCard *card, CUstream stream, GError **error)
{
  const NdRect *output = &stages->output;
  const NdView whole =
      view_of (tile->pixels, &(NdRect) { stages->x, stages->y, tile->width, tile->height });
  Queue queue = { card,
                  stream,
                  { .tile = *tile,
                    .tile_x = stages->x,
                    .tile_y = stages->y,
                    .input = part_of (&whole, &stages->input),
                    .detail = stages->detail,
                    .warp = stages->warp,
                    .moves = stages->moves ? memory->moves.data : 0,
                    .finish = stages->finish,
                    .channel_size = nd_gpu_channel_size (&stages->finish),
                    .dither = stages->dither } };

  if (!reserve (&memory->pixels,
                (gsize) output->width * output->height * 3 * queue.arguments.channel_size, error)
      || (stages->detail.steps && !queue_detail (&queue, memory, &stages->detailed, error)))
    return FALSE;
  queue.arguments.pixels = memory->pixels.data;
  return launch (&queue, stages->framed ? "finish_framed" : "finish_unframed", *output, error);
}

void
nd_gpu_stages_clear (NdGpuStages *memory)
{
  nd_card_release (&memory->moves);
  nd_card_release (&memory->planes);
  nd_card_release (&memory->detailed);
  nd_card_release (&memory->pixels);
}
