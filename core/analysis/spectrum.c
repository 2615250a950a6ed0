/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Transforms the survey's blocks, and sums two bands of each. */

#include "core/analysis/spectrum.h"

#include "base/parallel.h"
#include "core/analysis/light.h"

#define BRIGHT 0.6 /* no sensor saturates under this level */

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

/* Neither band touches the axes, where row and column banding lies. */
static void
make_bands (Square quiet, Square busy)
{
  float quiet_count = 0, busy_count = 0;

  for (int y = 0; y < ND_BLOCK; y++)
    for (int x = 0; x < ND_BLOCK; x++)
      {
        const double u = x / (ND_BLOCK - 1.0), v = y / (ND_BLOCK - 1.0);
        const double to_corner = hypot (MIN (u, 1 - u), MIN (v, 1 - v));
        const gboolean usable = x > 0 && y > 0 && to_corner > 0.15;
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
equalise (const NdBlock *block, const NdSensor *sensor, Square out)
{
  double level[4], gain[4], spread = G_MAXDOUBLE, squares = 0, lit = 0;

  for (int place = 0; place < 4; place++)
    {
      level[place] = nd_level (sensor, block->mean[place], place);
      spread = MIN (spread, block->deviation[place] / (sensor->white - sensor->black[place]));
    }
  for (int place = 0; place < 4; place++)
    {
      /* Near black, the mean is too unsure to divide by. */
      const double size = MAX (level[place], 0) + spread / 2 + 2e-4;

      gain[place] = sensor->encoding == ND_ENCODING_LINEAR ? 1 / size : pow (size + 0.01, -0.2);
      squares += gain[place] * gain[place] / 4;
      lit += gain[place] * gain[place] * level[place] / 4;
    }
  for (int place = 0; place < 4; place++)
    {
      const double scale = gain[place] / sqrt (squares) / (sensor->white - sensor->black[place]);

      for (int y = place / 2; y < ND_BLOCK; y += 2)
        for (int x = place % 2; x < ND_BLOCK; x += 2)
          out[y][x] = (float) ((block->samples[y][x] - block->mean[place]) * scale);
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
  for (int place = 0; place < 4; place++)
    if (nd_level (sensor, block->mean[place], place) > BRIGHT)
      reading->bright =
          fmin (reading->bright, pow (block->deviation[place] / (sensor->white - black), 2));
  reading->level = equalise (block, sensor, square);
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
  make_bands (spectra.quiet, spectra.busy);
  nd_parallel_for (survey->count, threads, read_block, &spectra);
  return spectra.readings;
}
