/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Takes a purple fringe from one pixel, for C and CUDA alike.
 *
 * A lens that focuses violet badly spills it from bright things over dark ones. So a pixel loses at
 * most what such a spill could have brought, and only what the dark thing lacks further from the
 * light: a purple thing is purple there too.
 */

#pragma once

#include "net/stages/detail.h"

/* What the pixels around say. */
typedef struct
{
  float dark;   /* the green up to which one is taken for the dark thing */
  float purple; /* the least that the dark thing has */
  float light;  /* the brightest green */
} NdSurround;

/* A bright pixel may be the light itself, which says nothing against the dark thing's colour. */
ND_INLINE void
nd_surround_add (NdSurround *s, NdPlace p, int x, int y)
{
  const float green = nd_plane_at (p, ND_PLANE_GREEN, x, y);

  s->purple = nd_min (s->purple, nd_plane_at (p, ND_PLANE_PURPLE, x, y)
                                     + 2.0f * nd_max (green - s->dark, 0.0f));
  s->light = nd_max (s->light, green);
}

ND_INLINE void
nd_remove_purple (const NdDetail *d, NdPlace p, float rgb[3])
{
  const int far_off = ND_DETAIL_REACH, aslant = 2 * ND_DETAIL_REACH / 3;
  const float glow = nd_plane_at (p, ND_PLANE_GLOW, 0, 0);
  const float purple = nd_plane_at (p, ND_PLANE_PURPLE, 0, 0);
  NdSurround s = { nd_max (rgb[1], glow), purple, nd_max (glow, 1e-6f) };

  nd_surround_add (&s, p, far_off, 0);
  nd_surround_add (&s, p, -far_off, 0);
  nd_surround_add (&s, p, 0, far_off);
  nd_surround_add (&s, p, 0, -far_off);
  nd_surround_add (&s, p, aslant, aslant);
  nd_surround_add (&s, p, aslant, -aslant);
  nd_surround_add (&s, p, -aslant, aslant);
  nd_surround_add (&s, p, -aslant, -aslant);

  /* The root gives the Gaussian glow the long tail of a real one. */
  const float spill =
      0.5f * sqrtf (nd_max (glow, 0.0f) * s.light) * nd_ramp (rgb[1] / s.light, 0.45f, 0.15f);
  const float fringe = nd_min (purple - s.purple, spill);

  rgb[0] -= nd_clamp (rgb[0] * d->gain[0] - rgb[1], 0.0f, fringe) * (1.0f / d->gain[0]);
  rgb[2] -= fringe * (1.0f / d->gain[2]);
}
