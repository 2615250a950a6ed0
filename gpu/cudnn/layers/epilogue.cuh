/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Bias, ReLU, PReLU and addition in one pass, forward and backward. */

#pragma once

#include "gpu/cudnn/batch.cuh"
#include "gpu/cudnn/layers/arguments.h"

/* Each precision has code of its own, so that all its loads can be under way together. */
template <typename T>
ND_INLINE void
run_epilogue (const NdEpilogueArguments &a)
{
  const uint32_t i = nd_thread ();
  if (i >= nd_batch_groups (&a.output))
    return;

  const uint32_t group = i % (a.output.channels / 8);
  const NdEight<T> bias = nd_load_eight<T> (a.bias, group);
  const NdEight<T> slopes = nd_load_eight<T> (a.slopes, group);
  const NdEight<T> residual = nd_load_eight<T> (a.residual, i);
  NdEight<T> values = nd_load_eight<T> (a.raw, i);

  for (int c = 0; c < 8; c++)
    {
      const float sum = (float) values.channel[c] + (float) bias.channel[c];
      const float activated = a.slopes && sum < 0 ? sum * (float) slopes.channel[c] : sum;
      values.channel[c] = activated + (float) residual.channel[c];
    }
  ((NdEight<T> *) a.output.data)[i] = values;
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
template <typename T>
ND_INLINE void
differentiate_epilogue (const NdEpilogueArguments &a)
{
  const uint32_t group = nd_thread () % (a.output.channels / 8);
  const NdEight<T> bias = nd_load_eight<T> (a.bias, group);
  const NdEight<T> slopes = nd_load_eight<T> (a.slopes, group);
  NdGroup bias_sums = {};
  NdGroup slope_sums = {};

  for (uint32_t i = nd_thread (); i < nd_batch_groups (&a.output);
       i += gridDim.x * ND_KERNEL_THREADS)
    {
      const NdEight<T> raw = nd_load_eight<T> (a.raw, i);
      NdEight<T> gradient = nd_load_eight<T> (a.output_gradient, i);

      for (int c = 0; c < 8; c++)
        {
          const float sum = (float) raw.channel[c] + (float) bias.channel[c];
          const float after = gradient.channel[c];
          const bool sloped = a.slopes && sum <= 0;
          const float before = sloped ? after * (float) slopes.channel[c] : after;

          slope_sums.channel[c] += sloped ? after * sum : 0;
          bias_sums.channel[c] += before;
          gradient.channel[c] = before;
        }
      if (a.slopes)
        ((NdEight<T> *) a.raw_gradient)[i] = gradient;
    }

  if (a.bias_gradient)
    add_to_channels ((float *) a.bias_gradient, a.channels, group, bias_sums);
  if (a.slopes_gradient)
    add_to_channels ((float *) a.slopes_gradient, a.channels, group, slope_sums);
}

ND_KERNEL (epilogue_forward, NdEpilogueArguments)
{
  a.output.half ? run_epilogue<__half> (a) : run_epilogue<float> (a);
}

ND_KERNEL (epilogue_backward, NdEpilogueArguments)
{
  a.output.half ? differentiate_epilogue<__half> (a) : differentiate_epilogue<float> (a);
}
