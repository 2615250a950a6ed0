/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Bias, ReLU, PReLU and addition in one pass, forward and backward. */

#pragma once

#include "gpu/cudnn/batch.cuh"
#include "gpu/cudnn/layers/arguments.h"

ND_KERNEL (epilogue_forward, NdEpilogueArguments)
{
  const uint32_t i = nd_thread ();
  if (i >= nd_batch_groups (&a.output))
    return;

  const bool half = a.output.half;
  const uint32_t group = i % (a.output.channels / 8);
  const NdGroup bias = nd_load_group (a.bias, half, group);
  const NdGroup slopes = nd_load_group (a.slopes, half, group);
  const NdGroup residual = nd_load_group (a.residual, half, i);
  NdGroup values = nd_load_group (a.raw, half, i);

  for (int c = 0; c < 8; c++)
    {
      const float sum = values.channel[c] + bias.channel[c];
      const float activated = a.slopes && sum < 0 ? sum * slopes.channel[c] : sum;
      values.channel[c] = activated + residual.channel[c];
    }
  nd_store_group (a.output.data, half, i, values);
}

/* Adds each thread's eight sums to their channels' totals, by way of the block's own. */
ND_INLINE void
add_to_channels (float *totals, int channels, uint32_t group, const NdGroup &sums)
{
  __shared__ float block[ND_EPILOGUE_MAX_CHANNELS];

  for (int c = threadIdx.x; c < ND_EPILOGUE_MAX_CHANNELS; c += ND_KERNEL_THREADS)
    block[c] = 0;
  __syncthreads ();
  for (int c = 0; c < 8; c++)
    atomicAdd (&block[8 * group + c], sums.channel[c]);
  __syncthreads ();
  for (int c = threadIdx.x; c < channels; c += ND_KERNEL_THREADS)
    atomicAdd (&totals[c], block[c]);
  __syncthreads ();
}

/* The grid is a multiple of the groups in a pixel, so that a thread stays with its channels. */
ND_KERNEL (epilogue_backward, NdEpilogueArguments)
{
  const bool half = a.output.half;
  const uint32_t group = nd_thread () % (a.output.channels / 8);
  const NdGroup bias = nd_load_group (a.bias, half, group);
  const NdGroup slopes = nd_load_group (a.slopes, half, group);
  NdGroup bias_sums = {};
  NdGroup slope_sums = {};

  for (uint32_t i = nd_thread (); i < nd_batch_groups (&a.output);
       i += gridDim.x * ND_KERNEL_THREADS)
    {
      const NdGroup raw = nd_load_group (a.raw, half, i);
      NdGroup gradient = nd_load_group (a.output_gradient, half, i);

      for (int c = 0; c < 8; c++)
        {
          const float sum = raw.channel[c] + bias.channel[c];
          if (a.slopes && sum <= 0)
            {
              slope_sums.channel[c] += gradient.channel[c] * sum;
              gradient.channel[c] *= slopes.channel[c];
            }
          bias_sums.channel[c] += gradient.channel[c];
        }
      if (a.slopes)
        nd_store_group (a.raw_gradient, half, i, gradient);
    }

  if (a.bias_gradient)
    add_to_channels ((float *)a.bias_gradient, a.channels, group, bias_sums);
  if (a.slopes_gradient)
    add_to_channels ((float *)a.slopes_gradient, a.channels, group, slope_sums);
}
