/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Transforms the survey's blocks, and sums two bands of each. */

#include "core/analysis/spectrum.h"

#include "base/parallel.h"
#include "core/analysis/light.h"

#define BRIGHT 0.6 /* no sensor saturates under this level */
#define NEAR_CARRIER 0.15

typedef float Square[ND_BLOCK][ND_BLOCK];

typedef struct
{
  const NdSurvey *survey;
  const NdSensor *sensor;
  Square basis, quiet, busy; /* each band's weights sum to 1 */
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

/* Neither band touches the axes, where row and column banding lies, nor the corners, where the
 * sites' differences do. */
static void
make_bands (const NdCfa *cfa, Square quiet, Square busy)
{
  gboolean excluded[ND_BLOCK][ND_BLOCK] = { 0 };
  float quiet_count = 0, busy_count = 0;

  for (int corner = 0; corner < 4; corner++)
    exclude (corner & 1, corner >> 1, excluded);
  for (int l = 0; l <= cfa->height / 2 && !nd_cfa_fits_sites (cfa); l++)
    for (int k = 0; k <= cfa->width / 2; k++)
      if (is_carrier (cfa, k, l) || is_carrier (cfa, k, -l))
        exclude (2.0 * k / cfa->width, 2.0 * l / cfa->height, excluded);

  for (int y = 0; y < ND_BLOCK; y++)
    for (int x = 0; x < ND_BLOCK; x++)
      {
        const double u = x / (ND_BLOCK - 1.0), v = y / (ND_BLOCK - 1.0);
        const gboolean usable = x > 0 && y > 0 && !excluded[y][x];
        const gboolean is_quiet = hypot (u, v) >= 0.95 && MIN (u, v) > 0.35;

        quiet_count += quiet[y][x] = (float) (usable && is_quiet);
        busy_count += busy[y][x] = (float) (usable && !is_quiet);
      }
  for (int y = 0; y < ND_BLOCK; y++)
    for (int x = 0; x < ND_BLOCK; x++)
      {
        quiet[y][x] /= quiet_count;
        busy[y][x] /= busy_count;
      }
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
 * mean square of 1, which keeps read noise as it is. Returns the level that sets the shot noise. */
static double
equalise (const NdSurvey *survey, const NdBlock *block, const NdSensor *sensor, Square out)
{
  double level[4], range[4], gain[4], scale[4], offset[4];
  double spread = G_MAXDOUBLE, squares = 0, lit = 0;
  NdGroups groups;

  nd_block_get_groups (survey, block, groups);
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
    scale[group] = gain[group] / sqrt (squares) / range[group];
  for (int site = 0; site < 4; site++)
    offset[site] = sensor->black[site] - nd_group_black (survey, sensor, site);

  for (int y = 0; y < ND_BLOCK; y++)
    for (int x = 0; x < ND_BLOCK; x++)
      {
        const int group = groups[y][x];
        const double sample = block->samples[y][x] - offset[nd_site (x, y)];

        out[y][x] = (float) ((sample - block->mean[group]) * scale[group]);
      }
  return MAX (lit / squares, 0);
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
  Square square, half;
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
  reading->level = equalise (spectra->survey, block, sensor, square);
  transform (spectra->basis, square, half);
  transform (spectra->basis, half, square);
  /* One number all over is padding. */
  reading->quiet =
      block->gaps || block->low == block->high ? NAN : band_energy (square, spectra->quiet);
  reading->busy = band_energy (square, spectra->busy);
}

NdReading *
nd_read_spectra (const NdSurvey *survey, const NdSensor *sensor, int threads)
{
  Spectra spectra = { survey, sensor, .readings = g_new (NdReading, survey->count) };

  make_basis (spectra.basis);
  make_bands (&survey->cfa, spectra.quiet, spectra.busy);
  nd_parallel_for (survey->count, threads, read_block, &spectra);
  return spectra.readings;
}
