/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A graph as a list of kernels, with their weights on the card. */

#pragma once

#include "gpu/cuda/kernels.h"
#include "net/model.h"

typedef struct
{
  const NdKernel *kernel;
  CUfunction function;
  int input, residual, output; /* tensors; a fused block finds its residual in its input */
  gsize weights;               /* offsets into NdCudaProgram.weights */
  gssize bias, slopes;         /* or -1 */
} NdCudaStep;

typedef struct
{
  const NdCard *card;
  const NdModel *model;
  int tensor;          /* the last */
  gboolean whole_pass; /* the first kernel reads samples and the last writes finished pixels */
  int channels[ND_MAX_LAYERS + 1]; /* as stored */
  NdCudaStep steps[ND_MAX_LAYERS];
  int n_steps;
  NdCardBuffer weights;
} NdCudaProgram;

/* Runs the graph as far as `tensor`. With `fuse_ends` it is a whole pass where the model allows. */
NdCudaProgram *nd_program_new (const NdKernelSet *kernels, const NdModel *model, int tensor,
                               gboolean fuse_ends, GError **error);
void nd_program_free (NdCudaProgram *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdCudaProgram, nd_program_free)

/* Gives each tensor that `wanted` needs its part and a place, counted from address 0, and returns
 * the bytes that they take together. `tensors` has room for program->tensor + 1. */
gsize nd_program_lay_out (const NdCudaProgram *program, const NdRect *wanted, NdGpuTensor *tensors);

/* Queues the kernels. `tile` is for a whole pass. */
gboolean nd_program_queue (const NdCudaProgram *program, const NdGpuTensor *tensors,
                           const NdGpuTile *tile, CUstream stream, GError **error);
