/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Takes a tile through the device: copies, passes, and submissions short enough for a desktop. */

#include "gpu/vulkan/lane.h"

#include "base/rect.h"

/* A submission ends before the layer that would take it beyond this. */
#define SECONDS_A_SUBMISSION 0.015
/* The stages wait for memory. A pixel takes about as long as this many operations of a layer. */
#define STAGE_COST 8000.0
/* Every device dispatches this many workgroups each way, and none has fewer than four rows. */
#define LONGEST_SIDE (2 * 65535)

typedef struct
{
  NdVkNetwork *network;
  NdVkDevice *device;
  NdVkStream work, copies;
  NdVkBuffer buffers[ND_VK_N_BINDINGS]; /* on the device, from the samples on */
  NdVkBuffer staging;
  double cost; /* of the commands that are not submitted yet */
} Lane;

gpointer
nd_vk_lane_new (gpointer data, GError **error)
{
  NdVkNetwork *network = data;
  NdVkDevice *device = network->program->device;
  Lane *lane = g_new0 (Lane, 1);

  lane->network = network;
  lane->device = device;
  network->lanes++;
  if (nd_vk_stream_init (&lane->work, device, device->compute, error)
      && nd_vk_stream_init (&lane->copies, device, device->copy, error)
      && nd_vk_reserve (device, &lane->buffers[ND_VK_PASS], sizeof (NdVkPass), error))
    return lane;
  nd_vk_lane_free (lane);
  return NULL;
}

void
nd_vk_lane_free (gpointer data)
{
  Lane *lane = data;

  nd_vk_stream_clear (&lane->work);
  nd_vk_stream_clear (&lane->copies);
  for (NdVkBinding binding = 0; binding < ND_VK_N_BINDINGS; binding++)
    nd_vk_release (lane->device, &lane->buffers[binding]);
  nd_vk_release (lane->device, &lane->staging);
  if (--lane->network->lanes == 0)
    nd_vk_release (lane->device, &lane->network->tensors);
  g_free (lane);
}

/* A picture's tiles differ a little in size, and growing a buffer stalls the device. */
static gboolean
grow (const Lane *lane, NdVkBuffer *buffer, gsize size, GError **error)
{
  const gsize ample = MIN (size + size / 16, lane->device->adapter.largest_buffer / 16 * 16);

  return buffer->size >= size || nd_vk_reserve (lane->device, buffer, MAX (size, ample), error);
}

/* The buffer of host memory that the shaders may use as it is, or NULL. */
static const NdVkBuffer *
find_shared (const Lane *lane, const void *memory)
{
  return lane->device->adapter.shares_memory ? nd_vk_find_lent (lane->device, memory) : NULL;
}

/* Binds the host's memory where that is shared, and else at least `room` bytes of the device's. */
static gboolean
bind_memory (Lane *lane, NdVkBinding binding, const void *memory, gsize room, GError **error)
{
  const NdVkBuffer *shared = find_shared (lane, memory);

  if (!shared && !grow (lane, &lane->buffers[binding], room, error))
    return FALSE;
  nd_vk_bind (&lane->work, binding, shared ? shared : &lane->buffers[binding]);
  return TRUE;
}

static gboolean
send (Lane *lane, NdVkBinding binding, const void *memory, gsize size, gsize room, GError **error)
{
  return bind_memory (lane, binding, memory, room, error)
         && (!memory || find_shared (lane, memory)
             || nd_vk_upload (&lane->copies, &lane->staging, memory, size, &lane->buffers[binding],
                              0, error));
}

static gboolean
send_moves (Lane *lane, const NdTileStages *stages, GError **error)
{
  const gsize size = (gsize) stages->warp.columns * stages->warp.rows * 2 * sizeof (float);

  return send (lane, ND_VK_MOVES, stages->moves, size, MAX (size, 1), error);
}

/* Call it with the network's mutex held. */
static gboolean
bind_tensors (Lane *lane, gsize size, GError **error)
{
  NdVkNetwork *network = lane->network;
  NdVkQueue *queue = lane->device->compute;

  if (size > network->tensors.size)
    {
      g_mutex_lock (&queue->mutex);
      const gboolean idle = ND_VK (error, QueueWaitIdle, queue->handle);
      g_mutex_unlock (&queue->mutex);
      if (!idle || !grow (lane, &network->tensors, size, error))
        return FALSE;
    }
  nd_vk_bind (&lane->work, ND_VK_TENSORS, &network->tensors);
  nd_vk_bind (&lane->work, ND_VK_WEIGHTS, &network->program->weights);
  nd_vk_bind (&lane->work, ND_VK_PASS, &lane->buffers[ND_VK_PASS]);
  return TRUE;
}

/* Waiting between submissions leaves the desktop its turn, and lets the user cancel. */
static gboolean
pace (Lane *lane, double cost, GCancellable *cancellable, GError **error)
{
  const gboolean full =
      lane->cost > 0 && lane->cost + cost > SECONDS_A_SUBMISSION * lane->device->rate;

  lane->cost = full ? cost : lane->cost + cost;
  return !full
         || (nd_vk_submit (&lane->work, error) && nd_vk_wait (&lane->work, error)
             && !g_cancellable_set_error_if_cancelled (cancellable, error)
             && nd_vk_begin (&lane->work, error));
}

static gboolean
record_pass (Lane *lane, const NdTile *tile, NdVkPass pass, NdPass which, const NdVkTensor *tensors,
             GError **error)
{
  const NdVkProgram *program = lane->network->program;
  const NdVkEnds *ends = &lane->network->ends;
  const gboolean first = which == ND_PASS_KEEP || tile->passes == which;
  const gboolean last = which == ND_PASS_DENOISE || tile->passes == which;
  const gboolean keeps = !last || tile->stages;

  if (!last)
    pass.finish = nd_finish_untouched ();
  if (which == ND_PASS_KEEP)
    pass.pack.sigma_scale = 0;
  nd_vk_update (&lane->work, &lane->buffers[ND_VK_PASS], &pass, sizeof pass);
  if (first)
    nd_vk_record_balance (&lane->work, ends, &pass);
  if (which == ND_PASS_KEEP && program->model->transform.kind == ND_TRANSFORM_CLASSIC)
    {
      nd_vk_record_finish (&lane->work, ends, &pass, NULL, keeps);
      return TRUE;
    }

  nd_vk_record_pack (&lane->work, ends, &tensors[0]);
  for (const NdVkStep *step = program->steps; step < program->steps + program->n_steps; step++)
    {
      if (!pace (lane, nd_vk_step_cost (step, tensors), tile->cancellable, error))
        return FALSE;
      nd_vk_record_step (&lane->work, step, tensors);
    }
  nd_vk_record_finish (&lane->work, ends, &pass, &tensors[program->tensor], keeps);
  return TRUE;
}

static gboolean
record_stages (Lane *lane, const NdTile *tile, NdVkPass pass, GError **error)
{
  if (!pace (lane, STAGE_COST * tile->area.width * tile->area.height, tile->cancellable, error))
    return FALSE;
  pass.finish = tile->stages->finish;
  nd_vk_update (&lane->work, &lane->buffers[ND_VK_PASS], &pass, sizeof pass);
  nd_vk_record_stages (&lane->work, &lane->network->stages, &pass, &tile->stages->output);
  return TRUE;
}

static gboolean
submit_passes (Lane *lane, const NdTile *tile, GError **error)
{
  const NdVkProgram *program = lane->network->program;
  const int cell = program->model->cell;
  const NdRect wanted = { 0, 0, tile->area.width / cell, tile->area.height / cell };
  NdVkTensor tensors[ND_MAX_LAYERS + 1];
  gsize floats;
  NdVkPass pass = nd_vk_describe_tile (program->model, tile, &floats);
  /* The stages come when the network is done with its memory. */
  const gsize staged = tile->stages ? nd_vk_describe_stages (tile->stages, floats, &pass) : 0;
  const gsize size = nd_vk_lay_out (program, &wanted, floats, tensors);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lane->network->mutex);

  lane->cost = 0;
  return !g_cancellable_set_error_if_cancelled (tile->cancellable, error)
         && bind_tensors (lane, MAX (size, staged), error) && nd_vk_begin (&lane->work, error)
         && (!(tile->passes & ND_PASS_KEEP)
             || record_pass (lane, tile, pass, ND_PASS_KEEP, tensors, error))
         && (!(tile->passes & ND_PASS_DENOISE)
             || record_pass (lane, tile, pass, ND_PASS_DENOISE, tensors, error))
         && (!tile->stages || record_stages (lane, tile, pass, error))
         && nd_vk_submit (&lane->work, error);
}

gboolean
nd_vk_lane_run (gpointer data, const NdTile *tile, GError **error)
{
  Lane *lane = data;
  const NdRect source = nd_rect_grow (&tile->area, lane->network->program->model->halo);
  const gsize samples = (gsize) source.width * source.height
                        * (tile->type == ND_SAMPLE_FLOAT ? sizeof (float) : sizeof (guint16));
  const NdTileStages *stages = tile->stages;
  const NdRect *output = stages ? &stages->output : &tile->area;
  const NdDepth depth = stages ? stages->finish.depth : tile->finish.depth;
  const gsize pixels = (gsize) output->width * output->height * 3
                       * (depth == ND_DEPTH_FLOAT ? 4
                          : depth == ND_DEPTH_16  ? 2
                                                  : 1);

  /* To core, such a tile is one too large. */
  if (MAX (source.width, source.height) > LONGEST_SIDE)
    return nd_vk_check (VK_ERROR_OUT_OF_DEVICE_MEMORY, "", error);

  return send (lane, ND_VK_SAMPLES, tile->samples, samples, samples, error)
         && send (lane, ND_VK_GUIDE, tile->guide.lines, tile->guide.size,
                  nd_guide_room (tile->guide.size), error)
         && (!stages || send_moves (lane, stages, error))
         && bind_memory (lane, ND_VK_PIXELS, tile->pixels, pixels, error)
         && submit_passes (lane, tile, error) && nd_vk_wait (&lane->work, error)
         && (!tile->pixels || find_shared (lane, tile->pixels)
             || nd_vk_download (&lane->copies, &lane->staging, &lane->buffers[ND_VK_PIXELS], 0,
                                tile->pixels, pixels, error));
}
