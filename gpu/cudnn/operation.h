/* SPDX-License-Identifier: GPL-3.0-or-later */
/* One call into cuDNN, described as a graph: a convolution in any direction on NHWC tensors,
 * summed in fp32, with what is fused behind it. */

#pragma once

#include "gpu/cudnn/builder.h"

typedef enum
{
  ND_DIRECTION_FORWARD,         /* x and w give y */
  ND_DIRECTION_BACKWARD_DATA,   /* y and w give x */
  ND_DIRECTION_BACKWARD_FILTER, /* x and y give w */
} NdDirection;

typedef enum
{
  ND_FUSION_NONE,
  ND_FUSION_ACCUMULATE, /* the result is added to what its tensor holds */
  ND_FUSION_BIAS_RELU,  /* forward only */
} NdFusion;

/* The tensors of an operation, which are also their ids in the graph. */
enum
{
  ND_SLOT_X,
  ND_SLOT_W,
  ND_SLOT_Y,
  ND_SLOT_Z, /* is not read, and may be y */
  ND_SLOT_BIAS,
  ND_N_SLOTS,
};

typedef struct
{
  int batch, height, width, channels;
} NdCudnnShape;

/* x and y are the forward convolution's input and output, whatever the direction. The weights are
 * [y's channel][row][column][x's channel in its group]. */
typedef struct
{
  NdDirection direction;
  NdFusion fusion;
  gboolean half;
  gboolean repeatable; /* whether every run must give the same bits */
  NdCudnnShape x, y;
  int kernel, stride, dilation, groups;
  int padding_y, padding_x; /* on both sides */
} NdOperation;

int nd_operation_count_slots (const NdOperation *operation);
/* Returns the finalized operation graph. */
NdDescriptor nd_operation_build (NdBuilder *builder, cudnnHandle_t handle,
                                 const NdOperation *operation);
