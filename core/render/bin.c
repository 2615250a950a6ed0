/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reduces a Bayer mosaic to the means of squares. Every DNG's preview is made so, from all samples.
 */

#include "core/render/bin.h"

#include "base/rect.h"
#include "base/wide.h"
#include "core/recipe.h"
#include "core/render/gather.h"
#include "core/sensor/cfa.h"
#include "core/sensor/mosaic.h"

/* Loops of a fixed length are vectorised. */
#define LANES 32

gsize
nd_bin_scratch_size (const NdRecipe *recipe, int width, int side)
{
  return (3 + (recipe->mosaic->gain_map.gains ? side : 0)) * (gsize) nd_round_up (width, LANES);
}

/* `gains` may be NULL. */
static inline void
add_row (const NdPack *pack, const NdRect *row, gboolean floats, const void *restrict samples,
         const float *restrict gains, float *restrict sums)
{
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

        sums[x + i] += gains ? value * gains[x + i] : value;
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
bin (const NdRecipe *recipe, const NdPack *pack, const NdRect *squares, float *scratch, float *rgb)
{
  const gsize padded = nd_round_up (squares->width, LANES);
  const gboolean floats = recipe->mosaic->type == ND_SAMPLE_FLOAT;
  float *const sums[2] = { scratch, scratch + padded };
  float *samples = scratch + 2 * padded;
  float *gains = recipe->mosaic->gain_map.gains ? scratch + 3 * padded : NULL;

  memset (scratch, 0, 2 * padded * sizeof (float));
  if (gains)
    nd_gather_flat (recipe, squares, gains);
  for (int y = squares->y; y < squares->y + squares->height; y++)
    {
      const NdRect row = { squares->x, y, squares->width, 1 };

      nd_gather_samples (recipe, &row, samples);
      if (gains)
        add_row (pack, &row, floats, samples, gains + (gsize) (y - squares->y) * row.width,
                 sums[y & 1]);
      else if (floats)
        add_row (pack, &row, TRUE, samples, NULL, sums[y & 1]);
      else
        add_row (pack, &row, FALSE, samples, NULL, sums[y & 1]);
    }
  add_columns (sums, squares, squares->height, rgb);
}

ND_WIDE static void
bin_wide (const NdRecipe *recipe, const NdPack *pack, const NdRect *squares, float *scratch,
          float *rgb)
{
  bin (recipe, pack, squares, scratch, rgb);
}

void
nd_bin_bayer (const NdRecipe *recipe, const NdPack *pack, const NdRect *squares, float *scratch,
              float *rgb)
{
  ND_WIDEST (bin) (recipe, pack, squares, scratch, rgb);
}
