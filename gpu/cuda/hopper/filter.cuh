/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A warpgroup's 3×3 convolution of 64 channels, on two rows of 64 pixels at a time.
 *
 * The arithmetic is winograd.cuh's. The tensor cores read the four terms from shared memory, in
 * planes. The inner two products come first, and the outer two add to their sum and difference.
 */

#pragma once

#include "gpu/cuda/hopper/ptx.cuh"

ND_INLINE uint4
operator+ (const uint4 &a, const uint4 &b)
{
  return make_uint4 (add_pairs (a.x, b.x), add_pairs (a.y, b.y), add_pairs (a.z, b.z),
                     add_pairs (a.w, b.w));
}

ND_INLINE uint4
operator- (const uint4 &a, const uint4 &b)
{
  return make_uint4 (subtract_pairs (a.x, b.x), subtract_pairs (a.y, b.y),
                     subtract_pairs (a.z, b.z), subtract_pairs (a.w, b.w));
}

ND_INLINE uint4
relu (const uint4 &a)
{
  return make_uint4 (relu_pair (a.x), relu_pair (a.y), relu_pair (a.z), relu_pair (a.w));
}

/* The copy engine keeps a pixel's eight chunks together, in an order that varies with the pixel. */
ND_INLINE int
shuffled (int pixel, int chunk)
{
  return pixel * 8 + (chunk ^ pixel % 8);
}

constexpr int team_threads = 128;
constexpr int sixteen_pixels = 16 * 8; /* in chunks */

/* Where a lane points for load_sums () and store_sums (), in a row from `first` on. */
ND_INLINE int
place_of_sums (int first)
{
  return settled (shuffled (first + threadIdx.x / 16 % 2 * 8 + threadIdx.x % 8,
                            threadIdx.x / 32 % 4 * 2 + threadIdx.x / 8 % 2));
}

template <int Team> struct HopperFilter
{
  static constexpr int plane = ND_HOPPER_PLANE;
  static constexpr int term_size = 8 * plane;

  uint4 weights[4][3][4];
  uint4 sums[2][4]; /* by row, and by 16 pixels */
  /* This thread's first chunk in each row of a pair, and in a term. */
  int own[2], own_term;

  ND_INLINE uint4 *
  terms ()
  {
    return nd_shared + Team * 4 * term_size;
  }

  __device__ __forceinline__
  HopperFilter (const uint4 *all)
  {
    const int pixel = threadIdx.x % team_threads / 8;

    UNROLLED (row, 2)
      own[row] = settled (shuffled (pixel + row * ND_HOPPER_INPUTS, threadIdx.x % 8));
    own_term = settled (threadIdx.x % 8 * plane + pixel);
    all += threadIdx.x / 32 * 48 * 32 + threadIdx.x % 32;
    UNROLLED (i, 48)
      weights[i / 12][i / 4 % 3][i % 4] = __ldg (all + i * 32);
  }

  /* From two pairs of rows. A barrier must come before the products. */
  template <int Pixels>
  __device__ __forceinline__ void
  make_terms (const uint4 *upper, const uint4 *lower) const
  {
    uint4 d[2][4];
    const auto load = [&] (int i) {
      UNROLLED (row, 4)
        d[i % 2][row] = (row < 2 ? upper : lower)[own[row % 2] + i * sixteen_pixels];
    };
    const auto store = [&] (int i) {
      uint4 *term = terms () + own_term + 16 * i;

      term[0] = d[i % 2][0] - d[i % 2][2];
      term[term_size] = d[i % 2][1] + d[i % 2][2];
      term[2 * term_size] = d[i % 2][2] - d[i % 2][1];
      term[3 * term_size] = d[i % 2][3] - d[i % 2][1];
    };

    load (0);
    UNROLLED (i, 4)
      {
        if (i < 3)
          load (i + 1);
        store (i);
      }
    if (own[0] < Pixels % 16 * 8 && Pixels % 16)
      {
        load (4);
        store (4);
      }
    fence_shared ();
  }

  __device__ __forceinline__ void
  start (int upper, int lower, bool adds)
  {
    const uint64_t first = describe (terms (), plane);

    begin_products ();
    UNROLLED (i, 24)
      {
        const int stage = i / 6, column = i / 2 % 3, term = i % 2 ? lower : upper;

        multiply_async (sums[i % 2], weights[stage][column][term],
                        first + (term * term_size + 2 * stage * plane + column), adds || i >= 2);
      }
    commit_products ();
  }

  __device__ __forceinline__ void
  start_inner ()
  {
    start (1, 2, false);
  }

  __device__ __forceinline__ void
  start_outer ()
  {
    await_products (sums);
    UNROLLED (i, 4)
      {
        const uint4 both = sums[0][i] + sums[1][i];
        sums[1][i] = sums[0][i] - sums[1][i];
        sums[0][i] = both;
      }
    pin (sums);
    start (0, 3, true);
  }
};
