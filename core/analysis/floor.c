/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Keeps the level of shadows that are only the numbers 0 and 1.
 *
 * The networks take back what clamping at black adds to Gaussian noise. Coarse numbers have rounded
 * that away already, so such shadows would lose their light. They look like counted photons, whose
 * mean is right, and are described to the network as those.
 */

#include "core/analysis/analysis.h"

#define FEWEST_NUMBERS 63
#define MOST_NUMBERS 1100
#define PHOTON 0.5         /* numbers */
#define MOST_DEVIATION 0.6 /* with more noise than this, clamping does add light */
#define STOPS 16

/* What the number 1 has become, where the samples were scaled to 16 bits or to floats. */
static double
find_unit (const NdSurvey *survey)
{
  float least = INFINITY;

  for (const NdBlock *block = survey->blocks; block < survey->blocks + survey->count; block++)
    for (int i = 0; block->low == 0 && !block->gaps && i < ND_BLOCK_AREA; i++)
      {
        const float sample = block->samples[i / ND_BLOCK][i % ND_BLOCK];
        least = sample > 0 ? MIN (least, sample) : least;
      }
  return least;
}

static gboolean
has_counted_shadows (const NdSurvey *survey, double unit)
{
  int count = 0;

  for (int i = 0; i < survey->count; i++)
    {
      const NdBlock *block = &survey->blocks[i];
      const double deviation = block->deviation[survey->greens[0]] / unit;

      count += block->low == 0 && block->high > 0 && block->high < 3.5 * unit
               && nd_block_brightness (block) < 0.7 * unit && deviation > 0.15
               && deviation < MOST_DEVIATION;
    }
  return count > survey->count / 200;
}

void
nd_resolve_floor (const NdAnalysis *analysis)
{
  const NdSensor *sensor = analysis->sensor;
  NdMap *map = &analysis->recipe->maps[ND_MAP_BRIGHTNESS];
  float factors[2 * STOPS + 1];

  if (sensor->encoding != ND_ENCODING_LINEAR || nd_mean_black (sensor) != 0)
    return;

  const double unit = find_unit (analysis->survey);
  const double step = unit / sensor->white, photon = PHOTON * step;
  if (step > 1.0 / FEWEST_NUMBERS || step < 1.0 / MOST_NUMBERS || sqrt (sensor->read) < step / 8
      || !has_counted_shadows (analysis->survey, unit))
    return;

  for (gsize i = 0; i < G_N_ELEMENTS (factors); i++)
    {
      const double stops = (double) i / 2, x = exp2 (-stops);
      const double counted =
          photon * (x + photon) / (sensor->shot * (x + sensor->shot) + sensor->read);
      const double measured = map->values ? nd_map_at (map, stops, 0, 0) : 1;
      /* From 2 to 8 numbers, the measured noise takes over. */
      const double share = CLAMP (log2 (x / step) / 2 - 0.5, 0, 1);

      factors[i] = (float) (pow (counted, 1 - share) * pow (measured, share));
    }
  nd_map_clear (map);
  *map = nd_map_along (0.5, G_N_ELEMENTS (factors), factors);
  analysis->recipe->photon = photon;
}
