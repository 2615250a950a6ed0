/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Arithmetic on rectangles and grids. Coordinates may be negative. */

#pragma once

#include "neural-demosaic.h"

/* For value >= 0. */
static inline int
nd_divide_up (int value, int divisor)
{
  return (value + divisor - 1) / divisor;
}

static inline int
nd_round_down (int value, int step)
{
  return value - (value % step + step) % step;
}

static inline int
nd_round_up (int value, int step)
{
  return -nd_round_down (-value, step);
}

/* Mirrors about the edge pixels, not between pixels, so that red stays on red. */
static inline int
nd_mirror (int position, int size)
{
  const int period = MAX (2 * (size - 1), 1);
  const int folded = ABS (position) % period;
  return folded < size ? folded : period - folded;
}

static inline NdRect
nd_rect_between (int left, int top, int right, int bottom)
{
  const NdRect rect = { left, top, MAX (right - left, 0), MAX (bottom - top, 0) };
  return rect;
}

static inline NdRect
nd_rect_grow (const NdRect *r, int margin)
{
  return nd_rect_between (r->x - margin, r->y - margin, r->x + r->width + margin,
                          r->y + r->height + margin);
}

/* The smallest rectangle on the grid that holds `r`. */
static inline NdRect
nd_rect_align (const NdRect *r, int step)
{
  return nd_rect_between (nd_round_down (r->x, step), nd_round_down (r->y, step),
                          nd_round_up (r->x + r->width, step),
                          nd_round_up (r->y + r->height, step));
}

/* `a` may be empty. */
static inline NdRect
nd_rect_union (const NdRect *a, const NdRect *b)
{
  if (a->width == 0)
    return *b;
  return nd_rect_between (MIN (a->x, b->x), MIN (a->y, b->y),
                          MAX (a->x + a->width, b->x + b->width),
                          MAX (a->y + a->height, b->y + b->height));
}

static inline NdRect
nd_rect_intersect (const NdRect *a, const NdRect *b)
{
  return nd_rect_between (MAX (a->x, b->x), MAX (a->y, b->y),
                          MIN (a->x + a->width, b->x + b->width),
                          MIN (a->y + a->height, b->y + b->height));
}

/* Whether `inner` has pixels, all of them in `outer`. No size can overflow it. */
static inline gboolean
nd_rect_holds (const NdRect *outer, const NdRect *inner)
{
  return inner->x >= outer->x && inner->y >= outer->y && inner->width > 0 && inner->height > 0
         && (gint64) inner->x + inner->width <= outer->x + outer->width
         && (gint64) inner->y + inner->height <= outer->y + outer->height;
}
