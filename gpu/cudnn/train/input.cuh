/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From examples to the graph's input, with a thread for each of its pixels. */

#pragma once

#include "gpu/cudnn/train/example.cuh"
#include "net/transform/classic.h"
#include "net/transform/quads.h"

/* `first` is the pixel's first group of channels. */
ND_INLINE void
store_quad (const NdExampleArguments &a, const Slot &slot, int y, int x, uint32_t first)
{
  float input[ND_MAX_INPUTS] = {};

  for (int site = 0; site < 4; site++)
    {
      const NdSample s = sample_at (a, slot, 2 * y + site / 2, 2 * x + site % 2);
      const NdRooted rooted = nd_rooted (&slot.example->pack, &s);
      nd_quad_encode (a.transform, &rooted, site, input);
    }
  for (int group = 0; group < a.input.channels / 8; group++)
    {
      NdGroup values;

      for (int c = 0; c < 8; c++)
        values.channel[c] = input[8 * group + c];
      nd_store_group (a.input.data, a.input.half, first + group, values);
    }
}

/* About the edge pixel, so that red stays on red. */
ND_INLINE int
mirror (int i, int size)
{
  return i < 0 ? -i : i >= size ? 2 * size - 2 - i : i;
}

ND_INLINE NdGroup
classic_pixel (const NdExampleArguments &a, const Slot &slot, int y, int x)
{
  constexpr int side = 2 * ND_CLASSIC_REACH + 1;
  const NdPack *pack = &slot.example->pack;
  float balanced[side * side];
  float rgb[3];

  for (int i = 0; i < side * side; i++)
    {
      const int row = mirror (y + i / side - ND_CLASSIC_REACH, a.height);
      const int column = mirror (x + i % side - ND_CLASSIC_REACH, a.width);
      balanced[i] = sample_at (a, slot, row, column).x * pack->gain[site_at (row, column)];
    }
  nd_classic_pixel (pack, balanced + side * side / 2, side, site_at (y, x), rgb);
  return { { rgb[0] - ND_CLASSIC_OFFSET, rgb[1] - ND_CLASSIC_OFFSET, rgb[2] - ND_CLASSIC_OFFSET } };
}

ND_KERNEL (example_input, NdExampleArguments)
{
  const int x = nd_thread () % a.input.width;
  const int y = nd_thread () / a.input.width;
  if (y >= a.input.height)
    return;

  const Slot slot = own_slot (a);
  const uint32_t first = nd_index (a.input, blockIdx.y, y, x) / 8;
  if (a.transform == ND_TRANSFORM_CLASSIC)
    nd_store_group (a.input.data, a.input.half, first, classic_pixel (a, slot, y, x));
  else
    store_quad (a, slot, y, x, first);
}
