#version 450
/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Fills the detail stage's planes, as nd_detail_split () does. */

#include "tile.glsl"

#include "stages.glsl"

void
main ()
{
  ivec2 at;

  if (!locate (at))
    return;

  const vec3 rgb = view_pixel (t.stages.source, at);
  const float red = rgb.r * t.stages.detail.gain[0] - rgb.g;
  const float blue = rgb.b * t.stages.detail.gain[2] - rgb.g;

  floats[plane_index (LUMA, at)] = dot (THREE (t.stages.detail.luma, 0), rgb);
  floats[plane_index (TOP, at)] = max (max (rgb.r, rgb.g), rgb.b);
  floats[plane_index (GREEN, at)] = rgb.g;
  floats[plane_index (PURPLE, at)] = max (min (min (blue, blue + 3.0 * red), 3.0 * blue - red), 0.0);
  floats[plane_index (GLOW, at)] = min (rgb.g, 2.0) * ramp (rgb.g, 0.12, 0.32);
}
