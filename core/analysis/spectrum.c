/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Transforms the survey's blocks, and sums bands of each. */

#include "core/analysis/spectrum.h"

#include "base/parallel.h"
#include "base/wide.h"
#include "core/analysis/light.h"

#define BRIGHT 0.6 /* no sensor saturates under this level */
#define NEAR_CARRIER 0.15

typedef float Square[ND_BLOCK][ND_BLOCK];

typedef struct
{
  const NdSurvey *survey;
  const NdSensor *sensor;
  Square basis;
  Square quiet, busy, coarse, fine, shared; /* each band's weights sum to 1 */
  NdReading *readings;
} Spectra;

/* Cosines that mirror about the edge samples, made orthonormal from both ends inwards: this holds
 * a constant and a carrier in one coefficient each, which the usual DCT does not. */
static void
make_basis (Square basis)
{
  double done[ND_BLOCK][ND_BLOCK];

  for (int i = 0; i < ND_BLOCK; i++)
    {
      const int k = i % 2 ? ND_BLOCK - 1 - i / 2 : i / 2;
      double *wave = done[i], length = 0;

      for (int x = 0; x < ND_BLOCK; x++)
        wave[x] = cos (G_PI * k * x / (ND_BLOCK - 1));
      for (int j = 0; j < i; j++)
        {
          double overlap = 0;
          for (int x = 0; x < ND_BLOCK; x++)
            overlap += wave[x] * done[j][x];
          for (int x = 0; x < ND_BLOCK; x++)
            wave[x] -= overlap * done[j][x];
        }
      for (int x = 0; x < ND_BLOCK; x++)
        length += wave[x] * wave[x];
      for (int x = 0; x < ND_BLOCK; x++)
        basis[k][x] = (float) (wave[x] /= sqrt (length));
    }
}

/* Whether a colour's samples hold the wave that goes `k` and `l` times through the cell. */
static gboolean
is_carrier (const NdCfa *cfa, int k, int l)
{
  double real[3] = { 0 }, imaginary[3] = { 0 };

  for (int y = 0; y < cfa->height; y++)
    for (int x = 0; x < cfa->width; x++)
      {
        const double angle =
            2 * G_PI * ((double) k * x / cfa->width + (double) l * y / cfa->height);
        real[cfa->colours[y][x]] += cos (angle);
        imaginary[cfa->colours[y][x]] += sin (angle);
      }
  return hypot (real[ND_RED], imaginary[ND_RED]) + hypot (real[ND_BLUE], imaginary[ND_BLUE]) > 1e-6;
}

/* Marks the frequencies near one, which is in shares of the highest. */
static void
exclude (double u, double v, gboolean excluded[ND_BLOCK][ND_BLOCK])
{
  for (int y = 0; y < ND_BLOCK; y++)
    for (int x = 0; x < ND_BLOCK; x++)
      excluded[y][x] |= hypot (x / (ND_BLOCK - 1.0) - u, y / (ND_BLOCK - 1.0) - v) <= NEAR_CARRIER;
}

static void
normalise (Square band)
{
  float *weights = (float *) band, sum = 0;

  for (int k = 0; k < ND_BLOCK_AREA; k++)
    sum += weights[k];
  for (int k = 0; k < ND_BLOCK_AREA; k++)
    weights[k] /= sum;
}

/* The spectrum's four quarters each mirror that of a site's samples. */
static void
make_scale_bands (const gboolean excluded[ND_BLOCK][ND_BLOCK], Spectra *spectra)
{
  for (int y = 1; y < ND_BLOCK - 1; y++)
    for (int x = 1; x < ND_BLOCK - 1; x++)
      {
        const gboolean coarse = nd_is_coarse (MIN (x, ND_BLOCK - 1 - x), MIN (y, ND_BLOCK - 1 - y));

        if (MAX (x, y) < ND_BLOCK / 2)
          spectra->shared[y][x] = (float) coarse;
        else if (!excluded[y][x])
          (coarse ? spectra->coarse : spectra->fine)[y][x] = 1;
      }
  normalise (spectra->coarse);
  normalise (spectra->fine);
  normalise (spectra->shared);
}

/* No band touches the axes, where row and column banding lies. The quiet and the busy one also
 * avoid the corners, where the sites' differences do. */
static void
make_bands (const NdCfa *cfa, Spectra *spectra)
{
  gboolean excluded[ND_BLOCK][ND_BLOCK] = { 0 };

  for (int l = 0; l <= cfa->height / 2 && !nd_cfa_fits_sites (cfa); l++)
    for (int k = 0; k <= cfa->width / 2; k++)
      if (is_carrier (cfa, k, l) || is_carrier (cfa, k, -l))
        exclude (2.0 * k / cfa->width, 2.0 * l / cfa->height, excluded);
  make_scale_bands (excluded, spectra);
  for (int corner = 0; corner < 4; corner++)
    exclude (corner & 1, corner >> 1, excluded);

  for (int y = 0; y < ND_BLOCK; y++)
    for (int x = 0; x < ND_BLOCK; x++)
      {
        const double u = x / (ND_BLOCK - 1.0), v = y / (ND_BLOCK - 1.0);
        const gboolean usable = x > 0 && y > 0 && !excluded[y][x];
        const gboolean is_quiet = hypot (u, v) >= 0.95 && MIN (u, v) > 0.35;

        spectra->quiet[y][x] = (float) (usable && is_quiet);
        spectra->busy[y][x] = (float) (usable && !is_quiet);
      }
  normalise (spectra->quiet);
  normalise (spectra->busy);
}

/* Transforms the columns and writes them as rows, so that two calls transform a square. */
static void
transform (const Square basis, const Square in, Square out)
{
  for (int k = 0; k < ND_BLOCK; k++)
    {
      float sum[ND_BLOCK] = { 0 };

      for (int y = 0; y < ND_BLOCK; y += 4)
        for (int x = 0; x < ND_BLOCK; x++)
          sum[x] += basis[k][y] * in[y][x] + basis[k][y + 1] * in[y + 1][x]
                    + basis[k][y + 2] * in[y + 2][x] + basis[k][y + 3] * in[y + 3][x];
      for (int x = 0; x < ND_BLOCK; x++)
        out[x][k] = sum[x];
    }
}

static double
band_energy (const Square spectrum, const Square band)
{
  float columns[ND_BLOCK] = { 0 };
  double sum = 0;

  for (int y = 0; y < ND_BLOCK; y++)
    for (int x = 0; x < ND_BLOCK; x++)
      columns[x] += band[y][x] * spectrum[y][x] * spectrum[y][x];
  for (int x = 0; x < ND_BLOCK; x++)
    sum += columns[x];
  return sum;
}

/* Texture in linear light is a factor on each colour, and in sRGB nearly a term. The gains have a
 * mean square of 1, which keeps read noise as it is. Fills the reading's levels, and its variances
 * with what undoes each gain. */
static void
equalise (const NdSurvey *survey, const NdBlock *block, const NdGroups groups,
          const NdSensor *sensor, Square out, NdReading *reading)
{
  double *level = reading->levels, range[4], gain[4], scale[4], offset[4];
  double spread = G_MAXDOUBLE, squares = 0, lit = 0;

  for (int group = 0; group < 4; group++)
    {
      level[group] = nd_group_level (survey, sensor, block->mean[group], group);
      range[group] = sensor->white - nd_group_black (survey, sensor, group);
      spread = MIN (spread, block->deviation[group] / range[group]);
    }
  for (int group = 0; group < 4; group++)
    {
      /* Near black, the mean is too unsure to divide by. */
      const double size = MAX (level[group], 0) + spread / 2 + 2e-4;
      const double share = (double) block->counts[group] / ND_BLOCK_AREA;

      gain[group] = sensor->encoding == ND_ENCODING_LINEAR ? 1 / size : pow (size + 0.01, -0.2);
      squares += gain[group] * gain[group] * share;
      lit += gain[group] * gain[group] * level[group] * share;
    }
  for (int group = 0; group < 4; group++)
    {
      scale[group] = gain[group] / sqrt (squares) / range[group];
      reading->variances[group] = squares / (gain[group] * gain[group]);
    }
  for (int site = 0; site < 4; site++)
    offset[site] = sensor->black[site] - nd_group_black (survey, sensor, site);

  for (int y = 0; y < ND_BLOCK; y++)
    for (int x = 0; x < ND_BLOCK; x++)
      {
        const int group = groups[y][x];
        const double sample = block->samples[y][x] - offset[nd_site (x, y)];

        out[y][x] = (float) ((sample - block->mean[group]) * scale[group]);
      }
  reading->level = MAX (lit / squares, 0);
}

/* Shares the block's variance out among its groups, by what is left beside the slowest waves. */
static void
share_variance (const Square basis, const Square samples, const Square spectrum,
                const NdBlock *block, const NdGroups groups, NdReading *reading)
{
  double sums[4] = { 0 }, quarters[4] = { 0 };

  for (int y = 0; y < ND_BLOCK; y++)
    {
      float waves[3], left[ND_BLOCK];

      for (int k = 0; k < 3; k++)
        waves[k] = spectrum[0][k] * basis[0][y] + spectrum[1][k] * basis[1][y]
                   + spectrum[2][k] * basis[2][y];
      for (int x = 0; x < ND_BLOCK; x++)
        left[x] = samples[y][x] - waves[0] * basis[0][x] - waves[1] * basis[1][x]
                  - waves[2] * basis[2][x];
      for (int x = 0; x < ND_BLOCK; x++)
        sums[groups[y][x]] += left[x] * left[x];
      for (int x = 0; x < ND_BLOCK / 2; x++)
        {
          quarters[y / (ND_BLOCK / 2)] += left[x] * left[x];
          quarters[y / (ND_BLOCK / 2) + 2] += left[x + ND_BLOCK / 2] * left[x + ND_BLOCK / 2];
        }
    }
  reading->uneven = fmax (fmax (quarters[0], quarters[1]), fmax (quarters[2], quarters[3]))
                    / fmin (fmin (quarters[0], quarters[1]), fmin (quarters[2], quarters[3]));

  reading->rest = (sums[0] + sums[1] + sums[2] + sums[3]) / ND_BLOCK_AREA + G_MINDOUBLE;
  for (int group = 0; group < 4; group++)
    reading->variances[group] *= sums[group] / MAX (block->counts[group], 1) / reading->rest;
}

static void
read_block (int index, int worker, gpointer data)
{
  const Spectra *spectra = data;
  const NdSensor *sensor = spectra->sensor;
  const NdBlock *block = &spectra->survey->blocks[index];
  const double black = nd_mean_black (sensor);
  const float bend = (float) (black + ND_NEARLY_WHITE * (sensor->white - black));
  const float low = spectra->survey->low, high = spectra->survey->high;
  const float top = sensor->encoding == ND_ENCODING_LINEAR ? MIN (high, bend) : high;
  const float *samples = (const float *) block->samples;
  NdReading *reading = &spectra->readings[index];
  Square equalised, half, square;
  NdGroups groups;
  int floored = 0, clipped = 0;

  for (int k = 0; k < ND_BLOCK_AREA; k++)
    {
      floored += samples[k] <= low;
      clipped += samples[k] >= top;
    }
  reading->floored = (double) floored / ND_BLOCK_AREA;
  reading->clipped = (double) clipped / ND_BLOCK_AREA;
  reading->bright = INFINITY;
  for (int group = 0; group < 4; group++)
    if (nd_group_level (spectra->survey, sensor, block->mean[group], group) > BRIGHT)
      reading->bright =
          fmin (reading->bright, pow (block->deviation[group] / (sensor->white - black), 2));
  nd_block_get_groups (spectra->survey, block, groups);
  equalise (spectra->survey, block, groups, sensor, equalised, reading);
  transform (spectra->basis, equalised, half);
  transform (spectra->basis, half, square);
  share_variance (spectra->basis, equalised, square, block, groups, reading);
  /* One number all over is padding. */
  reading->quiet =
      block->gaps || block->low == block->high ? NAN : band_energy (square, spectra->quiet);
  reading->busy = band_energy (square, spectra->busy);
  reading->leak = ND_LEAK;
  reading->coarse = band_energy (square, spectra->coarse);
  reading->fine = band_energy (square, spectra->fine);
  reading->shared = band_energy (square, spectra->shared);
  reading->x = block->left + (ND_BLOCK - 1) / 2.0;
  reading->y = block->top + (ND_BLOCK - 1) / 2.0;
}
ND_DEFINE_WIDE_TASK (read_block)

NdReading *
nd_read_spectra (const NdSurvey *survey, const NdSensor *sensor, int threads)
{
  Spectra spectra = { survey, sensor, .readings = g_new (NdReading, survey->count) };

  make_basis (spectra.basis);
  make_bands (&survey->cfa, &spectra);
  nd_parallel_for (survey->count, threads, ND_WIDEST (read_block), &spectra);
  return spectra.readings;
}
