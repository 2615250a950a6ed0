/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The plain C kernels: what the others are checked against, and what old processors run. */

#include "cpu/kernels/detail.h"

static void
direct_panel (const NdFilter *filter, const NdSpan *span, int x, int first)
{
  const ptrdiff_t depth = (ptrdiff_t) filter->kernel * filter->inputs;
  const float *weights = filter->weights + first * depth * filter->kernel;
  const ptrdiff_t place = x * span->out_step + first;
  float sum[ND_PANEL] = { 0 };

  for (int row = 0; row < filter->kernel; row++)
    for (ptrdiff_t k = 0; k < depth; k++, weights += ND_PANEL)
  /* Kept as a loop, this is what the compiler vectorises. */
#pragma GCC unroll 4
      for (int c = 0; c < ND_PANEL; c++)
        sum[c] += span->in[row][x * span->in_step + k] * weights[c];

  for (int c = 0; c < ND_PANEL; c++)
    {
      float value = sum[c] + filter->bias[first + c];
      if (filter->slopes && value < 0.0f)
        value *= filter->slopes[first + c];
      span->out[place + c] = span->residual ? value + span->residual[place + c] : value;
    }
}

static void
direct (const NdFilter *filter, const NdSpan *span)
{
  for (int first = 0; first < filter->outputs; first += ND_PANEL)
    for (int x = 0; x < span->count; x++)
      direct_panel (filter, span, x, first);
}

const NdKernels nd_kernels_c = { .name = "c", .direct = direct, PIXEL_KERNELS, .detail = detail };
