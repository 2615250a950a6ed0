/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reading and writing tensors of either precision, in a kernel. All arithmetic is in floats. */

#pragma once

#include "gpu/cudnn/batch.h"
#include "net/inline.h"

#include <cuda_fp16.h>

#define ND_KERNEL(name, Arguments)                                                                 \
  extern "C" __global__ void __launch_bounds__ (ND_KERNEL_THREADS)                                 \
      name (const __grid_constant__ Arguments a)

template <typename T> struct alignas (16) NdEight
{
  T channel[8];
};
using NdGroup = NdEight<float>;

ND_INLINE uint32_t
nd_thread (void)
{
  return blockIdx.x * ND_KERNEL_THREADS + threadIdx.x;
}

ND_INLINE float
nd_load (uint64_t data, bool half, uint32_t i)
{
  return half ? __half2float (((const __half *) data)[i]) : ((const float *) data)[i];
}

ND_INLINE void
nd_store (uint64_t data, bool half, uint32_t i, float value)
{
  if (half)
    ((__half *) data)[i] = __float2half_rn (value);
  else
    ((float *) data)[i] = value;
}

/* Zeros if `data` is 0. */
template <typename T>
ND_INLINE NdEight<T>
nd_load_eight (uint64_t data, uint32_t i)
{
  return data ? ((const NdEight<T> *) data)[i] : NdEight<T>{};
}

template <typename To, typename From>
ND_INLINE NdEight<To>
nd_convert (const NdEight<From> &from)
{
  NdEight<To> to;

  for (int c = 0; c < 8; c++)
    to.channel[c] = (To) from.channel[c];
  return to;
}

ND_INLINE void
nd_store_group (uint64_t data, bool half, uint32_t i, const NdGroup &group)
{
  if (half)
    ((NdEight<__half> *) data)[i] = nd_convert<__half> (group);
  else
    ((NdGroup *) data)[i] = group;
}

struct NdPlace
{
  int example, y, x, group;
};

/* Where this thread's group lies; false beyond the last. */
ND_INLINE bool
nd_locate (const NdBatch &batch, NdPlace &place)
{
  const uint32_t pixel = nd_thread () / (batch.channels / 8);

  place.group = nd_thread () % (batch.channels / 8);
  place.x = pixel % batch.width;
  place.y = pixel / batch.width % batch.height;
  place.example = pixel / batch.width / batch.height;
  return place.example < batch.count;
}

ND_INLINE bool
nd_inside (const NdBatch &batch, int y, int x)
{
  return y >= 0 && y < batch.height && x >= 0 && x < batch.width;
}

/* Of the pixel's first value. */
ND_INLINE uint32_t
nd_index (const NdBatch &batch, int example, int y, int x)
{
  return (((uint32_t) example * batch.height + y) * batch.width + x) * batch.channels;
}

/* The same example and channels as `place`, at another pixel. */
ND_INLINE NdGroup
nd_group_at (const NdBatch &batch, const NdPlace &place, int y, int x)
{
  const uint32_t i = nd_index (batch, place.example, y, x) / 8 + place.group;

  return batch.half ? nd_convert<float> (nd_load_eight<__half> (batch.data, i))
                    : nd_load_eight<float> (batch.data, i);
}

/* Adds every thread's value to `total`. The whole block must call it, with the same `total`. */
ND_INLINE void
nd_add_up (float *total, float value)
{
  for (int distance = 16; distance > 0; distance /= 2)
    value += __shfl_xor_sync (0xffffffffU, value, distance);
  if (threadIdx.x % 32 == 0)
    atomicAdd (total, value);
}
