/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A coarse look at a frame, by which it is compared with the others of its sequence. */

#include "develop/sketch.h"

#include "base/quantile.h"
#include "io/format.h"

#include <math.h>

#define SIDE 16
/* Noise alone spreads the patches' means by less than one of its steps between neighbours. */
#define MOST_STEPS 2
#define FAINT 0.02
#define SAME_LIGHT 0.05
#define MOST_OF_IT 0.75
#define GOOD_PART 0.1
#define LEVEL_SLACK 0.02 /* of the range */

/* The mean of one colour, without hot pixels. Adds the mean step between neighbours to `step`. */
static double
measure_patch (const NdMosaic *mosaic, int left, int top, double *step)
{
  const NdSampleType type = nd_mosaic_get_sample_type (mosaic);
  const int count = SIDE * SIDE / 4;
  double sum = 0;

  for (int y = top; y < top + SIDE; y += 2)
    for (int x = left; x < left + SIDE; x += 2)
      {
        const float a = nd_sample_at (nd_mosaic_get_row (mosaic, y), type, x);
        const float b = nd_sample_at (nd_mosaic_get_row (mosaic, y), type, x + 2);

        sum += MIN (a, b);
        *step += isfinite (a - b) ? fabsf (a - b) / (float) count : 0;
      }
  return sum / count;
}

void
nd_sketch_init (NdSketch *sketch, const NdMosaic *mosaic)
{
  const int across = nd_mosaic_get_width (mosaic) - SIDE - 2;
  const int down = nd_mosaic_get_height (mosaic) - SIDE;

  *sketch = (NdSketch) { .valid = across >= 0 && down >= 0 };
  for (int site = 0; site < 4 && sketch->valid; site++)
    for (int i = 0; i < ND_SKETCH_PATCHES; i++)
      {
        const int left = (i % ND_SKETCH_SIDE * across / (ND_SKETCH_SIDE - 1) & ~1) + site % 2;
        const int top = (i / ND_SKETCH_SIDE * down / (ND_SKETCH_SIDE - 1) & ~1) + site / 2;

        sketch->means[site][i] = measure_patch (mosaic, left, top, &sketch->step);
      }
  sketch->step /= 4 * ND_SKETCH_PATCHES;
}

double
nd_sketch_get_median (const NdSketch *sketch)
{
  double means[4 * ND_SKETCH_PATCHES];

  for (int i = 0; i < 4 * ND_SKETCH_PATCHES; i++)
    means[i] = isfinite (sketch->means[i % 4][i / 4]) ? sketch->means[i % 4][i / 4] : 0;
  return nd_quantile (means, 4 * ND_SKETCH_PATCHES, 0.5);
}

static double
get_contrast (const NdSketch *sketch)
{
  double low = INFINITY, high = -INFINITY;

  for (int site = 0; site < 4; site++)
    for (int i = 0; i < ND_SKETCH_PATCHES; i++)
      {
        low = fmin (low, sketch->means[site][i]);
        high = fmax (high, sketch->means[site][i]);
      }
  return high - low;
}

gboolean
nd_sketch_is_dark (const NdSketch *sketch)
{
  return sketch->valid && get_contrast (sketch) <= MOST_STEPS * sketch->step;
}

gboolean
nd_sketch_is_faint (const NdSketch *sketch, const NdSensor *sensor)
{
  return nd_sketch_is_dark (sketch)
         || (sketch->valid && get_contrast (sketch) < FAINT * (sensor->white - sensor->black[0]));
}

static double
find_gain (const double *first, const double *second, double black)
{
  double ratios[ND_SKETCH_PATCHES];

  for (int i = 0; i < ND_SKETCH_PATCHES; i++)
    {
      const double ratio = (first[i] - black) / (second[i] - black);
      ratios[i] = isfinite (ratio) ? ratio : 1;
    }
  return nd_quantile (ratios, ND_SKETCH_PATCHES, 0.5);
}

gboolean
nd_sketches_agree (const NdSketch *a, const NdSketch *b, double black, gboolean tinted)
{
  int count = 0;

  for (int site = 0; site < 4 && a->valid && b->valid; site++)
    {
      const double *first = a->means[site], *second = b->means[site];
      const double gain =
          find_gain (a->means[tinted ? site : 0], b->means[tinted ? site : 0], black);

      for (int i = 0; i < ND_SKETCH_PATCHES; i++)
        count += fabs (first[i] - black - gain * (second[i] - black))
                 <= SAME_LIGHT * (first[i] - black) + a->step / 3;
    }
  return count > MOST_OF_IT * 4 * ND_SKETCH_PATCHES;
}

gboolean
nd_sketch_exceeds (const NdSketch *sketch, const NdSensor *sensor)
{
  int count = 0;

  for (int site = 0; site < 4 && sketch->valid; site++)
    for (int i = 0; i < ND_SKETCH_PATCHES; i++)
      {
        const double slack = LEVEL_SLACK * (sensor->white - sensor->black[site]);
        const double mean = sketch->means[site][i];

        count += mean > sensor->white + slack || mean < sensor->black[site] - slack - sketch->step;
      }
  return count > GOOD_PART * 4 * ND_SKETCH_PATCHES;
}
