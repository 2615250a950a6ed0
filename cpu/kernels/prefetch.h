/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Winograd's transforms would wait for rows that come from the last cache or from another core. So
 * the products, which need little bandwidth, fetch them beforehand, a few lines at a time.
 */

#pragma once

#include "cpu/kernels/product.h"

typedef struct
{
  uintptr_t next[ND_WINOGRAD_SIDE + 8];
  uintptr_t step[ND_WINOGRAD_SIDE + 8];
  int count;
} Prefetch;

static void
prefetch_add (Prefetch *prefetch, const float *row, int x, int pixels, int channels, int calls)
{
  if (!row || pixels <= 0 || calls == 0)
    return;
  prefetch->next[prefetch->count] = (uintptr_t) row + sizeof (float) * x * channels;
  prefetch->step[prefetch->count++] = sizeof (float) * pixels * channels / calls + 1;
}

/* Spreads the output and residual of `pixels` from `x` on, and the input of the next as many, over
 * `calls` of prefetch_some (). */
static void
prefetch_plan (Prefetch *prefetch, const NdFilter *filter, const NdBlockRow *row, int x, int pixels,
               int calls)
{
  const int left = row->count - x - pixels;

  prefetch->count = 0;
  for (int i = 0; i < ND_WINOGRAD_SIDE; i++)
    prefetch_add (prefetch, row->in[i], x + pixels + filter->kernel - 1,
                  left < pixels ? left : pixels, filter->inputs, calls);
  for (int i = 0; i < 4; i++)
    {
      prefetch_add (prefetch, row->out[i], x, pixels, filter->outputs, calls);
      prefetch_add (prefetch, row->residual[i], x, pixels, filter->outputs, calls);
    }
}

ND_INLINE void
prefetch_some (Prefetch *prefetch)
{
  for (int i = 0; i < prefetch->count; i++)
    {
      __builtin_prefetch ((void *) prefetch->next[i], 0, 2);
      if (GROUP > ND_PANEL)
        __builtin_prefetch ((void *) (prefetch->next[i] + 64), 0, 2);
      prefetch->next[i] += prefetch->step[i];
    }
}
