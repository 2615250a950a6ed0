/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Pixel shuffle, from channels to a square of pixels. Its gradient is the way back. */

#pragma once

#include "gpu/cudnn/batch.cuh"
#include "gpu/cudnn/layers/arguments.h"

ND_KERNEL (shuffle_forward, NdWindowArguments)
{
  NdPlace p;
  if (!nd_locate (a.output, p))
    return;

  const int n = a.stride;
  const uint32_t first = nd_index (a.input, p.example, p.y / n, p.x / n) + p.y % n * n + p.x % n;
  NdGroup values = {};
  for (int c = 0; c < 8; c++)
    if (8 * p.group + c < a.channels)
      values.channel[c] = nd_load (a.input.data, a.input.half, first + (8 * p.group + c) * n * n);
  nd_store_group (a.output.data, a.output.half, nd_thread (), values);
}

ND_KERNEL (shuffle_backward, NdWindowArguments)
{
  NdPlace p;
  if (!nd_locate (a.input, p))
    return;

  const int n = a.stride;
  NdGroup values = {};
  for (int c = 0; c < 8; c++)
    {
      const int from = 8 * p.group + c;
      const int y = p.y * n + from / n % n;
      const int x = p.x * n + from % n;
      if (from < a.channels * n * n)
        values.channel[c] = nd_load (a.output_gradient, a.output.half,
                                     nd_index (a.output, p.example, y, x) + from / (n * n));
    }
  nd_store_group (a.input_gradient, a.input.half, nd_thread (), values);
}
