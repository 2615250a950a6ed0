/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the kernels share that walk down a strip of the picture, row by row.
 *
 * Each input row adds to three output rows and completes the oldest. No row is loaded or computed
 * twice, and the weights are loaded once for the whole walk.
 */

#pragma once

#include "gpu/cuda/sums.cuh"

/* Output pixels from (x, y), `rows` down. */
struct Segment
{
  int x, y, rows;
};

/* Hides how a value came about. The compiler would else work it out again for every row, to save
 * a register. */
ND_INLINE int
settled (int value)
{
  return __shfl_sync (~0U, value, threadIdx.x % 32);
}

/* Calls `walk` for each segment of this worker's share. */
template <typename Walk>
ND_INLINE void
for_each_segment (const NdLayerArguments &a, int worker, int strip_width, Walk walk)
{
  const int length = a.output.height + a.start;
  const int end = (worker + 1) * a.share;

  for (int at = worker * a.share; at < end; at = (at / length + 1) * length)
    {
      const int strip = at / length;
      const int top = max (at - strip * length - a.start, 0);
      const int bottom = min (end - strip * length - a.start, a.output.height);

      if (bottom > top && strip * strip_width < a.output.width)
        walk (Segment{ a.output.x + strip * strip_width, a.output.y + top, bottom - top });
    }
}

/* Copies rows of `Pixels` pixels into planes of that length. Past the tensor's right edge it
 * repeats the last chunk, which only feeds results that are thrown away. */
template <int Channels, int Pixels, int Threads> struct RowLoader
{
  static constexpr int planes = Channels / 8;

  const uint4 *first;
  int pitch, last, rows;
  int thread = settled (threadIdx.x % Threads);
  int place = settled (thread % planes * Pixels + thread / planes);

  __device__ __forceinline__
  RowLoader (const NdGpuTensor &tensor, const Segment &segment, int reach)
      : first (nd_tensor_at (tensor, segment.x - reach, segment.y - reach)),
        pitch (tensor.width * planes),
        last ((tensor.x + tensor.width - segment.x + reach) * planes - 1),
        rows (segment.rows + 2 * reach)
  {
  }

  __device__ __forceinline__ void
  load (uint4 *target, int row) const
  {
    const uint4 *source = first + (size_t) row * pitch;

    UNROLLED (i, (Pixels * planes + Threads - 1) / Threads)
      if (row < rows && thread + i * Threads < Pixels * planes)
        copy_chunk (target + place + i * (Threads / planes),
                    source + min (thread + i * Threads, last));
  }
};
