/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The vector kernels. This file is compiled once for each instruction set. */

#include "cpu/kernels/detail.h"
#include "cpu/kernels/winograd.h"

#if defined(__AVX512F__)
#include "cpu/kernels/amx.h"
#endif

/* Pixels whose input stays in the cache while every panel of weights passes over them. */
#define DIRECT_RUN (8 * ROWS)
#define DIRECT_AHEAD 16
#define SLICE 8 /* inputs */

/* Multiplies one row of the kernel in slices. Between them it fetches what the product DIRECT_AHEAD
 * pixels on needs, since that many lines at once would stall it. */
ND_INLINE void
direct_slices (Vector sums[ROWS][COLUMNS], const NdFilter *filter, const NdSpan *span, int row,
               int x, int first)
{
  const ptrdiff_t depth = (ptrdiff_t) filter->kernel * filter->inputs;
  const float *weights = filter->weights + (first * filter->kernel + row * ND_PANEL) * depth;
  const float *in = span->in[row] + x * span->in_step;
  const float *ahead = in + DIRECT_AHEAD * span->in_step;
  ptrdiff_t place = (x + DIRECT_AHEAD) * span->out_step + first;

  for (ptrdiff_t k = 0; k < depth; k += SLICE, place += span->out_step)
    {
      UNROLL
      for (int i = 0; i < SLICE * ROWS; i += ND_PANEL)
        if (first == 0)
          __builtin_prefetch (ahead + k * ROWS + i, 0, 2);
      UNROLL
      for (int c = 0; c < GROUP; c += ND_PANEL)
        if (row == 0 && k / SLICE < ROWS)
          {
            __builtin_prefetch (span->out + place + c, 1);
            if (span->residual)
              __builtin_prefetch (span->residual + place + c);
          }
      product_add (sums, ROWS, COLUMNS, in + k, span->in_step, weights + k * ND_PANEL,
                   depth * filter->kernel * ND_PANEL, SLICE);
    }
}

ND_INLINE void
direct_product (const NdFilter *filter, const NdSpan *span, int x, int first, int rows, int columns)
{
  const ptrdiff_t depth = (ptrdiff_t) filter->kernel * filter->inputs;
  const float *weights = filter->weights + first * depth * filter->kernel;
  const float *slopes = filter->slopes;
  const float *residual = span->residual;
  const ptrdiff_t out_step = span->out_step;
  float *out = span->out;
  const bool sliced =
      HUNGRY && rows == ROWS && columns == COLUMNS && depth % ((ptrdiff_t) SLICE * ROWS) == 0;
  Vector sums[ROWS][COLUMNS];

  UNROLL
  for (int i = 0; i < rows * columns * LANES / ND_PANEL && !sliced; i++)
    {
      const ptrdiff_t place = (x + i % rows) * out_step + first + i / rows * ND_PANEL;
      __builtin_prefetch (out + place, 1);
      if (residual)
        __builtin_prefetch (residual + place);
    }

  product_clear (sums);
  for (int row = 0; row < filter->kernel; row++)
    if (sliced)
      direct_slices (sums, filter, span, row, x, first);
    else
      product_add (sums, rows, columns, span->in[row] + x * span->in_step, span->in_step,
                   weights + row * depth * ND_PANEL, depth * filter->kernel * ND_PANEL, depth);

  UNROLL
  for (int c = 0; c < columns; c++)
    {
      const int channel = first + c * LANES;
      const Vector bias = load (filter->bias + channel);

      UNROLL
      for (int r = 0; r < rows; r++)
        {
          const ptrdiff_t place = (x + r) * out_step + channel;
          Vector v = sums[r][c] + bias;
          if (slopes)
            v = prelu (v, load (slopes + channel));
          if (residual)
            v += load (residual + place);
          store (out + place, v);
        }
    }
}

ND_INLINE void
direct_run (const NdFilter *filter, const NdSpan *span, int x, int end, int first, int columns)
{
  for (; x + ROWS <= end; x += ROWS)
    direct_product (filter, span, x, first, ROWS, columns);
  for (; x < end; x++)
    direct_product (filter, span, x, first, 1, columns);
}

static void
direct (const NdFilter *filter, const NdSpan *span)
{
  for (int x = 0; x < span->count; x += DIRECT_RUN)
    for (int first = 0; first < filter->outputs; first += GROUP)
      {
        const int end = least (x + DIRECT_RUN, span->count);
        if (GROUP > ND_PANEL && first + GROUP > filter->outputs)
          direct_run (filter, span, x, end, first, ND_PANEL / LANES);
        else
          direct_run (filter, span, x, end, first, COLUMNS);
      }
}

const NdKernels TABLE = {
  .name = NAME, .direct = direct, .winograd = winograd, PIXEL_KERNELS, .detail = detail
};

#if defined(__AVX512F__)
const NdKernels nd_kernels_amx = { .name = "amx",
                                   .direct = direct,
                                   .winograd = winograd,
                                   PIXEL_KERNELS,
                                   .detail = detail,
                                   .bf16 = &amx_kernels };
#endif
