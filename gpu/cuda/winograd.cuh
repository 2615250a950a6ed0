/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A warp's 16 outputs of a 3×3 convolution, two rows at a time, by Winograd's F(2, 3).
 *
 * With input rows d0 to d3 and filter rows g0 to g2, four products stand in for six:
 *
 *   m0 = (d0 - d2) g0                    m3 = (d3 - d1) g2
 *   m1 = (d1 + d2) (g0 + g1 + g2) / 2    m2 = (d2 - d1) (g0 - g1 + g2) / 2
 *
 * The upper row is m0 + m1 + m2 and the lower m1 - m2 + m3, so neither sees the row that it does
 * not need. Sums are fp16, which GeForce cards run at twice the rate, and which leaves the filter
 * its registers. The tensor cores' eight pixels lie `Span` apart: what is loaded for one column
 * then serves all three columns of the filter. An odd span keeps the banks from conflicting.
 */

#pragma once

#include "gpu/cuda/sums.cuh"

template <int Channels, int Span, int Plane> struct Winograd
{
  static constexpr int stages = Channels / 16;

  uint4 weights[stages][3][4];
  int own; /* the chunk that this lane points at, in a pair of rows */

  __device__ __forceinline__
  Winograd (const uint4 *all, int warp)
      : own (settled (threadIdx.x % 8 * Span + threadIdx.x / 8 % 2 * Plane
                      + threadIdx.x / 16 % 2 * Plane * Channels / 8))
  {
    UNROLLED (i, 12 * stages)
      weights[i / 12][i / 4 % 3][i % 4] =
          __ldg (all + (warp * 12 * stages + i) * 32 + threadIdx.x % 32);
  }

  /* Sums come as a word for each of two rows and two channels, and a word has two pixels. This
   * swaps the channels with the pixels. */
  ND_INLINE Halves<4>
  by_pixel (const uint4 &s)
  {
    return { { __byte_perm (s.x, s.y, 0x5410), __byte_perm (s.x, s.y, 0x7632),
               __byte_perm (s.z, s.w, 0x5410), __byte_perm (s.z, s.w, 0x7632) } };
  }

  /* Calls `finish (column, sums)` for each column of a span: two rows of two pixels each. */
  template <typename Finish>
  __device__ __forceinline__ void
  multiply (const uint4 *upper, const uint4 *lower, Finish finish) const
  {
    uint2 sums[3][4];
    uint4 above = load_matrix (upper + own);
    uint4 below = load_matrix (lower + own);

    UNROLLED (column, Span + 2)
      {
        UNROLLED (stage, stages)
          {
            const uint2 terms[4] = {
              { subtract_pairs (above.x, below.x), subtract_pairs (above.y, below.y) },
              { add_pairs (above.z, below.x), add_pairs (above.w, below.y) },
              { subtract_pairs (below.x, above.z), subtract_pairs (below.y, above.w) },
              { subtract_pairs (below.z, above.z), subtract_pairs (below.w, above.w) },
            };

            if (const int next = column * stages + stage + 1; next < (Span + 2) * stages)
              {
                above = load_matrix (upper + own + next % stages * 2 * Plane + next / stages);
                below = load_matrix (lower + own + next % stages * 2 * Plane + next / stages);
              }
            if (stage == 0 && column < Span)
              UNROLLED (term, 4)
                sums[column % 3][term] = make_uint2 (0, 0);
            UNROLLED (i, 12)
              if (const int tap = 2 - i / 4; column - tap >= 0 && column - tap < Span)
                multiply_halves (sums[(column - tap) % 3][i % 4], weights[stage][tap][i % 4],
                                 terms[i % 4]);
          }
        if (column >= 2)
          {
            const uint2 (&m)[4] = sums[(column - 2) % 3];
            const uint4 rows = make_uint4 (add_pairs (add_pairs (m[1].x, m[2].x), m[0].x),
                                           add_pairs (add_pairs (m[1].y, m[2].y), m[0].y),
                                           add_pairs (subtract_pairs (m[1].x, m[2].x), m[3].x),
                                           add_pairs (subtract_pairs (m[1].y, m[2].y), m[3].y));

            finish (column - 2, by_pixel (rows));
            /* The compiler would else put the stores off, and run out of registers. */
            __syncwarp ();
          }
      }
  }
};
