/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A dark's hottest pixels, which show how it lies on a light, whatever the headers say. */

#include "develop/calibration/hottest.h"

#include "base/quantile.h"
#include "io/format.h"

#include <math.h>

#define FEWEST 8
#define LEAST_EXCESS 10 /* times that of an average pixel */
#define AGREEING 0.75
#define SPREAD 1.5

/* Over the brighter half of the four nearest pixels of its site. */
static float
get_excess (const NdMosaic *mosaic, int x, int y)
{
  const NdSampleType type = nd_mosaic_get_sample_type (mosaic);
  const void *row = nd_mosaic_get_row (mosaic, y);
  const float left = nd_sample_at (row, type, x - 2), right = nd_sample_at (row, type, x + 2);
  const float above = nd_sample_at (nd_mosaic_get_row (mosaic, y - 2), type, x);
  const float below = nd_sample_at (nd_mosaic_get_row (mosaic, y + 2), type, x);
  const float excess = nd_sample_at (row, type, x) - MAX (MIN (left, right), MIN (above, below));

  return isfinite (excess) ? excess : 0;
}

void
nd_hottest_find (NdHottest *hottest, const NdMaster *dark)
{
  NdHotSpot bands[ND_MOST_HOT_SPOTS] = { 0 };
  double sum = 0;

  /* One for each band of rows, so that a bad row or cluster counts once. */
  for (int y = 2; y < dark->height - 2; y++)
    {
      NdHotSpot *best = &bands[y * ND_MOST_HOT_SPOTS / dark->height];

      for (int x = 2; x < dark->width - 2; x++)
        {
          const float excess = get_excess (dark->mosaic, x, y);

          sum += fabsf (excess);
          if (excess > best->excess)
            *best = (NdHotSpot) { x, y, excess };
        }
    }

  hottest->count = 0;
  for (int i = 0; i < ND_MOST_HOT_SPOTS; i++)
    if (bands[i].excess > LEAST_EXCESS * sum / dark->width / dark->height)
      hottest->points[hottest->count++] = bands[i];
}

double
nd_hottest_compare (const NdHottest *hottest, const NdMaster *frame, gboolean flipped)
{
  double ratios[ND_MOST_HOT_SPOTS];
  int agreeing = 0;

  if (hottest->count < FEWEST)
    return 0;
  for (int i = 0; i < hottest->count; i++)
    {
      const NdHotSpot *point = &hottest->points[i];
      const int y = flipped ? frame->height - 1 - point->y : point->y;

      ratios[i] = get_excess (frame->mosaic, point->x, y) / point->excess;
    }

  const double median = nd_quantile (ratios, hottest->count, 0.5);
  for (int i = 0; i < hottest->count; i++)
    agreeing += ratios[i] > median / SPREAD && ratios[i] < median * SPREAD;
  return agreeing >= MAX (AGREEING * hottest->count, FEWEST) ? median : 0;
}
