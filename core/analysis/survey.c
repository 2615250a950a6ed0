/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Copies blocks from all over a mosaic. */

#include "core/analysis/survey.h"

#include "base/parallel.h"

#include <math.h>

typedef struct
{
  const NdMosaic *mosaic;
  NdBlock *blocks;
  int columns, rows;
} Grid;

/* The start of block `index` of `count`, spread evenly along a side. */
static int
block_start (int index, int count, int side)
{
  const int room = MAX (side - ND_BLOCK, 0);
  return (count > 1 ? (int)((gint64)room * index / (count - 1)) : room / 2) & ~1;
}

static void
copy_block (const NdMosaic *mosaic, int left, int top, NdBlock *block)
{
  for (int y = 0; y < ND_BLOCK; y++)
    for (int x = 0; x < ND_BLOCK; x++)
      block->samples[y][x] = nd_mosaic_sample (mosaic, nd_mirror (left + x, mosaic->width),
                                               nd_mirror (top + y, mosaic->height));
}

/* Fills the gaps with their place's mean. A block without any sample of a place gets a NaN mean. */
static void
describe_block (NdBlock *block)
{
  block->low = INFINITY;
  block->high = -INFINITY;
  for (int place = 0; place < 4; place++)
    {
      double sum = 0;
      int count = 0;
      for (int y = place / 2; y < ND_BLOCK; y += 2)
        for (int x = place % 2; x < ND_BLOCK; x += 2)
          if (isfinite (block->samples[y][x]))
            {
              sum += block->samples[y][x];
              count++;
              block->low = MIN (block->low, block->samples[y][x]);
              block->high = MAX (block->high, block->samples[y][x]);
            }
      block->mean[place] = count ? (float)(sum / count) : NAN;
      for (int y = place / 2; y < ND_BLOCK; y += 2)
        for (int x = place % 2; x < ND_BLOCK; x += 2)
          if (!isfinite (block->samples[y][x]))
            block->samples[y][x] = block->mean[place];
    }
}

static void
survey_row (int row, int worker, gpointer data)
{
  const Grid *grid = data;
  for (int column = 0; column < grid->columns; column++)
    {
      NdBlock *block = &grid->blocks[row * grid->columns + column];
      copy_block (grid->mosaic, block_start (column, grid->columns, grid->mosaic->width),
                  block_start (row, grid->rows, grid->mosaic->height), block);
      describe_block (block);
    }
}

NdSurvey *
nd_survey_new (const NdMosaic *mosaic, int most_blocks, int threads)
{
  const int across = MAX (mosaic->width / ND_BLOCK, 1), down = MAX (mosaic->height / ND_BLOCK, 1);
  const double share = MIN (sqrt ((double)most_blocks / across / down), 1.0);
  Grid grid = { mosaic };
  grid.columns = CLAMP ((int)(across * share), 1, most_blocks);
  grid.rows = MIN (down, most_blocks / grid.columns);
  grid.blocks = g_new (NdBlock, (gsize)grid.columns * grid.rows);
  nd_parallel_for (grid.rows, threads, survey_row, &grid);

  NdSurvey *survey = g_new (NdSurvey, 1);
  *survey = (NdSurvey){ grid.blocks, 0, INFINITY, -INFINITY, TRUE, 0 };
  for (int i = 0; i < grid.columns * grid.rows; i++)
    {
      const NdBlock *block = &grid.blocks[i];
      if (isnan (block->mean[0] + block->mean[1] + block->mean[2] + block->mean[3]))
        continue;
      survey->low = MIN (survey->low, block->low);
      survey->high = MAX (survey->high, block->high);
      survey->blocks[survey->count++] = *block;
    }
  return survey;
}

void
nd_survey_free (NdSurvey *survey)
{
  g_free (survey->blocks);
  g_free (survey);
}
