/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Maps the noise that one line does not describe: lifted corners, and merged exposures.
 *
 * Each group of each block says by what factor its variance misses the line. A block is trusted as
 * far as its spectrum is white, which does not depend on the line.
 */

#include "core/analysis/noise-shape.h"
#include "core/analysis/surface.h"

#define BINS_A_STOP 4
#define BINS (24 * BINS_A_STOP)
#define ROUNDS 4
#define GRID 17
#define BELIEF 0.05
/* Misses are natural logarithms of variances. */
#define SCATTER_OVER 0.3  /* a miss this far from the fit has half its weight */
#define SCATTER_UNDER 0.6 /* texture only adds */
#define LEAST_RADIAL 0.1  /* the deviation of a surface that rises to the corners */
#define LEAST_OTHER 0.3   /* and of any other */
#define MOST_SCATTER 0.3  /* noise is the same in every block, and texture is not */
#define LEAST_WEIGHT 200  /* for a surface */
#define LEAST_IN_BIN 4.0
#define LEAST_STEP 1.0
#define STEPPED_BINS 4
#define MOST_FACTOR 1e4

typedef struct
{
  double miss, trust, weight;
  double lever; /* a gain raises shot noise once, and read noise twice */
  int bin, block;
} Point;

typedef struct
{
  Point *points;
  int count;
  double (*terms)[ND_TERMS]; /* for each block */
  double misses[BINS], weights[BINS];
} Cloud;

static void
cloud_clear (Cloud *cloud)
{
  g_free (cloud->points);
  g_free (cloud->terms);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Cloud, cloud_clear)

static Cloud
cloud_new (const NdReading *readings, const NdNoise *line)
{
  Cloud cloud = { g_new (Point, 4 * (gsize) line->blocks) };

  for (int i = 0; i < line->blocks; i++)
    {
      const NdReading *r = &readings[i];
      /* An edge along an axis misses the busy band, and one between colours can look white. */
      const double edge = fmax (fmax (r->rest / r->quiet - 1.5, r->uneven - 2), 0) / 2;
      const double texture = fmax ((r->busy / r->quiet - 1) * r->leak / ND_LEAK, edge);
      const double trust = 1 / (1 + pow (texture / 0.3, 4));

      for (int group = 0; group < 4 && trust > 0.01; group++)
        {
          const double level = r->levels[group];
          const double variance = nd_reading_variance (r) * r->variances[group];
          const double expected = line->shot * level + line->read;

          /* Nearer to black, a sample's own number does not tell its brightness. */
          if (variance > 0 && expected > 0 && level > sqrt (variance))
            cloud.points[cloud.count++] = (Point) {
              log (variance / expected),
              trust,
              trust,
              1 + line->read / expected,
              (int) CLAMP (-log2 (level) * BINS_A_STOP + 0.5, 0, BINS - 1),
              i,
            };
        }
    }
  return cloud;
}

static double
beside_surface (const Cloud *cloud, const Point *p, const double *surface)
{
  return p->miss - (surface ? p->lever * nd_surface_at (surface, cloud->terms[p->block]) : 0);
}

/* Averages each bin, and weighs the points by how near they lie. `surface` may be NULL. Returns
 * the points' scatter. */
static double
fit_bins (Cloud *cloud, const double *surface)
{
  double sums[BINS] = { 0 }, squares = 0, total = G_MINDOUBLE;

  memset (cloud->weights, 0, sizeof cloud->weights);
  for (const Point *p = cloud->points; p < cloud->points + cloud->count; p++)
    {
      sums[p->bin] += p->weight * beside_surface (cloud, p, surface);
      cloud->weights[p->bin] += p->weight;
    }
  for (int bin = 0; bin < BINS; bin++)
    cloud->misses[bin] = sums[bin] / (cloud->weights[bin] + G_MINDOUBLE);
  for (Point *p = cloud->points; p < cloud->points + cloud->count; p++)
    {
      const double left = beside_surface (cloud, p, surface) - cloud->misses[p->bin];
      const double far = left / (left > 0 ? SCATTER_OVER : SCATTER_UNDER);

      p->weight = p->trust / (1 + far * far);
      squares += p->weight * left * left;
      total += p->weight;
    }
  return sqrt (squares / total);
}

/* Only points of one brightness are compared, so that the line's errors do not become a surface. */
static void
fit_surface (const Cloud *cloud, int count, double surface[ND_TERMS])
{
  double means[BINS][ND_TERMS] = { 0 }, weights[BINS] = { 0 };
  double overall[ND_TERMS] = { 0 }, total = 0;
  NdSurfaceSums sums = { 0 };

  for (const Point *p = cloud->points; p < cloud->points + cloud->count; p++)
    {
      weights[p->bin] += p->weight;
      for (int i = 1; i < ND_TERMS; i++)
        means[p->bin][i] += p->weight * p->lever * cloud->terms[p->block][i];
    }
  for (const Point *p = cloud->points; p < cloud->points + cloud->count; p++)
    {
      double terms[ND_TERMS] = { 0 };

      for (int i = 1; i < ND_TERMS; i++)
        terms[i] = p->lever * cloud->terms[p->block][i] - means[p->bin][i] / weights[p->bin];
      nd_surface_add (&sums, terms, p->miss, p->weight);
    }

  /* Where brightness goes with place, the line is believed. */
  for (int bin = 0; bin < BINS; bin++)
    {
      total += weights[bin];
      for (int i = 1; i < ND_TERMS; i++)
        overall[i] += means[bin][i];
    }
  for (int bin = 0; bin < BINS; bin++)
    if (weights[bin] > 0)
      {
        for (int i = 1; i < ND_TERMS; i++)
          means[bin][i] = means[bin][i] / weights[bin] - overall[i] / total;
        nd_surface_add (&sums, means[bin], 0, BELIEF * weights[bin]);
      }
  nd_surface_solve (&sums, count, 0.3, surface);
}

typedef struct
{
  double surface[ND_TERMS]; /* the gain's logarithm, which is 0 on average */
  double low, high;         /* where the points are */
  double deviation, scatter, weight;
} Fit;

static Fit
fit_place (Cloud *cloud, int count)
{
  Fit fit = { .weight = G_MINDOUBLE };
  double sum = 0, squares = 0;

  for (int round = 0; round < ROUNDS; round++)
    {
      fit_surface (cloud, count, fit.surface);
      fit.scatter = fit_bins (cloud, fit.surface);
    }
  for (const Point *p = cloud->points; p < cloud->points + cloud->count; p++)
    {
      const double value = nd_surface_at (fit.surface, cloud->terms[p->block]);

      fit.weight += p->weight;
      sum += p->weight * value;
      squares += p->weight * value * value;
    }
  fit.surface[0] = -sum / fit.weight;
  fit.deviation = sqrt (MAX (squares / fit.weight - pow (fit.surface[0], 2), 0));
  for (const Point *p = cloud->points; p < cloud->points + cloud->count; p++)
    if (p->weight > 0.5)
      {
        fit.low = fmin (fit.low, nd_surface_at (fit.surface, cloud->terms[p->block]));
        fit.high = fmax (fit.high, nd_surface_at (fit.surface, cloud->terms[p->block]));
      }
  return fit;
}

/* A polynomial is not followed far beyond its evidence. */
static double
gain_at (const Fit *fit, const double terms[ND_TERMS])
{
  return exp (fmin (fmax (nd_surface_at (fit->surface, terms), 1.2 * fit->low), 1.3 * fit->high));
}

static NdMap
map_gains (const NdMosaic *mosaic, const Fit *fit)
{
  float factors[GRID][GRID][2];

  for (int row = 0; row < GRID; row++)
    for (int column = 0; column < GRID; column++)
      {
        double terms[ND_TERMS];

        nd_surface_terms (mosaic, (mosaic->width - 1.0) * column / (GRID - 1),
                          (mosaic->height - 1.0) * row / (GRID - 1), terms);
        const double gain = fmin (gain_at (fit, terms), sqrt (MOST_FACTOR));
        factors[row][column][0] = (float) gain;
        factors[row][column][1] = (float) (gain * gain);
      }
  return nd_map_over (mosaic->width, mosaic->height, GRID, GRID, 2, (const float *) factors);
}

gboolean
nd_map_noise_by_place (const NdMosaic *mosaic, NdReading *readings, const NdNoise *line,
                       gboolean known, NdMap *map)
{
  g_auto (Cloud) cloud = cloud_new (readings, line);

  cloud.terms = g_malloc_n (line->blocks, sizeof *cloud.terms);
  for (int i = 0; i < line->blocks; i++)
    nd_surface_terms (mosaic, readings[i].x, readings[i].y, cloud.terms[i]);

  /* Texture often lies below a smooth sky, and seldom in all four corners. */
  const Fit radial = fit_place (&cloud, ND_RADIAL_TERMS), other = fit_place (&cloud, ND_TERMS);
  const gboolean is_other =
      pow (other.deviation, 2) - pow (radial.deviation, 2) > pow (LEAST_OTHER, 2);
  const Fit *fit = is_other ? &other : &radial;
  const gboolean rises = radial.surface[1] + 0.7 * radial.surface[2] > 0;
  const double least = rises && !is_other && !line->smoothed ? LEAST_RADIAL : LEAST_OTHER;

  if (!known
      && (fit->weight < LEAST_WEIGHT || fit->scatter > MOST_SCATTER || fit->deviation < least))
    return FALSE;

  *map = map_gains (mosaic, fit);
  for (int i = 0; i < line->blocks; i++)
    {
      NdReading *r = &readings[i];
      const double gain = gain_at (fit, cloud.terms[i]);
      const double read_share = line->read / (line->shot * r->level + line->read + G_MINDOUBLE);
      const double factor = gain * (1 + (gain - 1) * read_share);

      r->quiet /= factor;
      r->busy /= factor;
      r->rest /= factor;
    }
  return TRUE;
}

static int
count_stepped (const Cloud *cloud)
{
  double squares[BINS] = { 0 }, trusts[BINS] = { 0 };
  int stepped = 0;

  for (const Point *p = cloud->points; p < cloud->points + cloud->count; p++)
    {
      squares[p->bin] += p->weight * pow (p->miss - cloud->misses[p->bin], 2);
      trusts[p->bin] += p->weight * p->trust;
    }
  for (int bin = 0; bin < BINS; bin++)
    stepped += cloud->weights[bin] > 3 * LEAST_IN_BIN && fabs (cloud->misses[bin]) > LEAST_STEP
               && trusts[bin] > 0.8 * cloud->weights[bin]
               && squares[bin] < MOST_SCATTER * MOST_SCATTER * cloud->weights[bin];
  return stepped;
}

void
nd_map_noise_by_brightness (const NdReading *readings, const NdNoise *line, gboolean known,
                            NdMap *map)
{
  g_auto (Cloud) cloud = cloud_new (readings, line);
  float factors[BINS];
  int last = -1;

  for (int round = 0; round < ROUNDS; round++)
    fit_bins (&cloud, NULL);
  if (!known && count_stepped (&cloud) < STEPPED_BINS)
    return;

  /* Bins without evidence lie between their neighbours, or as the nearest. */
  for (int bin = 0; bin < BINS; bin++)
    if (cloud.weights[bin] >= LEAST_IN_BIN)
      {
        const double miss = cloud.misses[bin], before = last < 0 ? miss : cloud.misses[last];

        for (int i = last + 1; i <= bin; i++)
          {
            const double factor = exp (before + (miss - before) * (i - last) / (bin - last));
            factors[i] = (float) CLAMP (factor, 1 / MOST_FACTOR, MOST_FACTOR);
          }
        last = bin;
      }
  if (last >= 0)
    *map = nd_map_along (1.0 / BINS_A_STOP, last + 1, factors);
}
