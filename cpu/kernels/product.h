/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The vector type, and the matrix product in registers that both convolutions are built on. */

#pragma once

#include "cpu/kernels/kernels.h"

/* A product of ROWS pixels by COLUMNS vectors hides the latency of two multiply-add units and
 * leaves registers for its operands. */
#if defined(__AVX512F__)
#include <immintrin.h>
#define TABLE nd_kernels_avx512
#define NAME "avx512"
#define LANES 16
#define ROWS 8
#define COLUMNS 2
#elif defined(__AVX2__)
#define TABLE nd_kernels_avx2
#define NAME "avx2"
#define LANES 8
#define ROWS 6
#define COLUMNS 2
#else
#define TABLE nd_kernels_neon
#define NAME "neon"
#define LANES 4
#define ROWS 5
#define COLUMNS 4
#endif

#define GROUP (COLUMNS * LANES) /* output channels of one product: one or two panels */
/* A core that works through a cache line with each instruction outruns its own prefetchers. */
#define HUNGRY (LANES == ND_PANEL)
#define UNROLL _Pragma ("GCC unroll 16")

typedef float Vector __attribute__ ((vector_size (LANES * 4)));
typedef int32_t Mask __attribute__ ((vector_size (LANES * 4)));

ND_INLINE Vector
load (const float *p)
{
  Vector v;

  memcpy (&v, p, sizeof v);
  return v;
}

ND_INLINE void
store (float *p, Vector v)
{
  memcpy (p, &v, sizeof v);
}

ND_INLINE Vector
prelu (Vector v, Vector slope)
{
#if defined(__AVX512F__)
  return _mm512_mask_mul_ps (v, _mm512_cmplt_ps_mask (v, _mm512_setzero_ps ()), v, slope);
#else
  const Mask negative = v < 0.0f;
  return (Vector) (((Mask) (v * slope) & negative) | ((Mask) v & ~negative));
#endif
}

/* Left to itself, GCC loads all of a step's operands first and runs out of registers. */
ND_INLINE Vector
multiply_add (Vector sum, Vector a, float b)
{
#if defined(__AVX2__)
  __asm__ volatile ("vfmadd231ps %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b - (Vector) { 0 }));
#else
  __asm__ volatile ("fmla %0.4s, %1.4s, %2.s[0]" : "+w"(sum) : "w"(a), "w"(b));
#endif
  return sum;
}

ND_INLINE void
product_clear (Vector sums[ROWS][COLUMNS])
{
  UNROLL
  for (int i = 0; i < ROWS * COLUMNS; i++)
    sums[i / COLUMNS][i % COLUMNS] = (Vector) { 0 };
}

/* `rows` and `columns` are constants, so that `sums` stays in registers. */
ND_INLINE void
product_add (Vector sums[ROWS][COLUMNS], int rows, int columns, const float *in, ptrdiff_t in_step,
             const float *weights, ptrdiff_t panel_step, ptrdiff_t depth)
{
#pragma GCC unroll 4
  for (ptrdiff_t k = 0; k < depth; k++)
    {
      Vector w[COLUMNS];

      UNROLL
      for (int c = 0; c < columns; c++)
        w[c] = load (weights + c * LANES / ND_PANEL * panel_step + c * LANES % ND_PANEL
                     + k * ND_PANEL);
      UNROLL
      for (int r = 0; r < rows; r++)
        {
          UNROLL
          for (int c = 0; c < columns; c++)
            sums[r][c] = multiply_add (sums[r][c], w[c], in[r * in_step + k]);
        }
    }
}
