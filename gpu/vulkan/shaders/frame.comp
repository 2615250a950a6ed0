#version 450
/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The frame stage of net/stages/warp.h, and the finish after it.
 *
 * The picture's rows have no gaps and any length, so a workgroup takes a run of pixels wherever the
 * rows end, and gathers them into whole words.
 */

#include "tile.glsl"

#include "colour.glsl"
#include "pixels.glsl"
#include "stages.glsl"

const int THREADS = int (gl_WorkGroupSize.x * gl_WorkGroupSize.y);
const int TAPS = 6, BEFORE = 2;

layout (binding = 5) restrict readonly buffer Moves { vec2 moves[]; };

shared float channels[3 * THREADS];

vec2
find_place (ivec2 at)
{
  const Warp w = t.stages.warp;
  precise vec2 place = vec2 (w.x, w.y) + vec2 (at) * vec2 (w.step_x, w.step_y);

  if (w.columns == 0)
    return place;

  const vec2 points = place * vec2 (w.points_x, w.points_y);
  const ivec2 cell = max (ivec2 (min (points, vec2 (w.columns, w.rows) - 2.0)), 0);
  const vec2 part = points - vec2 (cell);
  const int above = cell.y * w.columns + cell.x;
  const vec2 left = mix (moves[above], moves[above + w.columns], part.y);
  const vec2 right = mix (moves[above + 1], moves[above + w.columns + 1], part.y);
  return place + mix (left, right, part.x).yx;
}

/* Across and down. */
vec2
tap_weights (int tap, vec2 fraction)
{
  const int ring = tap <= BEFORE ? BEFORE - tap : tap - BEFORE - 1;
  const vec2 f = tap <= BEFORE ? fraction : 1.0 - fraction;

  if (ring == 0)
    return ((13.0 / 11 * f - 453.0 / 209) * f - 3.0 / 209) * f + 1.0;
  return ((1.0 / 11 * f - 45.0 / 209) * f + 26.0 / 209) * f * (ring == 1 ? -6.0 : 1.0);
}

vec3
resample (vec2 place)
{
  const ivec2 first = ivec2 (floor (place)) - BEFORE;
  vec3 sum = vec3 (0);
  vec3 low = vec3 (3e38);
  vec3 high = -low;

  for (int j = 0; j < TAPS; j++)
    {
      vec3 row = vec3 (0);

      [[unroll]] for (int k = 0; k < TAPS; k++)
        {
          const vec3 tap = view_pixel (t.stages.detailed, first + ivec2 (k, j));

          row += tap_weights (k, fract (place)).x * tap;
          if (j / 2 == 1 && k / 2 == 1)
            {
              low = min (low, tap);
              high = max (high, tap);
            }
        }
      sum += tap_weights (j, fract (place)).y * row;
    }
  return clamp (sum, low - max (low, 0.0) / 16.0, high + max (high, 0.0) / 16.0);
}

/* The result lies on a level, where store () leaves it. */
vec3
dither (vec3 v, ivec2 at)
{
  const uint phase = uint (at.x) * 0xc13fa9a9u + uint (at.y) * 0x91e10da5u;
  return floor (clamp (v, 0.0, 1.0) * 255.0 + (float (phase >> 26) + 0.5) / 64.0) / 255.0;
}

void
main ()
{
  const int own = int (gl_LocalInvocationIndex);
  const int first = int (gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x) * THREADS;
  const int count = a.count.x * a.count.y;
  const int pixel = min (first + own, count - 1);
  const ivec2 at = ivec2 (pixel % a.count.x, pixel / a.count.x);
  const View source = t.stages.detailed;
  vec3 rgb = t.stages.framed != 0 ? resample (find_place (a.first + at))
                                  : view_pixel (source, ivec2 (source.x, source.y) + at);

  rgb = finish_pixel (rgb, 0);
  if (t.stages.dither != 0)
    rgb = dither (rgb, a.first + at);
  [[unroll]] for (int c = 0; c < 3; c++)
    channels[3 * own + c] = rgb[c];
  barrier ();

  if (4 * own < 3 * min (count - first, THREADS))
    store (3 * first / 4 + own, vec4 (THREE (channels, 4 * own), channels[4 * own + 3]));
}
