/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the stages' shaders share, as in net/stages/detail.h. Coordinates are the mosaic's. */

const uint PURPLE_STEP = 1, SHARPEN_STEP = 2, GRAIN_STEP = 4, HIGHLIGHTS_STEP = 8, NOISE_STEP = 16;
const int LUMA = 0, ONCE = 1, TWICE = 2, THRICE = 3, TOP = 4, GREEN = 5, PURPLE = 6, GLOW = 7;
const int CELLS = 8;
const int REACH = 12;

/* Beyond its edges, a view repeats them. */
int
view_index (View v, ivec2 at)
{
  at = clamp (at - ivec2 (v.x, v.y), ivec2 (0), ivec2 (v.width, v.height) - 1);
  return v.start + at.y * v.stride + 3 * at.x;
}

vec3
view_pixel (View v, ivec2 at)
{
  const int index = view_index (v, at);
  return THREE (floats, index);
}

int
plane_index (int plane, ivec2 at)
{
  const View v = t.stages.planes;
  return v.start + (plane * v.height + at.y - v.y) * v.stride + at.x - v.x;
}

float
plane_at (int plane, ivec2 at)
{
  return floats[plane_index (plane, at)];
}

float
ramp (float v, float from, float to)
{
  return clamp ((v - from) * (1.0 / (to - from)), 0.0, 1.0);
}
