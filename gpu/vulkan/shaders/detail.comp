#version 450
/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The detail stage's steps. The headers in net/stages/ give the reasons. */

#include "tile.glsl"

#include "colour.glsl"
#include "stages.glsl"

#include "residual.glsl"

const float WHITE = 0.93;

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

vec3
noise_weights (int phase)
{
  const vec2 sides = max (vec2 (BOX - phase, BOX + phase + 1 - CELL), 0.0) / (2 * BOX + 1);
  return vec3 (sides.x, 1.0 - sides.x - sides.y, sides.y);
}

vec3
noise_left (ivec2 at, int colour, float taken)
{
  const vec3 gain = THREE (t.stages.detail.gain, 0);
  const ivec2 phase = at % CELL;
  const vec3 columns = noise_weights (phase.x), rows = noise_weights (phase.y);
  vec3 means = vec3 (0);

  [[unroll]] for (int i = 0; i < 9; i++)
    {
      const int index = plane_index (CELLS, at - phase + CELL * ivec2 (i % 3 - 1, i / 3 - 1));
      means += columns[i % 3] * rows[i / 3] * THREE (floats, index);
    }

  const float fine = taken - (colour == 0 ? means.r : colour == 1 ? means.g : means.b);
  return t.stages.detail.spread / gain * (means + fine)
         * sqrt (gain * max (view_pixel (t.stages.source, at), 0.0) + t.stages.detail.lift);
}

void
main ()
{
  const uint steps = t.stages.detail.steps;
  ivec2 at;

  if (!locate (at))
    return;

  const ivec2 in_tile = at - ivec2 (t.stages.x, t.stages.y);
  const Sample s = sample_at (in_tile);
  const vec2 noise = noise_at (in_tile);
  const float seen = (steps & (NOISE_STEP | GRAIN_STEP)) != 0 ? grain_seen (at, s) : 0.0;
  vec3 rgb = view_pixel (t.stages.source, at);

  if ((steps & PURPLE_STEP) != 0)
    rgb = remove_purple (at, rgb);
  if ((steps & SHARPEN_STEP) != 0)
    rgb = sharpen (at, s, noise, rgb);
  if ((steps & NOISE_STEP) != 0)
    rgb += noise_left (at, s.colour, noise_taken (s, noise, seen));
  if ((steps & HIGHLIGHTS_STEP) != 0)
    {
      const vec3 wb = THREE (t.stages.detail.wb, 0);
      rgb = repair_highlights (rgb / s.flat_gain, rgb * wb) / wb;
    }
  if ((steps & GRAIN_STEP) != 0)
    rgb += THREE (t.stages.detail.grain, 0) * residual (s, noise, seen, 3.0);

  const int index = view_index (t.stages.detailed, at);
  [[unroll]] for (int c = 0; c < 3; c++)
    floats[index + c] = rgb[c];
}
