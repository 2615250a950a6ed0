/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From examples to the graph's input, with a thread for each of its pixels. */

#pragma once

#include "gpu/cudnn/train/example.cuh"
#include "net/classic.h"

ND_INLINE NdGroup
packed_pixel (const NdExampleArguments &a, const Slot &slot, int y, int x)
{
  const NdPack *pack = &slot.example->pack;
  NdGroup values;

  for (int site = 0; site < 4; site++)
    {
      const float sample = sample_at (a, slot, 2 * y + site / 2, 2 * x + site % 2);
      values.channel[site] = pack->input_scale * nd_pack_u (pack, sample, 1, site);
      values.channel[4 + site] = pack->sigma_scale * nd_pack_sigma (pack, sample, 1, site);
    }
  return values;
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
      balanced[i] = sample_at (a, slot, row, column) * pack->gain[site_at (row, column)];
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
  nd_store_group (a.input.data, a.input.half, nd_index (a.input, blockIdx.y, y, x) / 8,
                  a.cell == 2 ? packed_pixel (a, slot, y, x) : classic_pixel (a, slot, y, x));
}
