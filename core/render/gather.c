/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Copies a tile out of the endless RGGB mosaic that engines see. */

#include "core/render/gather.h"

#include "base/rect.h"
#include "core/recipe.h"
#include "core/sensor/mosaic.h"

#include <string.h>

static NdRect
shift (const NdRecipe *recipe, const NdRect *rect, int direction)
{
  const int pattern = recipe->settings.sensor.pattern;

  return (NdRect) { rect->x + direction * (pattern & 1), rect->y + direction * (pattern >> 1),
                    rect->width, rect->height };
}

NdRect
nd_picture_to_grid (const NdRecipe *recipe, const NdRect *area)
{
  return shift (recipe, area, 1);
}

static void
copy_mirrored (const NdMosaic *mosaic, const void *source, int left, int from, int to, void *row)
{
  for (int i = from; i < to; i++)
    {
      const int x = nd_mirror (left + i, mosaic->width);
      if (mosaic->type == ND_SAMPLE_U16)
        ((guint16 *) row)[i] = ((const guint16 *) source)[x];
      else
        ((float *) row)[i] = ((const float *) source)[x];
    }
}

static guint
first_defect_from (const GArray *defects, int y)
{
  guint low = 0;
  guint high = defects->len;

  while (low < high)
    {
      const guint middle = low + (high - low) / 2;
      if (g_array_index (defects, NdDefect, middle).y < y)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

static void
repair_row (const NdRecipe *recipe, int y, int left, int width, void *row)
{
  const GArray *defects = recipe->defects;
  const int period = 2 * (recipe->mosaic->width - 1);

  for (guint d = first_defect_from (defects, y); d < defects->len; d++)
    {
      const NdDefect *defect = &g_array_index (defects, NdDefect, d);
      if (defect->y != y)
        break;

      /* The mirrors repeat the pixel at x and at -x, once in each period. */
      for (int sign = -1; sign <= 1; sign += 2)
        for (int i = ((sign * defect->x - left) % period + period) % period; i < width; i += period)
          if (recipe->mosaic->type == ND_SAMPLE_U16)
            ((guint16 *) row)[i] = (guint16) (CLAMP (defect->value, 0.0f, 65535.0f) + 0.5f);
          else
            ((float *) row)[i] = defect->value;
    }
}

void
nd_gather_samples (const NdRecipe *recipe, const NdRect *rect, void *samples)
{
  const NdMosaic *mosaic = recipe->mosaic;
  const NdRect area = shift (recipe, rect, -1);
  const gsize size = nd_sample_size (mosaic->type);
  const int inside_from = CLAMP (-area.x, 0, area.width);
  const int inside_to = CLAMP (mosaic->width - area.x, inside_from, area.width);

  for (int j = 0; j < area.height; j++)
    {
      const int y = nd_mirror (area.y + j, mosaic->height);
      const guint8 *source = nd_mosaic_get_row (mosaic, y);
      guint8 *row = (guint8 *) samples + (gsize) j * area.width * size;

      copy_mirrored (mosaic, source, area.x, 0, inside_from, row);
      if (inside_to > inside_from)
        memcpy (row + inside_from * size, source + (area.x + inside_from) * size,
                (inside_to - inside_from) * size);
      copy_mirrored (mosaic, source, area.x, inside_to, area.width, row);
      if (recipe->defects)
        repair_row (recipe, y, area.x, area.width, row);
    }
}

/* The two points of a gain map around a pixel, and the second one's weight. */
typedef struct
{
  gsize first, second;
  float weight;
} Span;

static Span
span_at (int pixel, double origin, double step, int points)
{
  const double position = CLAMP ((pixel - origin) / step, 0, points - 1);
  const int first = (int) position;

  return (Span) { first, MIN (first + 1, points - 1), (float) (position - first) };
}

static float
blend (float first, float second, float weight)
{
  return first + weight * (second - first);
}

void
nd_gather_flat (const NdRecipe *recipe, const NdRect *rect, float *flat)
{
  const NdMosaic *mosaic = recipe->mosaic;
  const NdGainMap *map = &mosaic->gain_map;
  const float *gains = g_bytes_get_data (map->gains, NULL);
  const NdRect area = shift (recipe, rect, -1);
  g_autofree Span *columns = g_new (Span, area.width);

  for (int i = 0; i < area.width; i++)
    {
      const int x = nd_mirror (area.x + i, mosaic->width);
      columns[i] = span_at (x, map->x, map->step_x, map->columns);
      columns[i].first = columns[i].first * 4 + (x & 1);
      columns[i].second = columns[i].second * 4 + (x & 1);
    }

  for (int j = 0; j < area.height; j++)
    {
      const int y = nd_mirror (area.y + j, mosaic->height);
      const Span rows = span_at (y, map->y, map->step_y, map->rows);
      const float *above = gains + rows.first * map->columns * 4 + (y & 1 ? 2 : 0);
      const float *below = gains + rows.second * map->columns * 4 + (y & 1 ? 2 : 0);

      for (int i = 0; i < area.width; i++)
        {
          const Span *s = &columns[i];
          *flat++ = blend (blend (above[s->first], above[s->second], s->weight),
                           blend (below[s->first], below[s->second], s->weight), rows.weight);
        }
    }
}
