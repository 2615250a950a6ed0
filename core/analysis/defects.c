/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finds hot and dead pixels, and samples that are marked, listed or not finite.
 *
 * A lens spreads every point over more than one pixel, and a defect has no such halo. A quick test
 * against four neighbours runs on every sample, and the few that stand out get a close look.
 * What that leaves in doubt is settled by the rest of the picture: it is full of stars, or of
 * defects.
 */

#include "base/parallel.h"
#include "core/analysis/clusters.h"
#include "core/analysis/light.h"
#include "core/analysis/measure.h"
#include "core/analysis/sieve.h"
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
/* Pairs around a suspect that differ much: a lone defect, or a cluster, accounts for fewer. */
#define TEXTURE_FOR_ONE 2
#define TEXTURE_FOR_SEVERAL 5
#define MOST_MARKS 12 /* among 7×7 pixels; a corner of padding has 16 */
/* A sensor is full of defects if it shows this many, and one in so many pixels. */
#define MANY 16
#define ONE_IN 50000

typedef struct
{
  GArray *defects[ND_SPOT_STAR]; /* by how sure they are */
  guint spots[ND_N_SPOT_KINDS];
} Finds;

typedef struct
{
  const NdMosaic *mosaic;
  const NdSensor *sensor;
  NdNeighbours neighbours;
  gboolean hot;
  double least;
  Finds *bands;
} Search;

/* By this many sigmas, and this share of the level. */
static gboolean
stands_out (const Search *search, int site, double sample, double median, double sigmas,
            double share)
{
  const NdSensor *sensor = search->sensor;
  const double level = MAX (nd_level (sensor, median, site), 0);
  const double size = fabs (sample - median) / (sensor->white - sensor->black[site]);

  /* A few photons have a longer tail than a Gaussian. */
  return size > MAX (sigmas * (sqrt (sensor->shot * level + sensor->read) + sensor->shot),
                     share * level);
}

static gboolean
is_defect (const Search *search, int x, int y, double sample, double median)
{
  const NdSensor *sensor = search->sensor;
  const int site = nd_site (x, y);
  const double level = MAX (nd_level (sensor, median, site), 0);
  const double step = sample - median;
  const double range = sensor->white - sensor->black[site], size = fabs (step) / range;
  const double sigma = sqrt (sensor->shot * level + sensor->read);

  if (size <= search->least + OVER_LEVEL * level)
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
add (GArray *defects, int x, int y, double value)
{
  const NdDefect defect = { x, y, (float) value };

  g_array_append_val (defects, defect);
}

static gboolean
is_padding (const Search *search, int x, int y)
{
  const NdMosaic *mosaic = search->mosaic;
  int marks = 0;

  for (int v = MAX (y - 3, 0); v <= MIN (y + 3, mosaic->height - 1) && marks <= MOST_MARKS; v++)
    for (int u = MAX (x - 3, 0); u <= MIN (x + 3, mosaic->width - 1); u++)
      marks += nd_mosaic_sample (mosaic, u, v) == search->neighbours.mark;
  return marks > MOST_MARKS;
}

static void
fill_gap (const Search *search, int x, int y, GArray *defects)
{
  double median = nd_median_of_own (&search->neighbours, x, y, FALSE);

  if (isnan (median))
    median = nd_median_of_own (&search->neighbours, x, y, TRUE);
  add (defects, x, y, isnan (median) ? search->sensor->black[nd_site (x, y)] : median);
}

static void
examine (const Search *search, int x, int y, Finds *finds)
{
  const NdSensor *sensor = search->sensor;
  const float sample = nd_mosaic_sample (search->mosaic, x, y);
  const int site = nd_site (x, y);

  if (!isfinite (sample) || sample == search->neighbours.mark)
    {
      if (!isfinite (sample) || !is_padding (search, x, y))
        fill_gap (search, x, y, finds->defects[ND_SPOT_SURE]);
      return;
    }

  const int texture = search->hot ? nd_count_texture (&search->neighbours, x, y) : ND_PAIRS;
  /* A developed picture's sparkles can be of any shape. */
  const gboolean linear = sensor->encoding == ND_ENCODING_LINEAR;
  if (texture >= (linear ? TEXTURE_FOR_SEVERAL : TEXTURE_FOR_ONE))
    return;

  const double median = nd_median_of_many (&search->neighbours, x, y);
  if (isnan (median)
      || !stands_out (search, site, sample, median, SIGMAS, sample < median ? 0.6 : 0))
    return;

  const double nearest = nd_median_of_own (&search->neighbours, x, y, FALSE);
  const gboolean alone = texture < TEXTURE_FOR_ONE && is_defect (search, x, y, sample, nearest);
  const double level = MAX (nd_level (sensor, median, site), 0);
  NdCluster cluster = { .kind = ND_SPOT_DETAIL };

  if (linear && fabs (nd_level (sensor, sample, site) - level) > search->least + 0.5 * level)
    cluster = nd_judge_cluster (&search->neighbours, sensor, x, y);
  if (alone)
    add (finds->defects[ND_SPOT_SURE], x, y, nearest);
  if (cluster.kind < ND_SPOT_STAR)
    g_array_append_vals (finds->defects[cluster.kind], cluster.members, cluster.count);
  finds->spots[alone ? ND_SPOT_SURE : cluster.kind]++;
}

static void
search_band (int band, int worker, gpointer data)
{
  const Search *search = data;
  const NdMosaic *mosaic = search->mosaic;
  const NdSensor *sensor = search->sensor;
  const double black = nd_mean_black (sensor), range = sensor->white - black;
  const double sigmas = SIGMAS / 2;
  const NdSieve sieve = {
    (float) black,
    search->hot ? (float) (search->least * range / 2) : INFINITY,
    (float) (sigmas * sigmas * sensor->shot * range),
    (float) (sigmas * sigmas * sensor->read * range * range),
  };
  const int top = band * BAND_ROWS, bottom = MIN (top + BAND_ROWS, mosaic->height);
  g_autofree int *suspects = g_new (int, mosaic->width);

  for (NdSpotKind kind = 0; kind < ND_SPOT_STAR; kind++)
    search->bands[band].defects[kind] = g_array_new (FALSE, FALSE, sizeof (NdDefect));
  for (int y = top; y < bottom; y++)
    for (int i = 0, count = nd_sift_row (&sieve, &search->neighbours, y, suspects); i < count; i++)
      examine (search, suspects[i], y, &search->bands[band]);
}

/* The least sure kind of spot that is repaired in this picture. */
static NdSpotKind
last_kind (const Search *search, int bands)
{
  const double pixels = (double) search->mosaic->width * search->mosaic->height;
  double spots[ND_N_SPOT_KINDS] = { 0 };

  for (int band = 0; band < bands; band++)
    for (NdSpotKind kind = 0; kind < ND_N_SPOT_KINDS; kind++)
      spots[kind] += search->bands[band].spots[kind];

  const double clean = spots[ND_SPOT_SURE] + spots[ND_SPOT_FAIR];
  /* Where many things sparkle, a few do so without a halo by chance. */
  if (spots[ND_SPOT_STAR] > MIN (clean / 4, MANY + spots[ND_SPOT_FAIR] / 2)
      || spots[ND_SPOT_LIKELY] > clean)
    return ND_SPOT_SURE;
  return clean >= MAX (MANY, pixels / ONE_IN) ? ND_SPOT_LIKELY : ND_SPOT_FAIR;
}

/* A list can be of another exposure or another crop, so its pixels must show at least a little. */
static void
add_listed (const Search *search, GArray *defects)
{
  gsize count;
  const int *places = nd_mosaic_get_suspects (search->mosaic, &count);

  for (gsize i = 0; i < count; i++)
    {
      const int x = places[2 * i], y = places[2 * i + 1];
      const double sample = nd_sample_or_nan (&search->neighbours, x, y);
      const double median =
          isnan (sample) ? NAN : nd_median_of_own (&search->neighbours, x, y, FALSE);

      if (!isnan (median) && stands_out (search, nd_site (x, y), sample, median, 2, 0.02))
        add (defects, x, y, median);
    }
}

static int
compare_places (gconstpointer a, gconstpointer b)
{
  const NdDefect *first = a, *second = b;

  return first->y != second->y ? first->y - second->y : first->x - second->x;
}

static void
sort_once_each (GArray *defects)
{
  NdDefect *all = (NdDefect *) defects->data;
  guint kept = 0;

  g_array_sort (defects, compare_places);
  for (guint i = 0; i < defects->len; i++)
    if (kept == 0 || compare_places (&all[kept - 1], &all[i]) != 0)
      all[kept++] = all[i];
  g_array_set_size (defects, kept);
}

GArray *
nd_find_defects (const NdMosaic *mosaic, const NdSensor *sensor, gboolean hot, int threads)
{
  GArray *defects = g_array_new (FALSE, FALSE, sizeof (NdDefect));
  NdNeighbours neighbours = nd_neighbours_for (mosaic, sensor);

  /* In a picture narrower than the close look, too few neighbours speak for a pixel. */
  hot = hot && MIN (mosaic->width, mosaic->height) > 2 * MAX (ND_LOOK_REACH, neighbours.along);
  if (!hot && mosaic->type == ND_SAMPLE_U16)
    return defects;

  /* Some makers mark bad pixels with 0, which no sound one reads if black lies well above it. */
  const double black = nd_mean_black (sensor);
  if (hot && sensor->encoding == ND_ENCODING_LINEAR
      && black > MAX (5 * sqrt (sensor->read), 1e-3) * (sensor->white - black))
    neighbours.mark = 0;

  const int count = (mosaic->height + BAND_ROWS - 1) / BAND_ROWS;
  g_autofree Finds *bands = g_new0 (Finds, count);
  Search search = { mosaic,
                    sensor,
                    neighbours,
                    hot,
                    sensor->encoding == ND_ENCODING_SRGB ? LEAST_SRGB : LEAST_LINEAR,
                    bands };

  /* Under these filters a colour's samples have different black levels. */
  for (int site = 0; site < 4 && !neighbours.bayer; site++)
    search.least += fabs (sensor->black[site] - black) / (sensor->white - black);
  nd_parallel_for (count, threads, search_band, &search);

  const NdSpotKind last = last_kind (&search, count);
  for (int band = 0; band < count; band++)
    for (NdSpotKind kind = 0; kind < ND_SPOT_STAR; kind++)
      {
        g_autoptr (GArray) found = bands[band].defects[kind];
        if (kind <= last)
          g_array_append_vals (defects, found->data, found->len);
      }
  if (hot)
    add_listed (&search, defects);
  sort_once_each (defects);
  return defects;
}
