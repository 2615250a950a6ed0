/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Divides samples by the gains of a sensor's rows, columns and cell. A row is cut into runs at
 * fixed places, so no result depends on where a read starts. */

#include "core/render/gains.h"

#include "base/rect.h"
#include "base/wide.h"
#include "core/analysis/light.h"
#include "core/render/fixed.h"

#define RUN 48 /* a multiple of every period, and of every vector's length */

#define MOST_STRIPES 0.05 /* of the columns */

typedef float Run[RUN];

/* Where a pixel lies between two of a map's points, of which there are at least two. */
typedef struct
{
  int point;
  float weight;
} Between;

static inline Between
between (int pixel, float origin, float step, int points)
{
  const float exact = ((float) pixel - origin) / step, last = (float) points - 1;
  const float above = MAX (exact, 0.0f), place = MIN (above, last);
  const int point = MIN ((int) place, points - 2);

  return (Between) { point, place - (float) point };
}

static const float *
values_of (const NdMap *map)
{
  return map->values ? g_bytes_get_data (map->values, NULL) : NULL;
}

NdMap
nd_map_turn_columns (const NdMap *lines, const NdCfa *cfa)
{
  const int period = nd_fixed_period (cfa), width = nd_round_up (lines->rows, RUN);
  const gsize size = sizeof (float) * width * lines->columns * period;
  const float *gains = values_of (lines);
  float *next = g_malloc (size);
  const NdMap map = { width,         lines->columns * period,      1, 0, lines->x, 1,
                      lines->step_x, g_bytes_new_take (next, size) };

  for (int row = 0; row < map.rows; row++)
    for (int x = 0; x < width; x++)
      *next++ = x < lines->rows ? gains[3 * ((gsize) x * lines->columns + row / period)
                                        + nd_cfa_at (cfa, x, row % period)]
                                : 1;
  return map;
}

static gboolean
has_gain (const NdMap *lines, int line)
{
  const gsize count = (gsize) lines->columns * lines->depth;
  const float *values = values_of (lines);
  int any = 0;

  for (gsize i = 0; values && i < count; i++)
    any |= values[line * count + i] != 1;
  return any;
}

NdMap
nd_map_list_stripes (const NdMap *lines)
{
  g_autofree float *places = g_new (float, lines->rows);
  int count = 0;

  for (int x = 0; x < lines->rows; x++)
    if (has_gain (lines, x))
      places[count++] = (float) x;
  return count > 0 && count <= MOST_STRIPES * lines->rows ? nd_map_along (1, count, places)
                                                          : (NdMap) { 0 };
}

gboolean
nd_row_has_only_stripes (const NdRecipe *recipe, int y)
{
  const NdMap *maps = recipe->maps;

  return !maps[ND_MAP_CELL].values && (!maps[ND_MAP_COLUMNS].values || maps[ND_MAP_STRIPES].values)
         && !has_gain (&maps[ND_MAP_ROWS], y);
}

/* A map along one row of the mosaic, where it is straight between points. */
typedef struct
{
  const NdMap *map;
  const float *above, *below; /* two of its rows, or NULL if it changes nothing */
  float weight;               /* of `below` */
  int indices[ND_MAX_PERIOD]; /* into a point's values, by the column in the cell */
  int period;

  int point; /* from which these two start */
  Run first, rise;
} Line;

static void
move_to (Line *line, int point)
{
  line->point = point;
  for (int i = 0; i < line->period; i++)
    {
      float ends[2];

      for (int end = 0; end < 2; end++)
        {
          const int at = (point + end) * line->map->depth + line->indices[i];
          ends[end] = line->above[at] + line->weight * (line->below[at] - line->above[at]);
        }
      for (int x = i; x < RUN; x += line->period)
        {
          line->first[x] = ends[0];
          line->rise[x] = ends[1] - ends[0];
        }
    }
}

static void
scale_by_line (Line *restrict line, int left, float *restrict gains)
{
  const float origin = (float) line->map->x, step = (float) line->map->step_x;
  const int points = line->map->columns;
  const int last = between (left + RUN - 1, origin, step, points).point;

  for (int point = between (left, origin, step, points).point; point <= last; point++)
    {
      if (point != line->point)
        move_to (line, point);
      for (int i = 0; i < RUN; i++)
        {
          const Between at = between (left + i, origin, step, points);
          const float gain = line->first[i] + at.weight * line->rise[i];

          gains[i] *= at.point == point ? gain : 1;
        }
    }
}

static void
start_line (Line *line, const NdMap *map, const NdCfa *cfa)
{
  line->map = map;
  line->above = line->below = NULL;
  line->weight = 0;
  line->period = nd_fixed_period (cfa);
  line->point = -1;
}

/* Stripes leave most rows alone. */
static void
start_row (Line *line, const NdMap *map, const NdCfa *cfa, int y)
{
  start_line (line, map, cfa);
  if (has_gain (map, y))
    line->above = line->below = values_of (map) + (gsize) y * map->columns * map->depth;
  for (int x = 0; line->above && x < line->period; x++)
    line->indices[x] = nd_cfa_at (cfa, x, y);
}

static void
start_cell (Line *line, const NdMap *map, const NdCfa *cfa, int y)
{
  start_line (line, map, cfa);
  if (!map->values)
    return;

  const gsize count = (gsize) map->columns * map->depth;
  const Between down = between (y, (float) map->y, (float) map->step_y, map->rows);

  line->above = values_of (map) + down.point * count;
  line->below = line->above + count;
  line->weight = down.weight;
  for (int x = 0; x < line->period; x++)
    line->indices[x] = y % line->period * line->period + x;
}

/* The columns' gains in one row of the mosaic. */
typedef struct
{
  const float *above, *below; /* NULL without any */
  float weight;
} Columns;

static Columns
columns_at (const NdMap *map, int period, int y)
{
  if (!map->values)
    return (Columns) { NULL };

  const Between down = between (y, (float) map->y, (float) map->step_y, map->rows / period);
  const float *above = values_of (map) + (gsize) (down.point * period + y % period) * map->columns;
  return (Columns) { above, above + (gsize) period * map->columns, down.weight };
}

static inline float
column_gain (const Columns *columns, gsize x)
{
  return columns->above[x] + columns->weight * (columns->below[x] - columns->above[x]);
}

/* What has clipped must stay so, or highlights would get the pattern. */
static inline float
even_out (float sample, float gain, float black, float white)
{
  const float clipped = black + (float) ND_NEARLY_WHITE * (white - black);
  const float even = black + (sample - black) / gain;

  return (gain != 1) & ((sample < clipped) | (sample > white)) ? even : sample;
}

void
nd_divide_stripes (const NdRecipe *recipe, int period, int left, int y, int count, guint16 *samples)
{
  const NdSensor *sensor = &recipe->settings.sensor;
  const NdMap *stripes = &recipe->maps[ND_MAP_STRIPES];
  const Columns columns = columns_at (&recipe->maps[ND_MAP_COLUMNS], period, y);
  const float *places = values_of (stripes);

  for (int i = 0; columns.above && i < stripes->columns; i++)
    {
      const int x = (int) places[i];

      if (x >= left && x < left + count)
        samples[x - left] = nd_whole_sample (even_out (samples[x - left], column_gain (&columns, x),
                                                       (float) sensor->black[nd_site (x, y)],
                                                       (float) sensor->white));
    }
}

typedef struct
{
  Line row, cell;
  Columns columns;
  float white;
  Run black;
} Divider;

static void
divide_run (Divider *restrict divider, int left, float *restrict samples)
{
  const Columns columns = divider->columns;
  const float white = divider->white;
  Run gains;

  if (columns.above)
    for (gsize i = 0; i < RUN; i++)
      gains[i] = column_gain (&columns, left + i);
  else
    for (int i = 0; i < RUN; i++)
      gains[i] = 1;
  if (divider->row.above)
    scale_by_line (&divider->row, left, gains);
  if (divider->cell.above)
    scale_by_line (&divider->cell, left, gains);
  for (int i = 0; i < RUN; i++)
    samples[i] = even_out (samples[i], gains[i], divider->black[i], white);
}

static void
divide (Divider *divider, int left, int count, float *samples)
{
  for (int start = left / RUN * RUN; start < left + count; start += RUN)
    {
      const int from = MAX (start, left), length = MIN (start + RUN, left + count) - from;
      Run part;

      if (length < RUN)
        {
          memset (part, 0, sizeof part);
          memcpy (part + (from - start), samples + (from - left), length * sizeof (float));
        }
      divide_run (divider, start, length < RUN ? part : samples + (from - left));
      if (length < RUN)
        memcpy (samples + (from - left), part + (from - start), length * sizeof (float));
    }
}

ND_WIDE static void
divide_wide (Divider *divider, int left, int count, float *samples)
{
  divide (divider, left, count, samples);
}

void
nd_divide_by_gains (const NdRecipe *recipe, const NdCfa *cfa, int left, int y, int count,
                    float *samples)
{
  const NdSensor *sensor = &recipe->settings.sensor;
  Divider divider;

  start_row (&divider.row, &recipe->maps[ND_MAP_ROWS], cfa, y);
  start_cell (&divider.cell, &recipe->maps[ND_MAP_CELL], cfa, y);
  divider.columns = columns_at (&recipe->maps[ND_MAP_COLUMNS], nd_fixed_period (cfa), y);
  if (!divider.row.above && !divider.cell.above && !divider.columns.above)
    return;

  const float blacks[2] = { (float) sensor->black[nd_site (0, y)],
                            (float) sensor->black[nd_site (1, y)] };
  divider.white = (float) sensor->white;
  for (int i = 0; i < RUN; i += 2)
    memcpy (divider.black + i, blacks, sizeof blacks);
  ND_WIDEST (divide) (&divider, left, count, samples);
}
