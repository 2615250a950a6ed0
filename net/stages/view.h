/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Interleaved RGB floats, as the stages' arithmetic sees them in C and CUDA alike. */

#pragma once

#include "net/inline.h"

typedef struct
{
  int32_t x, y, width, height;
  int64_t stride; /* in floats */
  union           /* the pixel at x, y */
  {
    float *rgb;
    uint64_t address;
  };
} NdView;

ND_INLINE int
nd_hold (int value, int first, int count)
{
  return value < first ? first : value < first + count ? value : first + count - 1;
}

/* Beyond its edges, a view repeats them. */
ND_INLINE float *
nd_view_at (const NdView *view, int x, int y)
{
  return view->rgb + (nd_hold (y, view->y, view->height) - view->y) * view->stride
         + 3 * (int64_t) (nd_hold (x, view->x, view->width) - view->x);
}
