/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Demosaicing without a network, for comparisons and thumbnails. */

#include "core/render/plain.h"

#include "base/memory.h"
#include "base/rect.h"
#include "core/recipe.h"
#include "core/render/gather.h"
#include "core/render/parameters.h"
#include "core/sensor/mosaic.h"
#include "cpu/cpu.h"

#define BILINEAR_ROWS 32

/* Normalised samples of part of the grid. */
typedef struct
{
  NdRect rect;
  float *values;
} Strip;

static void
load_strip (const NdRecipe *recipe, const NdPack *pack, const Strip *strip, void *scratch)
{
  const NdRect *rect = &strip->rect;
  const gboolean floats = recipe->mosaic->type == ND_SAMPLE_FLOAT;
  const gboolean has_flat = recipe->mosaic->gain_map.gains != NULL;
  gsize i = 0;

  nd_gather_samples (recipe, rect, scratch);
  if (has_flat)
    nd_gather_flat (recipe, rect, strip->values);
  for (int y = rect->y; y < rect->y + rect->height; y++)
    for (int x = rect->x; x < rect->x + rect->width; x++, i++)
      {
        const float sample = floats ? ((float *) scratch)[i] : (float) ((guint16 *) scratch)[i];
        const float value = nd_normalise (pack, sample, nd_pattern_site (ND_PATTERN_RGGB, x, y));
        strip->values[i] = has_flat ? value * strip->values[i] : value;
      }
}

static const float *
strip_at (const Strip *strip, int x, int y)
{
  return strip->values + (gsize) (y - strip->rect.y) * strip->rect.width + (x - strip->rect.x);
}

static void
interpolate (const Strip *strip, int x, int y, float rgb[3])
{
  const float *p = strip_at (strip, x, y);
  const gssize down = strip->rect.width;
  const int site = nd_pattern_site (ND_PATTERN_RGGB, x, y);
  const float across = (p[-1] + p[1]) / 2;
  const float along = (p[-down] + p[down]) / 2;
  const float corners = (p[-down - 1] + p[-down + 1] + p[down - 1] + p[down + 1]) / 4;
  const float by_distance[4] = { p[0], across, along, corners };

  rgb[0] = by_distance[site];
  rgb[1] = site == 1 || site == 2 ? p[0] : (across + along) / 2;
  rgb[2] = by_distance[3 - site];
}

static void
average (const Strip *strip, int left, int top, int side, float rgb[3])
{
  float sums[4] = { 0 };

  for (int y = top; y < top + side; y++)
    {
      const float *row = strip_at (strip, left, y);
      for (int i = 0; i < side; i++)
        sums[nd_pattern_site (ND_PATTERN_RGGB, left + i, y)] += row[i];
    }
  const float quads = (float) side * (float) side / 4;
  rgb[0] = sums[0] / quads;
  rgb[1] = (sums[1] + sums[2]) / (2 * quads);
  rgb[2] = sums[3] / quads;
}

gboolean
nd_plain_render (const NdRecipe *recipe, const NdRect *area, int reduction, const NdFinish *finish,
                 void *pixels, gsize stride, GError **error)
{
  const NdRect grid = nd_picture_to_grid (recipe, area);
  const NdPack pack = nd_recipe_pack (recipe, NULL);
  const int width = nd_divide_up (grid.width, reduction);
  const int height = nd_divide_up (grid.height, reduction);
  const int rows = reduction == 1 ? BILINEAR_ROWS : 1;
  const NdRect first = { grid.x, grid.y, width * reduction, rows * reduction };
  Strip strip = { .rect = nd_rect_grow (&first, 1) };
  const gsize count = (gsize) strip.rect.width * strip.rect.height;
  g_autofree float *memory = nd_try_alloc ((2 * count + 3 * (gsize) width) * sizeof (float), error);

  if (!memory)
    return FALSE;
  strip.values = memory;
  float *rgb = memory + 2 * count;

  for (int row = 0; row < height; row++)
    {
      const int y = grid.y + row * reduction;
      if (row % rows == 0)
        {
          strip.rect.y = y - 1;
          load_strip (recipe, &pack, &strip, memory + count);
        }
      for (int i = 0; i < width; i++)
        if (reduction == 1)
          interpolate (&strip, grid.x + i, y, rgb + 3 * (gsize) i);
        else
          average (&strip, grid.x + i * reduction, y, reduction, rgb + 3 * (gsize) i);
      nd_cpu_finish (finish, rgb, rgb, width, (guint8 *) pixels + row * stride);
    }
  return TRUE;
}
