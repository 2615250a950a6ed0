/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Convolutions of stride 1, a tile of pixels to each block of threads.
 *
 * A warp keeps a column of the filter in registers, so that each row of pixels that it loads serves
 * every row of the filter.
 */

#pragma once

#include "gpu/cuda/sums.cuh"

template <int Kernel, int Narrow, int Pairs, int Groups, int Rows> struct Convolution
{
  static constexpr NdConvShape shape = { Kernel, Narrow, Pairs, Groups, Rows };
  static constexpr int tiles = 2 * Pairs;
  static constexpr int planes = Narrow ? 1 : 2;
  static constexpr int height = nd_conv_height (shape);
  static constexpr int steps = nd_conv_steps (shape);
  static constexpr int pitch = nd_conv_pitch (shape);
  static constexpr int plane = nd_conv_plane (shape);
  static constexpr int group_weights = nd_conv_weights (shape);
  static constexpr int stage_size = nd_conv_stage (shape);
  static constexpr int buffers = nd_conv_buffers (shape, __CUDA_ARCH__ / 10);
  static constexpr bool alternates = !Narrow && buffers == 2;
  static constexpr int input_chunks = planes * pitch * (height + Kernel - 1);
  static constexpr int loads = (input_chunks + ND_CONV_THREADS - 1) / ND_CONV_THREADS;

  typedef float Sums[Rows][tiles][4];

  /* The pixel of this thread's i-th chunk. */
  ND_INLINE int2
  source_of (const NdLayerArguments &a, int2 origin, int i)
  {
    const int pixel = (threadIdx.x + i * ND_CONV_THREADS) / planes;
    return nearest (a.input, origin.x - Kernel / 2 + pixel % pitch,
                    origin.y - Kernel / 2 + pixel / pitch);
  }

  ND_INLINE void
  load_stage (const NdLayerArguments &a, const uint32_t (&offsets)[loads], const uint4 *weights,
              int stages, int stage)
  {
    uint4 *buffer = nd_shared + stage % buffers * stage_size;
    uint4 *own = buffer + threadIdx.x % planes * plane + threadIdx.x / planes;

    UNROLLED (group, Groups)
      UNROLLED (i, (group_weights + ND_CONV_THREADS - 1) / ND_CONV_THREADS)
        if (const int chunk = threadIdx.x + i * ND_CONV_THREADS; chunk < group_weights)
          copy_chunk (buffer + planes * plane + group * group_weights + chunk,
                      weights + (group * stages + stage) * group_weights + chunk);

    UNROLLED (i, loads)
      if (threadIdx.x + i * ND_CONV_THREADS < input_chunks)
        copy_chunk (own + i * (ND_CONV_THREADS / planes),
                    (const uint4 *) a.input.data + (offsets[i] + planes * stage));
    commit_copies ();
  }

  ND_INLINE void
  multiply_stage (Sums &sums, const uint4 *pixels, const uint4 *weights)
  {
#pragma unroll(Kernel == 3 ? steps : 1)
    for (int step = 0; step < steps; step++)
      {
        uint4 column[Kernel][Pairs];
        UNROLLED (i, Kernel * Pairs)
          column[i / Pairs][i % Pairs] = weights[(step * Kernel * Pairs + i) * 32];

        UNROLLED (row, Rows + Kernel - 1)
          {
            const uint4 a = load_matrix (pixels + row * pitch + step * (Narrow ? 2 : 1));
            UNROLLED (tap, Kernel)
              if (row - tap >= 0 && row - tap < Rows)
                UNROLLED (pair, Pairs)
                  multiply_pair (&sums[row - tap][2 * pair], a, column[tap][pair]);
          }
      }
  }

  ND_INLINE void
  store (const NdLayerArguments &a, Sums &sums, int x, int y, int channel)
  {
    activate (a, sums, channel);
    if (a.residual.data)
      UNROLLED (i, 2 * Rows)
        add_halves (sums[i / 2], i % 2,
                    load_halves<tiles> (a.residual, x + i % 2 * 8, y + i / 2, channel));
    UNROLLED (i, 2 * Rows)
      if (contains (a.output, x + i % 2 * 8, y + i / 2))
        *halves_at<tiles> (a.output, x + i % 2 * 8, y + i / 2, channel) =
            to_halves<tiles> (sums[i / 2], i % 2);
  }

  /* Blocks that differ only in channels are neighbours, so that they find their input in L2. */
  ND_INLINE void
  run (const NdLayerArguments &a)
  {
    const int lane = threadIdx.x % 32;
    const int warp = threadIdx.x / 32;
    const int group = Groups == 2 ? warp / 2 : 0;
    const int2 corner = make_int2 (warp % 2 * 16, Groups == 2 ? 0 : warp / 2 * Rows);
    const int2 origin =
        make_int2 (a.output.x + blockIdx.y * ND_CONV_WIDTH, a.output.y + blockIdx.z * height);
    const int stages = Narrow ? Narrow : a.input.channels / 16;
    const uint4 *weights = (const uint4 *) a.weights + blockIdx.x * Groups * stages * group_weights;
    uint32_t offsets[loads];
    Sums sums = {};

    UNROLLED (i, loads)
      {
        const int2 at = source_of (a, origin, i);
        offsets[i] =
            ((at.y - a.input.y) * a.input.width + at.x - a.input.x) * (a.input.channels / 8)
            + threadIdx.x % planes;
      }

    /* All buffers start free. */
    UNROLLED (stage, buffers)
      if (stage < stages)
        load_stage (a, offsets, weights, stages, stage);
    for (int stage = 0; stage < stages; stage++)
      {
        const uint4 *buffer = nd_shared + stage % buffers * stage_size;

        if (alternates && stage == 0 && stages > 1)
          await_copies<1> ();
        else
          await_copies<0> ();
        __syncthreads ();
        if (alternates && stage > 0 && stage + 1 < stages)
          load_stage (a, offsets, weights, stages, stage + 1);
        multiply_stage (sums,
                        buffer + corner.y * pitch + corner.x + lane % 16
                            + lane / 16 * (Narrow ? 1 : plane),
                        buffer + planes * plane + group * group_weights + lane);
        if (buffers == 1 && stage + 1 < stages)
          {
            __syncthreads ();
            load_stage (a, offsets, weights, stages, stage + 1);
          }
      }

    const int x = origin.x + corner.x + lane / 4;
    const int y = origin.y + corner.y;
    store (a, sums, x, y, ((blockIdx.x * Groups + group) * 4 + lane % 4) * 2 * tiles);
  }
};
