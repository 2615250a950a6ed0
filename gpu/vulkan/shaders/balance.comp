#version 450
/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The plane of floats that the classic transform works on. A thread has a quad. */

#include "tile.glsl"

void
main ()
{
  ivec2 quad;
  Sample s[4];

  if (!locate (quad))
    return;
  load_quad (quad, s);
  [[unroll]] for (int site = 0; site < 4; site++)
    floats[sample_index (2 * quad + ivec2 (site & 1, site >> 1))] =
        s[site].x * s[site].flat_gain * s[site].gain;
}
