/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A lane's sums, from the tensor cores to memory.
 *
 * The weights' output channels are shuffled so that what a lane gets from `Tiles` tiles of eight
 * are 2 * Tiles neighbouring channels. It then stores them at once, with no detour through shared
 * memory.
 */

#pragma once

#include "gpu/cuda/ptx.cuh"
#include "gpu/cuda/shapes.h"

#define UNROLLED(i, count) _Pragma ("unroll") for (int i = 0; i < (count); i++)

/* An entry point that calls a struct's `run`, with registers for `blocks` blocks a processor. */
#define ND_KERNEL(name, threads, blocks, ...)                                                      \
  extern "C" __global__ void __launch_bounds__ (threads, blocks)                                   \
      name (const __grid_constant__ NdLayerArguments a)                                            \
  {                                                                                                \
    __VA_ARGS__::run (a);                                                                          \
  }

/* Hides how a value came about. The compiler would else work it out again for every row, to save
 * a register. */
ND_INLINE int
settled (int value)
{
  return __shfl_sync (~0U, value, threadIdx.x % 32);
}

/* Tells the compiler that a value is the same throughout a warp. */
ND_INLINE int
uniform (int value)
{
  return __shfl_sync (~0U, value, 0);
}

/* Those channels of one pixel, as halves. */
template <int Tiles> struct alignas (4 * Tiles) Halves
{
  uint32_t words[Tiles];
};

template <int Tiles>
ND_INLINE Halves<Tiles> *
halves_at (const NdGpuTensor &tensor, int x, int y, int channel)
{
  return (Halves<Tiles> *) ((__half *) nd_tensor_at (tensor, x, y) + channel);
}

ND_INLINE bool
contains (const NdGpuTensor &t, int x, int y)
{
  return (unsigned) (x - t.x) < (unsigned) t.width && (unsigned) (y - t.y) < (unsigned) t.height;
}

/* A pixel outside the tensor only feeds results that are thrown away, so the nearest will do. */
ND_INLINE int2
nearest (const NdGpuTensor &t, int x, int y)
{
  return make_int2 (min (max (x, t.x), t.x + t.width - 1), min (max (y, t.y), t.y + t.height - 1));
}

template <int Tiles>
ND_INLINE Halves<Tiles>
load_halves (const NdGpuTensor &tensor, int x, int y, int channel)
{
  const int2 at = nearest (tensor, x, y);
  const Halves<Tiles> *halves = halves_at<Tiles> (tensor, at.x, at.y, channel);

  if constexpr (Tiles == 4)
    {
      const uint4 v = __ldg ((const uint4 *) halves);
      return { { v.x, v.y, v.z, v.w } };
    }
  else
    {
      const uint2 v = __ldg ((const uint2 *) halves);
      return { { v.x, v.y } };
    }
}

/* `pixel` is 0 for the lane's first pixel, and 1 for the one eight further. */
template <int Tiles>
ND_INLINE void
add_halves (float (*sums)[4], int pixel, const Halves<Tiles> &halves)
{
  UNROLLED (j, Tiles)
    {
      const float2 two = nd_two_floats (halves.words[j]);
      sums[j][2 * pixel] += two.x;
      sums[j][2 * pixel + 1] += two.y;
    }
}

template <int Tiles, bool Relu = false>
ND_INLINE Halves<Tiles>
to_halves (const float (*sums)[4], int pixel)
{
  Halves<Tiles> halves;

  UNROLLED (j, Tiles)
    halves.words[j] = Relu ? two_halves_relu (sums[j][2 * pixel], sums[j][2 * pixel + 1])
                           : nd_two_halves (sums[j][2 * pixel], sums[j][2 * pixel + 1]);
  return halves;
}

template <int Tiles>
ND_INLINE Halves<Tiles>
plus (Halves<Tiles> a, const Halves<Tiles> b)
{
  UNROLLED (j, Tiles)
    a.words[j] = add_pairs (a.words[j], b.words[j]);
  return a;
}

/* Bias and activation. `channel` is the lane's first. */
template <int Count, int Tiles>
ND_INLINE void
activate (const NdLayerArguments &a, float (&sums)[Count][Tiles][4], int channel)
{
  if (a.bias)
    UNROLLED (c, 2 * Tiles)
      {
        const float bias = __ldg ((const float *) a.bias + channel + c);
        UNROLLED (i, 2 * Count)
          sums[i / 2][c / 2][i % 2 * 2 + c % 2] += bias;
      }
  if (a.slopes)
    UNROLLED (c, 2 * Tiles)
      {
        const float slope = __ldg ((const float *) a.slopes + channel + c);
        UNROLLED (i, 2 * Count)
          {
            float &v = sums[i / 2][c / 2][i % 2 * 2 + c % 2];
            v = v < 0.0f ? v * slope : v;
          }
      }
}

/* Of three unfinished rows, the oldest first, takes that one and starts a new one. */
template <int Tiles>
ND_INLINE void
take_oldest (float (&sums)[3][Tiles][4], float (&oldest)[Tiles][4])
{
  UNROLLED (i, 4 * Tiles)
    {
      oldest[i / 4][i % 4] = sums[0][i / 4][i % 4];
      UNROLLED (row, 3)
        sums[row][i / 4][i % 4] = row < 2 ? sums[row + 1][i / 4][i % 4] : 0.0f;
    }
}

/* Both tiles of a pair of weights. */
ND_INLINE void
multiply_pair (float (*sums)[4], const uint4 &pixels, const uint4 &weights)
{
  multiply (sums[0], pixels, weights.x, weights.y);
  multiply (sums[1], pixels, weights.z, weights.w);
}
