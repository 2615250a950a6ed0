/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A layer on the card, and the routes by which cuDNN can compute it. */

#pragma once

#include "gpu/common/lane.h"
#include "gpu/cudnn/plan.h"

#define ND_MAX_ROUTES 2

typedef struct NdCudnnLayer NdCudnnLayer;

typedef struct
{
  NdFusion fusion;
  gboolean epilogue; /* our own kernel finishes the layer */
} NdRoute;

/* What differs between the kinds of layer. */
typedef struct
{
  NdDirection direction;
  /* The place among cuDNN's weights of the one that joins `in` to `out` at this tap. */
  gsize (*weight_index) (const NdCudnnLayer *layer, int out, int tap, int in);
} NdLayerKind;

extern const NdLayerKind nd_conv_kind, nd_deconv_kind;

struct NdCudnnLayer
{
  const NdLayer *source;
  const NdLayerKind *kind;
  int in_channels, out_channels; /* padded with zeros to multiples of 8, for the tensor cores */
  gboolean in_place;             /* the output takes the residual's memory and is added to it */
  NdRoute routes[ND_MAX_ROUTES]; /* the likeliest to be fastest first */
  int n_routes;
  NdCardBuffer parameters;
  CUdeviceptr weights, bias, slopes;
};

/* The tensors of one run of a layer. */
typedef struct
{
  NdGpuTensor input, output;
  CUdeviceptr residual; /* or 0 */
} NdOperands;

/* Where work is queued. */
typedef struct
{
  cudnnHandle_t handle;
  CUfunction epilogue;
  CUstream stream;
  NdCardBuffer *workspace;
} NdQueue;

/* Uploads layer `index` of the model. `layer` starts as zeros and may be cleared after a failure.
 */
gboolean nd_cudnn_layer_init (NdCudnnLayer *layer, const NdModel *model, int index, GError **error);
void nd_cudnn_layer_clear (NdCudnnLayer *layer);
/* Whether the two differ only in their numbers, so that one plan serves both. */
gboolean nd_cudnn_layer_alike (const NdCudnnLayer *a, const NdCudnnLayer *b);

NdOperation nd_cudnn_layer_operation (const NdCudnnLayer *layer, NdRoute route,
                                      const NdOperands *operands);
/* `plan` is one for the route's operation. */
gboolean nd_cudnn_layer_forward (const NdCudnnLayer *layer, NdRoute route, const NdPlan *plan,
                                 const NdOperands *operands, const NdQueue *queue, GError **error);
