/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Copies blocks from all over a mosaic. */

#include "core/analysis/survey.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/quantile.h"
#include "base/rect.h"

#include <math.h>

/* Half a megapixel finds the noise within 1 %. */
#define MOST_BLOCKS 2048

typedef struct
{
  const NdSurvey *survey;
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

  block->left = left;
  block->top = top;
  for (int y = 0; y < ND_BLOCK; y++)
    {
      const int row = nd_mirror (top + y, mosaic->height);
      for (int x = 0; x < ND_BLOCK; x++)
        block->samples[y][x] =
            nd_mosaic_sample (mosaic, narrow ? nd_mirror (x, mosaic->width) : left + x, row);
    }
}

void
nd_block_locate (const NdSurvey *survey, const NdBlock *block, const NdCfa *cell,
                 int columns[ND_BLOCK], int rows[ND_BLOCK])
{
  for (int i = 0; i < ND_BLOCK; i++)
    {
      columns[i] = nd_mirror (block->left + i, survey->mosaic->width) % cell->width;
      rows[i] = nd_mirror (block->top + i, survey->mosaic->height) % cell->height;
    }
}

void
nd_block_get_groups (const NdSurvey *survey, const NdBlock *block, NdGroups groups)
{
  int columns[ND_BLOCK], rows[ND_BLOCK];

  if (survey->by_site)
    {
      for (int y = 0; y < ND_BLOCK; y++)
        for (int x = 0; x < ND_BLOCK; x++)
          groups[y][x] = (guint8) nd_site (x, y);
      return;
    }

  nd_block_locate (survey, block, &survey->cfa, columns, rows);
  for (int y = 0; y < ND_BLOCK; y++)
    {
      const int of_colour[3] = { survey->red, survey->greens[y & 1], survey->blue };

      for (int x = 0; x < ND_BLOCK; x++)
        groups[y][x] = (guint8) of_colour[survey->cfa.colours[rows[y]][columns[x]]];
    }
}

static void
fill_gaps (const NdSurvey *survey, NdBlock *block)
{
  double sums[4] = { 0 };
  int counts[4] = { 0 };
  NdGroups groups;

  nd_block_get_groups (survey, block, groups);
  for (int y = 0; y < ND_BLOCK; y++)
    for (int x = 0; x < ND_BLOCK; x++)
      if (isfinite (block->samples[y][x]))
        {
          sums[groups[y][x]] += block->samples[y][x];
          counts[groups[y][x]]++;
        }
  for (int y = 0; y < ND_BLOCK; y++)
    for (int x = 0; x < ND_BLOCK; x++)
      if (!isfinite (block->samples[y][x]))
        {
          const int group = groups[y][x];
          block->samples[y][x] = counts[group] ? (float) (sums[group] / counts[group]) : NAN;
        }
}

static gboolean
is_finite (const NdBlock *block)
{
  return isfinite (block->mean[0] + block->mean[1] + block->mean[2] + block->mean[3]);
}

/* Of a group's steps from its first sample, which keeps the squares precise. */
typedef struct
{
  double first, sum, squares;
  float low, high;
  int count;
} Sums;

static inline void
add_sample (Sums *sums, float sample)
{
  const double step = sample - sums->first;

  sums->sum += step;
  sums->squares += step * step;
  sums->low = MIN (sums->low, sample);
  sums->high = MAX (sums->high, sample);
  sums->count++;
}

static Sums
sum_site (const NdBlock *block, int site)
{
  Sums sums = { block->samples[site / 2][site % 2], .low = INFINITY, .high = -INFINITY };

  for (int y = site / 2; y < ND_BLOCK; y += 2)
    for (int x = site % 2; x < ND_BLOCK; x += 2)
      add_sample (&sums, block->samples[y][x]);
  return sums;
}

/* A picture smaller than its cell can lack a group, which then reads as the first sample. */
static Sums
sum_group (const NdBlock *block, const NdGroups groups, int group)
{
  const float *samples = (const float *) block->samples;
  const guint8 *group_of = (const guint8 *) groups;
  const guint8 *found = memchr (group_of, group, sizeof (NdGroups));
  Sums sums = { samples[found ? found - group_of : 0], .low = INFINITY, .high = -INFINITY };

  for (int k = 0; k < ND_BLOCK_AREA; k++)
    if (group_of[k] == group)
      add_sample (&sums, samples[k]);
  return sums;
}

static void
describe_block (const NdSurvey *survey, NdBlock *block)
{
  NdGroups groups;

  if (!survey->by_site)
    nd_block_get_groups (survey, block, groups);
  block->low = INFINITY;
  block->high = -INFINITY;
  for (int group = 0; group < 4; group++)
    {
      const Sums sums =
          survey->by_site ? sum_site (block, group) : sum_group (block, groups, group);
      const double count = MAX (sums.count, 1);

      block->counts[group] = sums.count;
      block->mean[group] = sums.first + sums.sum / count;
      block->deviation[group] = sqrt (MAX (sums.squares - sums.sum * sums.sum / count, 0) / count);
      block->low = MIN (block->low, sums.low);
      block->high = MAX (block->high, sums.high);
    }
}

static void
survey_row (int row, int worker, gpointer data)
{
  const Grid *grid = data;
  const NdMosaic *mosaic = grid->survey->mosaic;

  for (int column = 0; column < grid->columns; column++)
    {
      NdBlock *block = &grid->survey->blocks[row * grid->columns + column];

      copy_block (mosaic, block_start (column, grid->columns, mosaic->width),
                  block_start (row, grid->rows, mosaic->height), block);
      describe_block (grid->survey, block);
      block->gaps = !is_finite (block);
      if (block->gaps)
        {
          fill_gaps (grid->survey, block);
          describe_block (grid->survey, block);
        }
    }
}

void
nd_survey_recolour (NdSurvey *survey, const NdCfa *cfa)
{
  const int red = survey->red;

  if (survey->by_site)
    {
      const NdCfaGrid grid = nd_cfa_get_grid (cfa);

      survey->red = nd_site (grid.shift_x, grid.shift_y);
      survey->greens[0] = nd_site (grid.shift_x + 1, grid.shift_y);
      survey->greens[1] = nd_site (grid.shift_x, grid.shift_y + 1);
      survey->blue = nd_site (grid.shift_x + 1, grid.shift_y + 1);
    }
  else if (!nd_cfa_equal (cfa, &survey->cfa))
    {
      survey->red = survey->blue;
      survey->blue = red;
    }
  survey->cfa = *cfa;
}

NdSurvey *
nd_survey_new (const NdMosaic *mosaic, const NdCfa *cfa, int threads, GError **error)
{
  const int across = MAX (mosaic->width / ND_BLOCK, 1), down = MAX (mosaic->height / ND_BLOCK, 1);
  const double share = MIN (sqrt ((double) MOST_BLOCKS / across / down), 1.0);
  g_autoptr (NdSurvey) survey = g_new (NdSurvey, 1);
  Grid grid = { survey };

  grid.columns = CLAMP ((int) (across * share), 1, MOST_BLOCKS);
  grid.rows = MIN (down, MOST_BLOCKS / grid.columns);
  *survey = (NdSurvey) {
    .mosaic = mosaic,
    .blocks = nd_try_alloc (sizeof (NdBlock) * grid.columns * grid.rows, error),
    .low = INFINITY,
    .high = -INFINITY,
    .cfa = *cfa,
    .by_site = nd_cfa_fits_sites (cfa),
    .greens = { 1, 2 },
    .blue = 3,
  };
  if (!survey->blocks)
    return NULL;
  nd_survey_recolour (survey, cfa);
  nd_parallel_for (grid.rows, threads, survey_row, &grid);

  for (int i = 0; i < grid.columns * grid.rows; i++)
    if (is_finite (&survey->blocks[i]))
      {
        survey->low = MIN (survey->low, survey->blocks[i].low);
        survey->high = MAX (survey->high, survey->blocks[i].high);
        if (survey->count < i)
          survey->blocks[survey->count] = survey->blocks[i];
        survey->count++;
      }
  if (survey->count > 0)
    return g_steal_pointer (&survey);
  g_set_error_literal (error, ND_ERROR, ND_ERROR_INPUT,
                       _ ("the picture has too few samples that are finite numbers"));
  return NULL;
}

double
nd_survey_brightness (const NdSurvey *survey, double share)
{
  g_autofree double *values = g_new (double, survey->count);
  int count = 0;

  /* Padding is no part of the picture. */
  for (int i = 0; i < survey->count; i++)
    if (survey->blocks[i].low != 0 || survey->blocks[i].high != 0)
      values[count++] = nd_block_brightness (&survey->blocks[i]);
  return count ? nd_quantile (values, count, share) : 0;
}

void
nd_survey_free (NdSurvey *survey)
{
  g_free (survey->blocks);
  g_free (survey);
}
