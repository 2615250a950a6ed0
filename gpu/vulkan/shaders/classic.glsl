/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The pre-demosaic of net/transform/classic.h, on the plane that balance.comp writes. */

const float CLASSIC_OFFSET = 0.5;

float
classic_green (int p, int stride)
{
  const vec2 before = vec2 (floats[p - 1], floats[p - stride]);
  const vec2 after = vec2 (floats[p + 1], floats[p + stride]);
  const vec2 curve = 2.0 * floats[p] - vec2 (floats[p - 2], floats[p - 2 * stride])
                     - vec2 (floats[p + 2], floats[p + 2 * stride]);
  const vec2 along = (4.0 * (before + after) + curve) / 8.0;
  const vec2 cost = abs (after - before) / 2.0 + abs (curve) / 4.0;

  return mix (along.y, along.x, cost.y / (cost.x + cost.y + 1e-9));
}

float
classic_chroma (int p, int offset, int stride)
{
  return (floats[p - offset] - classic_green (p - offset, stride) + floats[p + offset]
          - classic_green (p + offset, stride))
         / 2.0;
}

vec3
classic_pixel (ivec2 at)
{
  const int p = sample_index (at);
  const int stride = t.width + 2 * t.halo;
  const int site = site_of (at);
  const bool green = site == 1 || site == 2;
  const vec2 chroma = vec2 (classic_chroma (p, green ? 1 : stride + 1, stride),
                            classic_chroma (p, green ? stride : stride - 1, stride));
  vec3 rgb = floats[p] + vec3 (chroma.x, 0, chroma.y);

  if (!green)
    {
      rgb.g = classic_green (p, stride);
      rgb.rb = vec2 (floats[p], rgb.g + (chroma.x + chroma.y) / 2.0);
    }
  return (site < 2 ? rgb : rgb.bgr) / t.pack.gain.xyw;
}
