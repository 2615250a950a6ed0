/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reduces a Bayer mosaic to the means of squares. Every DNG's preview is made so, from all samples.
 */

#include "core/render/bin.h"

#include "base/memory.h"
#include "base/rect.h"
#include "base/wide.h"
#include "core/recipe.h"
#include "core/render/gather.h"
#include "core/render/guide.h"
#include "core/render/parameters.h"
#include "core/sensor/cfa.h"
#include "core/sensor/mosaic.h"
#include "cpu/cpu.h"

/* Loops of a fixed length are vectorised. */
#define LANES 32

/* The gain map between two rows of its points, at each column. */
typedef struct
{
  int index; /* of the guide's line, or -1 */
  float *above, *below;
} Flat;

typedef struct
{
  const NdRecipe *recipe;
  NdPack pack;
  NdRect rect; /* of whole squares */
  int side;
  NdGuide guide;
  guint8 *samples; /* of a row of squares, and up to LANES more */
  /* Rows, padded to whole LANES. The pairs are for the even and the odd rows of the grid. */
  float *sums[2];
  Flat flats[2];
} Binner;

#define ROWS 6

/* Returns the weight of `below` in that row of the guide. */
static float
move_flat (Flat *flat, const NdGuide *guide, int row)
{
  const NdGuideLine *columns = guide->lines + guide->gains.lines, y = columns[guide->columns + row];

  for (int x = 0; x < guide->columns && flat->index != y.index; x++)
    {
      const float *above = guide->floats + (columns[x].index + y.index);
      const float *below = above + guide->gains.down;

      flat->above[x] = nd_blend (above[0], above[guide->gains.across], columns[x].weight);
      flat->below[x] = nd_blend (below[0], below[guide->gains.across], columns[x].weight);
    }
  flat->index = y.index;
  return y.weight;
}

/* `flat` may be NULL. */
static inline void
add_row (const NdPack *pack, const NdRect *row, gboolean floats, const void *restrict samples,
         const Flat *flat, float weight, float *restrict sums)
{
  const float *above = flat ? flat->above : NULL, *below = flat ? flat->below : NULL;
  const float ceiling = pack->ceiling;
  float black[LANES], scale[LANES];

  for (int i = 0; i < LANES; i++)
    {
      black[i] = pack->black[nd_site (row->x + i, row->y)];
      scale[i] = pack->scale[nd_site (row->x + i, row->y)];
    }
  for (gsize x = 0; x < (gsize) row->width; x += LANES)
    for (gsize i = 0; i < LANES; i++)
      {
        const float sample =
            floats ? ((const float *) samples)[x + i] : (float) ((const guint16 *) samples)[x + i];
        const float value = nd_clamp ((sample - black[i]) * scale[i], -1.0f, ceiling);

        sums[x + i] += flat ? value * nd_blend (above[x + i], below[x + i], weight) : value;
      }
}

/* `sums` holds the columns of the even and of the odd rows. */
static inline void
add_columns (float *const sums[2], const NdRect *squares, int side, float *restrict rgb)
{
  const float share = 4 / ((float) side * (float) side);
  const int even = squares->x & 1, odd = 1 - even;

  for (int left = 0; left < squares->width; left += side, rgb += 3)
    {
      float red = 0, green = 0, blue = 0;

      for (int x = left; x < left + side; x += 2)
        {
          red += sums[0][x + even];
          green += sums[0][x + odd] + sums[1][x + even];
          blue += sums[1][x + odd];
        }
      rgb[0] = red * share;
      rgb[1] = green * share / 2;
      rgb[2] = blue * share;
    }
}

static void
bin (Binner *binner, int top, float *rgb)
{
  const gboolean floats = binner->recipe->mosaic->type == ND_SAMPLE_FLOAT;
  const NdPack *pack = &binner->pack;
  const gsize row_size = binner->rect.width * nd_sample_size (binner->recipe->mosaic->type);

  nd_gather_samples (binner->recipe,
                     &(NdRect) { binner->rect.x, top, binner->rect.width, binner->side },
                     binner->samples);
  for (int i = 0; i < 2; i++)
    memset (binner->sums[i], 0, binner->rect.width * sizeof (float));
  for (int y = top; y < top + binner->side; y++)
    {
      const NdRect row = { binner->rect.x, y, binner->rect.width, 1 };
      const void *samples = binner->samples + (y - top) * row_size;
      float *sums = binner->sums[y & 1];

      if (binner->guide.gains.lines)
        {
          Flat *flat = &binner->flats[y & 1];
          const float weight = move_flat (flat, &binner->guide, y - binner->rect.y);

          if (floats)
            add_row (pack, &row, TRUE, samples, flat, weight, sums);
          else
            add_row (pack, &row, FALSE, samples, flat, weight, sums);
        }
      else if (floats)
        add_row (pack, &row, TRUE, samples, NULL, 0, sums);
      else
        add_row (pack, &row, FALSE, samples, NULL, 0, sums);
    }
  add_columns (binner->sums, &binner->rect, binner->side, rgb);
}

ND_WIDE static void
bin_wide (Binner *binner, int top, float *rgb)
{
  bin (binner, top, rgb);
}

gboolean
nd_bin_bayer (const NdRecipe *recipe, const NdRect *grid, int side, const NdFinish *finish,
              guint8 *pixels, gsize stride, GError **error)
{
  const int width = nd_divide_up (grid->width, side);
  const NdRect rect = { grid->x, grid->y, width * side, nd_round_up (grid->height, side) };
  const gsize padded = nd_round_up (rect.width, LANES),
              count = (ROWS + side) * padded + 3 * (gsize) width;
  const gsize guide_size = nd_recipe_guide (recipe, NULL, &rect, NULL).size;
  g_autofree float *rows = nd_try_alloc (count * sizeof (float) + guide_size, error);

  if (!rows)
    return FALSE;

  float *rgb = rows + (ROWS + side) * padded;
  Binner binner = {
    .recipe = recipe,
    .pack = nd_recipe_pack (recipe, NULL),
    .rect = rect,
    .side = side,
    .guide = nd_recipe_guide (recipe, NULL, &rect, guide_size ? rows + count : NULL),
    .samples = (guint8 *) (rows + ROWS * padded),
    .sums = { rows, rows + padded },
    .flats = { { -1, rows + 2 * padded, rows + 3 * padded },
               { -1, rows + 4 * padded, rows + 5 * padded } },
  };

  memset (rows, 0, count * sizeof (float));
  for (int top = rect.y; top < rect.y + rect.height; top += side, pixels += stride)
    {
      ND_WIDEST (bin) (&binner, top, rgb);
      nd_cpu_finish (finish, rgb, rgb, width, pixels);
    }
  return TRUE;
}
