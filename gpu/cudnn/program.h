/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A network made ready for one size of input: where its tensors lie, and a plan for each layer.
 *
 * All tensors cover the same part of the picture, because cuDNN's fast kernels want them without
 * gaps. The zeros that pad them reach only the halo.
 */

#pragma once

#include "gpu/cudnn/choose.h"

typedef struct
{
  const NdModel *model;
  NdCudnnLayer *layers;
  int *twins;        /* for each layer, the first that is alike */
  NdChoice *fastest; /* for each layer that is its own twin; NULL until they have been timed */
} NdCudnnNetwork;

typedef struct
{
  NdRoute route;
  NdPlan *plan;
} NdStep;

typedef struct
{
  NdGpuTensor tensors[ND_MAX_LAYERS + 1]; /* `data` is an offset in the arena */
  gsize arena_size;
  NdStep steps[ND_MAX_LAYERS]; /* for each layer that is its own twin, once it has run */
} NdProgram;

/* The sides are multiples of every layer's scale. */
NdProgram *nd_program_new (const NdCudnnNetwork *network, int width, int height, GError **error);
void nd_program_free (NdProgram *program);

/* Gives each of the first `n_layers` a plan, which spoils the arena. With `timing`, the algorithms
 * are timed and the winners stored there. */
gboolean nd_program_prepare (NdProgram *program, const NdCudnnNetwork *network, int n_layers,
                             NdChoice *timing, CUdeviceptr arena, const NdQueue *queue,
                             GError **error);
/* Queues the first `n_layers`. */
gboolean nd_program_run (const NdProgram *program, const NdCudnnNetwork *network, int n_layers,
                         CUdeviceptr arena, const NdQueue *queue, GError **error);
