/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A coarse grid of numbers, which is interpolated between its points and held beyond them. */

#pragma once

#include <glib.h>

typedef struct
{
  int columns, rows;
  int depth;             /* floats at each point */
  double x, y;           /* of the first point; pixel centres are whole numbers */
  double step_x, step_y; /* above 0 */
  GBytes *values;        /* finite floats, as [row][column][depth]; NULL for no map */
} NdMap;

/* Copies `values` to a map whose corner points lie on the corner pixels of a picture. */
NdMap nd_map_over (int width, int height, int columns, int rows, int depth, const float *values);
/* Copies `values` to a map of one row, with a point every `step` from 0 on. */
NdMap nd_map_along (double step, int count, const float *values);
void nd_map_clear (NdMap *map);

gboolean nd_map_equal (const NdMap *a, const NdMap *b);
/* The largest of the points' values at that index. */
float nd_map_top (const NdMap *map, int index);
/* The value at that index, at a pixel. */
float nd_map_at (const NdMap *map, double x, double y, int index);
