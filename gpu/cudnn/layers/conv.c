/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A convolution: its three jobs are cuDNN's three directions. */

#include "gpu/cudnn/layers/frame.h"

static gboolean
forward (const NdCudnnTask *task, GError **error)
{
  const NdOperands *o = task->operands;

  return nd_frame_pad (task, o->input.data, o->frame, error)
         && nd_task_convolve (task, nd_frame_or (o->frame, o->input.data), task->layer->weights,
                              o->raw, error);
}

static gboolean
input_gradient (const NdCudnnTask *task, GError **error)
{
  const NdOperands *o = task->operands;

  return nd_task_convolve (task, nd_frame_or (o->frame_gradient, o->input_gradient),
                           task->layer->weights, o->raw_gradient, error)
         && nd_frame_crop (task, o->frame_gradient, o->input_gradient, error);
}

/* The frame still holds the input. */
static gboolean
weight_gradient (const NdCudnnTask *task, GError **error)
{
  const NdOperands *o = task->operands;

  return nd_task_convolve (task, nd_frame_or (o->frame, o->input.data), o->weights_gradient,
                           o->raw_gradient, error);
}

static gsize
weight_index (const NdCudnnLayer *layer, int out, int tap, int in)
{
  const gsize taps = (gsize) layer->source->kernel * layer->source->kernel;
  const int ins = layer->in_channels / layer->groups;

  return (out * taps + tap) * ins + in % ins;
}

const NdLayerKind nd_conv_kind = {
  { forward, input_gradient, weight_gradient },
  { ND_DIRECTION_FORWARD, ND_DIRECTION_BACKWARD_DATA, ND_DIRECTION_BACKWARD_FILTER },
  weight_index,
};
