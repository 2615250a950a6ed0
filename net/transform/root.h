/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Square roots of samples, on which noise is about even, for C and CUDA alike. */

#pragma once

#include "net/pack.h"
#include "net/transform/form.h"

/* Known as u. */
ND_INLINE float
nd_root (const NdPack *p, const NdSample *s)
{
  const float v = s->gain * s->flat * s->x;
  const float root = sqrtf (nd_max (v + p->lift, 0.0f));
  return p->srgb ? v : root;
}

/* The noise of u. */
ND_INLINE float
nd_root_sigma (const NdPack *p, const NdSample *s)
{
  const float gain = s->gain * s->flat;
  const float light = nd_max (s->x, 0.0f);
  const float variance = (s->shot * (light + s->shot) + s->read) * s->excess;
  const float slope = 4.0f * (gain * light + p->lift + 1e-12f);
  const float sigma = gain * sqrtf (variance / (p->srgb ? 1.0f : slope));
  return !p->srgb && s->x >= ND_CLIPPED ? 0.0f : sigma;
}

/* The value on the sensor's scale, from a u and the network's correction to it. */
ND_INLINE float
nd_unroot (const NdPack *p, float base, float output, int colour)
{
  const float y = base + output * p->output_scale;
  const float linear = (y * fabsf (y) - p->lift) * (1.0f / nd_colour_gain (p, colour));
  return p->srgb ? y : linear;
}

/* A sample on the network's scale. */
typedef struct
{
  float u, sigma;
  float dy, dx;
  int32_t colour;
} NdRooted;

ND_INLINE NdRooted
nd_rooted (const NdPack *p, const NdSample *s)
{
  const NdRooted rooted = { p->input_scale * nd_root (p, s), p->sigma_scale * nd_root_sigma (p, s),
                            s->dy, s->dx, s->colour };
  return rooted;
}
