/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Adam on fp32 master weights, with a loss scale that follows the gradients. */

#pragma once

#include "gpu/cudnn/batch.cuh"
#include "gpu/cudnn/train/arguments.h"

constexpr int STREAK_TO_DOUBLE = 500;
constexpr float LEAST_SCALE = 0x1p-10f;
constexpr float MOST_SCALE = 0x1p24f;

enum
{
  WEIGHTS,
  MEAN,
  VARIANCE,
  GRADIENT,
};

/* Joins cuDNN's gradients to those that the epilogues summed, and takes the scale out. The grid may
 * have any width. */
ND_KERNEL (adam_gather, NdAdamArguments)
{
  NdControl *control = (NdControl *) a.control;
  float *gradient = (float *) a.parts[GRADIENT];
  float squares = 0;

  for (uint32_t i = nd_thread (); i < a.count; i += gridDim.x * ND_KERNEL_THREADS)
    {
      const float scaled =
          gradient[i] + nd_load (a.gradient, a.half, ((const uint32_t *) a.places)[i]);
      const float value = scaled / control->loss_scale;
      gradient[i] = value;
      squares += value * value;
    }
  nd_add_up (&control->squares, squares);
}

ND_KERNEL (adam_update, NdAdamArguments)
{
  const NdControl *control = (const NdControl *) a.control;
  const uint32_t i = nd_thread ();
  if (i >= a.count || !isfinite (control->squares))
    return;

  const float norm = sqrtf (control->squares);
  const float shortening = a.max_norm > 0 && norm > a.max_norm ? a.max_norm / norm : 1;
  const float gradient = shortening * ((const float *) a.parts[GRADIENT])[i];
  const float mean = a.beta1 * ((float *) a.parts[MEAN])[i] + (1 - a.beta1) * gradient;
  const float variance =
      a.beta2 * ((float *) a.parts[VARIANCE])[i] + (1 - a.beta2) * gradient * gradient;
  const float steps = control->steps + 1;
  const float spread = sqrtf (variance / (1 - powf (a.beta2, steps))) + a.epsilon;

  ((float *) a.parts[MEAN])[i] = mean;
  ((float *) a.parts[VARIANCE])[i] = variance;
  ((float *) a.parts[WEIGHTS])[i] -= a.rate * mean / (1 - powf (a.beta1, steps)) / spread;
}

ND_KERNEL (adam_publish, NdAdamArguments)
{
  const uint32_t i = nd_thread ();

  if (i < a.count)
    nd_store (a.working, a.half, ((const uint32_t *) a.places)[i],
              ((const float *) a.parts[WEIGHTS])[i]);
}

/* Ends the step. */
ND_KERNEL (adam_settle, NdAdamArguments)
{
  NdControl *c = (NdControl *) a.control;
  if (nd_thread () > 0)
    return;

  const bool taken = isfinite (c->squares);
  c->steps += taken;
  c->skipped += !taken;
  c->streak++;
  c->last_scale = c->loss_scale;
  if (a.half && (!taken || c->streak >= STREAK_TO_DOUBLE))
    {
      c->loss_scale = nd_clamp (c->loss_scale * (taken ? 2 : 0.5f), LEAST_SCALE, MOST_SCALE);
      c->streak = 0;
    }
  if (isfinite (c->loss))
    {
      c->loss_sum += c->loss;
      c->losses++;
    }
  c->loss = c->squares = 0;
}
