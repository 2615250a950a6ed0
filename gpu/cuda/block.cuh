/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The residual blocks' convolutions, as two teams of warps that each keep a filter in registers.
 *
 * In a turn a team makes two rows of a strip. The second team is a turn or two behind the first,
 * and gets its results through shared memory.
 */

#pragma once

#include "gpu/cuda/stream.cuh"
#include "gpu/cuda/winograd.cuh"

/* What both kernels share. A team reads and makes `Channels` of the tensors' `Stored`. */
template <int Channels, int Stored> struct Teams
{
  static constexpr int span = nd_team_span (Stored, __CUDA_ARCH__ / 10);
  static constexpr int threads = nd_team_threads (Stored);
  static constexpr int plane = nd_team_plane (span);
  static constexpr int pair_size = 2 * plane * Channels / 8;

  typedef Winograd<Channels, span, plane> Filter;
  typedef RowLoader<Channels, 8 * span + 2, threads, plane, Stored> Loader;

  ND_INLINE int
  own_team ()
  {
    return uniform (threadIdx.x / threads);
  }

  /* A lane has two channels, in this column of the strip and `span` further. */
  ND_INLINE int
  own_column ()
  {
    return threadIdx.x % 4 * 2 * span;
  }

  ND_INLINE int
  own_channel ()
  {
    return threadIdx.x % threads / 4 * 2;
  }

  ND_INLINE uint4 *
  pair_of (int ring, int pair)
  {
    return nd_shared + (ring * ND_TEAM_RING + (unsigned) pair % ND_TEAM_RING) * pair_size;
  }

  ND_INLINE void
  load_pair (const Loader &loader, const Segment &segment, int ring, int pair)
  {
    UNROLLED (row, 2)
      loader.load (pair_of (ring, pair) + row * pair_size / 2, 2 * pair + row - (segment.y & 1));
    commit_copies ();
  }

  /* A lane's first word in a pair of rows. */
  ND_INLINE int
  own_word ()
  {
    return settled ((own_channel () / 8 * plane + own_column ()) * 4 + own_channel () % 8 / 2);
  }

  /* From there to result `i` of a column. */
  ND_INLINE int
  word_of (int column, int i)
  {
    return 4 * (i / 2 * pair_size / 2 + column + i % 2 * span);
  }

  /* A lane's results in a pair of a tensor's rows, from `channel` on. */
  struct Results
  {
    const Segment &segment;
    int y, channel;
    uint32_t own = settled (2 * (own_column () * Stored + own_channel ()));
    int columns[2];

    __device__ __forceinline__
    Results (const NdGpuTensor &output, const Segment &segment, int width, int pair, int channel)
        : segment (segment), y (segment.row_of (pair)), channel (channel)
    {
      const int all = min (width, output.x + output.width - segment.x);

      UNROLLED (row, 2)
        columns[row] = settled ((segment.has_row (y + row) ? all : 0) - own_column ());
    }

    __device__ __forceinline__ bool
    wanted (int column, int i) const
    {
      return column + i % 2 * span < columns[i / 2];
    }

    __device__ __forceinline__ uint32_t *
    in (const NdGpuTensor &tensor, int column, int i) const
    {
      char *row = (char *) halves_at<1> (tensor, segment.x, y + i / 2, channel);

      return (uint32_t *) (row + own) + (column + i % 2 * span) * (Stored / 2);
    }
  };
};

/* A whole block: one team is the first convolution and its ReLU, the other the second. */
template <int Channels> struct Block : Teams<Channels, Channels>
{
  typedef Teams<Channels, Channels> T;

  ND_INLINE void
  first_layer (const NdLayerArguments &a, const typename T::Filter &filter, const Segment &segment)
  {
    const typename T::Loader loader (a.input, segment, 2);
    const int own = T::own_word ();

    UNROLLED (pair, 2)
      T::load_pair (loader, segment, 0, pair);
    for (int pair = 0; pair <= segment.pairs (); pair++)
      {
        uint32_t *middle = (uint32_t *) T::pair_of (1, pair) + own;

        await_copies<0> ();
        meet (0, 2 * T::threads);
        T::load_pair (loader, segment, 0, pair + 2);
        filter.multiply (T::pair_of (0, pair), T::pair_of (0, pair + 1),
                         [&] (int column, const Halves<4> &sums) {
                           UNROLLED (i, 4)
                             middle[T::word_of (column, i)] = relu_pair (sums.words[i]);
                         });
      }
    meet (0, 2 * T::threads);
  }

  ND_INLINE void
  second_layer (const NdLayerArguments &a, const typename T::Filter &filter, const Segment &segment)
  {
    UNROLLED (turn, 2)
      meet (0, 2 * T::threads);
    for (int pair = 0; pair < segment.pairs (); pair++)
      {
        meet (0, 2 * T::threads);

        const typename T::Results results (a.output, segment, 8 * T::span - 2, pair, 0);
        uint32_t residual[4] = {};
        /* It was copied in a moment ago, so it comes from L2, during a column's products. */
        const auto fetch = [&] (int column) {
          UNROLLED (i, 4)
            if (column < T::span)
              load_word_if (results.wanted (column, i), residual[i],
                            results.in (a.input, column, i));
        };

        fetch (0);
        filter.multiply (T::pair_of (1, pair), T::pair_of (1, pair + 1),
                         [&] (int column, const Halves<4> &sums) {
                           UNROLLED (i, 4)
                             store_word_if (results.wanted (column, i),
                                            results.in (a.output, column, i),
                                            add_pairs (sums.words[i], residual[i]));
                           fetch (column + 1);
                         });
      }
  }

  ND_INLINE void
  run (const NdLayerArguments &a)
  {
    const typename T::Filter filter ((const uint4 *) a.weights, threadIdx.x / 32);

    if (T::own_team () == 0)
      for_each_segment (a, blockIdx.x, 8 * T::span - 2,
                        [&] (const Segment &s) { first_layer (a, filter, s); });
    else
      for_each_segment (a, blockIdx.x, 8 * T::span - 2,
                        [&] (const Segment &s) { second_layer (a, filter, s); });
  }
};

/* One convolution whose filter is too large for a team, with ReLU or else a residual. A block of
 * threads makes half of the outputs, and each of its teams reads half of the inputs. */
template <int Channels, bool Residual> struct SplitConvolution : Teams<Channels / 2, Channels>
{
  typedef Teams<Channels / 2, Channels> T;

  /* The third ring gets the residual, and then the first team's sums on top. */
  static constexpr int partial_ring = 2;

  template <int Team>
  ND_INLINE void
  walk (const NdLayerArguments &a, const typename T::Filter &filter, const Segment &segment)
  {
    const int channel = blockIdx.x * Channels / 2;
    const int own = T::own_word ();
    const typename T::Loader loader (a.input, segment, 1, Team * Channels / 2);
    const auto load_residual = [&] (int pair) {
      if (Residual && Team == 0)
        T::load_pair (loader.over (a.residual, segment, 0, channel), segment, partial_ring, pair);
    };

    UNROLLED (pair, 2)
      T::load_pair (loader, segment, Team, pair);
    load_residual (0);
    if (Team == 1)
      meet (0, 2 * T::threads);
    for (int pair = 0; pair < segment.pairs (); pair++)
      {
        uint32_t *partial = (uint32_t *) T::pair_of (partial_ring, pair) + own;

        await_copies<0> ();
        meet (0, 2 * T::threads);
        T::load_pair (loader, segment, Team, pair + 2);
        load_residual (pair + 1);

        const typename T::Results results (a.output, segment, 8 * T::span, pair, channel);
        filter.multiply (
            T::pair_of (Team, pair), T::pair_of (Team, pair + 1), [&] (int column, Halves<4> sums) {
              UNROLLED (i, 4)
                if (Residual || Team == 1)
                  sums.words[i] = add_pairs (sums.words[i], partial[T::word_of (column, i)]);
              UNROLLED (i, 4)
                if (Team == 0)
                  partial[T::word_of (column, i)] = sums.words[i];
                else
                  store_word_if (results.wanted (column, i), results.in (a.output, column, i),
                                 Residual ? sums.words[i] : relu_pair (sums.words[i]));
            });
      }
    UNROLLED (turn, 2 - Team)
      meet (0, 2 * T::threads);
  }

  ND_INLINE void
  run (const NdLayerArguments &a)
  {
    const typename T::Filter filter ((const uint4 *) a.weights,
                                     (blockIdx.x * 2 * T::threads + threadIdx.x) / 32);

    if (T::own_team () == 0)
      for_each_segment (a, blockIdx.y, 8 * T::span,
                        [&] (const Segment &s) { walk<0> (a, filter, s); });
    else
      for_each_segment (a, blockIdx.y, 8 * T::span,
                        [&] (const Segment &s) { walk<1> (a, filter, s); });
  }
};
