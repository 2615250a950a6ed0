/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The grain of one pixel, for C and CUDA alike.
 *
 * What the network took from a sample is that sample less the result in its colour. Balanced and
 * given to all three colours, it is a grey grain that holds the texture which went with the noise.
 */

#pragma once

#include "net/finish.h"
#include "net/stages/detail.h"

/* The result's colour at the place that a shifted sample recorded. */
ND_INLINE float
nd_grain_shifted (const NdView *result, int x, int y, const NdSample *s)
{
  const float most = ND_MAX_SHIFT;
  const float dx = nd_clamp (s->dx, -most, most) + most, dy = nd_clamp (s->dy, -most, most) + most;
  const int left = x + (int) dx - (int) most, top = y + (int) dy - (int) most;
  const float across = dx - (float) (int) dx, down = dy - (float) (int) dy;
  float rows[2];

  for (int j = 0; j < 2; j++)
    {
      const float first = nd_view_at (result, left, top + j)[s->colour];
      rows[j] = first + across * (nd_view_at (result, left + 1, top + j)[s->colour] - first);
    }
  return rows[0] + down * (rows[1] - rows[0]);
}

/* The linear result at the place and in the colour of the sample at x, y. `own` is that pixel's. */
ND_INLINE float
nd_grain_seen (const NdView *result, int x, int y, const NdSample *s, const float own[3])
{
  return s->dx == 0.0f && s->dy == 0.0f ? own[s->colour] : nd_grain_shifted (result, x, y, s);
}

/* Balanced, and at most so many sigmas of the noise. */
ND_INLINE float
nd_residual (const NdDetail *d, const NdSample *s, float seen, float sigmas)
{
  const float sample = d->srgb ? nd_srgb_decode (s->x * s->flat) : s->x * s->flat;
  const float most = sigmas * sqrtf (s->excess * nd_detail_variance (d, s, nd_max (seen, s->shot)));

  return s->gain * nd_clamp (sample - seen, -most, most);
}

/* More than noise could give is a bad pixel, or the interpolation's error at an edge. */
ND_INLINE float
nd_grain_residual (const NdDetail *d, const NdSample *s, float seen)
{
  return nd_residual (d, s, seen, 3.0f);
}
