/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A mosaic's rows as floats. */

#include "core/analysis/rows.h"

#include "base/wide.h"

static void
load_row (const NdMosaic *mosaic, int y, float *restrict row)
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

ND_WIDE static void
load_row_wide (const NdMosaic *mosaic, int y, float *row)
{
  load_row (mosaic, y, row);
}

void
nd_load_row (const NdMosaic *mosaic, int y, float *restrict row)
{
  ND_WIDEST (load_row) (mosaic, y, row);
}
