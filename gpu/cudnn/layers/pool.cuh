/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Max and average pooling. Backward, each input pixel gathers from the windows that it is in. */

#pragma once

#include "gpu/cudnn/batch.cuh"
#include "gpu/cudnn/layers/arguments.h"

struct Window
{
  int top, bottom, left, right; /* the ends are not included */
};

/* The input pixels of an output pixel. */
ND_INLINE Window
window_of (const NdWindowArguments &a, int y, int x)
{
  const int top = y * a.stride - a.top;
  const int left = x * a.stride - a.left;

  return { max (top, 0), min (top + a.kernel, a.input.height), max (left, 0),
           min (left + a.kernel, a.input.width) };
}

/* The output pixels of an input pixel. */
ND_INLINE Window
readers_of (const NdWindowArguments &a, int y, int x)
{
  const int row = y + a.top;
  const int column = x + a.left;

  return { max (row - a.kernel + a.stride, 0) / a.stride, min (row / a.stride + 1, a.output.height),
           max (column - a.kernel + a.stride, 0) / a.stride,
           min (column / a.stride + 1, a.output.width) };
}

/* Each channel's largest value, and in `winners` the first pixel that has it. */
ND_INLINE NdGroup
largest_in (const NdWindowArguments &a, const NdPlace &p, const Window &w, int winners[8])
{
  NdGroup largest = {};

  for (int c = 0; c < 8; c++)
    winners[c] = -1;
  for (int y = w.top; y < w.bottom; y++)
    for (int x = w.left; x < w.right; x++)
      {
        const NdGroup values = nd_group_at (a.input, p, y, x);
        for (int c = 0; c < 8; c++)
          if (winners[c] < 0 || values.channel[c] > largest.channel[c])
            {
              largest.channel[c] = values.channel[c];
              winners[c] = y * a.input.width + x;
            }
      }
  return largest;
}

ND_INLINE float
share_in (const NdWindowArguments &a, const Window &w)
{
  const int inside = max ((w.bottom - w.top) * (w.right - w.left), 1);

  return 1.0f / (a.count_padding ? a.kernel * a.kernel : inside);
}

ND_KERNEL (max_pool_forward, NdWindowArguments)
{
  NdPlace p;
  int winners[8];

  if (nd_locate (a.output, p))
    nd_store_group (a.output.data, a.output.half, nd_thread (),
                    largest_in (a, p, window_of (a, p.y, p.x), winners));
}

ND_KERNEL (average_pool_forward, NdWindowArguments)
{
  NdPlace p;
  if (!nd_locate (a.output, p))
    return;

  const Window w = window_of (a, p.y, p.x);
  const float share = share_in (a, w);
  NdGroup mean = {};
  for (int y = w.top; y < w.bottom; y++)
    for (int x = w.left; x < w.right; x++)
      {
        const NdGroup values = nd_group_at (a.input, p, y, x);
        for (int c = 0; c < 8; c++)
          mean.channel[c] += share * values.channel[c];
      }
  nd_store_group (a.output.data, a.output.half, nd_thread (), mean);
}

ND_INLINE void
gather_gradient (const NdWindowArguments &a, bool largest)
{
  NdPlace p;
  if (!nd_locate (a.input, p))
    return;

  const Window readers = readers_of (a, p.y, p.x);
  NdGroup sum = {};
  for (int y = readers.top; y < readers.bottom; y++)
    for (int x = readers.left; x < readers.right; x++)
      {
        const Window w = window_of (a, y, x);
        const NdGroup gradient = nd_group_at (nd_batch_at (a.output, a.output_gradient), p, y, x);
        int winners[8];

        if (largest)
          largest_in (a, p, w, winners);
        for (int c = 0; c < 8; c++)
          if (!largest)
            sum.channel[c] += share_in (a, w) * gradient.channel[c];
          else if (winners[c] == p.y * a.input.width + p.x)
            sum.channel[c] += gradient.channel[c];
      }
  nd_store_group (a.input_gradient, a.input.half, nd_thread (), sum);
}

ND_KERNEL (max_pool_backward, NdWindowArguments) { gather_gradient (a, true); }

ND_KERNEL (average_pool_backward, NdWindowArguments) { gather_gradient (a, false); }
