/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Takes a sensor's fixed patterns out of its samples. No result depends on where a read starts. */

#include "core/render/fixed.h"

#include "base/rect.h"
#include "base/wide.h"
#include "core/render/gains.h"
#include "core/sensor/mosaic.h"

#include <math.h>

static const float *
values_of (const NdMap *map)
{
  return map->values ? g_bytes_get_data (map->values, NULL) : NULL;
}

gboolean
nd_recipe_has_fixed (const NdRecipe *recipe)
{
  return recipe->maps[ND_MAP_ROWS].values || recipe->maps[ND_MAP_COLUMNS].values
         || recipe->maps[ND_MAP_CELL].values || recipe->maps[ND_MAP_LATTICE].values
         || recipe->lossy.along_x || recipe->lossy.along_y;
}

void
nd_fixed_around (const NdMosaic *mosaic, int period, int x, int y, float around[4])
{
  const float left = nd_mosaic_sample (mosaic, x + (x >= period ? -period : period), y);
  const float right =
      nd_mosaic_sample (mosaic, x + (x + period < mosaic->width ? period : -period), y);
  const float up = nd_mosaic_sample (mosaic, x, y + (y >= period ? -period : period));
  const float down =
      nd_mosaic_sample (mosaic, x, y + (y + period < mosaic->height ? period : -period));
  const float lows[2] = { MIN (left, right), MIN (up, down) };
  const float highs[2] = { MAX (left, right), MAX (up, down) };
  const float inner[2] = { MAX (lows[0], lows[1]), MIN (highs[0], highs[1]) };

  around[0] = MIN (lows[0], lows[1]);
  around[1] = MIN (inner[0], inner[1]);
  around[2] = MAX (inner[0], inner[1]);
  around[3] = MAX (highs[0], highs[1]);
}

/* A focus pixel's gain changes with the focus, so its neighbours bound what it becomes. */
static void
mend_lattice (const NdRecipe *recipe, int period, int left, int y, int count, float *samples)
{
  const NdMap *map = &recipe->maps[ND_MAP_LATTICE];
  const NdSensor *sensor = &recipe->settings.sensor;
  const NdRect part = nd_rect_intersect (&recipe->lattice, &(NdRect) { left, y, count, 1 });
  const float *gains = values_of (map) + (gsize) (y % map->rows) * map->columns;

  for (int i = 0; i < MIN (map->columns, part.width) && part.height > 0; i++)
    {
      const float gain = gains[(part.x + i) % map->columns];
      const float black = (float) sensor->black[nd_site (part.x + i, y)];

      for (int x = part.x + i; x < part.x + part.width && gain != 1; x += map->columns)
        {
          float around[4], *sample = &samples[x - left];

          nd_fixed_around (recipe->mosaic, period, x, y, around);
          const float own =
              gain > 0 ? black + (*sample - black) / gain : (around[1] + around[2]) / 2;
          const float bounded = CLAMP (own, around[0], around[3]);
          *sample = isfinite (bounded) ? bounded : *sample;
        }
    }
}

/* A loop of a fixed length lets the compiler vectorise it. */
static void
widen (const guint16 *restrict from, int count, float *restrict to)
{
  for (; count >= 16; count -= 16, from += 16, to += 16)
    for (int i = 0; i < 16; i++)
      to[i] = from[i];
  for (int i = 0; i < count; i++)
    to[i] = from[i];
}

ND_WIDE static void
widen_wide (const guint16 *from, int count, float *to)
{
  widen (from, count, to);
}

void
nd_fixed_read (const NdRecipe *recipe, int left, int y, int count, float *samples)
{
  const void *row = recipe->mosaic->samples + (gsize) y * recipe->mosaic->stride;

  if (recipe->mosaic->type == ND_SAMPLE_U16)
    ND_WIDEST (widen) ((const guint16 *) row + left, count, samples);
  else
    memcpy (samples, (const float *) row + left, count * sizeof (float));
  if (!nd_recipe_has_fixed (recipe))
    return;

  const NdCfa cfa = nd_sensor_get_cfa (&recipe->settings.sensor);
  for (int i = 0; i < count && (recipe->lossy.along_x || recipe->lossy.along_y); i++)
    samples[i] = nd_lossy_restore (&recipe->lossy, recipe->mosaic, left + i, y);
  if (recipe->maps[ND_MAP_LATTICE].values)
    mend_lattice (recipe, nd_fixed_period (&cfa), left, y, count, samples);
  nd_divide_by_gains (recipe, &cfa, left, y, count, samples);
}

gboolean
nd_fixed_read_quickly (const NdRecipe *recipe, int period, int left, int y, int count,
                       guint16 *samples)
{
  if (recipe->lossy.along_x || recipe->lossy.along_y || recipe->maps[ND_MAP_LATTICE].values
      || !nd_row_has_only_stripes (recipe, y))
    return FALSE;

  memcpy (samples, (const guint16 *) nd_mosaic_get_row (recipe->mosaic, y) + left,
          count * sizeof *samples);
  nd_divide_stripes (recipe, period, left, y, count, samples);
  return TRUE;
}
