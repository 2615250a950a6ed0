/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A transposed convolution is the backward pass of the convolution from its output to its input. */

#include "gpu/cudnn/layers/frame.h"

static gboolean
forward (const NdCudnnTask *task, GError **error)
{
  const NdOperands *o = task->operands;

  return nd_task_convolve (task, nd_frame_or (o->frame, o->raw), task->layer->weights,
                           o->input.data, error)
         && nd_frame_crop (task, o->frame, o->raw, error);
}

static gboolean
convolve_gradient (const NdCudnnTask *task, CUdeviceptr frame, CUdeviceptr weights,
                   CUdeviceptr input, GError **error)
{
  const CUdeviceptr gradient = task->operands->raw_gradient;

  return nd_frame_pad (task, gradient, frame, error)
         && nd_task_convolve (task, nd_frame_or (frame, gradient), weights, input, error);
}

static gboolean
input_gradient (const NdCudnnTask *task, GError **error)
{
  const NdOperands *o = task->operands;

  return convolve_gradient (task, o->frame_gradient, task->layer->weights, o->input_gradient,
                            error);
}

/* It runs beside the other gradient, so it takes the frame that the forward pass is done with. */
static gboolean
weight_gradient (const NdCudnnTask *task, GError **error)
{
  const NdOperands *o = task->operands;

  return convolve_gradient (task, o->frame, o->weights_gradient, o->input.data, error);
}

static gsize
weight_index (const NdCudnnLayer *layer, int out, int tap, int in)
{
  const gsize taps = (gsize) layer->source->kernel * layer->source->kernel;
  const int outs = layer->out_channels / layer->groups;

  return (in * taps + tap) * outs + out % outs;
}

const NdLayerKind nd_deconv_kind = {
  { forward, input_gradient, weight_gradient },
  { ND_DIRECTION_BACKWARD_DATA, ND_DIRECTION_FORWARD, ND_DIRECTION_BACKWARD_FILTER },
  weight_index,
};
