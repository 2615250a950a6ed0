/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finds a black level for samples that may be negative. */

#include "io/fits/fits.h"

#include <math.h>

#define SIDE 16

/* The lowest sample of one colour in a block, if their mean is a whole sigma under 0. Noise about
 * 0 never puts it there. */
static float
block_floor (const float *samples, gsize stride, int width, int height)
{
  double sum = 0;
  double squares = 0;
  int count = 0;
  float lowest = 0;

  for (int y = 0; y < height; y += 2)
    for (int x = 0; x < width; x += 2)
      {
        const float sample = samples[y * stride + x];
        if (!isfinite (sample))
          continue;
        sum += sample;
        squares += (double) sample * sample;
        lowest = MIN (lowest, sample);
        count++;
      }
  return sum < 0 && 2 * sum * sum >= count * squares ? lowest : 0;
}

float
nd_fits_find_floor (const float *samples, int width, int height)
{
  float lowest = 0;

  /* The last blocks overlap their neighbours, since a sliver would hold too few samples. */
  for (int y = 0; y < height; y += SIDE)
    for (int x = 0; x < width; x += SIDE)
      for (int place = 0; place < 4; place++)
        {
          const int left = MAX (MIN (x, width - SIDE), 0) + place % 2;
          const int top = MAX (MIN (y, height - SIDE), 0) + place / 2;
          const float low = block_floor (samples + (gsize) top * width + left, width,
                                         MIN (SIDE, width - left), MIN (SIDE, height - top));
          lowest = MIN (lowest, low);
        }
  return lowest;
}
