/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the network took from a sample, as in grain.h and noise.h of net/stages/. */

const int MAX_SHIFT = 6, CELL = 4, BOX = 4;

float
noise_variance (Sample s, vec2 noise, float light)
{
  return s.flat_gain * (noise.x * light + noise.y * s.flat_gain)
         * (t.stages.detail.srgb != 0 ? 4.0 * light + 0.006 : 1.0);
}

Sample
sample_at (ivec2 in_tile)
{
  const vec2 pair = load_values (ivec2 (in_tile.x & ~1, in_tile.y));
  return place (in_tile, (in_tile.x & 1) == 0 ? pair.x : pair.y);
}

float
result_at (ivec2 at, int colour)
{
  return floats[view_index (t.stages.source, at) + colour];
}

float
grain_seen (ivec2 at, Sample s)
{
  const vec2 moved = shift (s, at - ivec2 (t.stages.x, t.stages.y)).yx;
  const int colour = s.colour;

  if (moved == vec2 (0))
    return result_at (at, colour);

  const vec2 away = clamp (moved, -MAX_SHIFT, MAX_SHIFT) + MAX_SHIFT;
  const ivec2 first = at + ivec2 (away) - MAX_SHIFT;
  const vec2 rows =
      mix (vec2 (result_at (first, colour), result_at (first + ivec2 (0, 1), colour)),
           vec2 (result_at (first + ivec2 (1, 0), colour), result_at (first + 1, colour)),
           fract (away.x));
  return mix (rows.x, rows.y, fract (away.y));
}

float
residual (Sample s, vec2 noise, float seen, float sigmas)
{
  const float level = s.x * s.flat_gain;
  const float value = t.stages.detail.srgb != 0 ? srgb_decode (vec3 (level)).x : level;
  const float most = sigmas * sqrt (excess (s.x) * noise_variance (s, noise, max (seen, noise.x)));

  return s.gain * clamp (value - seen, -most, most);
}

float
noise_taken (Sample s, vec2 noise, float seen)
{
  return residual (s, noise, seen, 4.0) / sqrt (s.gain * max (seen, 0.0) + t.stages.detail.lift);
}
