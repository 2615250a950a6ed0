/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Demosaicing without a network, for comparisons and thumbnails. */

#include "core/render/plain.h"

#include "base/memory.h"
#include "base/rect.h"
#include "core/recipe.h"
#include "core/render/bin.h"
#include "core/render/gather.h"
#include "core/render/parameters.h"
#include "core/sensor/cfa.h"
#include "core/sensor/mosaic.h"
#include "cpu/cpu.h"

#define BILINEAR_ROWS 32
#define REACH 2
#define OUTSIDE 3

/* Normalised samples of part of the grid. */
typedef struct
{
  NdRect rect;
  float *values;
  guint8 *colours; /* OUTSIDE beyond the picture; NULL under a Bayer filter, which needs none */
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
        const float value = nd_normalise (pack, sample, nd_site (x, y));
        strip->values[i] = has_flat ? value * strip->values[i] : value;
      }
}

static void
load_colours (const NdRecipe *recipe, const NdCfa *cfa, const Strip *strip)
{
  const NdRect *rect = &strip->rect;
  const NdRect picture = nd_picture_to_grid (
      recipe, &(NdRect) { 0, 0, recipe->mosaic->width, recipe->mosaic->height });
  guint8 *colour = strip->colours;

  for (int y = rect->y - picture.y; y < rect->y - picture.y + rect->height; y++)
    for (int x = rect->x - picture.x; x < rect->x - picture.x + rect->width; x++)
      *colour++ = x >= 0 && y >= 0 && x < picture.width && y < picture.height
                      ? (guint8) nd_cfa_at (cfa, x, y)
                      : OUTSIDE;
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
  const int site = nd_site (x, y);
  const float across = (p[-1] + p[1]) / 2;
  const float along = (p[-down] + p[down]) / 2;
  const float corners = (p[-down - 1] + p[-down + 1] + p[down - 1] + p[down + 1]) / 4;
  const float by_distance[4] = { p[0], across, along, corners };

  rgb[0] = by_distance[site];
  rgb[1] = site == 1 || site == 2 ? p[0] : (across + along) / 2;
  rgb[2] = by_distance[3 - site];
}

/* A tent over 5×5 pixels has every colour of the larger cells, and one over 3×3 has green but in
 * the picture's corners. The pixel's own sample stands in for a colour that the picture lacks. */
static void
interpolate_any (const Strip *strip, int x, int y, float rgb[3])
{
  const float *p = strip_at (strip, x, y);
  const guint8 *colours = strip->colours + (p - strip->values);
  float sums[OUTSIDE + 1] = { 0 }, weights[OUTSIDE + 1] = { 0 };

  for (int dy = -REACH; dy <= REACH; dy++)
    for (int dx = -REACH; dx <= REACH; dx++)
      {
        const gssize i = (gssize) dy * strip->rect.width + dx;
        const float wide = (float) ((REACH + 1 - ABS (dx)) * (REACH + 1 - ABS (dy)));
        const float narrow = (float) ((REACH - ABS (dx)) * (REACH - ABS (dy)));
        const float weight = colours[i] == ND_GREEN ? narrow + 1e-4f * wide : wide;

        sums[colours[i]] += weight * p[i];
        weights[colours[i]] += weight;
      }
  for (int c = 0; c < 3; c++)
    rgb[c] = c == colours[0] || weights[c] == 0 ? p[0] : sums[c] / weights[c];
}

/* A square that is too small to hold every colour, or is cut by the picture's edge, can take the
 * mean of its interpolated pixels instead. */
static gboolean
average_any (const Strip *strip, const NdRect *square, gboolean interpolated, float rgb[3])
{
  float sums[OUTSIDE + 1] = { 0 }, counts[OUTSIDE + 1] = { 0 };

  for (int y = square->y; y < square->y + square->height; y++)
    {
      const float *row = strip_at (strip, square->x, y);
      const guint8 *colours = strip->colours + (row - strip->values);

      for (int i = 0; i < square->width; i++)
        if (!interpolated)
          {
            sums[colours[i]] += row[i];
            counts[colours[i]]++;
          }
        else if (colours[i] != OUTSIDE)
          {
            interpolate_any (strip, square->x + i, y, rgb);
            for (int c = 0; c < 3; c++)
              {
                sums[c] += rgb[c];
                counts[c]++;
              }
          }
    }
  for (int c = 0; c < 3; c++)
    rgb[c] = sums[counts[c] > 0 ? c : ND_GREEN] / MAX (counts[counts[c] > 0 ? c : ND_GREEN], 1);
  return counts[ND_RED] > 0 && counts[ND_GREEN] > 0 && counts[ND_BLUE] > 0;
}

static void
render_pixel (const Strip *strip, NdCfaKind kind, int x, int y, int side, float rgb[3])
{
  const NdRect square = { x, y, side, side };

  if (kind == ND_CFA_BAYER)
    interpolate (strip, x, y, rgb);
  else if (kind == ND_CFA_MONO)
    average_any (strip, &square, FALSE, rgb);
  else if (side <= 2 || !average_any (strip, &square, FALSE, rgb))
    average_any (strip, &square, TRUE, rgb);
}

gboolean
nd_plain_render (const NdRecipe *recipe, const NdRect *area, int reduction, const NdFinish *finish,
                 void *pixels, gsize stride, GError **error)
{
  const NdRect grid = nd_picture_to_grid (recipe, area);
  const NdCfa cfa = nd_sensor_get_cfa (&recipe->settings.sensor);
  const NdCfaKind kind = nd_cfa_get_kind (&cfa);

  if (kind == ND_CFA_BAYER && reduction > 1)
    return nd_bin_bayer (recipe, &grid, reduction, finish, pixels, stride, error);

  const int margin = nd_cfa_fits_sites (&cfa) ? 1 : REACH;
  const NdPack pack = nd_recipe_pack (recipe, NULL);
  const int width = nd_divide_up (grid.width, reduction);
  const int height = nd_divide_up (grid.height, reduction);
  const int rows = reduction == 1 ? BILINEAR_ROWS : 1;
  const NdRect first = { grid.x, grid.y, width * reduction, rows * reduction };
  Strip strip = { .rect = nd_rect_grow (&first, margin) };
  const gsize count = (gsize) strip.rect.width * strip.rect.height;
  g_autofree float *memory = nd_try_alloc ((2 * count + 3 * (gsize) width) * sizeof (float), error);

  if (!memory)
    return FALSE;
  strip.values = memory;
  /* The colours take over the scratch space once the samples are loaded. */
  strip.colours = kind == ND_CFA_BAYER ? NULL : (guint8 *) (memory + count);
  float *rgb = memory + 2 * count;

  for (int row = 0; row < height; row++)
    {
      const int y = grid.y + row * reduction;
      if (row % rows == 0)
        {
          strip.rect.y = y - margin;
          load_strip (recipe, &pack, &strip, memory + count);
          if (strip.colours)
            load_colours (recipe, &cfa, &strip);
        }
      for (int i = 0; i < width; i++)
        render_pixel (&strip, kind, grid.x + i * reduction, y, reduction, rgb + 3 * (gsize) i);
      nd_cpu_finish (finish, rgb, rgb, width, (guint8 *) pixels + row * stride);
    }
  return TRUE;
}
