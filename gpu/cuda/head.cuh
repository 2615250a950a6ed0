/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The first convolution, straight from the samples.
 *
 * A block of threads packs a tile into shared memory. Each warp then walks down 16 of its columns
 * with the weights of 32 outputs in registers. The chunks of a filter's row are taken two at a
 * time, whichever pixels they belong to.
 */

#pragma once

#include "gpu/cuda/sums.cuh"

template <NdTransformKind Transform, int Chunks> struct Head
{
  static constexpr int pitch = ND_HEAD_WIDTH + 2;
  static constexpr int plane = ND_HEAD_PLANE;
  static constexpr int steps = nd_head_steps (Chunks);

  template <bool Guided>
  ND_INLINE void
  pack (const NdLayerArguments &a, int2 origin)
  {
#pragma unroll(Guided ? 1 : 4)
    for (int pixel = threadIdx.x; pixel < plane; pixel += blockDim.x)
      nd_pack_quad<Guided> (
          a.tile, Transform,
          nearest (a.input, origin.x - 1 + pixel % pitch, origin.y - 1 + pixel / pitch),
          nd_shared + pixel, Chunks, plane);
  }

  /* A chunk too many has weights of zero, but must be finite. */
  ND_INLINE int
  place_of (int chunk)
  {
    return chunk < 3 * Chunks ? chunk % Chunks * plane + chunk / Chunks : 0;
  }

  ND_INLINE void
  walk (const NdLayerArguments &a, int2 origin, int left, int group)
  {
    const int lane = threadIdx.x % 32;
    const int x = origin.x + left + lane / 4;
    const int channel = group * 32 + lane % 4 * 8;
    const int rows = min (ND_HEAD_HEIGHT, a.output.y + a.output.height - origin.y);
    const uint4 *pixels = nd_shared + left + lane % 16;
    uint4 weights[steps][3][2];
    float sums[3][4][4] = {};

    UNROLLED (i, 6 * steps)
      weights[i / 6][i / 2 % 3][i % 2] =
          __ldg ((const uint4 *) a.weights + (group * 6 * steps + i) * 32 + lane);

#pragma unroll 3
    for (int row = -2; row < rows; row++, pixels += pitch)
      {
        UNROLLED (step, steps)
          {
            const uint4 in =
                load_matrix (pixels + (lane < 16 ? place_of (2 * step) : place_of (2 * step + 1)));
            UNROLLED (i, 6)
              multiply_pair (&sums[i / 2][i % 2 * 2], in, weights[step][2 - i / 2][i % 2]);
          }

        float done[1][4][4];
        take_oldest (sums, done[0]);
        activate (a, done, channel);
        UNROLLED (p, 2)
          store_chunk_if (row >= 0 && x + 8 * p < a.output.x + a.output.width,
                          halves_at<4> (a.output, x + 8 * p, origin.y + row, channel),
                          to_halves<4> (done[0], p).words);
      }
  }

  ND_INLINE void
  run (const NdLayerArguments &a)
  {
    const int2 origin = make_int2 (a.output.x + blockIdx.x * ND_HEAD_WIDTH,
                                   a.output.y + blockIdx.y * ND_HEAD_HEIGHT);

    a.tile.guide.lines ? pack<true> (a, origin) : pack<false> (a, origin);
    __syncthreads ();
    for (int task = threadIdx.x / 32; task < a.output.channels / 16; task += blockDim.x / 32)
      walk (a, origin, task % 2 * 16, task / 2);
  }
};
