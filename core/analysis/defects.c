/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finds hot and dead pixels, and samples that are not finite.
 *
 * A lens spreads every point over more than one pixel, and a defect has no such halo. A quick test
 * against four neighbours runs on every sample, and the few that stand out get a close look.
 */

#include "base/parallel.h"
#include "base/quantile.h"
#include "core/analysis/light.h"
#include "core/analysis/measure.h"
#include "core/analysis/rows.h"
#include "core/recipe.h"

#define REACH 3
#define SIDE (2 * REACH + 1)
#define BAND_ROWS 64
#define KEPT_ROWS 5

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

G_STATIC_ASSERT (REACH + 1 <= ND_DEFECT_REACH);

typedef struct
{
  const NdMosaic *mosaic;
  const NdSensor *sensor;
  gboolean hot;
  double least;
  GArray **bands;
} Search;

static double
sample_or_nan (const NdMosaic *mosaic, int x, int y)
{
  const gboolean inside = x >= 0 && y >= 0 && x < mosaic->width && y < mosaic->height;
  const float sample = inside ? nd_mosaic_sample (mosaic, x, y) : NAN;

  return isfinite (sample) ? sample : NAN;
}

/* The median of the finite samples at every second row and column within the reaches, the centre
 * left out, or NaN. */
static double
median_around (const NdMosaic *mosaic, int x, int y, int reach_x, int reach_y)
{
  double values[(REACH + 2) * (REACH + 2)];
  int count = 0;

  for (int dy = -reach_y; dy <= reach_y; dy += 2)
    for (int dx = -reach_x; dx <= reach_x; dx += 2)
      {
        const double value = sample_or_nan (mosaic, x + dx, y + dy);
        if (!isnan (value) && (dx || dy))
          values[count++] = value;
      }
  return count ? nd_quantile (values, count, 0.5) : NAN;
}

typedef struct
{
  double second;  /* the second largest step */
  double scatter; /* the mean size of the steps beyond the halo */
  double halo;    /* the mean step of the four adjacent samples */
  double ring;    /* that of the four nearest of the same colour, over the four next */
} Surroundings;

/* A step is a sample's distance from the median of its place. */
static Surroundings
look_around (const NdMosaic *mosaic, int x, int y, double own_median)
{
  const double medians[4] = { own_median, median_around (mosaic, x, y, 3, 2),
                              median_around (mosaic, x, y, 2, 3),
                              median_around (mosaic, x, y, 3, 3) };
  Surroundings around = { 0 };
  double first = 0;
  int outer = 0;

  for (int dy = -REACH; dy <= REACH; dy++)
    for (int dx = -REACH; dx <= REACH; dx++)
      {
        const double step =
            sample_or_nan (mosaic, x + dx, y + dy) - medians[(dy & 1) * 2 + (dx & 1)];
        const int distance = dx * dx + dy * dy;

        if (isnan (step) || distance == 0)
          continue;
        around.second = MAX (around.second, MIN (first, fabs (step)));
        first = MAX (first, fabs (step));
        around.halo += distance == 1 ? step / 4 : 0;
        around.ring += distance == 4 ? step / 4 : distance == 8 ? -step / 4 : 0;
        around.scatter += distance > 4 ? fabs (step) : 0;
        outer += distance > 4;
      }
  around.scatter /= MAX (outer, 1);
  return around;
}

static gboolean
is_defect (const Search *search, int x, int y, double sample, double median)
{
  const NdSensor *sensor = search->sensor;
  const int place = (y & 1) * 2 + (x & 1);
  const double level = MAX (nd_level (sensor, median, place), 0);
  const double step = sample - median;
  const double range = sensor->white - sensor->black[place], size = fabs (step) / range;
  const double sigma = sqrt (sensor->shot * level + sensor->read);

  /* A few photons have a longer tail than a Gaussian. */
  if (size <= MAX (SIGMAS * (sigma + sensor->shot), search->least + OVER_LEVEL * level)
      || (step < 0 && size < 0.6 * level))
    return FALSE;

  /* Sparkles in sharp texture can be one pixel wide, but seldom lie at a sensor's very limits. */
  const double own = nd_level (sensor, sample, place);
  const gboolean stuck = (own >= ND_NEARLY_WHITE || own < 0.02 * level)
                         && (sensor->encoding == ND_ENCODING_LINEAR || size > 0.5);
  const Surroundings around = look_around (search->mosaic, x, y, median);
  const double texture = around.second - 2.3 * sigma * range;
  const double error = MIN (1.25 * around.scatter, stuck ? INFINITY : 1.5 * sigma * range) / 2;
  const double least_halo = HALO_SHARE * fabs (step), sign = step > 0 ? 1 : -1;

  return fabs (step) > MAX (OVER_STEPS * around.second, stuck ? 0 : OVER_TEXTURE * texture)
         && sign * around.halo <= MAX (least_halo, HALO_SCORE * error)
         && sign * around.ring <= MAX (least_halo, HALO_SCORE * G_SQRT2 * error);
}

/* Most suspects are the crests of a texture, which goes on along a diagonal or in the other
 * colours. That shows without any median. No sample is in two pairs, so a second defect spoils only
 * one. */
static gboolean
is_texture (const NdMosaic *mosaic, int x, int y)
{
  static const int pairs[][4] = { { -1, 0, 1, 0 }, { 0, -1, 0, 1 },  { -1, -1, 1, -1 },
                                  { -1, 1, 1, 1 }, { -2, -2, 2, 0 }, { 2, -2, 0, 2 },
                                  { 2, 2, -2, 0 }, { -2, 2, 0, -2 } };
  if (x < 2 || y < 2 || x >= mosaic->width - 2 || y >= mosaic->height - 2)
    return FALSE;

  const float sample = nd_mosaic_sample (mosaic, x, y);
  const float step = MAX (fabsf (sample - nd_mosaic_sample (mosaic, x - 2, y)),
                          fabsf (sample - nd_mosaic_sample (mosaic, x + 2, y)));
  int large = 0;
  for (gsize i = 0; i < G_N_ELEMENTS (pairs); i++)
    {
      const float difference = nd_mosaic_sample (mosaic, x + pairs[i][0], y + pairs[i][1])
                               - nd_mosaic_sample (mosaic, x + pairs[i][2], y + pairs[i][3]);
      large += fabsf (difference) > 0.4f * step;
    }
  return large >= 2;
}

static void
examine (const Search *search, int x, int y, GArray *defects)
{
  const float sample = nd_mosaic_sample (search->mosaic, x, y);

  if (isfinite (sample) && (!search->hot || is_texture (search->mosaic, x, y)))
    return;

  double median = median_around (search->mosaic, x, y, 2, 2);
  if (isfinite (sample) && (isnan (median) || !is_defect (search, x, y, sample, median)))
    return;
  if (isnan (median))
    median = median_around (search->mosaic, x, y, 4, 4);
  if (isnan (median))
    median = search->sensor->black[(y & 1) * 2 + (x & 1)];

  const NdDefect defect = { x, y, (float) median };
  g_array_append_val (defects, defect);
}

/* In the samples' units. It asks less than is_defect (). */
typedef struct
{
  float black, least, shot, read;
} Sieve;

static int
sift (const Sieve sieve, const float *restrict above, const float *restrict row,
      const float *restrict below, int *restrict suspects)
{
  int any = 0;

  for (int x = 0; x < ND_LANES; x++)
    {
      const float v = row[x], left = row[x - 2], right = row[x + 2], up = above[x], down = below[x];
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
load_with_margins (const NdMosaic *mosaic, int y, float *row)
{
  const int width = mosaic->width;

  nd_load_row (mosaic, y, row);
  for (int i = 0; i < 2 && width >= 4; i++)
    {
      row[i - 2] = row[i + 2];
      row[width + i] = row[width + i - 4];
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
  const gsize stride = nd_padded_width (mosaic) + 4;
  g_autofree float *memory = g_new0 (float, KEPT_ROWS *stride);
  float *rows = memory + 2;
  const int top = band * BAND_ROWS, bottom = MIN (top + BAND_ROWS, mosaic->height);
  int loaded = MAX (top - 2, 0), suspects[ND_LANES];

  search->bands[band] = g_array_new (FALSE, FALSE, sizeof (NdDefect));
  for (int y = top; y < bottom; y++)
    {
      for (; loaded <= MIN (y + 2, mosaic->height - 1); loaded++)
        load_with_margins (mosaic, loaded, rows + loaded % KEPT_ROWS * stride);

      const int up = y >= 2 ? y - 2 : y + 2 < mosaic->height ? y + 2 : y;
      const int down = y + 2 < mosaic->height ? y + 2 : up;
      const float *above = rows + up % KEPT_ROWS * stride, *row = rows + y % KEPT_ROWS * stride;
      const float *below = rows + down % KEPT_ROWS * stride;

      for (int x = 0; x < mosaic->width; x += ND_LANES)
        if (sift (sieve, above + x, row + x, below + x, suspects))
          for (int lane = 0; lane < MIN (ND_LANES, mosaic->width - x); lane++)
            if (suspects[lane])
              examine (search, x + lane, y, search->bands[band]);
    }
}

GArray *
nd_find_defects (const NdMosaic *mosaic, const NdSensor *sensor, gboolean hot, int threads)
{
  GArray *defects = g_array_new (FALSE, FALSE, sizeof (NdDefect));

  /* In a picture narrower than the close look, too few neighbours speak for a pixel. */
  hot = hot && MIN (mosaic->width, mosaic->height) >= SIDE;
  if (!hot && mosaic->type == ND_SAMPLE_U16)
    return defects;

  const int count = (mosaic->height + BAND_ROWS - 1) / BAND_ROWS;
  g_autofree GArray **bands = g_new (GArray *, count);
  Search search = { mosaic, sensor, hot,
                    sensor->encoding == ND_ENCODING_SRGB ? LEAST_SRGB : LEAST_LINEAR, bands };

  nd_parallel_for (count, threads, search_band, &search);
  for (int band = 0; band < count; band++)
    {
      g_array_append_vals (defects, bands[band]->data, bands[band]->len);
      g_array_unref (bands[band]);
    }
  return defects;
}
