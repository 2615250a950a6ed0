/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Unequal padding, which many of cuDNN's algorithms lack. */

#include "gpu/cudnn/layers/frame.h"

/* Whether this padding on both sides makes the output cover the input. */
static gboolean
is_enough (const NdLayer *source, int padding)
{
  const int spare = nd_layer_span (source) - 2 * padding;

  return padding >= 0 && spare >= 1 && spare <= source->stride;
}

gboolean
nd_frame_is_needed (const NdLayer *source)
{
  return nd_layer_convolves (source)
         && !(is_enough (source, source->padding.top) && is_enough (source, source->padding.left));
}

static NdBatch
fine_side (const NdCudnnLayer *layer, const NdOperands *operands)
{
  return layer->source->op == ND_OP_DECONV ? operands->output : operands->input;
}

NdBatch
nd_frame_shape (const NdCudnnLayer *layer, const NdOperands *operands)
{
  const int excess = nd_layer_span (layer->source) - layer->source->stride;
  NdBatch frame = fine_side (layer, operands);

  frame.count = nd_frame_is_needed (layer->source) ? frame.count : 0;
  frame.height += excess;
  frame.width += excess;
  return frame;
}

static gboolean
reframe (const NdCudnnTask *task, CUdeviceptr fine, CUdeviceptr frame, gboolean pad, GError **error)
{
  if (!frame)
    return TRUE;

  const NdPadding *p = &task->layer->source->padding;
  const NdBatch inner = nd_batch_at (fine_side (task->layer, task->operands), fine);
  const NdBatch outer = nd_batch_at (nd_frame_shape (task->layer, task->operands), frame);
  const NdFrameArguments arguments = pad ? (NdFrameArguments) { inner, outer, -p->top, -p->left }
                                         : (NdFrameArguments) { outer, inner, p->top, p->left };

  return nd_queue_launch (task->queue, "reframe", nd_batch_groups (&arguments.to), 1, &arguments,
                          error);
}

gboolean
nd_frame_pad (const NdCudnnTask *task, CUdeviceptr fine, CUdeviceptr frame, GError **error)
{
  return reframe (task, fine, frame, TRUE, error);
}

gboolean
nd_frame_crop (const NdCudnnTask *task, CUdeviceptr frame, CUdeviceptr fine, GError **error)
{
  return reframe (task, fine, frame, FALSE, error);
}
