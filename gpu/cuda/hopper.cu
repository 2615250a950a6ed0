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
  static constexpr int ahead = ring - 5;

  ND_INLINE uint4 *
  input_row (int row)
  {
    return nd_shared + 2 * filter_size + (unsigned)row % ring * row_size;
  }

  ND_INLINE uint4 *
  middle_row (int row)
  {
    return nd_shared + 2 * filter_size + (ring + (row & 1)) * row_size;
  }

  ND_INLINE void
  store_middle (Rows<Channels, Channels> &rows, uint4 *middle)
  {
    Halves<4> *own = (Halves<4> *)middle + threadIdx.x % 4 * plane + own_column ();

    UNROLLED (run, rows.runs)
      UNROLLED (p, 2)
        own[4 * run * plane + 8 * p] = to_halves<4, true> (&rows.sums[4 * run], p);
    rows.advance ();
  }

  ND_INLINE void
  store_output (const NdLayerArguments &a, const Segment &segment, Rows<Channels, Channels> &rows,
                int row)
  {
    const int columns = min (ND_HOPPER_WIDTH - 2, a.output.x + a.output.width - segment.x);
    const Halves<4> *residual =
        (const Halves<4> *)input_row (row + 2) + threadIdx.x % 4 * plane + own_column () + 2;
    Halves<4> *target =
        halves_at<4> (a.output, segment.x + own_column (), segment.y + row, threadIdx.x % 4 * 8);

    UNROLLED (p, 2)
      if (row >= 0 && own_column () + 8 * p < columns)
        UNROLLED (run, rows.runs)
          {
            add_halves (&rows.sums[4 * run], p, Halves<4> (residual[4 * run * plane + 8 * p]));
            target[p * Channels + 4 * run] = to_halves<4> (&rows.sums[4 * run], p);
          }
    rows.advance ();
  }

  ND_INLINE void
  walk (const NdLayerArguments &a, const Segment &segment, int role)
  {
    const RowLoader<Channels, plane, ND_STREAM_THREADS> loader (a.input, segment, 2);
    Rows<Channels, Channels> rows;

    UNROLLED (row, ahead)
      {
        loader.load (input_row (row), row);
        commit_copies ();
      }
    for (int turn = 0; turn <= loader.rows; turn++)
      {
        await_copies<ahead - 1> ();
        publish (0, ND_STREAM_THREADS);
        if (role == 1)
          store_output (a, segment, rows, turn - 6);
        rows.start (role == 0 ? input_row (turn) : middle_row (turn - 1),
                    nd_shared + role * filter_size);
        loader.load (input_row (turn + ahead), turn + ahead);
        commit_copies ();
        await_products (rows.sums);
        if (role == 0)
          store_middle (rows, middle_row (turn));
      }
    if (role == 1)
      store_output (a, segment, rows, segment.rows - 1);
    __syncthreads ();
  }

  ND_INLINE void
  run (const NdLayerArguments &a)
  {
    /* The shuffle tells the compiler that the role is the same throughout a warp. */
    const int role = __shfl_sync (~0U, threadIdx.x / 128, 0);

    load_filter ((const uint4 *)a.weights, 2 * filter_size);
    for_each_segment (a, blockIdx.x, ND_HOPPER_WIDTH - 2,
                      [&] (const Segment &s) { walk (a, s, role); });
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

        UNROLLED (i, 2 * rows.runs)
          if (turn >= 2 && contains (a.output, x + i % 2 * 8, y))
            {
              float (*sums)[4] = &rows.sums[i / 2 * 4];
              add_halves (sums, i % 2, residual[i / 2][i % 2]);
              *halves_at<4> (a.output, x + i % 2 * 8, y, channel + i / 2 * 32) =
                  a.slopes ? to_halves<4, true> (sums, i % 2) : to_halves<4> (sums, i % 2);
            }
        rows.advance ();
      }
    publish (1 + half, 128);
  }

  ND_INLINE void
  run (const NdLayerArguments &a)
  {
    const int half = __shfl_sync (~0U, threadIdx.x / 128, 0);

    load_filter ((const uint4 *)a.weights + blockIdx.x * filter_size, filter_size);
    await_copies<0> ();
    publish (0, ND_STREAM_THREADS);
    for_each_segment (a, 2 * blockIdx.y + half, ND_HOPPER_WIDTH,
                      [&] (const Segment &s) { walk (a, s, half); });
  }
};

ND_KERNEL (hopper_block32, ND_STREAM_THREADS, 2, HopperBlock<32>)
ND_KERNEL (hopper_block64, ND_STREAM_THREADS, 1, HopperBlock<64>)
ND_KERNEL (hopper_conv128, ND_STREAM_THREADS, 1, HopperConvolution<128>)
