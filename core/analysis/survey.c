/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Copies blocks from all over a mosaic. */

#include "core/analysis/survey.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/rect.h"

#include <math.h>

/* Half a megapixel finds the noise within 1 %. */
#define MOST_BLOCKS 2048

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

  return (count > 1 ? (int) ((gint64) room * index / (count - 1)) : room / 2) & ~1;
}

static void
copy_block (const NdMosaic *mosaic, int left, int top, NdBlock *block)
{
  const gboolean narrow = mosaic->width < ND_BLOCK;

  for (int y = 0; y < ND_BLOCK; y++)
    {
      const int row = nd_mirror (top + y, mosaic->height);
      for (int x = 0; x < ND_BLOCK; x++)
        block->samples[y][x] =
            nd_mosaic_sample (mosaic, narrow ? nd_mirror (x, mosaic->width) : left + x, row);
    }
}

static void
fill_gaps (NdBlock *block, int place)
{
  double sum = 0;
  int count = 0;

  for (int y = place / 2; y < ND_BLOCK; y += 2)
    for (int x = place % 2; x < ND_BLOCK; x += 2)
      if (isfinite (block->samples[y][x]))
        {
          sum += block->samples[y][x];
          count++;
        }
  for (int y = place / 2; y < ND_BLOCK; y += 2)
    for (int x = place % 2; x < ND_BLOCK; x += 2)
      if (!isfinite (block->samples[y][x]))
        block->samples[y][x] = count ? (float) (sum / count) : NAN;
}

static gboolean
is_finite (const NdBlock *block)
{
  return isfinite (block->mean[0] + block->mean[1] + block->mean[2] + block->mean[3]);
}

static void
describe_block (NdBlock *block)
{
  const int count = ND_BLOCK_AREA / 4;
  float low = INFINITY, high = -INFINITY;

  for (int place = 0; place < 4; place++)
    {
      const double first = block->samples[place / 2][place % 2];
      double sum = 0, squares = 0;

      for (int y = place / 2; y < ND_BLOCK; y += 2)
        for (int x = place % 2; x < ND_BLOCK; x += 2)
          {
            const float sample = block->samples[y][x];
            sum += sample - first;
            squares += (sample - first) * (sample - first);
            low = MIN (low, sample);
            high = MAX (high, sample);
          }
      block->mean[place] = first + sum / count;
      block->deviation[place] = sqrt (MAX (squares - sum * sum / count, 0) / count);
    }
  block->low = low;
  block->high = high;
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
      block->gaps = !is_finite (block);
      if (block->gaps)
        {
          for (int place = 0; place < 4; place++)
            fill_gaps (block, place);
          describe_block (block);
        }
    }
}

NdSurvey *
nd_survey_new (const NdMosaic *mosaic, int threads, GError **error)
{
  const int across = MAX (mosaic->width / ND_BLOCK, 1), down = MAX (mosaic->height / ND_BLOCK, 1);
  const double share = MIN (sqrt ((double) MOST_BLOCKS / across / down), 1.0);
  Grid grid = { mosaic };

  grid.columns = CLAMP ((int) (across * share), 1, MOST_BLOCKS);
  grid.rows = MIN (down, MOST_BLOCKS / grid.columns);
  grid.blocks = nd_try_alloc (sizeof (NdBlock) * grid.columns * grid.rows, error);
  if (!grid.blocks)
    return NULL;
  nd_parallel_for (grid.rows, threads, survey_row, &grid);

  NdSurvey *survey = g_new (NdSurvey, 1);
  *survey = (NdSurvey) { grid.blocks, 0, INFINITY, -INFINITY };
  for (int i = 0; i < grid.columns * grid.rows; i++)
    if (is_finite (&grid.blocks[i]))
      {
        survey->low = MIN (survey->low, grid.blocks[i].low);
        survey->high = MAX (survey->high, grid.blocks[i].high);
        if (survey->count < i)
          survey->blocks[survey->count] = grid.blocks[i];
        survey->count++;
      }
  return survey;
}

void
nd_survey_free (NdSurvey *survey)
{
  g_free (survey->blocks);
  g_free (survey);
}
