/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Capture sharpening of one pixel, for C and CUDA alike.
 *
 * If H takes the lens's blur from a picture, 1 + H + H² + H³ + ... undoes that blur. Three terms
 * with fitted weights do as well as twenty rounds of Richardson and Lucy's method, and reach a
 * tenth as far. The weights follow the contrast around the pixel, measured against the noise.
 */

#pragma once

#include "net/stages/detail.h"

/* Where the repair of highlights begins. No channel is pushed past it. */
#define ND_SHARPEN_WHITE 0.93f

typedef struct
{
  float low, high;     /* of the 3×3 pixels */
  float valley, ridge; /* how far the pixel lies under or over both sides, along some line */
  float top;           /* the largest channel nearby */
} NdRelief;

ND_INLINE void
nd_relief_add (NdRelief *r, NdPlace p, int x, int y)
{
  const float here = nd_plane_at (p, ND_PLANE_LUMA, 0, 0);
  const float a = nd_plane_at (p, ND_PLANE_LUMA, x, y);
  const float b = nd_plane_at (p, ND_PLANE_LUMA, -x, -y);
  const float far_a = nd_plane_at (p, ND_PLANE_LUMA, 2 * x, 2 * y);
  const float far_b = nd_plane_at (p, ND_PLANE_LUMA, -2 * x, -2 * y);

  r->low = nd_min (r->low, nd_min (a, b));
  r->high = nd_max (r->high, nd_max (a, b));
  r->valley = nd_max (r->valley, nd_min (far_a, far_b) - here);
  r->ridge = nd_max (r->ridge, here - nd_max (far_a, far_b));
  r->top = nd_max (r->top, nd_max (nd_plane_at (p, ND_PLANE_TOP, 2 * x, 2 * y),
                                   nd_plane_at (p, ND_PLANE_TOP, -2 * x, -2 * y)));
}

/* The pixel's sample says how noisy it was. */
ND_INLINE void
nd_sharpen (const NdDetail *d, NdPlace p, const NdSample *s, float rgb[3])
{
  const float luma = nd_plane_at (p, ND_PLANE_LUMA, 0, 0);
  const float once = nd_plane_at (p, ND_PLANE_ONCE, 0, 0);
  const float twice = nd_plane_at (p, ND_PLANE_TWICE, 0, 0);
  const float top = nd_plane_at (p, ND_PLANE_TOP, 0, 0);
  const float h1 = luma - once;
  const float h2 = h1 - (once - twice);
  const float h3 = h2 - (once - twice) + (twice - nd_plane_at (p, ND_PLANE_THRICE, 0, 0));
  NdRelief r = { luma, luma, 0, 0, top };

  nd_relief_add (&r, p, 1, 0);
  nd_relief_add (&r, p, 0, 1);
  nd_relief_add (&r, p, 1, 1);
  nd_relief_add (&r, p, 1, -1);

  /* The second term stands for the network's own errors, which remain without any noise. */
  const float light = nd_max (once, 0.0f);
  const float variance = nd_detail_variance (d, s, light) + (4e-6f * light * light + 1e-14f);
  const float range = r.high - r.low, contrast = range * range;
  const float faint = contrast / (contrast + d->faint * variance);
  const float clear = contrast / (contrast + d->clear * variance);
  const float wanted = faint * (1.02f * h1 + 3.59f * h2 - 3.79f * h3)
                       + clear * (0.31f * h1 - 5.18f * h2 + 10.31f * h3);

  /* Only a line or a spot may leave its neighbours' range. The slope of an edge or of a star has
   * neither valley nor ridge, so it steepens and gets no halo. */
  const float lowest = nd_max (r.low - 3.0f * r.valley, nd_min (r.low, 0.55f * r.low));
  const float highest = nd_min (r.high + 4.5f * r.ridge,
                                nd_max (luma * ND_SHARPEN_WHITE / nd_max (top, 1e-6f), luma));
  /* A clipped edge is steeper than the lens made it, and would turn jagged. */
  const float change = (nd_clamp (luma + d->amount * wanted, lowest, highest) - luma)
                       * nd_ramp (r.top, ND_SHARPEN_WHITE, 0.8f);

  /* The pixel keeps its colour as far as noise and a strong edge let that be known. */
  const float doubt = 0.2f * sqrtf (variance) + 0.16f * range;
  const float share = change / (nd_max (luma, 0.0f) + doubt);
  for (int c = 0; c < 3; c++)
    rgb[c] += share * (nd_max (rgb[c], 0.0f) + doubt * d->grey[c]);
}
