/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A row of blocks' example, in a kernel. */

#pragma once

#include "gpu/cudnn/batch.cuh"
#include "gpu/cudnn/train/arguments.h"

struct Slot
{
  const NdExample *example;
  const float *mosaic, *target;
};

ND_INLINE Slot
own_slot (const NdExampleArguments &a)
{
  const uint64_t start = a.pool + ((const int32_t *) a.slots)[blockIdx.y] * a.slot_size;
  const float *mosaic = (const float *) (start + ND_SLOT_HEADER);

  return { (const NdExample *) start, mosaic, mosaic + a.width * a.height };
}

ND_INLINE int
site_at (int y, int x)
{
  return (y & 1) * 2 + (x & 1);
}

ND_INLINE NdSample
sample_at (const NdExampleArguments &a, const Slot &slot, int y, int x)
{
  return nd_example_sample (slot.example, slot.mosaic[y * a.width + x], site_at (y, x));
}
