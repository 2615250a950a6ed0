/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Tells a frame that shows nothing but noise. */

#include "develop/darkness.h"

#include "io/format.h"

#include <math.h>

#define PATCHES 12 /* along each side */
#define SIDE 16
/* Noise alone spreads the patches' means by less than one of its steps between neighbours. */
#define MOST_STEPS 2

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

gboolean
nd_mosaic_is_dark (const NdMosaic *mosaic)
{
  const int across = nd_mosaic_get_width (mosaic) - SIDE - 2;
  const int down = nd_mosaic_get_height (mosaic) - SIDE;
  const int count = PATCHES * PATCHES * 4;
  double low = INFINITY, high = -INFINITY, step = 0;

  if (across < 0 || down < 0)
    return FALSE;
  for (int i = 0; i < count; i++)
    {
      const int left = i / 4 % PATCHES * across / (PATCHES - 1) + i % 2;
      const int top = i / 4 / PATCHES * down / (PATCHES - 1) + i / 2 % 2;
      const double mean = measure_patch (mosaic, left, top, &step);

      low = fmin (low, mean);
      high = fmax (high, mean);
    }
  return high - low <= MOST_STEPS * step / count;
}
