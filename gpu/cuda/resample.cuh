/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The 2×2 convolution of stride 2 and its transpose.
 *
 * Both are a plain matrix product for each pixel of the coarse level, with the four fine pixels'
 * channels side by side. No value is used twice, so they go from global memory straight to the
 * tensor cores: the weights' inputs are shuffled to suit the eight channels that a lane loads.
 */

#pragma once

#include "gpu/cuda/sums.cuh"

template <bool Up> struct Resampling
{
  static constexpr int pixels = 4; /* of a lane, eight apart */
  static constexpr int groups = ND_RESAMPLE_CHANNELS / 32;

  typedef float Sums[groups][pixels / 2][4][4];

  /* 32 input channels. `stride` is the distance to the next group's weights. */
  ND_INLINE void
  multiply_run (Sums &sums, const uint4 (&in)[pixels], const uint4 *weights, int stride)
  {
    UNROLLED (group, groups)
      UNROLLED (i, 4)
        {
          const uint4 b = __ldg (weights + group * stride + i * 32);
          UNROLLED (m, pixels / 2)
            {
              const uint4 &first = in[2 * m];
              const uint4 &second = in[2 * m + 1];
              const uint4 a = i < 2 ? make_uint4 (first.x, second.x, first.y, second.y)
                                    : make_uint4 (first.z, second.z, first.w, second.w);
              multiply_pair (&sums[group][m][i % 2 * 2], a, b);
            }
        }
  }

  /* Where a group of 32 results of a coarse pixel belongs: column, row and first channel. */
  ND_INLINE int3
  place (const NdLayerArguments &a, int group, int x, int y)
  {
    if (!Up)
      return make_int3 (x, y, group * 32);
    const int per_pixel = a.output.channels / 32;
    const int site = group / per_pixel;
    return make_int3 (2 * x + site % 2, 2 * y + site / 2, (group - site * per_pixel) * 32);
  }

  ND_INLINE void
  run (const NdLayerArguments &a)
  {
    constexpr int spacing = Up ? 16 : 8; /* of a lane's pixels, in the output */
    const int lane = threadIdx.x % 32;
    const int task = (blockIdx.x * ND_RESAMPLE_THREADS + threadIdx.x) / 32;
    const int tasks_per_pixel =
        ((Up ? 4 : 1) * a.output.channels + ND_RESAMPLE_CHANNELS - 1) / ND_RESAMPLE_CHANNELS;
    const int first_group = task % tasks_per_pixel * groups;
    const int left = (a.output.x >> Up) + task / tasks_per_pixel * ND_RESAMPLE_PIXELS;
    const int x = left + lane / 4;
    const int y = (a.output.y >> Up) + blockIdx.y;
    const int runs = (Up ? 1 : 2) * a.input.channels / 32; /* in one row of the input */
    const int stride = (Up ? 1 : 2) * runs * 4 * 32;
    const uint4 *weights = (const uint4 *) a.weights + first_group * stride + lane;

    if (left * (Up ? 2 : 1) >= a.output.x + a.output.width)
      return;

    /* Asked for now, to arrive during the products. */
    Halves<4> skip[groups][pixels] = {};
    if (Up && a.residual.data)
      UNROLLED (group, groups)
        {
          const int3 at = place (a, first_group + group, x, y);
          UNROLLED (p, pixels)
            skip[group][p] =
                load_halves<4> (a.residual, at.x + p * spacing, at.y, at.z + lane % 4 * 8);
        }

    Sums sums = {};
    for (int row = 0; row < (Up ? 1 : 2); row++)
      {
        const uint4 *sources[pixels];
        UNROLLED (p, pixels)
          {
            const int last = a.input.x + a.input.width - (Up ? 1 : 2);
            sources[p] =
                nd_tensor_at (a.input, min ((x + 8 * p) * (Up ? 1 : 2), last), Up ? y : 2 * y + row)
                + lane % 4;
          }
#pragma unroll 2
        for (int run = 0; run < runs; run++, weights += 4 * 32)
          {
            uint4 in[pixels];
            UNROLLED (p, pixels)
              in[p] = __ldg (sources[p] + 4 * run);
            multiply_run (sums, in, weights, stride);
          }
      }

    UNROLLED (group, groups)
      {
        const int3 at = place (a, first_group + group, x, y);
        const int channel = at.z + lane % 4 * 8;
        if (channel >= a.output.channels)
          break;

        activate (a, sums[group], channel);
        UNROLLED (p, pixels)
          {
            if (Up)
              add_halves (sums[group][p / 2], p % 2, skip[group][p]);
            if (contains (a.output, at.x + p * spacing, at.y))
              *halves_at<4> (a.output, at.x + p * spacing, at.y, channel) =
                  to_halves<4> (sums[group][p / 2], p % 2);
          }
      }
  }
};
