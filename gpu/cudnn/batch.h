/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Tensors as the engine's own kernels get them. */

#pragma once

#include <stdint.h>

#define ND_KERNEL_THREADS 256

/* [example][row][column][channel] without gaps. */
typedef struct
{
  uint64_t data;
  int32_t count, height, width;
  int32_t channels; /* as stored: a multiple of 8, padded with zeros */
  int32_t half;     /* whether the values are halves rather than floats */
} NdBatch;

#ifdef __CUDACC__
#define ND_SHARED static __host__ __device__ inline
#else
#define ND_SHARED static inline
#endif

/* Most kernels have a thread for each group of 8 channels. */
ND_SHARED uint32_t
nd_batch_groups (const NdBatch *batch)
{
  return (uint32_t) batch->count * batch->height * batch->width * (batch->channels / 8);
}

ND_SHARED uint64_t
nd_batch_size (const NdBatch *batch)
{
  return (uint64_t) batch->count * batch->height * batch->width * batch->channels
         * (batch->half ? 2 : 4);
}

/* The same shape elsewhere. */
ND_SHARED NdBatch
nd_batch_at (NdBatch batch, uint64_t data)
{
  batch.data = data;
  return batch;
}
