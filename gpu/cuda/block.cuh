/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A residual block in one kernel: convolution, ReLU, convolution, plus the input.
 *
 * Four warps are the first convolution and four the second, which follows three rows behind. The
 * middle layer passes between them through shared memory, and all weights stay in registers.
 */

#pragma once

#include "gpu/cuda/stream.cuh"

template <int Channels> struct Block
{
  static constexpr int width = nd_block_width (Channels);
  static constexpr int pairs = nd_block_pairs (Channels);
  static constexpr int tiles = 2 * pairs;
  static constexpr int groups = Channels / (8 * tiles); /* of output channels, one to a warp */
  static constexpr int spans = width * groups / 64;     /* of 16 pixels, in a warp */
  static constexpr int stages = Channels / 16;
  static constexpr int plane = width + 2;
  static constexpr int row_size = plane * Channels / 8;
  static constexpr int buffer_size = ND_BLOCK_ROWS * row_size;

  typedef float Row[spans][tiles][4];

  uint4 weights[stages][3][3][pairs];
  Row sums[3];
  int role;    /* 0 for the first convolution */
  int left;    /* the warp's first pixel in the strip */
  int channel; /* the lane's first */

  /* Row `phase` of a buffer starts sums[phase] and completes the one after it. */
  __device__ __forceinline__ void
  multiply_row (const uint4 *pixels, int phase)
  {
    UNROLLED (i, spans * tiles * 4)
      sums[phase][i / (4 * tiles)][i / 4 % tiles][i % 4] = 0.0f;
    UNROLLED (stage, stages)
      UNROLLED (step, 3)
        UNROLLED (span, spans)
          {
            const uint4 a = load_matrix (pixels + 2 * stage * plane + 16 * span + step);
            UNROLLED (tap, 3)
              UNROLLED (pair, pairs)
                multiply_pair (&sums[(phase + 1 + tap) % 3][span][2 * pair], a,
                               weights[stage][step][2 - tap][pair]);
          }
  }

  __device__ __forceinline__ void
  first_layer (const uint4 *pixels, uint4 *middle)
  {
    __half *own =
        (__half *) (middle + channel / 8 * plane + left + threadIdx.x % 32 / 4) + channel % 8;

    UNROLLED (phase, ND_BLOCK_ROWS)
      {
        multiply_row (pixels + phase * row_size, phase);
        UNROLLED (p, 2 * spans)
          *(Halves<tiles> *) (own + 8 * (phase * row_size + 8 * p)) =
              to_halves<tiles, true> (sums[(phase + 1) % 3][p / 2], p % 2);
      }
  }

  /* `first_row` is the output row that the buffer's first row completes; it may be negative. */
  __device__ __forceinline__ void
  second_layer (const NdLayerArguments &a, const Segment &segment, const uint4 *pixels,
                int first_row)
  {
    const int column = left + threadIdx.x % 32 / 4;
    const int columns = min (width - 2, a.output.x + a.output.width - segment.x) - column;
    const int x = segment.x + column;

    UNROLLED (phase, ND_BLOCK_ROWS)
      {
        const int y = segment.y + first_row + phase;
        const int wanted = (unsigned) (first_row + phase) < (unsigned) segment.rows ? columns : 0;
        const Halves<tiles> *source = halves_at<tiles> (a.input, x, y, channel);
        Halves<tiles> *target = halves_at<tiles> (a.output, x, y, channel);
        constexpr int spacing = 8 * Channels / (2 * tiles);
        Halves<tiles> residual[2 * spans] = {};

        /* It was copied in a moment ago, so it comes from L2, during the products. */
        UNROLLED (p, 2 * spans)
          if (8 * p < wanted)
            residual[p] = source[p * spacing];
        multiply_row (pixels + phase * row_size, phase);
        UNROLLED (p, 2 * spans)
          {
            add_halves (sums[(phase + 1) % 3][p / 2], p % 2, residual[p]);
            if (8 * p < wanted)
              target[p * spacing] = to_halves<tiles> (sums[(phase + 1) % 3][p / 2], p % 2);
          }
      }
  }

  __device__ __forceinline__ void
  walk (const NdLayerArguments &a, const Segment &segment)
  {
    const RowLoader<Channels, plane, ND_STREAM_THREADS> loader (a.input, segment, 2);
    const int buffers = (loader.rows + ND_BLOCK_ROWS - 1) / ND_BLOCK_ROWS;
    const int own = left + threadIdx.x % 16 + threadIdx.x % 32 / 16 * plane;
    uint4 *middle = nd_shared + ND_BLOCK_RING * buffer_size;
    const auto load = [&] (int buffer) {
      UNROLLED (row, ND_BLOCK_ROWS)
        loader.load (nd_shared + buffer % ND_BLOCK_RING * buffer_size + row * row_size,
                     buffer * ND_BLOCK_ROWS + row);
      commit_copies ();
    };

    UNROLLED (buffer, ND_BLOCK_RING - 1)
      load (buffer);
    for (int turn = 0; turn <= buffers; turn++)
      {
        await_copies<ND_BLOCK_RING - 2> ();
        __syncthreads ();
        load (turn + ND_BLOCK_RING - 1);
        if (role == 0 && turn < buffers)
          first_layer (nd_shared + turn % ND_BLOCK_RING * buffer_size + own,
                       middle + turn % 2 * buffer_size);
        else if (role == 1 && turn > 0)
          second_layer (a, segment, middle + (turn - 1) % 2 * buffer_size + own,
                        (turn - 1) * ND_BLOCK_ROWS - 4);
      }
  }

  ND_INLINE void
  run (const NdLayerArguments &a)
  {
    constexpr int count = stages * 9 * pairs;
    const int warp = threadIdx.x / 32 % 4;
    const int group = warp % groups;
    Block block;

    /* Each scheduler gets one warp of each role. */
    block.role = threadIdx.x / 128;
    block.left = warp / groups * 16 * spans;
    block.channel = (group * 4 + threadIdx.x % 4) * 2 * tiles;

    const uint4 *source =
        (const uint4 *) a.weights + (block.role * groups + group) * count * 32 + threadIdx.x % 32;
    UNROLLED (i, count)
      block.weights[i / (9 * pairs)][i / (3 * pairs) % 3][i / pairs % 3][i % pairs] =
          __ldg (source + i * 32);
    UNROLLED (i, 3 * spans * tiles * 4)
      block.sums[i / (4 * tiles * spans)][i / (4 * tiles) % spans][i / 4 % tiles][i % 4] = 0.0f;

    for_each_segment (a, blockIdx.x, width - 2, [&] (const Segment &s) { block.walk (a, s); });
  }
};
