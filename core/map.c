/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A coarse grid of numbers. */

#include "core/map.h"

#include <math.h>

NdMap
nd_map_over (int width, int height, int columns, int rows, int depth, const float *values)
{
  return (NdMap) {
    .columns = columns,
    .rows = rows,
    .depth = depth,
    .step_x = MAX (width - 1.0, 1) / MAX (columns - 1, 1),
    .step_y = MAX (height - 1.0, 1) / MAX (rows - 1, 1),
    .values = g_bytes_new (values, sizeof (float) * columns * rows * depth),
  };
}

NdMap
nd_map_along (double step, int count, const float *values)
{
  NdMap map = nd_map_over (1, 1, count, 1, 1, values);

  map.step_x = step;
  return map;
}

void
nd_map_clear (NdMap *map)
{
  g_clear_pointer (&map->values, g_bytes_unref);
}

gboolean
nd_map_equal (const NdMap *a, const NdMap *b)
{
  if (!a->values || !b->values)
    return a->values == b->values;
  return a->columns == b->columns && a->rows == b->rows && a->x == b->x && a->y == b->y
         && a->step_x == b->step_x && a->step_y == b->step_y
         && g_bytes_equal (a->values, b->values);
}

float
nd_map_top (const NdMap *map, int index)
{
  gsize size;
  const float *values = g_bytes_get_data (map->values, &size);
  float top = values[index];

  for (gsize i = index; i < size / sizeof (float); i += map->depth)
    top = MAX (top, values[i]);
  return top;
}

float
nd_map_at (const NdMap *map, double x, double y, int index)
{
  const float *values = g_bytes_get_data (map->values, NULL);
  const double u = CLAMP ((x - map->x) / map->step_x, 0, map->columns - 1);
  const double v = CLAMP ((y - map->y) / map->step_y, 0, map->rows - 1);
  double sum = 0;

  for (int corner = 0; corner < 4; corner++)
    {
      const int column = (int) u + corner % 2, row = (int) v + corner / 2;
      const gsize point =
          (gsize) MIN (row, map->rows - 1) * map->columns + MIN (column, map->columns - 1);

      sum += (1 - fabs (u - column)) * (1 - fabs (v - row)) * values[point * map->depth + index];
    }
  return (float) sum;
}
