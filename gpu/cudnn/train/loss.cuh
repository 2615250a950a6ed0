/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From the graph's output to the loss, and back to its gradient. See train/losses.py. */

#pragma once

#include "gpu/cudnn/train/example.cuh"
#include "net/transform/classic.h"
#include "net/transform/packed.h"

constexpr float ERROR_FLOOR = 4e-5f;
constexpr float LEVEL_WEIGHT = 0.03f;
constexpr float SRGB_KNEE = 0.0031308f;

/* Three values, and how fast each changes with the one that it came from. */
struct Colour
{
  float value[3], slope[3];
};

ND_INLINE uint32_t
output_index (const NdExampleArguments &a, int y, int x, int colour)
{
  return nd_index (a.output, blockIdx.y, y / a.cell, x / a.cell)
         + (a.cell == 2 ? 4 * colour + site_at (y, x) : colour);
}

/* Camera RGB. */
ND_INLINE Colour
result_at (const NdExampleArguments &a, const Slot &slot, int y, int x)
{
  const NdPack *pack = &slot.example->pack;
  float u[4];
  Colour result;

  for (int site = 0; site < 4; site++)
    {
      const NdSample s = sample_at (a, slot, (y & ~1) + site / 2, (x & ~1) + site % 2);
      u[site] = nd_root (pack, &s);
    }
  for (int c = 0; c < 3; c++)
    {
      const float output = nd_load (a.output.data, a.output.half, output_index (a, y, x, c));
      const float base = nd_packed_base (u, c);
      const float root = fabsf (base + output * pack->output_scale);
      const float slope =
          pack->output_scale * (pack->srgb ? 1 : 2 * root / nd_colour_gain (pack, c));

      result.value[c] =
          a.cell == 2 ? nd_unroot (pack, base, output, c) : output + ND_CLASSIC_OFFSET;
      result.slope[c] = a.cell == 2 ? slope : 1;
    }
  return result;
}

/* The slopes are the curve's alone. */
ND_INLINE Colour
shown (const NdExample *example, const float camera[3])
{
  Colour display;

  for (int c = 0; c < 3; c++)
    {
      const float *row = example->to_display + 3 * c;
      const float linear = row[0] * camera[0] + row[1] * camera[1] + row[2] * camera[2];
      const float curved = 1.055f * nd_pow (nd_max (linear, SRGB_KNEE), 1 / 2.4f);
      const bool straight = !(linear > SRGB_KNEE);

      display.value[c] = example->pack.srgb ? camera[c]
                         : straight         ? 12.92f * linear
                                            : curved - 0.055f;
      display.slope[c] = example->pack.srgb ? 1 : straight ? 12.92f : curved / (2.4f * linear);
    }
  return display;
}

ND_INLINE bool
counts (const NdExampleArguments &a, int y, int x)
{
  return min (y, x) >= a.margin && y < a.height - a.margin && x < a.width - a.margin;
}

/* Adds to the sums, and stores the results if they are wanted. The grid may have any width. */
ND_KERNEL (loss_forward, NdExampleArguments)
{
  const Slot slot = own_slot (a);
  const int pixels = a.width * a.height;
  NdSums own = {};

  for (int i = nd_thread (); i < pixels; i += gridDim.x * ND_KERNEL_THREADS)
    {
      const Colour result = result_at (a, slot, i / a.width, i % a.width);
      const float *target = slot.target + 3 * (size_t) i;
      const Colour seen = shown (slot.example, result.value);
      const Colour wanted = shown (slot.example, target);

      for (int c = 0; c < 3; c++)
        {
          const float error = seen.value[c] - wanted.value[c];
          if (a.results)
            ((float *) a.results)[((size_t) blockIdx.y * pixels + i) * 3 + c] = result.value[c];
          if (!counts (a, i / a.width, i % a.width))
            continue;
          own.squared += error * error;
          own.absolute += fabsf (error);
          own.target[c] += target[c];
          own.excess[c] += result.value[c] - target[c];
        }
    }

  NdSums *sums = (NdSums *) a.sums + blockIdx.y;
  nd_add_up (&sums->squared, own.squared);
  nd_add_up (&sums->absolute, own.absolute);
  for (int c = 0; c < 3; c++)
    {
      nd_add_up (&sums->target[c], own.target[c]);
      nd_add_up (&sums->excess[c], own.excess[c]);
    }
}

/* An example's loss, and how fast it changes with each of its sums. */
struct Loss
{
  float value, by_squared, by_absolute, by_excess[3];
};

ND_INLINE Loss
loss_of (const NdExampleArguments &a, const NdPack *pack)
{
  const NdSums *sums = (const NdSums *) a.sums + blockIdx.y;
  const float pixels = (float) (a.width - 2 * a.margin) * (a.height - 2 * a.margin);
  const float share = 1 / (3 * pixels);

  if (a.loss == ND_LOSS_L1)
    return { sums->absolute * share, 0, share };
  if (a.loss == ND_LOSS_L2)
    return { sums->squared * share, share };

  const float floored = sums->squared * share + ERROR_FLOOR;
  const float grey = (sums->target[0] + sums->target[1] + sums->target[2]) * share;
  const float weight = pack->srgb ? 0 : LEVEL_WEIGHT / 3;
  Loss loss = { logf (floored), share / floored };
  for (int c = 0; c < 3; c++)
    {
      const float sigma = sqrtf (pack->shot * nd_max (sums->target[c] / pixels, 0) + pack->read);
      const float tolerance = (0.005f * grey + 0.04f * sigma + 1e-5f) * pixels;
      const float drift = sums->excess[c] / tolerance;

      loss.value += weight * log1pf (drift * drift);
      loss.by_excess[c] = weight * 2 * drift / ((1 + drift * drift) * tolerance);
    }
  return loss;
}

/* A thread for each pixel of the mosaic. Within the margin and in the channels that only pad, the
 * gradient keeps its zeros. */
ND_KERNEL (loss_backward, NdExampleArguments)
{
  const int x = nd_thread () % a.width;
  const int y = nd_thread () / a.width;
  const Slot slot = own_slot (a);
  const Loss loss = loss_of (a, &slot.example->pack);
  NdControl *control = (NdControl *) a.control;

  if (nd_thread () == 0)
    atomicAdd (&control->loss, loss.value / a.output.count);
  if (!counts (a, y, x))
    return;

  const Colour result = result_at (a, slot, y, x);
  const Colour seen = shown (slot.example, result.value);
  const Colour wanted = shown (slot.example, slot.target + 3 * (size_t) nd_thread ());
  float by_linear[3];
  for (int c = 0; c < 3; c++)
    {
      const float error = seen.value[c] - wanted.value[c];
      const float sign = (float) (error > 0) - (float) (error < 0);
      by_linear[c] = (2 * error * loss.by_squared + sign * loss.by_absolute) * seen.slope[c];
    }

  const float scale = control->loss_scale / a.output.count;
  for (int c = 0; c < 3; c++)
    {
      const float *column = slot.example->to_display + c;
      const float mixed =
          column[0] * by_linear[0] + column[3] * by_linear[1] + column[6] * by_linear[2];
      const float by_camera = (slot.example->pack.srgb ? by_linear[c] : mixed) + loss.by_excess[c];
      nd_store (a.output_gradient, a.output.half, output_index (a, y, x, c),
                scale * by_camera * result.slope[c]);
    }
}
