/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A model's layers, parameters and kernels on the card. */

#pragma once

#include "gpu/cudnn/layer.h"

typedef struct
{
  const NdModel *model;
  gboolean half;
  CUmodule kernels;
  NdCudnnLayer *layers;
  int *twins;              /* for each layer, the first that is alike */
  NdCardBuffer parameters; /* every layer's bias, slopes and weights, as cuDNN reads them */
} NdCudnnNetwork;

/* `network` starts as zeros, and may be cleared after a failure. */
gboolean nd_cudnn_network_init (NdCudnnNetwork *network, const NdModel *model, gboolean half,
                                gboolean training, GError **error);
void nd_cudnn_network_clear (NdCudnnNetwork *network);

/* A tensor's shape, for inputs of this size. */
NdBatch nd_cudnn_network_shape (const NdCudnnNetwork *network, int tensor, int count, int width,
                                int height);
/* Fails with ND_ERROR_MEMORY for more than most of cuDNN's kernels can count. */
gboolean nd_cudnn_size_fits (gsize size, GError **error);

/* Calls `visit` for each of the model's parameters, in the order of an NdTrainerPart, with its
 * index in `parameters`. */
typedef void (*NdParameterVisit) (float value, gsize index, gpointer data);
void nd_cudnn_network_visit (const NdCudnnNetwork *network, NdParameterVisit visit, gpointer data);
