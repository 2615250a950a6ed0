/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A layer on the card, and the routes by which cuDNN can compute it. */

#include "gpu/cudnn/layer.h"

#include "base/i18n.h"
#include "base/rect.h"
#include "gpu/cudnn/epilogue.h"
#include "net/half.h"

#define PARAMETER_ALIGNMENT 128 /* halves */

static void
find_routes (NdCudnnLayer *layer, const NdModel *model, int index)
{
  const NdLayer *source = layer->source;
  const gboolean adds = source->residual != ND_NO_TENSOR;
  const gboolean linear = !source->bias && source->activation == ND_ACTIVATION_NONE;

  layer->in_place = adds && linear && source->residual != source->input
                    && nd_model_last_use (model, source->residual) == index;
  if (layer->in_place)
    {
      layer->routes[layer->n_routes++] = (NdRoute){ ND_FUSION_ACCUMULATE, FALSE };
      return;
    }
  if (!adds && source->activation == ND_ACTIVATION_RELU
      && layer->kind->direction == ND_DIRECTION_FORWARD)
    layer->routes[layer->n_routes++] = (NdRoute){ ND_FUSION_BIAS_RELU, FALSE };
  layer->routes[layer->n_routes++] = (NdRoute){ ND_FUSION_NONE, adds || !linear };
}

static float
slope_of (const NdLayer *source, int channel)
{
  if (source->activation == ND_ACTIVATION_PRELU)
    return source->slopes[channel];
  return source->activation == ND_ACTIVATION_RELU ? 0.0f : 1.0f;
}

/* One buffer holds the bias, the slopes and the weights. */
static gboolean
upload (NdCudnnLayer *layer, GError **error)
{
  const NdLayer *source = layer->source;
  const int taps = source->kernel * source->kernel;
  const gsize vector = nd_round_up (layer->out_channels, PARAMETER_ALIGNMENT);
  const gsize count = 2 * vector + (gsize)layer->out_channels * taps * layer->in_channels;
  g_autofree guint16 *halves = g_try_new0 (guint16, count);
  const float *weight = source->weights;

  if (!halves)
    return nd_cudnn_check (CUDNN_STATUS_INTERNAL_ERROR_HOST_ALLOCATION_FAILED, "malloc", error);
  for (int out = 0; out < source->out_channels; out++)
    {
      halves[out] = nd_float_to_half (source->bias ? source->bias[out] : 0.0f);
      halves[vector + out] = nd_float_to_half (slope_of (source, out));
      for (int tap = 0; tap < taps; tap++)
        for (int in = 0; in < source->in_channels; in++)
          halves[2 * vector + layer->kind->weight_index (layer, out, tap, in)] =
              nd_float_to_half (*weight++);
    }
  if (!nd_card_upload (&layer->parameters, halves, count * sizeof *halves, error))
    return FALSE;
  layer->bias = layer->parameters.data;
  layer->slopes = layer->bias + vector * sizeof *halves;
  layer->weights = layer->slopes + vector * sizeof *halves;
  return TRUE;
}

gboolean
nd_cudnn_layer_init (NdCudnnLayer *layer, const NdModel *model, int index, GError **error)
{
  const NdLayer *source = &model->layers[index];

  if (!nd_layer_is_plain (source))
    {
      g_set_error (error, ND_ERROR, ND_ERROR_UNSUPPORTED,
                   _("the cudnn engine cannot run layer “%s” of %s"), source->name, model->name);
      return FALSE;
    }
  layer->source = source;
  layer->kind = source->op == ND_OP_DECONV ? &nd_deconv_kind : &nd_conv_kind;
  layer->in_channels = nd_round_up (source->in_channels, 8);
  layer->out_channels = nd_round_up (source->out_channels, 8);
  find_routes (layer, model, index);
  return upload (layer, error);
}

void
nd_cudnn_layer_clear (NdCudnnLayer *layer)
{
  nd_card_release (&layer->parameters);
}

gboolean
nd_cudnn_layer_alike (const NdCudnnLayer *a, const NdCudnnLayer *b)
{
  return a->kind == b->kind && a->in_channels == b->in_channels
         && a->out_channels == b->out_channels && a->source->kernel == b->source->kernel
         && a->source->stride == b->source->stride
         && a->source->padding.top == b->source->padding.top && a->source->scale == b->source->scale
         && memcmp (a->routes, b->routes, sizeof a->routes) == 0;
}

static NdShape
shape_of (const NdGpuTensor *tensor)
{
  return (NdShape){ 1, tensor->height, tensor->width, tensor->channels };
}

NdOperation
nd_cudnn_layer_operation (const NdCudnnLayer *layer, NdRoute route, const NdOperands *operands)
{
  const gboolean forward = layer->kind->direction == ND_DIRECTION_FORWARD;

  return (NdOperation){
    .direction = layer->kind->direction,
    .fusion = route.fusion,
    .x = shape_of (forward ? &operands->input : &operands->output),
    .y = shape_of (forward ? &operands->output : &operands->input),
    .kernel = layer->source->kernel,
    .stride = layer->source->stride,
    .padding = layer->source->padding.top,
  };
}

static gboolean
queue_epilogue (const NdCudnnLayer *layer, const NdOperands *operands, const NdQueue *queue,
                GError **error)
{
  const NdEpilogueArguments arguments = {
    .values = operands->output.data,
    .bias = layer->bias,
    .slopes = layer->slopes,
    .residual = operands->residual,
    .groups = nd_gpu_tensor_size (&operands->output) / (8 * sizeof (guint16)),
    .groups_per_pixel = layer->out_channels / 8,
  };
  const NdLaunch launch = { nd_divide_up ((int)arguments.groups, ND_EPILOGUE_THREADS), 1, 1,
                            ND_EPILOGUE_THREADS, 0 };

  return nd_card_launch (queue->epilogue, launch, queue->stream, &arguments, error);
}

gboolean
nd_cudnn_layer_forward (const NdCudnnLayer *layer, NdRoute route, const NdPlan *plan,
                        const NdOperands *operands, const NdQueue *queue, GError **error)
{
  const gboolean forward = layer->kind->direction == ND_DIRECTION_FORWARD;
  const guint64 slots[ND_N_SLOTS] = {
    [ND_SLOT_X] = forward ? operands->input.data : operands->output.data,
    [ND_SLOT_W] = layer->weights,
    [ND_SLOT_Y] = forward ? operands->output.data : operands->input.data,
    [ND_SLOT_Z] = operands->output.data,
    [ND_SLOT_BIAS] = layer->bias,
  };

  /* Earlier layers may still be using the workspace that growing it frees. */
  if (plan->workspace > queue->workspace->size
      && (!ND_CU (error, cuStreamSynchronize, queue->stream)
          || !nd_card_reserve (queue->workspace, MAX (plan->workspace, 1 << 20), error)))
    return FALSE;
  return nd_plan_run (plan, queue->handle, slots, queue->workspace->data, error)
         && (!route.epilogue || queue_epilogue (layer, operands, queue, error));
}
