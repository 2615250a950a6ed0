#version 450
/* SPDX-License-Identifier: GPL-3.0-or-later */
/* One of nd_detail_blurs: down into shared memory, and from there across. */

#include "tile.glsl"

#include "stages.glsl"

const int TAPS = 4; /* on each side, at most two pixels apart */
const int WIDTH = int (gl_WorkGroupSize.x);

shared float columns[gl_WorkGroupSize.y][WIDTH + 4 * TAPS];

/* `sides` are the sums of the taps that lie equally far out. */
float
weigh (float centre, vec4 sides, ivec2 at)
{
  const vec2 away = vec2 (at) - vec2 (t.stages.detail.centre_x, t.stages.detail.centre_y);
  const float lens = t.stages.detail.falloff
                     + t.stages.detail.rise * min (dot (away, away) * t.stages.detail.to_corner, 1.0);
  const float w1 = a.falloff > 0.0 ? a.falloff : lens;
  const float w2 = (w1 * w1) * (w1 * w1);
  const vec4 weights = vec4 (w1, w2, w2 * w2 * w1, (w2 * w2) * (w2 * w2));

  return (centre + dot (weights, sides)) / (1.0 + dot (weights, vec4 (2)));
}

void
main ()
{
  const ivec2 own = ivec2 (gl_LocalInvocationID.xy);
  const int reach = TAPS * a.spacing;
  ivec2 at;
  const bool inside = locate (at);
  vec4 sides;

  for (int column = own.x; column < WIDTH + 2 * reach; column += WIDTH)
    {
      const ivec2 tap = min (at + ivec2 (column - own.x - reach, 0),
                             a.first + a.count + ivec2 (reach - 1, -1));

      [[unroll]] for (int i = 1; i <= TAPS; i++)
        sides[i - 1] = plane_at (a.from, tap - ivec2 (0, i * a.spacing))
                       + plane_at (a.from, tap + ivec2 (0, i * a.spacing));
      columns[own.y][column] = weigh (plane_at (a.from, tap), sides, tap);
    }
  barrier ();
  if (!inside)
    return;

  const int centre = own.x + reach;
  [[unroll]] for (int i = 1; i <= TAPS; i++)
    sides[i - 1] = columns[own.y][centre - i * a.spacing] + columns[own.y][centre + i * a.spacing];
  floats[plane_index (a.to, at)] = weigh (columns[own.y][centre], sides, at);
}
