/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A network made ready for one size of tile: where its tensors lie, and a plan for each layer.
 *
 * All tensors cover the same part of the picture, because cuDNN's fast kernels want them without
 * gaps. The zeros that pad them reach only the halo.
 */

#pragma once

#include "gpu/cudnn/choose.h"
#include "gpu/cudnn/network.h"

typedef struct
{
  const NdCudnnNetwork *network;
  NdBatch tensors[ND_MAX_LAYERS + 1]; /* `data` is an offset in the arena */
  gsize frames[ND_MAX_LAYERS];        /* so are these */
  gsize arena_size;
  NdCudnnStep steps[ND_MAX_LAYERS]; /* for each layer that is its own twin */
} NdCudnnProgram;

/* The sides are multiples of every layer's scale. */
NdCudnnProgram *nd_program_new (const NdCudnnNetwork *network, int width, int height,
                                GError **error);
void nd_program_free (NdCudnnProgram *program);

/* Gives each of the first `n_layers` a plan, which spoils the arena. With `timing`, the algorithms
 * are timed and the winners stored there. `fastest` is NULL or what another program stored. */
gboolean nd_program_prepare (NdCudnnProgram *program, int n_layers, const NdChoice *fastest,
                             NdChoice *timing, CUdeviceptr arena, const NdQueue *queue,
                             GError **error);
/* Queues the first `n_layers`. */
gboolean nd_program_run (const NdCudnnProgram *program, int n_layers, CUdeviceptr arena,
                         const NdQueue *queue, GError **error);
