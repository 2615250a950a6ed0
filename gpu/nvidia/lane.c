/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What both GPU engines do around their graph. */

#include "gpu/nvidia/lane.h"

#include "base/rect.h"

#define MAX_GRID_ROWS 65535

gboolean
nd_gpu_lane_init (NdGpuLane *lane, const NdCard *card, const NdModel *model, NdGpuGraph graph,
                  GError **error)
{
  lane->card = card;
  lane->model = model;
  lane->graph = graph;
  lane->pass = nd_gpu_lane_pass;
  return nd_card_enter (card, error)
         && ND_CU (error, cuStreamCreate, &lane->stream, CU_STREAM_NON_BLOCKING);
}

void
nd_gpu_lane_clear (NdGpuLane *lane)
{
  NdCardBuffer *buffers[] = { &lane->samples, &lane->guide, &lane->balanced,
                              &lane->input,   &lane->kept,  &lane->pixels };

  nd_card_enter (lane->card, NULL);
  if (lane->stream)
    nd_driver.cuStreamDestroy (g_steal_pointer (&lane->stream));
  for (gsize i = 0; i < G_N_ELEMENTS (buffers); i++)
    nd_card_release (buffers[i]);
  nd_gpu_stages_clear (&lane->stages);
}

static gboolean
launch_end (const NdGpuLane *lane, const char *name, const NdGpuTile *tile,
            const NdGpuTensor *tensor, int width, int height, GError **error)
{
  const NdLaunch launch = { nd_divide_up (width, ND_ENDS_THREADS), height, 1, ND_ENDS_THREADS, 0 };
  NdEndsArguments arguments = { .tile = *tile, .balanced = lane->balanced.data };
  CUfunction kernel;

  if (tensor)
    arguments.tensor = *tensor;
  return ND_CU (error, cuModuleGetFunction, &kernel, lane->card->ends, name)
         && nd_card_launch (kernel, launch, lane->stream, &arguments, error);
}

gboolean
nd_gpu_lane_pass (NdGpuLane *lane, const NdGpuTile *tile, GError **error)
{
  const NdModel *model = lane->model;
  const gboolean packed = model->transform.kind != ND_TRANSFORM_CLASSIC;
  const NdRect wanted = { 0, 0, tile->width / model->cell, tile->height / model->cell };
  NdRect rects[ND_MAX_LAYERS + 1];
  NdGpuTensor output;

  nd_model_plan (model, model->n_layers, &wanted, rects);
  NdGpuTensor input = nd_gpu_tensor (0, &rects[0], nd_gpu_input_channels (model));
  if (!nd_card_reserve (&lane->input, nd_gpu_tensor_size (&input), error))
    return FALSE;
  input.data = lane->input.data;

  return launch_end (lane, packed ? "packed_input" : "classic_input", tile, &input, input.width,
                     input.height, error)
         && lane->graph (lane, &input, model->n_layers, &wanted, &output, error)
         && launch_end (lane, packed ? "packed_output" : "classic_output", tile, &output,
                        tile->width, tile->height, error);
}

static gboolean
queue_pass (NdGpuLane *lane, NdGpuTile tile, NdPass pass, GError **error)
{
  if (pass == ND_PASS_KEEP && lane->model->transform.kind == ND_TRANSFORM_CLASSIC)
    return launch_end (lane, "classic_plain", &tile, NULL, tile.width, tile.height, error);
  if (pass == ND_PASS_KEEP)
    tile.pack.sigma_scale = 0;
  return lane->pass (lane, &tile, error);
}

static gboolean
queue_passes (NdGpuLane *lane, NdGpuTile *tile, guint passes, GError **error)
{
  if (passes != (ND_PASS_DENOISE | ND_PASS_KEEP))
    return queue_pass (lane, *tile, passes, error);

  if (!nd_card_reserve (&lane->kept, (gsize) tile->width * tile->height * 3 * sizeof (float),
                        error))
    return FALSE;

  NdGpuTile first = *tile;
  first.pixels = tile->kept = lane->kept.data;
  first.channel_size = sizeof (float);
  first.finish = nd_finish_untouched ();
  return queue_pass (lane, first, ND_PASS_KEEP, error)
         && queue_pass (lane, *tile, ND_PASS_DENOISE, error);
}

static gboolean
queue_upload (const NdGpuLane *lane, NdCardBuffer *buffer, const void *data, gsize size,
              GError **error)
{
  return nd_card_reserve (buffer, size, error)
         && (!data || ND_CU (error, cuMemcpyHtoDAsync, buffer->data, data, size, lane->stream));
}

/* Moves it to the card. */
static gboolean
queue_guide (NdGpuLane *lane, NdGuide *guide, GError **error)
{
  if (!nd_card_reserve (&lane->guide, nd_guide_room (guide->size), error)
      || !queue_upload (lane, &lane->guide, guide->lines, guide->size, error))
    return FALSE;
  guide->address = lane->guide.data;
  return TRUE;
}

/* Runs any stages on the passes' pixels, and fetches the result. */
static gboolean
queue_result (NdGpuLane *lane, const NdTile *tile, const NdGpuTile *view, GError **error)
{
  const NdTileStages *stages = tile->stages;
  const NdRect *rect = stages ? &stages->output : &tile->area;
  const gsize size = (gsize) rect->width * rect->height * 3
                     * nd_gpu_channel_size (stages ? &stages->finish : &tile->finish);

  if (stages && !nd_gpu_stages_queue (&lane->stages, stages, view, lane->card, lane->stream, error))
    return FALSE;
  return !tile->pixels
         || ND_CU (error, cuMemcpyDtoHAsync, tile->pixels,
                   stages ? lane->stages.pixels.data : view->pixels, size, lane->stream);
}

static gboolean
queue_tile (NdGpuLane *lane, const NdTile *tile, GError **error)
{
  const NdRect source = nd_rect_grow (&tile->area, lane->model->halo);
  const gsize count = (gsize) source.width * source.height;
  NdGpuTile view = {
    .guide = tile->guide,
    .transform = lane->model->transform.kind,
    .width = tile->area.width,
    .height = tile->area.height,
    .halo = lane->model->halo,
    .sample_size = tile->type == ND_SAMPLE_FLOAT ? 4 : 2,
    .channel_size = nd_gpu_channel_size (&tile->finish),
    .pack = tile->pack,
    .finish = tile->finish,
  };
  const gsize size = (gsize) view.width * view.height * 3 * view.channel_size;

  /* Kernels count a tile's pixels in 32 bits. To core, a tile beyond that is one too large. */
  if (MAX (source.height, tile->stages ? tile->stages->output.height : 0) > MAX_GRID_ROWS
      || count > G_MAXINT / 8)
    return nd_driver_check (CUDA_ERROR_OUT_OF_MEMORY, "", error);

  if ((tile->stages && !nd_gpu_stages_upload (&lane->stages, tile->stages, lane->stream, error))
      || !queue_upload (lane, &lane->samples, tile->samples, count * view.sample_size, error)
      || (tile->guide.lines && !queue_guide (lane, &view.guide, error))
      || !nd_card_reserve (&lane->pixels, size, error))
    return FALSE;
  view.samples = lane->samples.data;
  view.pixels = lane->pixels.data;

  if (lane->model->transform.kind == ND_TRANSFORM_CLASSIC
      && (!nd_card_reserve (&lane->balanced, count * sizeof (float), error)
          || !launch_end (lane, "classic_balance", &view, NULL, source.width, source.height,
                          error)))
    return FALSE;

  return queue_passes (lane, &view, tile->passes, error) && queue_result (lane, tile, &view, error);
}

gboolean
nd_gpu_lane_run (gpointer lane, const NdTile *tile, GError **error)
{
  NdGpuLane *self = lane;

  if (!nd_card_enter (self->card, error))
    return FALSE;

  /* After a failure too, nothing may still be reading the tile's memory. */
  const gboolean queued = queue_tile (self, tile, error);
  return ND_CU (queued ? error : NULL, cuStreamSynchronize, self->stream) && queued;
}
