/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The steps down to and up from a level of 128 channels, at the speed of memory.
 *
 * The products are resample.cuh's. Here eight warps share the weights out among their registers,
 * and take 16 coarse pixels at a time from a ring that the copies keep full. Two fine pixels count
 * as one with twice the channels.
 */

#pragma once

#include "gpu/cuda/sums.cuh"

template <bool Up, int Fine> struct WideResampling
{
  static constexpr int coarse = ND_WIDE_CHANNELS;
  static constexpr int plane = ND_WIDE_PIXELS + 1;
  static constexpr int fine_row = plane * Fine / 4;
  static constexpr int ring = nd_wide_ring (__CUDA_ARCH__ / 10);
  static constexpr int steps = (Up ? coarse : 4 * Fine) / 16;
  static constexpr int pairs = (Up ? 4 * Fine : coarse) / 128; /* of a warp */
  static constexpr int tiles = Up ? 4 : 2;                     /* that are stored together */

  /* Two fine rows, and going up the coarse one. */
  ND_INLINE uint4 *
  stage_of (int turn)
  {
    return nd_shared + (unsigned) turn % ring * nd_wide_stage (Fine, Up);
  }

  /* The first coarse pixel of a turn, which after the last lies below the output. */
  ND_INLINE int2
  origin_of (const NdLayerArguments &a, int turn)
  {
    const int task = blockIdx.x + turn * gridDim.x;

    return make_int2 ((a.output.x >> Up) + task % a.share * ND_WIDE_PIXELS,
                      (a.output.y >> Up) + task / a.share);
  }

  template <int Channels, int Planes>
  ND_INLINE void
  load_row (uint4 *target, const NdGpuTensor &tensor, int x, int y)
  {
    const uint4 *source = nd_tensor_at (tensor, tensor.x, y) + (x - tensor.x) * (Channels / 8);

    UNROLLED (i, ND_WIDE_PIXELS * Planes / ND_STREAM_THREADS)
      {
        const int chunk = threadIdx.x + i * ND_STREAM_THREADS;

        copy_chunk_if (contains (tensor, x + chunk / (Channels / 8), y),
                       target + chunk % Planes * plane + chunk / Planes, source + chunk);
      }
  }

  ND_INLINE void
  load (const NdLayerArguments &a, int turn)
  {
    const int2 at = origin_of (a, turn);

    UNROLLED (row, 2)
      load_row<Fine, Fine / 4> (stage_of (turn) + row * fine_row, Up ? a.residual : a.input,
                                2 * at.x, 2 * at.y + row);
    if (Up)
      load_row<coarse, coarse / 8> (stage_of (turn) + 2 * fine_row, a.input, at.x, at.y);
    commit_copies ();
  }

  ND_INLINE void
  store (const NdLayerArguments &a, float (&sums)[2 * pairs][4], const uint4 *stage, int2 at)
  {
    UNROLLED (i, 4 * pairs / tiles)
      {
        /* Going up, the outputs are those of four fine pixels. */
        const int output =
            threadIdx.x / 32 * 16 * pairs + (i / 2 * 4 + threadIdx.x % 4) * 2 * tiles;
        const int pixel = threadIdx.x % 32 / 4 + i % 2 * 8;
        const int x = Up ? 2 * (at.x + pixel) + output / Fine % 2 : at.x + pixel;
        const int y = Up ? 2 * at.y + output / Fine / 2 : at.y;

        if (Up)
          add_halves (&sums[i / 2 * tiles], i % 2,
                      *(const Halves<tiles> *) (stage + output / 8 * plane + pixel));
        if (contains (a.output, x, y))
          *halves_at<tiles> (a.output, x, y, Up ? output % Fine : output) =
              to_halves<tiles> (&sums[i / 2 * tiles], i % 2);
      }
  }

  ND_INLINE void
  run (const NdLayerArguments &a)
  {
    const int lane = threadIdx.x % 32;
    const int own = (Up ? 2 * fine_row : 0) + lane % 16 + lane / 16 * plane;
    uint4 weights[steps][pairs];

    UNROLLED (turn, ring - 1)
      load (a, turn);
    UNROLLED (i, steps * pairs)
      weights[i / pairs][i % pairs] =
          __ldg ((const uint4 *) a.weights + (threadIdx.x / 32 * steps * pairs + i) * 32 + lane);

    for (int turn = 0;; turn++)
      {
        const int2 at = origin_of (a, turn);
        float sums[2 * pairs][4] = {};

        if (at.y * (1 + Up) >= a.output.y + a.output.height)
          break;
        await_copies<ring - 2> ();
        __syncthreads ();
        load (a, turn + ring - 1);
        UNROLLED (step, steps)
          {
            const uint4 in = load_matrix (stage_of (turn) + own + 2 * step * plane);
            UNROLLED (pair, pairs)
              multiply_pair (&sums[2 * pair], in, weights[step][pair]);
          }
        store (a, sums, stage_of (turn), at);
      }
    await_copies<0> ();
  }
};
