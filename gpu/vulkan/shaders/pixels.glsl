/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Stores finished pixels, four channels at a time. */

const int DEPTH_16 = 0, DEPTH_8 = 1;

layout (binding = 4) restrict writeonly buffer Bytes { uint bytes[]; };
layout (binding = 4) restrict writeonly buffer Shorts { uvec2 shorts[]; };
layout (binding = 4) restrict writeonly buffer Singles { vec4 singles[]; };

uvec4
quantise (vec4 v, float top)
{
  return uvec4 (clamp (v, 0.0, 1.0) * top + 0.5);
}

/* `index` counts four channels. */
void
store (int index, vec4 v)
{
  if (t.finish.depth == DEPTH_16)
    {
      const uvec4 q = quantise (v, 65535.0);
      shorts[index] = q.xz | q.yw << 16;
    }
  else if (t.finish.depth == DEPTH_8)
    {
      const uvec4 q = quantise (v, 255.0);
      bytes[index] = q.x | q.y << 8 | q.z << 16 | q.w << 24;
    }
  else
    singles[index] = v;
}
