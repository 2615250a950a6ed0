/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Takes a purple fringe from one pixel, for C and CUDA alike.
 *
 * A lens that focuses violet badly spills it from bright things over dark ones. So a pixel loses at
 * most what such a spill could have brought, and only what the dark thing lacks further from the
 * light: a purple thing is purple there too.
 */

#pragma once

#include "net/stages/detail.h"

/* The purple that the pixels at ±(x, y) vouch for. A brighter one may be the light itself, which
 * says nothing against the dark thing's colour. */
ND_INLINE float
nd_purple_seen (NdPlace p, int x, int y)
{
  const float green = nd_plane_at (p, ND_PLANE_GREEN, 0, 0);

  return nd_min (nd_plane_at (p, ND_PLANE_PURPLE, x, y)
                     + 2.0f * nd_max (nd_plane_at (p, ND_PLANE_GREEN, x, y) - green, 0.0f),
                 nd_plane_at (p, ND_PLANE_PURPLE, -x, -y)
                     + 2.0f * nd_max (nd_plane_at (p, ND_PLANE_GREEN, -x, -y) - green, 0.0f));
}

ND_INLINE void
nd_remove_purple (const NdDetail *d, NdPlace p, float rgb[3])
{
  const int far = ND_DETAIL_REACH, aslant = 2 * ND_DETAIL_REACH / 3;
  const float own =
      nd_min (nd_min (nd_purple_seen (p, far, 0), nd_purple_seen (p, 0, far)),
              nd_min (nd_purple_seen (p, aslant, aslant), nd_purple_seen (p, aslant, -aslant)));
  const float spill = 2.0f * (nd_plane_at (p, ND_PLANE_GLOW, 0, 0) - nd_max (rgb[1], 0.0f));
  const float fringe = nd_max (nd_min (nd_plane_at (p, ND_PLANE_PURPLE, 0, 0) - own, spill), 0.0f);

  rgb[0] -= nd_clamp (rgb[0] - rgb[1] / d->gain[0], 0.0f, fringe / d->gain[0]);
  rgb[2] -= fringe / d->gain[2];
}
