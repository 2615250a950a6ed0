/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The part of a layer that cuDNN's precompiled kernels cannot fuse, in one pass. */

#include "gpu/cudnn/epilogue.h"

#include <cuda_fp16.h>

struct alignas (16) Group
{
  __half channel[8];
};

extern "C" __global__ void
epilogue (const NdEpilogueArguments a)
{
  const uint32_t i = blockIdx.x * ND_EPILOGUE_THREADS + threadIdx.x;
  if (i >= a.groups)
    return;

  const Group bias = ((const Group *)a.bias)[i % a.groups_per_pixel];
  const Group slopes = ((const Group *)a.slopes)[i % a.groups_per_pixel];
  const Group residual = a.residual ? ((const Group *)a.residual)[i] : Group{};
  Group values = ((const Group *)a.values)[i];

  for (int c = 0; c < 8; c++)
    {
      const float sum = (float)values.channel[c] + (float)bias.channel[c];
      const float activated = sum < 0 ? sum * (float)slopes.channel[c] : sum;
      values.channel[c] = activated + (float)residual.channel[c];
    }
  ((Group *)a.values)[i] = values;
}
