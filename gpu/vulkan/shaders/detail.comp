#version 450
/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The detail stage's steps. purple.h, sharpen.h and grain.h in net/stages/ give the reasons. */

#include "tile.glsl"

#include "colour.glsl"
#include "stages.glsl"

const float WHITE = 0.93;

float
noise_variance (Sample s, vec2 noise, float light)
{
  return s.flat_gain * (noise.x * light + noise.y * s.flat_gain)
         * (t.stages.detail.srgb != 0 ? 4.0 * light + 0.006 : 1.0);
}

vec3
remove_purple (ivec2 at, vec3 rgb)
{
  const vec3 gain = THREE (t.stages.detail.gain, 0);
  const float glow = plane_at (GLOW, at);
  const float purple = plane_at (PURPLE, at);
  float least = purple;
  float light = max (glow, 1e-6);

  [[unroll]] for (int i = 0; i < 9; i++)
    if (i != 4)
      {
        const ivec2 near = at + ivec2 (i % 3 - 1, i / 3 - 1) * (i % 2 == 0 ? 2 * REACH / 3 : REACH);
        const float green = plane_at (GREEN, near);

        least = min (least, plane_at (PURPLE, near) + 2.0 * max (green - max (rgb.g, glow), 0.0));
        light = max (light, green);
      }

  const float spill = 0.5 * sqrt (max (glow, 0.0) * light) * ramp (rgb.g / light, 0.45, 0.15);
  const float fringe = min (purple - least, spill);
  return rgb - vec3 (clamp (rgb.r * gain.r - rgb.g, 0.0, fringe), 0, fringe) / gain;
}

struct Relief
{
  float low, high, valley, ridge, top;
};

void
add_relief (inout Relief r, ivec2 at, ivec2 away)
{
  const float here = plane_at (LUMA, at);
  const vec2 near = vec2 (plane_at (LUMA, at + away), plane_at (LUMA, at - away));
  const vec2 far = vec2 (plane_at (LUMA, at + 2 * away), plane_at (LUMA, at - 2 * away));

  r.low = min (r.low, min (near.x, near.y));
  r.high = max (r.high, max (near.x, near.y));
  r.valley = max (r.valley, min (far.x, far.y) - here);
  r.ridge = max (r.ridge, here - max (far.x, far.y));
  r.top = max (r.top, max (plane_at (TOP, at + 2 * away), plane_at (TOP, at - 2 * away)));
}

vec3
sharpen (ivec2 at, Sample s, vec2 noise, vec3 rgb)
{
  const float luma = plane_at (LUMA, at);
  const float once = plane_at (ONCE, at);
  const float twice = plane_at (TWICE, at);
  const float top = plane_at (TOP, at);
  const float h1 = luma - once;
  const float h2 = h1 - (once - twice);
  const vec3 h = vec3 (h1, h2, h2 - (once - twice) + (twice - plane_at (THRICE, at)));
  Relief r = Relief (luma, luma, 0, 0, top);

  add_relief (r, at, ivec2 (1, 0));
  add_relief (r, at, ivec2 (0, 1));
  add_relief (r, at, ivec2 (1, 1));
  add_relief (r, at, ivec2 (1, -1));

  const float light = max (once, 0.0);
  const float variance = noise_variance (s, noise, light) + (4e-6 * light * light + 1e-14);
  const float range = r.high - r.low;
  const float contrast = range * range;
  const float faint = contrast / (contrast + t.stages.detail.faint * variance);
  const float clear = contrast / (contrast + t.stages.detail.clear * variance);
  const float wanted =
      faint * dot (vec3 (1.02, 3.59, -3.79), h) + clear * dot (vec3 (0.31, -5.18, 10.31), h);

  const float lowest = max (r.low - 3.0 * r.valley, min (r.low, 0.55 * r.low));
  const float highest = min (r.high + 4.5 * r.ridge, max (luma * WHITE / max (top, 1e-6), luma));
  const float change = (min (max (luma + t.stages.detail.amount * wanted, lowest), highest) - luma)
                       * ramp (r.top, WHITE, 0.8);

  const float doubt = 0.2 * sqrt (variance) + 0.16 * range;
  const float share = change / (max (luma, 0.0) + doubt);
  return rgb + share * (max (rgb, 0.0) + doubt * THREE (t.stages.detail.grey, 0));
}

float
result_at (ivec2 at, int colour)
{
  return floats[view_index (t.stages.source, at) + colour];
}

/* `moved` is across, then down. */
float
grain_seen (ivec2 at, int colour, vec2 moved)
{
  if (moved == vec2 (0))
    return result_at (at, colour);

  const vec2 away = clamp (moved, 1 - REACH, REACH - 1) + (REACH - 1);
  const ivec2 first = at + ivec2 (away) - (REACH - 1);
  const vec2 rows =
      mix (vec2 (result_at (first, colour), result_at (first + ivec2 (0, 1), colour)),
           vec2 (result_at (first + ivec2 (1, 0), colour), result_at (first + 1, colour)),
           fract (away.x));
  return mix (rows.x, rows.y, fract (away.y));
}

float
grain_residual (Sample s, vec2 noise, float seen)
{
  const float level = s.x * s.flat_gain;
  const float value = t.stages.detail.srgb != 0 ? srgb_decode (vec3 (level)).x : level;
  const float most = 3.0 * sqrt (excess (s.x) * noise_variance (s, noise, max (seen, noise.x)));

  return s.gain * clamp (value - seen, -most, most);
}

void
main ()
{
  const uint steps = t.stages.detail.steps;
  ivec2 at;

  if (!locate (at))
    return;

  const ivec2 in_tile = at - ivec2 (t.stages.x, t.stages.y);
  const vec2 pair = load_values (ivec2 (in_tile.x & ~1, in_tile.y));
  const Sample s = place (in_tile, (in_tile.x & 1) == 0 ? pair.x : pair.y);
  const vec2 noise = noise_at (in_tile);
  vec3 rgb = view_pixel (t.stages.source, at);

  if ((steps & PURPLE_STEP) != 0)
    rgb = remove_purple (at, rgb);
  if ((steps & SHARPEN_STEP) != 0)
    rgb = sharpen (at, s, noise, rgb);
  if ((steps & HIGHLIGHTS_STEP) != 0)
    {
      const vec3 wb = THREE (t.stages.detail.wb, 0);
      rgb = repair_highlights (rgb / s.flat_gain, rgb * wb) / wb;
    }
  if ((steps & GRAIN_STEP) != 0)
    rgb += THREE (t.stages.detail.grain, 0)
           * grain_residual (s, noise, grain_seen (at, s.colour, shift (s, in_tile).yx));

  const int index = view_index (t.stages.detailed, at);
  [[unroll]] for (int c = 0; c < 3; c++)
    floats[index + c] = rgb[c];
}
