/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Copies a tile out of the endless mosaic that engines see. */

#include "core/render/gather.h"

#include "base/rect.h"
#include "base/wide.h"
#include "core/recipe.h"
#include "core/render/fixed.h"
#include "core/render/gains.h"
#include "core/render/guide.h"
#include "core/sensor/mosaic.h"

#include <string.h>

static NdRect
shift (const NdRecipe *recipe, const NdRect *rect, int direction)
{
  const NdCfa cfa = nd_sensor_get_cfa (&recipe->settings.sensor);
  const NdCfaGrid grid = nd_cfa_get_grid (&cfa);

  return (NdRect) { rect->x + direction * grid.shift_x, rect->y + direction * grid.shift_y,
                    rect->width, rect->height };
}

NdRect
nd_picture_to_grid (const NdRecipe *recipe, const NdRect *area)
{
  return shift (recipe, area, 1);
}

NdRect
nd_grid_to_picture (const NdRecipe *recipe, const NdRect *rect)
{
  return shift (recipe, rect, -1);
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

/* A loop of a fixed length lets the compiler vectorise it. */
static void
narrow (const float *restrict from, int count, guint16 *restrict to)
{
  for (; count >= 16; count -= 16, from += 16, to += 16)
    for (int i = 0; i < 16; i++)
      to[i] = nd_whole_sample (from[i]);
  for (int i = 0; i < count; i++)
    to[i] = nd_whole_sample (from[i]);
}

ND_WIDE static void
narrow_wide (const float *from, int count, guint16 *to)
{
  narrow (from, count, to);
}

/* Returns one of two rows as wide as the mosaic, with the samples that the area shows. */
static const void *
correct_row (const NdRecipe *recipe, int period, int y, const NdRect *area, float *floats,
             guint16 *row)
{
  const int width = recipe->mosaic->width, last = area->x + area->width - 1;
  const int left = CLAMP (MIN (area->x, 2 * (width - 1) - last), 0, width - 1);
  const int right = CLAMP (MAX (last, -area->x), 0, width - 1);

  if (recipe->mosaic->type == ND_SAMPLE_U16
      && nd_fixed_read_quickly (recipe, period, left, y, right + 1 - left, row + left))
    return row;
  nd_fixed_read (recipe, left, y, right + 1 - left, floats + left);
  if (recipe->mosaic->type == ND_SAMPLE_FLOAT)
    return floats;
  ND_WIDEST (narrow) (floats + left, right + 1 - left, row + left);
  return row;
}

void
nd_gather_samples (const NdRecipe *recipe, const NdRect *rect, void *samples)
{
  const NdMosaic *mosaic = recipe->mosaic;
  const NdRect area = nd_grid_to_picture (recipe, rect);
  const gsize size = nd_sample_size (mosaic->type);
  const int inside_from = CLAMP (-area.x, 0, area.width);
  const int inside_to = CLAMP (mosaic->width - area.x, inside_from, area.width);
  const NdCfa cfa = nd_sensor_get_cfa (&recipe->settings.sensor);
  const gboolean fixed = nd_recipe_has_fixed (recipe) && area.width > 0;
  g_autofree float *floats = fixed ? g_new (float, mosaic->width) : NULL;
  g_autofree guint16 *whole = fixed ? g_new (guint16, mosaic->width) : NULL;

  for (int j = 0; j < area.height; j++)
    {
      const int y = nd_mirror (area.y + j, mosaic->height);
      const guint8 *source =
          fixed ? correct_row (recipe, nd_fixed_period (&cfa), y, &area, floats, whole)
                : nd_mosaic_get_row (mosaic, y);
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

void
nd_gather_flat (const NdRecipe *recipe, const NdRect *rect, float *flat)
{
  g_autofree void *memory = g_malloc (nd_recipe_guide (recipe, NULL, rect, NULL).size);
  const NdGuide guide = nd_recipe_guide (recipe, NULL, rect, memory);

  for (int row = 0; row < rect->height; row++)
    for (int column = 0; column < rect->width; column++)
      *flat++ = nd_guide_value (&guide, &guide.gains, column, row, 0);
}
