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
  return half ? __half2float (((const __half *)data)[i]) : ((const float *)data)[i];
}

ND_INLINE void
nd_store (uint64_t data, bool half, uint32_t i, float value)
{
  if (half)
    ((__half *)data)[i] = __float2half_rn (value);
  else
    ((float *)data)[i] = value;
}

/* Zeros if `data` is 0. */
ND_INLINE NdGroup
nd_load_group (uint64_t data, bool half, uint32_t i)
{
  NdGroup group = {};

  if (data && half)
    {
      const NdEight<__half> halves = ((const NdEight<__half> *)data)[i];
      for (int c = 0; c < 8; c++)
        group.channel[c] = __half2float (halves.channel[c]);
    }
  else if (data)
    group = ((const NdGroup *)data)[i];
  return group;
}

ND_INLINE void
nd_store_group (uint64_t data, bool half, uint32_t i, const NdGroup &group)
{
  if (half)
    {
      NdEight<__half> halves;
      for (int c = 0; c < 8; c++)
        halves.channel[c] = __float2half_rn (group.channel[c]);
      ((NdEight<__half> *)data)[i] = halves;
    }
  else
    ((NdGroup *)data)[i] = group;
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
  return (((uint32_t)example * batch.height + y) * batch.width + x) * batch.channels;
}

/* The same example and channels as `place`, at another pixel. */
ND_INLINE NdGroup
nd_group_at (const NdBatch &batch, const NdPlace &place, int y, int x)
{
  return nd_load_group (batch.data, batch.half,
                        nd_index (batch, place.example, y, x) / 8 + place.group);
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
