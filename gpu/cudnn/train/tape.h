/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A network made ready for batches of one size, forward and backward.
 *
 * Every tensor and every gradient has memory of its own, and lasts to the end of the step. So the
 * weights' gradients may lag behind the main stream by any number of layers.
 */

#pragma once

#include "gpu/cudnn/choose.h"
#include "gpu/cudnn/train/adam.h"
#include "gpu/cudnn/train/streams.h"

/* One of the gradients that add up to a tensor's. */
typedef struct
{
  int tensor;
  CUdeviceptr data;
} NdTerm;

typedef struct
{
  const NdCudnnNetwork *network;
  NdStreams *streams;
  gboolean tune;
  NdBatch tensors[ND_MAX_LAYERS + 1];
  CUdeviceptr gradients[ND_MAX_LAYERS + 1]; /* 0 for the input, and where the loss has none */
  NdOperands operands[ND_MAX_LAYERS];
  NdCudnnStep steps[ND_MAX_LAYERS][ND_N_JOBS]; /* for each layer that is its own twin */
  NdTerm terms[2 * ND_MAX_LAYERS];
  int n_terms;
  GArray *buffers; /* of NdCardBuffer */
} NdTape;

/* Takes the memory and chooses the algorithms. `tape` starts as zeros, and may be cleared after a
 * failure. */
gboolean nd_tape_init (NdTape *tape, const NdCudnnNetwork *network, const NdAdam *adam,
                       NdStreams *streams, const NdTrainerOptions *options, GError **error);
void nd_tape_clear (NdTape *tape);

gboolean nd_tape_forward (NdTape *tape, GError **error);
/* Starts from the last tensor's gradient. Afterwards the main stream has waited for the other. */
gboolean nd_tape_backward (NdTape *tape, GError **error);
