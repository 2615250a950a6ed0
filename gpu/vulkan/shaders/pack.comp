#version 450
/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From samples to a graph's input, for each transform. A thread has one of its pixels. */

#include "tile.glsl"

#include "classic.glsl"
#include "halves.glsl"

const float CLIPPED = 0.999999;

float
root_sigma (Sample s, ivec2 at)
{
  const float gain = s.gain * s.flat_gain;
  const float light = max (s.x, 0.0);
  const vec2 noise = noise_at (at);
  const float variance = (noise.x * (light + noise.x) + noise.y) * excess (s.x);

  if (t.pack.srgb != 0)
    return gain * sqrt (variance);
  return s.x >= CLIPPED ? 0.0
                        : gain * sqrt (variance / (4.0 * (gain * light + t.pack.lift + 1e-12)));
}

void
store (int index, vec4 low, vec4 high)
{
  tensors[index] = uvec4 (pack_halves (low.xy), pack_halves (low.zw), pack_halves (high.xy),
                          pack_halves (high.zw));
}

void
pack_quad (ivec2 quad, int index)
{
  Sample s[4];
  vec4 u, sigma, down, across;
  ivec4 colours;

  load_quad (quad, s);
  [[unroll]] for (int site = 0; site < 4; site++)
    {
      const ivec2 at = 2 * quad + ivec2 (site & 1, site >> 1);
      const vec2 moved = TRANSFORM == PACKED ? vec2 (0) : shift (s[site], at);

      u[site] = t.pack.input_scale * root (s[site]);
      sigma[site] = t.pack.sigma_scale * root_sigma (s[site], at);
      down[site] = u[site] * moved.x;
      across[site] = u[site] * moved.y;
      colours[site] = s[site].colour;
    }

  if (TRANSFORM == MASKED)
    {
      store (index, u * vec4 (equal (colours, ivec4 (0))), u * vec4 (equal (colours, ivec4 (1))));
      store (index + 1, u * vec4 (equal (colours, ivec4 (2))), sigma);
      store (index + a.plane, down, across);
      tensors[index + a.plane + 1] = uvec4 (0);
    }
  else
    {
      store (index, u, sigma);
      store (index + 1, down, across);
    }
}

void
main ()
{
  ivec2 at;

  if (!locate (at))
    return;
  if (TRANSFORM == CLASSIC)
    {
      store (tensor_index (at), vec4 (classic_pixel (at) - CLASSIC_OFFSET, 0), vec4 (0));
      tensors[tensor_index (at) + 1] = uvec4 (0);
    }
  else
    pack_quad (at, tensor_index (at));
}
