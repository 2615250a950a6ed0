/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A layer on the card, and the routes by which it can be computed. */

#include "gpu/cudnn/layer.h"

#include "base/rect.h"
#include "gpu/cudnn/layers/epilogue.h"
#include "gpu/cudnn/layers/frame.h"

static void
add_route (NdCudnnLayer *layer, NdFusion fusion, gboolean epilogue)
{
  layer->routes[layer->n_routes++] = (NdRoute) { ND_JOB_FORWARD, fusion, epilogue };
}

static void
find_routes (NdCudnnLayer *layer, const NdModel *model, int index, gboolean half)
{
  const NdLayer *source = layer->source;
  const gboolean fuses = half && nd_layer_is_plain (source) && !nd_frame_is_needed (source);
  const gboolean adds = source->residual != ND_NO_TENSOR;
  const gboolean linear = !source->bias && source->activation == ND_ACTIVATION_NONE;

  /* Training needs every tensor again. */
  layer->in_place = fuses && !layer->training && adds && linear && source->residual != source->input
                    && nd_model_last_use (model, source->residual) == index;
  if (layer->in_place)
    {
      add_route (layer, ND_FUSION_ACCUMULATE, FALSE);
      return;
    }
  if (fuses && !adds && source->activation == ND_ACTIVATION_RELU && source->op == ND_OP_CONV)
    add_route (layer, ND_FUSION_BIAS_RELU, FALSE);
  add_route (layer, ND_FUSION_NONE, adds || !linear);
}

void
nd_cudnn_layer_init (NdCudnnLayer *layer, const NdModel *model, int index, gboolean half,
                     gboolean training)
{
  static const NdLayerKind *const kinds[] = {
    [ND_OP_CONV] = &nd_conv_kind,       [ND_OP_DECONV] = &nd_deconv_kind,
    [ND_OP_MAX_POOL] = &nd_window_kind, [ND_OP_AVERAGE_POOL] = &nd_window_kind,
    [ND_OP_SHUFFLE] = &nd_window_kind,  [ND_OP_IDENTITY] = &nd_identity_kind,
  };
  const NdLayer *source = &model->layers[index];

  *layer = (NdCudnnLayer) {
    .source = source,
    .kind = kinds[source->op],
    .training = training,
    .in_channels = nd_round_up (source->in_channels, 8),
    .out_channels = nd_round_up (source->out_channels, 8),
    .groups = source->in_channels % 8 || source->out_channels % 8 ? 1 : source->groups,
  };
  find_routes (layer, model, index, half);
}

gboolean
nd_cudnn_layer_alike (const NdCudnnLayer *a, const NdCudnnLayer *b)
{
  const NdLayer *p = a->source;
  const NdLayer *q = b->source;

  return a->in_channels == b->in_channels && a->out_channels == b->out_channels
         && a->groups == b->groups && p->op == q->op && p->kernel == q->kernel
         && p->stride == q->stride && p->dilation == q->dilation && p->scale == q->scale
         && p->padding.top == q->padding.top && p->padding.left == q->padding.left
         && memcmp (a->routes, b->routes, sizeof a->routes) == 0;
}

static NdCudnnShape
shape_of (NdBatch batch)
{
  return (NdCudnnShape) { batch.count, batch.height, batch.width, batch.channels };
}

NdOperation
nd_task_operation (const NdCudnnTask *task)
{
  const NdLayer *source = task->layer->source;
  const NdOperands *o = task->operands;
  const gboolean transposed = source->op == ND_OP_DECONV;
  const NdBatch fine = transposed ? o->output : o->input;

  return (NdOperation) {
    .direction = task->layer->kind->directions[task->route.job],
    .fusion = task->route.fusion,
    .half = fine.half,
    .repeatable = !task->layer->training,
    .x = shape_of (o->frame ? nd_frame_shape (task->layer, o) : fine),
    .y = shape_of (transposed ? o->input : o->output),
    .kernel = source->kernel,
    .stride = source->stride,
    .dilation = source->dilation,
    .groups = task->layer->groups,
    .padding_y = o->frame ? 0 : source->padding.top,
    .padding_x = o->frame ? 0 : source->padding.left,
  };
}

gboolean
nd_task_run (const NdCudnnTask *task, GError **error)
{
  return task->layer->kind->jobs[task->route.job](task, error)
         && (!task->route.epilogue
             || nd_epilogue_forward (task->layer, task->operands, task->queue, error));
}

gboolean
nd_task_convolve (const NdCudnnTask *task, CUdeviceptr x, CUdeviceptr w, CUdeviceptr y,
                  GError **error)
{
  const NdQueue *queue = task->queue;
  const gsize workspace = task->plan->workspace;
  const guint64 slots[ND_N_SLOTS] = {
    [ND_SLOT_X] = x,
    [ND_SLOT_W] = w,
    [ND_SLOT_Y] = y,
    [ND_SLOT_Z] = y,
    [ND_SLOT_BIAS] = task->layer->bias,
  };

  /* Earlier layers may still be using the workspace that growing it frees. */
  if (workspace > queue->workspace->size
      && (!ND_CU (error, cuStreamSynchronize, queue->stream)
          || !nd_card_reserve (queue->workspace, MAX (workspace, 1 << 20), error)))
    return FALSE;
  return nd_plan_run (task->plan, queue->handle, slots, queue->workspace->data, error);
}
