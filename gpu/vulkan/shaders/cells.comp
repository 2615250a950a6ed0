#version 450
/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The means of what denoising took, as net/stages/noise.h has them. A thread has one cell. */

#include "tile.glsl"

#include "colour.glsl"
#include "stages.glsl"

#include "residual.glsl"

void
main ()
{
  const View v = t.stages.source;
  vec3 sums = vec3 (0);
  ivec2 cell;

  if (!locate (cell))
    return;

  const ivec2 first = max (CELL * cell, ivec2 (v.x, v.y));
  const ivec2 end = min (CELL * cell + CELL, ivec2 (v.x + v.width, v.y + v.height));
  for (int y = first.y; y < end.y; y++)
    for (int x = first.x; x < end.x; x++)
      {
        const ivec2 in_tile = ivec2 (x - t.stages.x, y - t.stages.y);
        const Sample s = sample_at (in_tile);

        sums += vec3 (equal (ivec3 (0, 1, 2), ivec3 (s.colour)))
                * noise_taken (s, noise_at (in_tile), grain_seen (ivec2 (x, y), s));
      }
  [[unroll]] for (int c = 0; c < 3; c++)
    floats[plane_index (CELLS, CELL * cell) + c] = sums[c] * t.stages.detail.share[c];
}
