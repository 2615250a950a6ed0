/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the kernels share that walk down a strip of the picture, row by row.
 *
 * No row is loaded or computed twice, and the weights are loaded once for the whole walk.
 */

#pragma once

#include "gpu/cuda/sums.cuh"

/* Output pixels from (x, y), `rows` down. */
struct Segment
{
  int x, y, rows;

  __device__ bool
  has_row (int row) const
  {
    return (unsigned) (row - y) < (unsigned) rows;
  }

  /* Rounding depends on a row's place in its pair, so pairs always start on even rows. */
  __device__ int
  row_of (int pair) const
  {
    return (y & ~1) + 2 * pair;
  }

  __device__ int
  pairs () const
  {
    return ((y & 1) + rows + 1) / 2;
  }
};

/* Calls `walk` for each segment of this worker's share. */
template <typename Walk>
ND_INLINE void
for_each_segment (const NdLayerArguments &a, int worker, int strip_width, Walk walk)
{
  const int length = a.output.height + a.start;
  const int strip = uniform (worker * a.share / length);
  int top = worker * a.share - strip * length - a.start;
  int left = a.share;

  for (int x = strip * strip_width; x < a.output.width && left > 0; x += strip_width)
    {
      const int rows = min (top + left, a.output.height) - max (top, 0);

      if (rows > 0)
        walk (Segment{ a.output.x + x, a.output.y + max (top, 0), rows });
      left -= a.output.height - top;
      top = -a.start;
    }
}

/* Copies rows of `Pixels` pixels into planes: `Channels` of the tensor's `Stored`. What lies past
 * its edges is left as it was, and only feeds results that are thrown away. */
template <int Channels, int Pixels, int Threads, int Plane = Pixels, int Stored = Channels>
struct RowLoader
{
  static constexpr int planes = Channels / 8;
  static constexpr int step = Threads / planes; /* pixels between a thread's chunks */

  const uint4 *first = nullptr;
  int pitch = 0, rows = 0, pixels = 0;
  int column = settled (threadIdx.x % Threads / planes);
  uint32_t offset = settled ((column * (Stored / 8) + threadIdx.x % planes) * ND_CHUNK);
  int place = settled (threadIdx.x % planes * Plane + column);

  __device__ __forceinline__
  RowLoader (const NdGpuTensor &tensor, const Segment &segment, int reach, int channel = 0)
  {
    *this = over (tensor, segment, reach, channel);
  }

  /* One for another tensor, which shares this one's registers. */
  __device__ __forceinline__ RowLoader
  over (const NdGpuTensor &tensor, const Segment &segment, int reach, int channel) const
  {
    RowLoader other = *this;

    other.first = nd_tensor_at (tensor, segment.x - reach, segment.y - reach) + channel / 8;
    other.pitch = tensor.width * (Stored / 8);
    other.rows = segment.rows + 2 * reach;
    other.pixels = min (tensor.x + tensor.width - segment.x + reach, Pixels);
    return other;
  }

  /* This thread's first chunk in a row of any such tensor. The sum is made anew each time, since
   * the compiler would else keep it in two registers. */
  __device__ __forceinline__ uint4 *
  own (const uint4 *row) const
  {
    asm volatile ("{ .reg .u64 o; cvt.u64.u32 o, %1; add.u64 %0, %0, o; }"
                  : "+l"(row)
                  : "r"(offset));
    return (uint4 *) row;
  }

  __device__ __forceinline__ void
  load (uint4 *target, int row) const
  {
    const uint4 *source = own (first + (ptrdiff_t) row * pitch);
    const int wanted = ((unsigned) row < (unsigned) rows ? pixels : 0) - column;

    UNROLLED (i, (Pixels + step - 1) / step)
      copy_chunk_if (i * step < wanted, target + place + i * step,
                     source + i * step * (Stored / 8));
  }
};
