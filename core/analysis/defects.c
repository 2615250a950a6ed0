/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finds hot and dead pixels, and samples that are not finite.
 *
 * A lens spreads every point over more than one pixel, and a defect has no such halo. A quick test
 * against four neighbours runs on every sample, and the few that stand out get a close look.
 */

#include "base/parallel.h"
#include "core/analysis/light.h"
#include "core/analysis/measure.h"
#include "core/analysis/neighbours.h"
#include "core/analysis/rows.h"
#include "core/recipe.h"

#define BAND_ROWS 64

/* A defect stands this far from its neighbours' median: */
#define SIGMAS 8.0
#define OVER_STEPS 3.0    /* times the second largest step near it; the largest may be a defect */
#define OVER_TEXTURE 12.0 /* times the part of that step which is not noise, unless it is stuck */
#define OVER_LEVEL 0.2    /* times their level */
#define LEAST_LINEAR 0.002
#define LEAST_SRGB 0.1
/* A halo has this share of the peak, and this many standard errors. */
#define HALO_SHARE 0.025
#define HALO_SCORE 2.0

typedef struct
{
  const NdMosaic *mosaic;
  const NdSensor *sensor;
  NdNeighbours neighbours;
  gboolean hot;
  double least;
  GArray **bands;
} Search;

static gboolean
is_defect (const Search *search, int x, int y, double sample, double median)
{
  const NdSensor *sensor = search->sensor;
  const int site = nd_site (x, y);
  const double level = MAX (nd_level (sensor, median, site), 0);
  const double step = sample - median;
  const double range = sensor->white - sensor->black[site], size = fabs (step) / range;
  const double sigma = sqrt (sensor->shot * level + sensor->read);

  /* A few photons have a longer tail than a Gaussian. */
  if (size <= MAX (SIGMAS * (sigma + sensor->shot), search->least + OVER_LEVEL * level)
      || (step < 0 && size < 0.6 * level))
    return FALSE;

  /* Sparkles in sharp texture can be one pixel wide, but seldom lie at a sensor's very limits. */
  const double own = nd_level (sensor, sample, site);
  const gboolean stuck = (own >= ND_NEARLY_WHITE || own < 0.02 * level)
                         && (sensor->encoding == ND_ENCODING_LINEAR || size > 0.5);
  const NdSurroundings around = nd_look_around (&search->neighbours, x, y, median);
  const double texture = around.second - 2.3 * sigma * range;
  const double error = MIN (1.25 * around.scatter, stuck ? INFINITY : 1.5 * sigma * range) / 2;
  const double least_halo = HALO_SHARE * fabs (step), sign = step > 0 ? 1 : -1;

  return fabs (step) > MAX (OVER_STEPS * around.second, stuck ? 0 : OVER_TEXTURE * texture)
         && sign * around.halo <= MAX (least_halo, HALO_SCORE * error)
         && sign * around.ring <= MAX (least_halo, HALO_SCORE * G_SQRT2 * error);
}

static void
examine (const Search *search, int x, int y, GArray *defects)
{
  const float sample = nd_mosaic_sample (search->mosaic, x, y);

  if (isfinite (sample) && (!search->hot || nd_is_texture (&search->neighbours, x, y)))
    return;

  double median = nd_median_of_own (&search->neighbours, x, y, FALSE);
  if (isfinite (sample) && (isnan (median) || !is_defect (search, x, y, sample, median)))
    return;
  if (isnan (median))
    median = nd_median_of_own (&search->neighbours, x, y, TRUE);
  if (isnan (median))
    median = search->sensor->black[nd_site (x, y)];

  const NdDefect defect = { x, y, (float) median };
  g_array_append_val (defects, defect);
}

/* In the samples' units. It asks less than is_defect (). */
typedef struct
{
  float black, least, shot, read;
} Sieve;

static int
sift (const Sieve sieve, const float *restrict row, const float *const around[4],
      int *restrict suspects)
{
  const float *restrict lefts = around[0], *restrict rights = around[1];
  const float *restrict above = around[2], *restrict below = around[3];
  int any = 0;

  for (int x = 0; x < ND_LANES; x++)
    {
      const float v = row[x], left = lefts[x], right = rights[x], up = above[x], down = below[x];
      const float high_x = MAX (left, right), high_y = MAX (up, down), high = MAX (high_x, high_y);
      const float low_x = MIN (left, right), low_y = MIN (up, down), low = MIN (low_x, low_y);
      const float over = v - high, under = low - v, gap = MAX (over, under);
      const float level = MAX (low - sieve.black, 0.0f);
      const int plain = (gap <= 1.5f * (high - low)) | (gap <= sieve.least + 0.1f * level)
                        | (gap * gap < sieve.shot * level + sieve.read);

      suspects[x] = !plain | !(fabsf (v) < INFINITY);
      any |= suspects[x];
    }
  return any;
}

/* Past the picture's edge, the neighbour on the other side stands in: a mirror would compare a
 * sample with itself. */
static void
load_with_margins (const NdMosaic *mosaic, int y, int reach, float *row)
{
  const int width = mosaic->width;

  nd_load_row (mosaic, y, row);
  for (int i = 0; i < reach && width >= 2 * reach; i++)
    {
      row[i - reach] = row[i + reach];
      row[width + i] = row[width + i - 2 * reach];
    }
}

static void
search_band (int band, int worker, gpointer data)
{
  const Search *search = data;
  const NdMosaic *mosaic = search->mosaic;
  const NdSensor *sensor = search->sensor;
  const double black = nd_mean_black (sensor), range = sensor->white - black;
  const double sigmas = SIGMAS / 2;
  const Sieve sieve = {
    (float) black,
    search->hot ? (float) (search->least * range / 2) : INFINITY,
    (float) (sigmas * sigmas * sensor->shot * range),
    (float) (sigmas * sigmas * sensor->read * range * range),
  };
  const int reach = search->neighbours.along, aside = search->neighbours.aside;
  const int kept = 2 * reach + 1;
  const gsize stride = nd_padded_width (mosaic) + 2 * reach;
  g_autofree float *memory = g_new0 (float, stride *kept);
  float *rows = memory + reach;
  const int top = band * BAND_ROWS, bottom = MIN (top + BAND_ROWS, mosaic->height);
  int loaded = MAX (top - reach, 0), suspects[ND_LANES];

  search->bands[band] = g_array_new (FALSE, FALSE, sizeof (NdDefect));
  for (int y = top; y < bottom; y++)
    {
      for (; loaded <= MIN (y + reach, mosaic->height - 1); loaded++)
        load_with_margins (mosaic, loaded, reach, rows + loaded % kept * stride);

      const int up = y >= reach ? y - reach : y + reach < mosaic->height ? y + reach : y;
      const int down = y + reach < mosaic->height ? y + reach : up;
      const float *above = rows + up % kept * stride, *row = rows + y % kept * stride;
      const float *below = rows + down % kept * stride;
      const float *left = (aside ? above : row) - reach, *right = (aside ? below : row) + reach;

      for (int x = 0; x < mosaic->width; x += ND_LANES)
        if (sift (sieve, row + x,
                  (const float *[]) { left + x, right + x, above + aside + x, below - aside + x },
                  suspects))
          for (int lane = 0; lane < MIN (ND_LANES, mosaic->width - x); lane++)
            if (suspects[lane])
              examine (search, x + lane, y, search->bands[band]);
    }
}

GArray *
nd_find_defects (const NdMosaic *mosaic, const NdSensor *sensor, gboolean hot, int threads)
{
  GArray *defects = g_array_new (FALSE, FALSE, sizeof (NdDefect));
  const NdNeighbours neighbours = nd_neighbours_for (mosaic, sensor);

  /* In a picture narrower than the close look, too few neighbours speak for a pixel. */
  hot = hot && MIN (mosaic->width, mosaic->height) > 2 * MAX (ND_LOOK_REACH, neighbours.along);
  if (!hot && mosaic->type == ND_SAMPLE_U16)
    return defects;

  const int count = (mosaic->height + BAND_ROWS - 1) / BAND_ROWS;
  g_autofree GArray **bands = g_new (GArray *, count);
  Search search = { mosaic,
                    sensor,
                    neighbours,
                    hot,
                    sensor->encoding == ND_ENCODING_SRGB ? LEAST_SRGB : LEAST_LINEAR,
                    bands };

  nd_parallel_for (count, threads, search_band, &search);
  for (int band = 0; band < count; band++)
    {
      g_array_append_vals (defects, bands[band]->data, bands[band]->len);
      g_array_unref (bands[band]);
    }
  return defects;
}
