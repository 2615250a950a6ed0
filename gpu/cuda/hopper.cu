/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The 3×3 convolutions again, for Hopper's warpgroup instructions.
 *
 * The filter's three rows lie side by side as three times the outputs. That makes each product wide
 * enough that shared memory keeps up with the tensor cores, even at 32 channels.
 */

#include "gpu/cuda/stream.cuh"
#include "gpu/cuda/wgmma.cuh"

constexpr int plane = ND_HOPPER_WIDTH + 2;

/* A warpgroup's three unfinished rows, the oldest first. */
template <int Inputs, int Outputs> struct Rows
{
  static constexpr int tiles = Outputs / 8;
  static constexpr int runs = Outputs / 32; /* a lane has eight channels in each */

  float sums[3 * tiles][4] = {};

  __device__ __forceinline__ void
  start (const uint4 *row, const uint4 *filter)
  {
    const uint64_t pixels = describe (row, plane);
    const uint64_t weights = describe (filter, 3 * Outputs);

    begin_products (sums);
    UNROLLED (step, 3)
      UNROLLED (stage, Inputs / 16)
        multiply_async (sums, pixels + (2 * stage * plane + step),
                        weights + (step * Inputs / 8 + 2 * stage) * 3 * Outputs);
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

/* The shuffle tells the compiler that it is the same throughout a warp. */
ND_INLINE int
own_warpgroup ()
{
  return __shfl_sync (~0U, threadIdx.x / 128, 0);
}

ND_INLINE void
publish (int barrier, int threads)
{
  fence_shared ();
  meet (barrier, threads);
}

ND_INLINE void
load_filter (const uint4 *source, int chunks)
{
  for (int i = threadIdx.x; i < chunks; i += ND_STREAM_THREADS)
    copy_chunk (nd_shared + i, source + i);
  commit_copies ();
}

/* A residual block. One warpgroup is the first convolution and one the second, a row behind. The
 * second finishes its row at the start of a turn and the first at the end, so that one of them
 * always has the tensor cores busy. */
template <int Channels> struct HopperBlock
{
  static constexpr int filter_size = nd_hopper_weights (Channels, Channels);
  static constexpr int row_size = nd_hopper_row (Channels);
  static constexpr int ring = nd_hopper_ring (Channels);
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
    return settled (threadIdx.x % 4 * plane + own_column ());
  }

  ND_INLINE void
  first_layer (const NdLayerArguments &a, const Segment &segment)
  {
    const RowLoader<Channels, plane, 128> loader (a.input, segment, 2);
    const int own = own_chunk ();
    Rows<Channels, Channels> rows;

    UNROLLED (row, ahead)
      {
        loader.load (input_row (row), row);
        commit_copies ();
      }
    for (int row = 0; row < loader.rows; row++)
      {
        await_copies<ahead - 1> ();
        publish (0, ND_STREAM_THREADS);
        rows.start (input_row (row), nd_shared);
        loader.load (input_row (row + ahead), row + ahead);
        commit_copies ();
        await_products (rows.sums);
        UNROLLED (i, 2 * rows.runs)
          ((Halves<4> *) middle_row (row))[own + i / 2 * 4 * plane + i % 2 * 8] =
              to_halves<4, true> (&rows.sums[i / 2 * 4], i % 2);
        rows.advance ();
      }
    UNROLLED (turn, lag + 1)
      publish (0, ND_STREAM_THREADS);
  }

  ND_INLINE void
  second_layer (const NdLayerArguments &a, const Segment &segment)
  {
    const int own = own_chunk () + 2;
    const int columns = settled (min (ND_HOPPER_WIDTH - 2, a.output.x + a.output.width - segment.x)
                                 - own_column ());
    Halves<4> *target =
        halves_at<4> (a.output, segment.x + own_column (), segment.y, threadIdx.x % 4 * 8)
        - 4 * a.output.width * (Channels / 8);
    Rows<Channels, Channels> rows;

    UNROLLED (turn, lag)
      meet (0, ND_STREAM_THREADS);
    for (int row = -4; row < segment.rows; row++, target += a.output.width * (Channels / 8))
      {
        rows.start (middle_row (row), nd_shared + filter_size);
        await_products (rows.sums);
        meet (0, ND_STREAM_THREADS);

        Halves<4> results[2 * rows.runs];
        UNROLLED (i, 2 * rows.runs)
          results[i] = plus (to_halves<4> (&rows.sums[i / 2 * 4], i % 2),
                             ((const Halves<4> *) input_row (
                                 row + ring + 2))[own + i / 2 * 4 * plane + i % 2 * 8]);
        rows.advance ();
        UNROLLED (i, 2 * rows.runs)
          store_chunk_if (row >= 0 && i % 2 * 8 < columns, target + i % 2 * Channels + i / 2 * 4,
                          results[i].words);
      }
    meet (0, ND_STREAM_THREADS);
  }

  ND_INLINE void
  run (const NdLayerArguments &a)
  {
    load_filter ((const uint4 *) a.weights, 2 * filter_size);
    if (own_warpgroup () == 0)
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

/* One convolution, with ReLU or a residual. Shared memory holds the weights of 64 outputs, and the
 * two warpgroups walk strips of their own. */
template <int Channels> struct HopperConvolution
{
  static constexpr int filter_size = nd_hopper_weights (Channels, ND_HOPPER_OUTPUTS);
  static constexpr int row_size = nd_hopper_row (Channels);

  ND_INLINE void
  walk (const NdLayerArguments &a, const Segment &segment, int half)
  {
    const RowLoader<Channels, plane, 128> loader (a.input, segment, 1);
    const int x = segment.x + own_column ();
    const int channel = blockIdx.x * ND_HOPPER_OUTPUTS + threadIdx.x % 4 * 8;
    uint4 *buffers = nd_shared + filter_size + 2 * half * row_size;
    Rows<Channels, ND_HOPPER_OUTPUTS> rows;

    loader.load (buffers, 0);
    commit_copies ();
    for (int turn = 0; turn < loader.rows; turn++)
      {
        const int y = segment.y + turn - 2;
        Halves<4> residual[rows.runs][2] = {};

        await_copies<0> ();
        publish (1 + half, 128);
        rows.start (buffers + turn % 2 * row_size, nd_shared);
        loader.load (buffers + (turn + 1) % 2 * row_size, turn + 1);
        commit_copies ();
        if (a.residual.data)
          UNROLLED (i, 2 * rows.runs)
            residual[i / 2][i % 2] =
                load_halves<4> (a.residual, x + i % 2 * 8, y, channel + i / 2 * 32);
        await_products (rows.sums);

        Halves<4> results[2 * rows.runs];
        UNROLLED (i, 2 * rows.runs)
          {
            const float (*sums)[4] = &rows.sums[i / 2 * 4];
            results[i] = a.slopes ? to_halves<4, true> (sums, i % 2)
                                  : plus (to_halves<4> (sums, i % 2), residual[i / 2][i % 2]);
          }
        rows.advance ();
        UNROLLED (i, 2 * rows.runs)
          store_chunk_if (turn >= 2 && contains (a.output, x + i % 2 * 8, y),
                          halves_at<4> (a.output, x + i % 2 * 8, y, channel + i / 2 * 32),
                          results[i].words);
      }
    meet (1 + half, 128);
  }

  ND_INLINE void
  run (const NdLayerArguments &a)
  {
    const int half = own_warpgroup ();

    load_filter ((const uint4 *) a.weights + blockIdx.x * filter_size, filter_size);
    await_copies<0> ();
    publish (0, ND_STREAM_THREADS);
    for_each_segment (a, 2 * blockIdx.y + half, ND_HOPPER_WIDTH,
                      [&] (const Segment &s) { walk (a, s, half); });
  }
};

ND_KERNEL (hopper_block32, ND_STREAM_THREADS, 2, HopperBlock<32>)
ND_KERNEL (hopper_block64, ND_STREAM_THREADS, 1, HopperBlock<64>)
ND_KERNEL (hopper_conv128, ND_STREAM_THREADS, 1, HopperConvolution<128>)
