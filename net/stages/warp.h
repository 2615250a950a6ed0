/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The frame stage's arithmetic for one pixel, for C and CUDA alike.
 *
 * nd_warp_locate () finds a pixel of the picture in the mosaic. Along each axis, its taps start at
 * floor (place) - ND_WARP_BEFORE, are held to the input's edges, and weigh nd_warp_weight () of the
 * place's fraction. nd_warp_limit () then holds each colour's sum near the four nearest pixels.
 */

#pragma once

#include "net/inline.h"

#define ND_WARP_TAPS 6
#define ND_WARP_BEFORE 2

/* Pixel centres are whole numbers. */
typedef struct
{
  float x, y;           /* where the picture's first pixel would lie behind a perfect lens */
  float step_x, step_y; /* the mosaic's pixels for each of the picture's */
  /* The lens moves a place by dy and dx. They are given at points of the mosaic, at least 2×2, the
   * first of which is its first pixel. Both counts are 0 without distortion. */
  int32_t columns, rows;
  float points_x, points_y; /* for each pixel */
} NdWarp;

/* `moves` is [rows][columns][2], or NULL. */
ND_INLINE void
nd_warp_locate (const NdWarp *warp, const float *moves, int x, int y, float *place_x,
                float *place_y)
{
  *place_x = warp->x + (float) x * warp->step_x;
  *place_y = warp->y + (float) y * warp->step_y;
  if (!moves)
    return;

  const float u = *place_x * warp->points_x, v = *place_y * warp->points_y;
  const int column = (int) nd_min (u, (float) (warp->columns - 2));
  const int row = (int) nd_min (v, (float) (warp->rows - 2));
  const int above = 2 * (row * warp->columns + column), below = above + 2 * warp->columns;
  const float across = u - (float) column, down = v - (float) row;
  float move[2];

  for (int i = 0; i < 2; i++)
    {
      const float left = moves[above + i] + down * (moves[below + i] - moves[above + i]);
      const float right =
          moves[above + i + 2] + down * (moves[below + i + 2] - moves[above + i + 2]);
      move[i] = left + across * (right - left);
    }
  *place_y += move[0];
  *place_x += move[1];
}

/* The natural cubic spline through six pixels. Halfway between pixels it keeps 98 % of detail with
 * a period of four, where Catmull-Rom's keeps 88 %. */
ND_INLINE float
nd_warp_weight (int tap, float fraction)
{
  const int ring = tap <= ND_WARP_BEFORE ? ND_WARP_BEFORE - tap : tap - ND_WARP_BEFORE - 1;
  const float t = tap <= ND_WARP_BEFORE ? fraction : 1.0f - fraction;

  if (ring == 0)
    return ((13.0f / 11 * t - 453.0f / 209) * t - 3.0f / 209) * t + 1.0f;
  return ((1.0f / 11 * t - 45.0f / 209) * t + 26.0f / 209) * t * (ring == 1 ? -6.0f : 1.0f);
}

/* In linear light a lamp's ringing would outweigh the night beside it. The slack is a share of the
 * pixels' own light, so fine texture keeps its peaks. */
ND_INLINE float
nd_warp_limit (float sum, float a, float b, float c, float d)
{
  const float slack = 1.0f / 16;
  const float low = nd_min (nd_min (a, b), nd_min (c, d));
  const float high = nd_max (nd_max (a, b), nd_max (c, d));

  return nd_clamp (sum, low - slack * nd_max (low, 0.0f), high + slack * nd_max (high, 0.0f));
}
