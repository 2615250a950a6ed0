/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Fits shot and read noise to the blocks of one mosaic. */

#include "base/i18n.h"
#include "base/quantile.h"
#include "core/analysis/analysis.h"
#include "core/analysis/noise-shape.h"

#include <math.h>

#define DOUBT 4.0        /* texture of 1 / DOUBT times the noise quarters a block's weight */
#define LEAST_TRUST 0.02 /* textured blocks keep a say where no flat ones are as bright */
#define ROUNDS 30
/* Ratios of sigmas: within the first a file's noise is used, and beyond the second it gets a note.
 */
#define NOISE_AGREES 1.12
#define NOISE_IS_WRONG 1.5
#define MOST_CUT 0.07 /* the share of a block's samples that may lie at a limit */
/* A pedestal is at least this share of the darkest parts, and of the bright ones. */
#define PEDESTAL_OF_DARK 0.75
#define PEDESTAL_OF_BRIGHT 0.05
/* Texture steepens the line and so raises its zero, and pale shadows beat crushed ones. */
#define PEDESTAL_MARGIN 0.85

/* Keeps the blocks whose noise is whole. A picture that is nearly all clamped at black has too few,
 * and there the variance that clamping took from a Gaussian is put back. */
static int
choose (NdReading *readings, int count)
{
  int whole = 0, kept = 0;

  for (int i = 0; i < count; i++)
    whole += readings[i].floored <= MOST_CUT && readings[i].clipped <= MOST_CUT;

  for (int i = 0; i < count; i++)
    {
      NdReading r = readings[i];
      const double most_floored = whole > count / 10 ? MOST_CUT : 0.8;

      if (!isfinite (r.quiet + r.busy) || r.floored > most_floored || r.clipped > MOST_CUT)
        continue;
      if (r.floored > MOST_CUT)
        {
          const double left = pow (1 - r.floored, 1.55);
          r.quiet /= left;
          r.busy /= left;
          r.rest /= left;
          r.coarse /= left;
          r.fine /= left;
          r.shared /= left;
        }
      readings[kept++] = r;
    }
  return kept;
}

/* A sensor can saturate well under its stated white. Noise grows with the light, so a bright colour
 * that is far smoother than the smoothest dim blocks has clipped. */
static int
drop_saturated (NdReading *readings, int count, double *scratch)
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
refit (const NdReading *readings, int count, gboolean sloped, NdNoise *noise)
{
  double w = 0, wx = 0, wxx = 0, wy = 0, wxy = 0;

  for (int i = 0; i < count; i++)
    {
      const NdReading *r = &readings[i];
      const double expected = noise->shot * r->level + noise->read + 1e-16;
      const double texture = MAX (r->busy - expected, 0) * r->leak / ND_LEAK;
      const double unsure = expected * expected + DOUBT * DOUBT * texture * texture;
      const double variance = nd_reading_variance (r);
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

static void
fit_line (const NdReading *readings, gboolean sloped, double *scratch, NdNoise *noise)
{
  for (int i = 0; i < noise->blocks; i++)
    scratch[i] = readings[i].quiet;
  noise->read = nd_quantile (scratch, noise->blocks, 0.5);
  for (int i = 0; i < noise->blocks; i++)
    scratch[i] = readings[i].level;
  noise->dark = nd_quantile (scratch, noise->blocks, 0.2);
  noise->bright = nd_quantile (scratch, noise->blocks, 0.8);
  noise->shot = sloped ? noise->read / (noise->bright + sqrt (noise->read) + 1e-12) : 0;

  for (int round = 0; round < ROUNDS; round++)
    refit (readings, noise->blocks, sloped, noise);
  noise->shot = MIN (noise->shot, 1);
  noise->read = MIN (noise->read, 1);
}

static NdNoiseFit
fit_noise (const NdSurvey *survey, const NdSensor *sensor, int threads)
{
  NdReading *readings = nd_read_spectra (survey, sensor, threads);
  g_autofree double *scratch = g_new (double, survey->count);
  const gboolean sloped = sensor->encoding == ND_ENCODING_LINEAR;
  NdNoise noise = { 0 };

  noise.blocks = choose (readings, survey->count);
  if (sloped)
    {
      noise.blocks = drop_saturated (readings, noise.blocks, scratch);
      noise.smoothed = nd_undo_smoothing (readings, noise.blocks);
    }
  if (noise.blocks > 0)
    fit_line (readings, sloped, scratch, &noise);
  return (NdNoiseFit) { noise, readings };
}

NdNoise
nd_measure_noise (const NdSurvey *survey, const NdSensor *sensor, int threads)
{
  g_auto (NdNoiseFit) fit = fit_noise (survey, sensor, threads);

  return fit.noise;
}

NdNoise
nd_analysis_get_noise (const NdAnalysis *analysis)
{
  if (!analysis->fit->readings)
    *analysis->fit = fit_noise (analysis->survey, analysis->sensor, analysis->threads);
  return analysis->fit->noise;
}

/* Looks for noise that one line does not describe. `given` is a line that the brightness map is to
 * be relative to, whose `noise_varies` says which maps to make, or NULL. */
static NdNoise
make_maps (const NdAnalysis *analysis, const NdSensor *given)
{
  NdNoise noise = nd_analysis_get_noise (analysis);
  g_autofree NdReading *readings = g_steal_pointer (&analysis->fit->readings);
  g_autofree double *scratch = g_new (double, noise.blocks);
  NdMap *maps = analysis->recipe->maps;

  if (analysis->sensor->encoding != ND_ENCODING_LINEAR || noise.blocks < ND_ENOUGH_BLOCKS)
    return noise;

  const int asked = given ? given->noise_varies : 0;
  if ((!given || asked & ND_NOISE_BY_PLACE)
      && nd_map_noise_by_place (analysis->survey->mosaic, readings, &noise, given != NULL,
                                &maps[ND_MAP_NOISE]))
    fit_line (readings, TRUE, scratch, &noise);
  if (given)
    {
      noise.shot = given->shot;
      noise.read = given->read;
    }
  if (!given || asked & ND_NOISE_BY_BRIGHTNESS)
    nd_map_noise_by_brightness (readings, &noise, given != NULL, &maps[ND_MAP_BRIGHTNESS]);
  return noise;
}

/* The larger of the two sigmas over the smaller. */
static double
disagreement (const NdSensor *sensor, const NdNoise *noise, double level)
{
  const double ratio =
      (sensor->shot * level + sensor->read + 1e-20) / (noise->shot * level + noise->read + 1e-20);

  return sqrt (MAX (ratio, 1 / ratio));
}

static gboolean
file_is_right (const NdAnalysis *analysis, const NdNoise *noise)
{
  const NdSensor *sensor = analysis->sensor;
  const double dark = disagreement (sensor, noise, noise->dark);
  const double bright = disagreement (sensor, noise, noise->bright);
  /* What was smoothed away is measured less well than the maker knows it. */
  const double tolerance = fmax (analysis->recipe->mosaic->sensor.noise_tolerance,
                                 noise->smoothed ? NOISE_IS_WRONG : NOISE_AGREES);

  if (noise->blocks < ND_ENOUGH_BLOCKS || MAX (dark, bright) < tolerance)
    return TRUE;
  if (MIN (dark, bright) > NOISE_IS_WRONG)
    nd_analysis_note (analysis, _ ("the noise profile does not fit the picture, so the measured "
                                   "noise is used"));
  return FALSE;
}

void
nd_resolve_noise (const NdAnalysis *analysis)
{
  NdRecipe *recipe = analysis->recipe;
  NdSensor *sensor = analysis->sensor;

  if (recipe->given & ND_FIELD_NOISE)
    {
      if (sensor->noise_varies)
        make_maps (analysis, sensor);
      return;
    }

  const NdNoise noise = make_maps (analysis, NULL);
  sensor->noise_varies = (recipe->maps[ND_MAP_NOISE].values ? ND_NOISE_BY_PLACE : 0)
                         | (recipe->maps[ND_MAP_BRIGHTNESS].values ? ND_NOISE_BY_BRIGHTNESS : 0);
  if (sensor->noise_varies & ND_NOISE_BY_PLACE)
    nd_analysis_note (analysis, _ ("the noise varies over the frame, and is removed by place"));
  if (sensor->noise_varies & ND_NOISE_BY_BRIGHTNESS)
    nd_analysis_note (analysis, _ ("the noise does not grow evenly with the light, and is removed "
                                   "by brightness"));
  if (noise.smoothed)
    nd_analysis_note (analysis, _ ("the camera or its compression has smoothed the noise, so its "
                                   "coarse grain sets the level"));

  if (sensor->known & ND_FIELD_NOISE && !sensor->noise_varies && file_is_right (analysis, &noise))
    return;
  recipe->read &= ~ND_FIELD_NOISE;
  sensor->shot = noise.shot;
  sensor->read = noise.read;
}

double
nd_measure_pedestal (const NdSurvey *survey, const NdSensor *sensor, double darkest, int threads)
{
  const double range = sensor->white - darkest;
  NdSensor raised = *sensor;

  if (darkest <= 0 || range <= 0)
    return 0;
  for (int site = 0; site < 4; site++)
    raised.black[site] = darkest;

  const NdNoise noise = nd_measure_noise (survey, &raised, threads);
  /* The slope shows only where the variance doubles within the picture. */
  if (noise.shot * noise.bright <= 2 * (noise.shot * noise.dark + noise.read) - noise.read)
    return 0;

  const double level = darkest - noise.read / noise.shot * range;
  return level > MAX (PEDESTAL_OF_DARK * darkest, PEDESTAL_OF_BRIGHT * noise.bright * range)
             ? PEDESTAL_MARGIN * level
             : 0;
}
