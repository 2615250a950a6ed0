/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Rows as floats, and quantiles. */

#include "core/analysis/numbers.h"

#include <stdlib.h>

void
nd_load_row (const NdMosaic *mosaic, int y, float *restrict row)
{
  const guint16 *samples = nd_mosaic_get_row (mosaic, y);
  const gsize width = mosaic->width;
  gsize x = 0;

  if (mosaic->type == ND_SAMPLE_FLOAT)
    {
      memcpy (row, samples, width * sizeof (float));
      return;
    }
  for (; x + ND_LANES <= width; x += ND_LANES)
    for (gsize lane = 0; lane < ND_LANES; lane++)
      row[x + lane] = samples[x + lane];
  for (; x < width; x++)
    row[x] = samples[x];
}

static int
compare (const void *a, const void *b)
{
  const double first = *(const double *)a, second = *(const double *)b;

  return (first > second) - (first < second);
}

double
nd_quantile (double *values, int count, double share)
{
  const double rank = share * (count - 1);
  const int below = (int)rank;

  qsort (values, count, sizeof *values, compare);
  return values[below] + (rank - below) * (values[MIN (below + 1, count - 1)] - values[below]);
}
