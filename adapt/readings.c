/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads variances from blocks of a frame, or of the difference of two. */

#include "adapt/readings.h"

#include "base/quantile.h"
#include "core/sensor/cfa.h"

#include <math.h>

#define SIDE 8 /* of a block's samples of one site */
#define AREA (SIDE * SIDE)
#define MOST_BLOCKS 8192
#define MOST_FLOORED 4 /* samples at the frame's lowest number */
#define NEARLY_WHITE 0.97

typedef double Patch[SIDE][SIDE];

static const NdSensor *
sensor_of (const NdRecipe *recipe)
{
  return &nd_recipe_get_settings (recipe)->sensor;
}

static double
sample_at (const NdMosaic *mosaic, int x, int y)
{
  const void *row = nd_mosaic_get_row (mosaic, y);

  return nd_mosaic_get_sample_type (mosaic) == ND_SAMPLE_U16 ? (double) ((const guint16 *) row)[x]
                                                             : ((const float *) row)[x];
}

static double
estimated_variance (const NdSensor *sensor, double level, int site)
{
  const double range = sensor->white - sensor->black[site];

  return (sensor->shot * MAX (level - sensor->black[site], 0) + sensor->read * range) * range;
}

/* The distance between two samples that share their colour and their site. */
static int
pitch_of (const NdRecipe *recipe)
{
  return MAX (nd_sensor_get_cfa (sensor_of (recipe)).width, 2);
}

/* A block has four patches, one for each site. They start at 2×2 pixels that hold every colour. */
typedef struct
{
  int step, columns, count;
  int pitch;
  int x[4], y[4], colour[4]; /* by site */
} Grid;

static void
choose_patches (const NdCfa *cfa, Grid *grid)
{
  guint colours = 0;

  for (int i = 0; i < cfa->width * cfa->height && colours != 7; i++)
    {
      colours = 0;
      for (int k = 0; k < 4; k++)
        {
          const int x = i % cfa->width + k % 2, y = i / cfa->width + k / 2, site = nd_site (x, y);

          grid->x[site] = x % grid->pitch;
          grid->y[site] = y % grid->pitch;
          grid->colour[site] = nd_cfa_at (cfa, x, y);
          colours |= 1U << grid->colour[site];
        }
    }
}

static Grid
grid_for (const NdRecipe *recipe)
{
  const NdMosaic *mosaic = nd_recipe_get_mosaic (recipe);
  const NdCfa cfa = nd_sensor_get_cfa (sensor_of (recipe));
  const int width = nd_mosaic_get_width (mosaic), height = nd_mosaic_get_height (mosaic);
  const int pitch = pitch_of (recipe);
  const int step =
      pitch * MAX (SIDE, (int) ceil (sqrt ((double) width * height / MOST_BLOCKS) / pitch));
  const int columns = (width + step - pitch * SIDE) / step;
  Grid grid = { step, columns, columns * ((height + step - pitch * SIDE) / step), pitch };

  choose_patches (&cfa, &grid);
  return grid;
}

/* Returns the mean. */
static double
load_patch (const NdRecipe *recipe, const Grid *grid, int block, int site, Patch patch)
{
  const NdMosaic *mosaic = nd_recipe_get_mosaic (recipe);
  const int left = block % grid->columns * grid->step + grid->x[site];
  const int top = block / grid->columns * grid->step + grid->y[site];
  double sum = 0;

  for (int y = 0; y < SIDE; y++)
    for (int x = 0; x < SIDE; x++)
      sum += patch[y][x] = sample_at (mosaic, left + grid->pitch * x, top + grid->pitch * y);
  return sum / AREA;
}

static double
variance_about_plane (const Patch p)
{
  const double moment = AREA * (SIDE * SIDE - 1) / 12.0, middle = (SIDE - 1) / 2.0;
  double sum = 0, squares = 0, across = 0, down = 0;

  for (int y = 0; y < SIDE; y++)
    for (int x = 0; x < SIDE; x++)
      {
        const double v = p[y][x] - p[0][0];
        sum += v;
        squares += v * v;
        across += v * (x - middle);
        down += v * (y - middle);
      }
  return (squares - sum * sum / AREA - (across * across + down * down) / moment) / (AREA - 3);
}

typedef struct
{
  double lowest;       /* sample */
  double mean, spread; /* of the patches' means over black; the spread holds 90 % of them */
  double scatter;      /* the median sigma within a patch */
} Overview;

static Overview
look_over (const NdRecipe *recipe)
{
  const Grid grid = grid_for (recipe);
  g_autofree double *means = g_new (double, 4 * (gsize) grid.count);
  g_autofree double *variances = g_new (double, 4 * (gsize) grid.count);
  Overview overview = { INFINITY, 0, INFINITY };
  int count = 0;

  for (int i = 0; i < 4 * grid.count; i++)
    {
      Patch patch;

      means[count] =
          load_patch (recipe, &grid, i / 4, i % 4, patch) - sensor_of (recipe)->black[i % 4];
      if (!isfinite (means[count]))
        continue;
      variances[count] = variance_about_plane (patch);
      overview.mean += means[count++];
      for (int k = 0; k < AREA; k++)
        overview.lowest = MIN (overview.lowest, patch[k / SIDE][k % SIDE]);
    }
  if (count > 0)
    {
      overview.mean /= count;
      overview.scatter = sqrt (MAX (nd_quantile (variances, count, 0.5), 0));
      overview.spread = nd_quantile (means, count, 0.95) - nd_quantile (means, count, 0.05);
    }
  return overview;
}

gboolean
nd_frame_is_dark (const NdRecipe *recipe)
{
  const NdSensor *sensor = sensor_of (recipe);
  const Overview overview = look_over (recipe);
  const double range = sensor->white - sensor->black[0];
  const double sigma = sqrt (estimated_variance (sensor, sensor->black[0] + overview.mean, 0));
  const gboolean guessed = nd_recipe_get_origin (recipe, ND_FIELD_BLACK) == ND_ORIGIN_GUESSED;

  /* The analysis misses noise that neighbours share. In a frame at black, all scatter is noise. */
  if (!guessed && fabs (overview.mean) < 0.5 * overview.scatter
      && overview.spread < 3 * overview.scatter)
    return TRUE;
  return overview.spread < 1.5 * sigma && (guessed || overview.mean < 0.05 * range);
}

NdDifference
nd_view_difference (const NdRecipe *recipe, const NdRecipe *before)
{
  const double black = sensor_of (recipe)->black[0], other = sensor_of (before)->black[0];
  const double gain = look_over (recipe).mean / (look_over (before).mean + other - black);

  return (NdDifference) { recipe, before, gain > 0.8 && gain < 1.25 ? gain : 1 };
}

static gboolean
is_whole (const Patch patch, const NdSensor *sensor, double lowest)
{
  const double top = sensor->black[0] + NEARLY_WHITE * (sensor->white - sensor->black[0]);
  int floored = 0, clipped = 0;

  for (int k = 0; k < AREA; k++)
    {
      floored += patch[k / SIDE][k % SIDE] <= lowest;
      clipped += !(patch[k / SIDE][k % SIDE] < top);
    }
  return floored <= MOST_FLOORED && clipped == 0;
}

/* Of the mixed second difference, which slopes and banding do not reach. */
static double
fine_variance (const Patch p)
{
  double sum = 0;

  for (int y = 1; y < SIDE; y++)
    for (int x = 1; x < SIDE; x++)
      sum += pow (p[y][x] - p[y][x - 1] - p[y - 1][x] + p[y - 1][x - 1], 2);
  return sum / (4 * (SIDE - 1) * (SIDE - 1));
}

/* `busy` gets the patch's variance with its texture. */
static gboolean
read_patch (const NdDifference *view, const Grid *grid, int block, double lowest, NdPoint *point,
            double *busy)
{
  const NdSensor *sensor = sensor_of (view->recipe);
  const double weight = view->before ? view->gain * view->gain : 0;
  Patch patch, other;
  double level = load_patch (view->recipe, grid, block, point->site, patch);
  gboolean whole = is_whole (patch, sensor, lowest);

  if (view->before)
    {
      level += weight * load_patch (view->before, grid, block, point->site, other);
      whole &= is_whole (other, sensor, lowest);
      for (int k = 0; k < AREA; k++)
        patch[k / SIDE][k % SIDE] -= view->gain * other[k / SIDE][k % SIDE];
    }
  point->level = (float) (level / (1 + weight));
  point->variance = (float) (fine_variance (patch) / (1 + weight));
  *busy = variance_about_plane (patch) / (1 + weight);
  return whole && isfinite (point->variance);
}

/* The other three sites say whether a patch is flat: they share its texture and motion, and not
 * its noise, so the choice does not lower the result. */
double
nd_view_read_points (const NdDifference *view, gboolean choosy, GArray *points)
{
  const Grid grid = grid_for (view->recipe);
  const double lowest = look_over (view->recipe).lowest;
  int usable = 0, taken = 0;

  for (int block = 0; block < grid.count; block++)
    {
      NdPoint found[4];
      gboolean whole[4];
      double busy[4], busy_sum = 0, level_sum = 0;

      for (int site = 0; site < 4; site++)
        {
          found[site].site = site;
          found[site].colour = grid.colour[site];
          whole[site] = read_patch (view, &grid, block, lowest, &found[site], &busy[site]);
          busy_sum += busy[site];
          level_sum += found[site].level;
        }
      for (int site = 0; site < 4; site++)
        {
          NdPoint *point = &found[site];

          point->other_level = (float) ((level_sum - point->level) / 3);
          point->other_variance = (float) ((busy_sum - busy[site]) / 3);
          usable += whole[site];
          if (whole[site] && point->variance > 0
              && (!choosy
                  || point->other_variance <= ND_FLAT
                                                  * estimated_variance (sensor_of (view->recipe),
                                                                        point->other_level, site)))
            {
              g_array_append_val (points, found[site]);
              taken++;
            }
        }
    }
  return usable ? (double) taken / usable : 0;
}

/* The mean step from a line to the next of its colours holds the banding of both, and as much
 * white noise as the steps' own scatter predicts. */
static double
line_variance (const NdDifference *view, gboolean rows)
{
  const NdMosaic *mosaic = nd_recipe_get_mosaic (view->recipe);
  const NdMosaic *before = view->before ? nd_recipe_get_mosaic (view->before) : NULL;
  const int width = nd_mosaic_get_width (mosaic), height = nd_mosaic_get_height (mosaic);
  const int pitch = pitch_of (view->recipe), dx = rows ? 0 : pitch, dy = rows ? pitch : 0;
  const int lines = (rows ? height : width) - pitch, length = rows ? width : height;
  g_autofree double *sums = g_new0 (double, MAX (lines, 1));
  double squares = 0, shared = 0;

  for (int y = dy; y < height; y++)
    for (int x = dx; x < width; x++)
      {
        double step = sample_at (mosaic, x, y) - sample_at (mosaic, x - dx, y - dy);

        if (before)
          step -= view->gain * (sample_at (before, x, y) - sample_at (before, x - dx, y - dy));
        step = isfinite (step) ? step : 0;
        sums[(rows ? y : x) - pitch] += step;
        squares += step * step;
      }
  for (int i = 0; i < lines; i++)
    shared += sums[i] * sums[i];
  return (shared - squares) / ((double) MAX (lines, 1) * length * (length - 1))
         / (2 * (before ? 1 + view->gain * view->gain : 1));
}

NdBanding
nd_view_read_banding (const NdDifference *view)
{
  return (NdBanding) { line_variance (view, TRUE), line_variance (view, FALSE) };
}
