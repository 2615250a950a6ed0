/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Launches the layers that have kernels of their own: pool.cuh and shuffle.cuh. */

#include "gpu/cudnn/layer.h"

static gboolean
launch (const NdCudnnTask *task, GError **error)
{
  static const char *const names[][2] = {
    [ND_OP_MAX_POOL] = { "max_pool_forward", "max_pool_backward" },
    [ND_OP_AVERAGE_POOL] = { "average_pool_forward", "average_pool_backward" },
    [ND_OP_SHUFFLE] = { "shuffle_forward", "shuffle_backward" },
  };
  const NdLayer *source = task->layer->source;
  const NdOperands *o = task->operands;
  const gboolean backward = task->route.job == ND_JOB_INPUT_GRADIENT;
  const NdWindowArguments arguments = {
    .input = o->input,
    .output = nd_batch_at (o->output, o->raw),
    .input_gradient = o->input_gradient,
    .output_gradient = o->raw_gradient,
    .kernel = source->kernel,
    .stride = source->stride,
    .top = source->padding.top,
    .left = source->padding.left,
    .count_padding = source->count_padding,
    .channels = source->out_channels,
  };

  return nd_queue_launch (task->queue, names[source->op][backward],
                          nd_batch_groups (backward ? &o->input : &o->output), 1, &arguments,
                          error);
}

const NdLayerKind nd_window_kind = { { launch, launch } };
