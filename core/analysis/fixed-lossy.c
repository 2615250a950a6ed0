/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finds whether lossy blocks have collapsed a mosaic's shadows, and how the blocks lie. */

#include "base/i18n.h"
#include "core/analysis/fixed.h"

#define LINES 128
#define ENOUGH 16

static int
count_collapsed (const NdLossy *lossy, const NdMosaic *mosaic)
{
  const int length = lossy->along_x ? mosaic->width : mosaic->height;
  const int lines = lossy->along_x ? mosaic->height : mosaic->width;
  int count = 0;

  for (int i = 0; i < LINES; i++)
    for (int place = lossy->offset; place + ND_LOSSY_LENGTH <= length; place += ND_LOSSY_LENGTH)
      {
        const int line = (2 * i + 1) * lines / (2 * LINES);
        const int x = lossy->along_x ? place : line, y = lossy->along_x ? line : place;

        count += nd_lossy_restore (lossy, mosaic, x, y) != nd_mosaic_sample (mosaic, x, y);
      }
  return count;
}

void
nd_find_lossy_blocks (const NdAnalysis *analysis, const NdNoise *noise)
{
  NdRecipe *recipe = analysis->recipe;
  const double black = nd_mean_black (analysis->sensor), range = analysis->sensor->white - black;
  int most = ENOUGH;

  if (recipe->mosaic->type != ND_SAMPLE_U16
      || nd_cfa_get_kind (&analysis->survey->cfa) != ND_CFA_BAYER)
    return;

  /* The picture may have been turned, so that the blocks start at any of its sides. */
  for (int side = 0; side < 4; side++)
    {
      const int length = side % 2 ? recipe->mosaic->height : recipe->mosaic->width;
      const NdLossy lossy = { 1 - side % 2,
                              side % 2,
                              side / 2 * (length % ND_LOSSY_LENGTH),
                              (float) black,
                              (float) (noise->shot * range),
                              (float) (noise->read * range * range) };
      const int count = side < 2 || lossy.offset ? count_collapsed (&lossy, recipe->mosaic) : 0;

      if (count > most)
        recipe->lossy = lossy;
      most = MAX (most, count);
    }
  if (most > ENOUGH)
    nd_analysis_note (analysis, _ ("lossy compression has left streaks beside bright edges, which "
                                   "were softened; a lossless raw avoids them"));
}
