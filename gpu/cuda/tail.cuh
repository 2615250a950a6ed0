/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The last convolution, straight to finished pixels.
 *
 * Each warp walks down 16 columns of a strip with all the weights in registers. They give each of a
 * quad's four lanes the three colours of one site.
 */

#pragma once

#include "gpu/cuda/stream.cuh"

template <int Channels> struct Tail
{
  static constexpr int stages = Channels / 16;
  static constexpr int plane = ND_TAIL_PLANE;
  static constexpr int row_size = plane * Channels / 8;

  ND_INLINE uint4 *
  input_row (int row)
  {
    return nd_shared + (unsigned) row % ND_TAIL_RING * row_size;
  }

  ND_INLINE void
  finish (const NdGpuTile &tile, int x, int y, bool wanted, uint32_t bits, const float (&output)[3])
  {
    const NdSample sample = nd_make_sample (tile, x, y, threadIdx.x % 4, bits);
    const float own = nd_root (&tile.pack, &sample);
    float u[4];

    UNROLLED (site, 4)
      u[site] = __shfl_sync (~0U, own, site, 4);
    if (wanted)
      nd_store_unpacked (tile, x, y, u, own, output);
  }

  ND_INLINE void
  walk (const NdLayerArguments &a, const uint4 (&weights)[stages][3][3], const Segment &segment)
  {
    const RowLoader<Channels, ND_TAIL_WIDTH + 2, ND_TAIL_THREADS, plane> loader (a.input, segment,
                                                                                 1);
    const int lane = threadIdx.x % 32;
    const int left = threadIdx.x / 32 * 16;
    const int quad = segment.x + left + lane / 4;
    const int last = a.output.x + a.output.width - 1;
    const int x[2] = { 2 * min (quad, last) + lane % 2, 2 * min (quad + 8, last) + lane % 2 };
    float sums[3][2][4] = {};
    uint32_t next[2] = {};

    UNROLLED (row, ND_TAIL_RING - 1)
      {
        loader.load (input_row (row), row);
        commit_copies ();
      }
    for (int row = 0; row < loader.rows; row++)
      {
        const uint4 *pixels = input_row (row) + left + lane % 16 + lane / 16 * plane;
        const int y = 2 * (segment.y + max (row - 2, 0)) + lane % 4 / 2;
        const uint32_t bits[2] = { next[0], next[1] };

        /* The samples come from memory, which takes longer than a row's products. */
        UNROLLED (p, 2)
          next[p] = nd_load_bits (a.tile, x[p],
                                  2 * (segment.y + min (max (row - 1, 0), segment.rows - 1))
                                      + lane % 4 / 2);
        await_copies<ND_TAIL_RING - 2> ();
        __syncthreads ();
        loader.load (input_row (row + ND_TAIL_RING - 1), row + ND_TAIL_RING - 1);
        commit_copies ();
        UNROLLED (i, 3 * stages)
          {
            const uint4 in = load_matrix (pixels + i / 3 * 2 * plane + i % 3);
            UNROLLED (tap, 3)
              multiply_pair (sums[tap], in, weights[i / 3][i % 3][2 - tap]);
          }

        float done[2][4];
        take_oldest (sums, done);
        UNROLLED (p, 2)
          finish (a.tile, x[p], y, row >= 2 && quad + 8 * p <= last, bits[p],
                  { done[0][2 * p], done[0][2 * p + 1], done[1][2 * p] });
      }
    __syncthreads ();
  }

  ND_INLINE void
  run (const NdLayerArguments &a)
  {
    uint4 weights[stages][3][3];

    UNROLLED (i, 9 * stages)
      weights[i / 9][i / 3 % 3][i % 3] =
          __ldg ((const uint4 *) a.weights + i * 32 + threadIdx.x % 32);
    for_each_segment (a, blockIdx.x, ND_TAIL_WIDTH,
                      [&] (const Segment &s) { walk (a, weights, s); });
  }
};
