/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Keeps the level of shadows that are only the numbers 0 and 1.
 *
 * The networks take back what clamping at black adds to Gaussian noise. Coarse numbers have rounded
 * that away already, so such shadows would lose their light. They look like counted photons, whose
 * mean is right, and are described to the network as those.
 */

#include "core/analysis/analysis.h"

#define MOST_NUMBERS 511
#define PHOTON 0.5         /* numbers */
#define MOST_DEVIATION 0.6 /* with more noise than this, clamping does add light */
#define STOPS 16

static gboolean
has_counted_shadows (const NdSurvey *survey)
{
  int count = 0;

  for (int i = 0; i < survey->count; i++)
    {
      const NdBlock *block = &survey->blocks[i];
      const double deviation = block->deviation[survey->greens[0]];

      count += block->low == 0 && block->high >= 1 && block->high <= 3
               && nd_block_brightness (block) < 0.7 && deviation > 0.15
               && deviation < MOST_DEVIATION;
    }
  return count > survey->count / 200;
}

void
nd_resolve_floor (const NdAnalysis *analysis)
{
  const NdSensor *sensor = analysis->sensor;
  NdMap *map = &analysis->recipe->maps[ND_MAP_BRIGHTNESS];
  const double step = 1 / sensor->white, photon = PHOTON * step;
  float factors[2 * STOPS + 1];

  if (sensor->encoding != ND_ENCODING_LINEAR || nd_mean_black (sensor) != 0 || sensor->white < 63
      || sensor->white > MOST_NUMBERS || sqrt (sensor->read) < step / 8
      || !has_counted_shadows (analysis->survey))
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
