/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Estimates shot and read noise from one mosaic.
 *
 * Once a block's four places are brought to one brightness, its texture runs on from one colour
 * to the next and stays at low frequencies, its colour stays near the three carriers, and white
 * noise fills the spectrum evenly. A quiet band between them measures the noise. The rest of the
 * spectrum, whose noise is independent of it, says how far a block can be trusted, so that choosing
 * flat blocks does not choose low noise.
 */

#include "base/parallel.h"
#include "base/quantile.h"
#include "core/analysis/light.h"
#include "core/analysis/measure.h"

#define DOUBT                                                                                      \
  4.0            /* texture of 1 / DOUBT times the noise leaves a block a quarter of its weight    \
                  */
#define LEAK 0.3 /* the share of the busy band's excess that the quiet band holds too */
#define MOST_LEAK 0.4    /* and the most of the quiet band that is put down to it */
#define MOST_QUIET 1.8   /* times the busy band; more is colour detail, since noise is white */
#define LEAST_TRUST 0.02 /* textured blocks keep a say where no flat ones are as bright */
#define ROUNDS 30
#define BRIGHT 0.6
#define MOST_CUT 0.07 /* the share of a block's samples that may lie at a limit */

typedef float Square[ND_BLOCK][ND_BLOCK];

typedef struct
{
  double level;            /* at which the block's noise is that of the variances below */
  double quiet, busy;      /* the mean squares in the two bands */
  double bright;           /* the least variance of a bright place, or infinity */
  double floored, clipped; /* shares of the samples */
} Reading;

typedef struct
{
  const NdSurvey *survey;
  const NdSensor *sensor;
  Square basis, quiet, busy; /* each band's weights sum to 1 */
  Reading *readings;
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
        basis[k][x] = (float)(wave[x] /= sqrt (length));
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

        quiet_count += quiet[y][x] = (float)(usable && is_quiet);
        busy_count += busy[y][x] = (float)(usable && !is_quiet);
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
          out[y][x] = (float)((block->samples[y][x] - block->mean[place]) * scale);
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
  const float bend = (float)(black + ND_NEARLY_WHITE * (sensor->white - black));
  const float low = spectra->survey->low, high = spectra->survey->high;
  const float top = sensor->encoding == ND_ENCODING_LINEAR ? MIN (high, bend) : high;
  const float *samples = (const float *)block->samples;
  Reading *reading = &spectra->readings[index];
  Square square, half;
  int floored = 0, clipped = 0;

  for (int k = 0; k < ND_BLOCK_AREA; k++)
    {
      floored += samples[k] <= low;
      clipped += samples[k] >= top;
    }
  reading->floored = (double)floored / ND_BLOCK_AREA;
  reading->clipped = (double)clipped / ND_BLOCK_AREA;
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

/* Keeps the blocks whose noise is whole. A picture that is nearly all clamped at black has too few,
 * and there the variance that clamping took from a Gaussian is put back. */
static int
choose (Reading *readings, int count)
{
  int whole = 0, kept = 0;

  for (int i = 0; i < count; i++)
    whole += readings[i].floored <= MOST_CUT && readings[i].clipped <= MOST_CUT;

  for (int i = 0; i < count; i++)
    {
      Reading r = readings[i];
      const double most_floored = whole > count / 10 ? MOST_CUT : 0.8;

      if (!isfinite (r.quiet + r.busy) || r.floored > most_floored || r.clipped > MOST_CUT)
        continue;
      if (r.floored > MOST_CUT)
        {
          const double left = pow (1 - r.floored, 1.55);
          r.quiet /= left;
          r.busy /= left;
        }
      readings[kept++] = r;
    }
  return kept;
}

/* A sensor can saturate well under its stated white. Noise grows with the light, so a bright colour
 * that is far smoother than the smoothest dim blocks has clipped. */
static int
drop_saturated (Reading *readings, int count, double *scratch)
{
  int dim = 0, kept = 0;

  for (int i = 0; i < count; i++)
    if (isinf (readings[i].bright))
      scratch[dim++] = readings[i].quiet;

  const double least = dim ? nd_quantile (scratch, dim, 0.1) / 8 : 0;
  for (int i = 0; i < count; i++)
    if (readings[i].bright >= least)
      readings[kept++] = readings[i];
  return kept;
}

/* One round of weighted least squares. Started too high, the line sinks until the blocks that it
 * trusts are as flat as noise. */
static void
refit (const Reading *readings, int count, gboolean sloped, NdNoise *noise)
{
  double w = 0, wx = 0, wxx = 0, wy = 0, wxy = 0;

  for (int i = 0; i < count; i++)
    {
      const Reading *r = &readings[i];
      const double expected = noise->shot * r->level + noise->read + 1e-16;
      const double texture = MAX (r->busy - expected, 0);
      const double unsure = expected * expected + DOUBT * DOUBT * texture * texture;
      const double held = MIN (r->quiet, MOST_QUIET * r->busy);
      const double variance = MAX (held - LEAK * (r->busy - held), (1 - MOST_LEAK) * held);
      const double weight = MAX (expected * expected / unsure, LEAST_TRUST) / unsure;

      w += weight;
      wx += weight * r->level;
      wxx += weight * r->level * r->level;
      wy += weight * variance;
      wxy += weight * r->level * variance;
    }
  if (!(w > 0))
    return;

  /* Two cases show no slope, and two ridges settle them. A few blocks are taken to have shot noise.
   * So is a picture of one brightness, unless that would be only a few photons. */
  const double x = wx / w, y = wy / w;
  const double blocks = w * y * y + 1e-3;
  const double few = 0.5 / (blocks + blocks * blocks / 30), even = 3e-3;
  const double pull = x * y * (few + even * x * x / (x * x + 10 * y + 1e-30));
  const double slope = (wxy / w - x * y + pull) / (wxx / w + (few + even - 1) * x * x + 1e-30);

  noise->shot = sloped && x > 0 ? CLAMP (slope, 0, y / x) : 0;
  noise->read = MAX (y - noise->shot * x, 0);
}

NdNoise
nd_measure_noise (const NdSurvey *survey, const NdSensor *sensor, int threads)
{
  g_autofree Reading *readings = g_new (Reading, survey->count);
  g_autofree double *values = g_new (double, survey->count);
  const gboolean sloped = sensor->encoding == ND_ENCODING_LINEAR;
  Spectra spectra = { survey, sensor, .readings = readings };
  NdNoise noise = { 0 };

  make_basis (spectra.basis);
  make_bands (spectra.quiet, spectra.busy);
  nd_parallel_for (survey->count, threads, read_block, &spectra);
  noise.blocks = choose (readings, survey->count);
  if (sloped)
    noise.blocks = drop_saturated (readings, noise.blocks, values);
  if (noise.blocks == 0)
    return noise;

  for (int i = 0; i < noise.blocks; i++)
    values[i] = readings[i].quiet;
  noise.read = nd_quantile (values, noise.blocks, 0.5);
  for (int i = 0; i < noise.blocks; i++)
    values[i] = readings[i].level;
  noise.dark = nd_quantile (values, noise.blocks, 0.2);
  noise.bright = nd_quantile (values, noise.blocks, 0.8);
  noise.shot = sloped ? noise.read / (noise.bright + sqrt (noise.read) + 1e-12) : 0;

  for (int round = 0; round < ROUNDS; round++)
    refit (readings, noise.blocks, sloped, &noise);
  noise.shot = MIN (noise.shot, 1);
  noise.read = MIN (noise.read, 1);

  return noise;
}
