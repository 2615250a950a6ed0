/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A residual block of 32 channels, which are too few for a warpgroup's rows.
 *
 * So here the pixels are the rows, and the filter's three rows lie side by side as three times the
 * outputs. That makes each product wide enough that shared memory keeps up with the tensor cores.
 */

#pragma once

#include "gpu/cuda/hopper/ptx.cuh"
#include "gpu/cuda/stream.cuh"

constexpr int narrow = ND_NARROW_CHANNELS;
constexpr int narrow_plane = ND_HOPPER_INPUTS;

/* A warpgroup's three unfinished rows, the oldest first. */
struct Rows
{
  static constexpr int tiles = narrow / 8;

  float sums[3 * tiles][4] = {};

  __device__ __forceinline__ void
  start (const uint4 *row, const uint4 *filter)
  {
    const uint64_t pixels = describe (row, narrow_plane);
    const uint64_t weights = describe (filter, 3 * narrow);

    pin (sums);
    begin_products ();
    UNROLLED (step, 3)
      UNROLLED (stage, narrow / 16)
        multiply_async (sums, pixels + (2 * stage * narrow_plane + step),
                        weights + (step * narrow / 8 + 2 * stage) * 3 * narrow);
    commit_products ();
  }

  /* Drops the finished row. */
  __device__ __forceinline__ void
  advance ()
  {
    UNROLLED (i, 3 * tiles)
      UNROLLED (j, 4)
        sums[i][j] = i < 2 * tiles ? sums[i + tiles][j] : 0.0f;
  }
};

/* A lane's first pixel in the strip; its second is eight further. */
ND_INLINE int
own_column ()
{
  return threadIdx.x % 128 / 32 * 16 + threadIdx.x % 32 / 4;
}

ND_INLINE void
publish ()
{
  fence_shared ();
  meet (0, ND_STREAM_THREADS);
}

ND_INLINE void
load_filter (const uint4 *source, int chunks)
{
  for (int i = threadIdx.x; i < chunks; i += ND_STREAM_THREADS)
    copy_chunk (nd_shared + i, source + i);
  commit_copies ();
}

/* One warpgroup is the first convolution and one the second, a row behind. The
 * second finishes its row at the start of a turn and the first at the end, so that one of them
 * always has the tensor cores busy. */
struct NarrowBlock
{
  static constexpr int filter_size = ND_NARROW_FILTER;
  static constexpr int row_size = ND_NARROW_ROW;
  static constexpr int ring = ND_NARROW_RING;
  static constexpr int ahead = ring - 5; /* rows in flight */
  static constexpr int lag = 2;          /* barriers from an input row to its use by the second */

  ND_INLINE uint4 *
  input_row (int row)
  {
    return nd_shared + 2 * filter_size + (unsigned) row % ring * row_size;
  }

  ND_INLINE uint4 *
  middle_row (int row)
  {
    return nd_shared + 2 * filter_size + (ring + (row & 1)) * row_size;
  }

  /* A lane's first chunk in a row of shared memory. */
  ND_INLINE int
  own_chunk ()
  {
    return settled (threadIdx.x % 4 * narrow_plane + own_column ());
  }

  ND_INLINE void
  first_layer (const NdLayerArguments &a, const Segment &segment)
  {
    const RowLoader<narrow, narrow_plane, 128> loader (a.input, segment, 2);
    const int own = own_chunk ();
    Rows rows;

    UNROLLED (row, ahead)
      {
        loader.load (input_row (row), row);
        commit_copies ();
      }
    for (int row = 0; row < loader.rows; row++)
      {
        await_copies<ahead - 1> ();
        publish ();
        rows.start (input_row (row), nd_shared);
        loader.load (input_row (row + ahead), row + ahead);
        commit_copies ();
        await_products (rows.sums);
        UNROLLED (i, 2)
          ((Halves<4> *) middle_row (row))[own + 8 * i] = to_halves<4, true> (rows.sums, i);
        rows.advance ();
      }
    UNROLLED (turn, lag + 1)
      publish ();
  }

  ND_INLINE void
  second_layer (const NdLayerArguments &a, const Segment &segment)
  {
    const int own = own_chunk () + 2;
    const int columns = settled (min (ND_HOPPER_WIDTH - 2, a.output.x + a.output.width - segment.x)
                                 - own_column ());
    Halves<4> *target =
        halves_at<4> (a.output, segment.x + own_column (), segment.y, threadIdx.x % 4 * 8)
        - 4 * a.output.width * (narrow / 8);
    Rows rows;

    UNROLLED (turn, lag)
      meet (0, ND_STREAM_THREADS);
    for (int row = -4; row < segment.rows; row++, target += a.output.width * (narrow / 8))
      {
        rows.start (middle_row (row), nd_shared + filter_size);
        await_products (rows.sums);
        meet (0, ND_STREAM_THREADS);

        Halves<4> results[2];
        UNROLLED (i, 2)
          results[i] = plus (to_halves<4> (rows.sums, i),
                             ((const Halves<4> *) input_row (row + ring + 2))[own + 8 * i]);
        rows.advance ();
        UNROLLED (i, 2)
          store_chunk_if (row >= 0 && 8 * i < columns, target + i * narrow, results[i].words);
      }
    meet (0, ND_STREAM_THREADS);
  }

  ND_INLINE void
  run (const NdLayerArguments &a)
  {
    load_filter ((const uint4 *) a.weights, 2 * filter_size);
    if (uniform (threadIdx.x / 128) == 0)
      for_each_segment (a, blockIdx.x, ND_HOPPER_WIDTH - 2,
                        [&] (const Segment &s) { first_layer (a, s); });
    else
      {
        await_copies<0> ();
        fence_shared ();
        for_each_segment (a, blockIdx.x, ND_HOPPER_WIDTH - 2,
                          [&] (const Segment &s) { second_layer (a, s); });
      }
  }
};
