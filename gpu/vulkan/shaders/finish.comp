#version 450
/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From a graph's output to pixels. A thread has four in a row: whole words at any depth. */

#include "tile.glsl"

#include "classic.glsl"
#include "colour.glsl"
#include "pixels.glsl"

/* The two pixels from an even column on. */
void
unpack_pair (ivec2 at, out vec3 left, out vec3 right)
{
  const uvec4 low = tensors[tensor_index (at >> 1)];
  const uvec4 high = tensors[tensor_index (at >> 1) + 1];
  const bool upper = (at.y & 1) == 0;
  const uvec3 words = upper ? uvec3 (low.xz, high.x) : uvec3 (low.yw, high.y);
  const mat2x3 outputs = transpose (
      mat3x2 (unpackHalf2x16 (words.r), unpackHalf2x16 (words.g), unpackHalf2x16 (words.b)));
  Sample s[4];
  vec3 results[2];

  load_quad (at >> 1, s);
  const vec4 u = vec4 (root (s[0]), root (s[1]), root (s[2]), root (s[3]));
  [[unroll]] for (int i = 0; i < 2; i++)
    {
      const vec3 base = TRANSFORM == MASKED ? vec3 (upper ? u[i] : u[2 + i])
                                            : vec3 (u.x, (u.y + u.z) / 2.0, u.w);
      const vec3 y = base + outputs[i] * t.pack.output_scale;
      const vec3 result = t.pack.srgb != 0 ? y : (y * abs (y) - t.pack.lift) / t.pack.gain.xyw;

      results[i] = t.guide.grey != 0 ? result.ggg : result;
    }
  left = results[0];
  right = results[1];
}

vec3
unpack_classic (ivec2 at)
{
  if (a.row == 0)
    return classic_pixel (at);

  const uvec4 words = tensors[tensor_index (at)];
  return vec3 (unpackHalf2x16 (words.x), unpackHalf2x16 (words.y).x) + CLASSIC_OFFSET;
}

void
main ()
{
  ivec2 at;
  vec3 rgb[4];

  if (!locate (at))
    return;
  at.x *= 4;

  if (TRANSFORM == CLASSIC)
    [[unroll]] for (int i = 0; i < 4; i++)
      rgb[i] = unpack_classic (at + ivec2 (i, 0));
  else
    [[unroll]] for (int i = 0; i < 4; i += 2)
      unpack_pair (at + ivec2 (i, 0), rgb[i], rgb[i + 1]);

  const int index = 3 * (at.y * t.width + at.x);
  [[unroll]] for (int i = 0; i < 4; i++)
    rgb[i] = finish_pixel (rgb[i], index + 3 * i);
  if (a.keeps != 0)
    {
      [[unroll]] for (int i = 0; i < 12; i++)
        floats[t.kept + index + i] = rgb[i / 3][i % 3];
      return;
    }
  store (index / 4, vec4 (rgb[0], rgb[1].r));
  store (index / 4 + 1, vec4 (rgb[1].gb, rgb[2].rg));
  store (index / 4 + 2, vec4 (rgb[2].b, rgb[3]));
}
