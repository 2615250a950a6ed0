/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What varies over a tile beside its samples' values, for C and CUDA alike.
 *
 * A guide holds the tile's part of each coarse map, and a line for each column and row of samples
 * that says where it lies in that map. The host has worked out mirrors and phases in those lines,
 * so an engine only looks up and blends. Columns and rows count from the tile's first sample.
 */

#pragma once

#include "net/pack.h"

/* For a map, a column's and a row's index add up to the float at or before the sample, and the
 * weight is the next point's. For the filter, a row's index has two bits for each colour of the
 * cell, a column's says which two, and the weight is -1 in a mirror image, else 1. */
typedef struct
{
  int32_t index;
  float weight;
} NdGuideLine;

typedef struct
{
  int32_t lines;        /* its first; 0 without such a map, as the filter's come first */
  int32_t across, down; /* floats to the next point */
} NdGuideMap;

typedef struct
{
  union /* lines and floats in one block; NULL for a Bayer mosaic without maps */
  {
    const NdGuideLine *lines;
    const float *floats;
    uint64_t address;
  };
  uint64_t size;   /* in bytes */
  int32_t columns; /* the lines of the rows follow theirs */
  int32_t grey;    /* the sensor is monochrome */
  NdGuideMap gains, shifts, noise;
  int32_t brightness, last_level; /* the first of its floats or 0, and how many follow */
  float first_stop, levels_a_stop;
} NdGuide;

/* A card rounds as the host does, since half precision would blow a difference up. */
ND_INLINE float
nd_blend (float first, float second, float weight)
{
#ifdef __CUDACC__
  return first + __fmul_rn (weight, second - first);
#else
  return first + weight * (second - first);
#endif
}

/* Value `index` of the map's points, at a sample. */
ND_INLINE float
nd_guide_value (const NdGuide *g, const NdGuideMap *map, int column, int row, int index)
{
  const NdGuideLine x = g->lines[map->lines + column];
  const NdGuideLine y = g->lines[map->lines + g->columns + row];
  const float *above = g->floats + (x.index + y.index + index);
  const float *below = above + map->down;

  return nd_blend (nd_blend (above[0], above[map->across], x.weight),
                   nd_blend (below[0], below[map->across], x.weight), y.weight);
}

ND_INLINE float
nd_guide_excess (const NdGuide *g, float x)
{
  const float stops = -log2f (nd_max (x, 1e-12f));
  const float level =
      nd_clamp ((stops - g->first_stop) * g->levels_a_stop, 0.0f, (float) g->last_level);
  const int first = (int) level;
  const float *factors = g->floats + g->brightness + first;

  return nd_blend (factors[0], factors[first < g->last_level], level - (float) first);
}

/* Gives a plain sample its colour and gains, which is all that the way out of a network needs. */
ND_INLINE void
nd_guide_place (const NdGuide *g, const NdPack *pack, int column, int row, NdSample *s)
{
  s->colour = g->lines[g->columns + row].index >> g->lines[column].index & 3;
  s->gain = nd_colour_gain (pack, s->colour);
  if (g->gains.lines)
    s->flat = nd_guide_value (g, &g->gains, column, row, 0);
}

/* Gives a placed sample its noise and its shift. */
ND_INLINE void
nd_guide_describe (const NdGuide *g, int column, int row, NdSample *s)
{
  if (g->noise.lines)
    {
      s->shot *= nd_guide_value (g, &g->noise, column, row, 0);
      s->read *= nd_guide_value (g, &g->noise, column, row, 1);
    }
  if (g->brightness)
    s->excess = nd_guide_excess (g, s->x);
  if (g->shifts.lines && s->colour != 1)
    {
      s->dy = g->lines[g->columns + row].weight
              * nd_guide_value (g, &g->shifts, column, row, s->colour);
      s->dx = g->lines[column].weight * nd_guide_value (g, &g->shifts, column, row, s->colour + 1);
    }
}
