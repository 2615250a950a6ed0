/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A layer on the card, and the routes by which it can be computed. Each kind is a file in layers/.
 */

#pragma once

#include "gpu/cudnn/layers/arguments.h"
#include "gpu/cudnn/plan.h"
#include "gpu/cudnn/queue.h"
#include "net/model.h"

#define ND_MAX_ROUTES 2

typedef struct NdCudnnLayer NdCudnnLayer;

typedef enum
{
  ND_JOB_FORWARD,
  ND_JOB_INPUT_GRADIENT,
  ND_JOB_WEIGHT_GRADIENT,
  ND_N_JOBS,
} NdCudnnJob;

typedef struct
{
  NdCudnnJob job;
  NdFusion fusion;
  gboolean epilogue; /* our own kernel finishes the layer */
} NdRoute;

/* The tensors of one run of a layer. */
typedef struct
{
  NdBatch input, output;
  CUdeviceptr residual; /* or 0 */
  CUdeviceptr raw;      /* the operation's result before the epilogue; may be the output */
  CUdeviceptr frame;    /* or 0: see layers/frame.h */

  /* For training. The last two are floats, or 0 if the layer has none. */
  CUdeviceptr output_gradient, raw_gradient, frame_gradient, input_gradient, weights_gradient;
  CUdeviceptr bias_gradient, slopes_gradient;
} NdOperands;

/* One job of a layer, ready to be queued. */
typedef struct
{
  const NdCudnnLayer *layer;
  const NdOperands *operands;
  const NdQueue *queue;
  NdRoute route;
  const NdPlan *plan; /* for the task's operation; NULL unless the layer convolves */
} NdCudnnTask;

/* What differs between the kinds of layer. Only convolutions have more than two jobs. */
typedef struct
{
  /* From input to raw, from raw's gradient to the input's, and from that to the weights'. */
  gboolean (*jobs[ND_N_JOBS]) (const NdCudnnTask *task, GError **error);
  NdDirection directions[ND_N_JOBS];
  /* The place among cuDNN's weights of the one that joins `in` to `out` at this tap. */
  gsize (*weight_index) (const NdCudnnLayer *layer, int out, int tap, int in);
} NdLayerKind;

extern const NdLayerKind nd_conv_kind, nd_deconv_kind, nd_window_kind, nd_identity_kind;

struct NdCudnnLayer
{
  const NdLayer *source;
  const NdLayerKind *kind;
  gboolean training;
  int in_channels, out_channels; /* padded with zeros to multiples of 8, for the tensor cores */
  int groups;                    /* 1 where padding would split them; zeros then part the groups */
  gboolean in_place;             /* the output takes the residual's memory and is added to it */
  NdRoute routes[ND_MAX_ROUTES]; /* forward, the likeliest to be fastest first */
  int n_routes;
  CUdeviceptr weights, bias, slopes; /* in the tensors' precision; every layer has the last two */
};

/* For layer `index` of the model. It leaves the parameters' addresses to the caller. */
void nd_cudnn_layer_init (NdCudnnLayer *layer, const NdModel *model, int index, gboolean half,
                          gboolean training);
/* Whether the two differ only in their numbers, so that one plan serves both. */
gboolean nd_cudnn_layer_alike (const NdCudnnLayer *a, const NdCudnnLayer *b);

NdOperation nd_task_operation (const NdCudnnTask *task);
gboolean nd_task_run (const NdCudnnTask *task, GError **error);
/* Runs the plan. The tensors are named as in NdOperation. */
gboolean nd_task_convolve (const NdCudnnTask *task, CUdeviceptr x, CUdeviceptr w, CUdeviceptr y,
                           GError **error);
