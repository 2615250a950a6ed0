/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Evaluates an NdLens. Inline, as the files' readers do not see what the library hides. */

#pragma once

#include "core/sensor/cfa.h"

#include <math.h>

static inline double
nd_lens_knot_radius (int knot)
{
  return knot * ND_LENS_REACH / (ND_LENS_KNOTS - 1);
}

/* The gains at a point of their grid, counted row by row. */
static inline float *
nd_lens_gains (NdLens *lens, int point)
{
  return lens->gains[point / ND_LENS_GRID][point % ND_LENS_GRID];
}

/* Where that point lies in a mosaic of this size, as x and y. */
static inline void
nd_lens_grid_place (int point, int width, int height, double place[2])
{
  const int column = point % ND_LENS_GRID, row = point / ND_LENS_GRID;

  place[0] = column * (width - 1.0) / (ND_LENS_GRID - 1);
  place[1] = row * (height - 1.0) / (ND_LENS_GRID - 1);
}

static inline double
nd_lens_scale (const NdLens *lens, int colour, double radius)
{
  const double position = fmin (fabs (radius) / nd_lens_knot_radius (1), ND_LENS_KNOTS - 1);
  const int knot = MIN ((int) position, ND_LENS_KNOTS - 2);
  const float *scales = &lens->scales[colour][knot];

  return scales[0] + (position - knot) * (scales[1] - scales[0]);
}

/* Where a colour of what a perfect lens would put at `ideal` lies in the mosaic, as x and y. */
static inline void
nd_lens_locate (const NdLens *lens, int colour, const double ideal[2], double place[2])
{
  const double p[2] = { (ideal[0] - lens->centre[0]) / lens->radius[0],
                        (ideal[1] - lens->centre[1]) / lens->radius[1] };
  const double square = p[0] * p[0] + p[1] * p[1];
  const double along = p[0] * lens->tilt[0] + p[1] * lens->tilt[1];
  const double scale = nd_lens_scale (lens, colour, sqrt (square)) + 2 * along;

  for (int i = 0; i < 2; i++)
    place[i] = lens->centre[i] + lens->radius[i] * (scale * p[i] + square * lens->tilt[i]);
}
