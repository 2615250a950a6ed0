/* SPDX-License-Identifier: GPL-3.0-or-later */
/* White balance from an area that should be grey. */

#include "base/i18n.h"
#include "core/analysis/light.h"
#include "core/recipe.h"
#include "core/sensor/mosaic.h"

#define LEAST_SIDE 4
#define MOST_SQUARES 256 /* along a side; a larger area is sampled */

typedef struct
{
  int first, end, step;
} Span;

/* Whole squares of that side, by their first pixel. FALSE if the range misses the picture. */
static gboolean
fit_span (gint64 start, gint64 length, int size, int side, Span *span)
{
  const gint64 more = MAX (LEAST_SIDE - length, 0) / 2;

  if (length < 0 || start >= size || start + MAX (length, 1) <= 0)
    return FALSE;
  span->first = (int) CLAMP (start - more, 0, size - side);
  span->end =
      (int) CLAMP (start - more + MAX (length, LEAST_SIDE), span->first + side, size) - side + 1;
  span->step = side * ((span->end - span->first) / (side * MOST_SQUARES) + 1);
  return TRUE;
}

/* A square counts whole or not at all, or leaving out clipped greens would tint the rest. */
static gboolean
add_square (const NdRecipe *recipe, const NdCfa *cfa, const NdRect *square, double colour[3])
{
  const NdSensor *sensor = &recipe->settings.sensor;
  double sums[3] = { 0 };
  int counts[3] = { 0 };

  for (int y = square->y; y < square->y + square->height; y++)
    for (int x = square->x; x < square->x + square->width; x++)
      {
        const double level =
            nd_level (sensor, nd_mosaic_sample (recipe->mosaic, x, y), nd_site (x, y));
        if (!isfinite (level) || level > ND_NEARLY_WHITE)
          return FALSE;
        sums[nd_cfa_at (cfa, x, y)] += nd_light (sensor, level);
        counts[nd_cfa_at (cfa, x, y)]++;
      }
  /* A colour that the sensor lacks is as bright as green. */
  for (int c = 0; c < 3; c++)
    colour[c] += counts[c] ? sums[c] / counts[c] : sums[ND_GREEN] / MAX (counts[ND_GREEN], 1);
  return TRUE;
}

gboolean
nd_wb_from_area (const NdRecipe *recipe, const NdRect *area, double wb[3], GError **error)
{
  const NdMosaic *mosaic = recipe->mosaic;
  const NdCfa cfa = nd_sensor_get_cfa (&recipe->settings.sensor);
  /* Any three by three pixels of the larger cells have every colour. */
  const int side = nd_cfa_fits_sites (&cfa) ? 2 : MIN (3, MIN (mosaic->width, mosaic->height));
  const NdMap *warp = &recipe->maps[ND_MAP_WARP];
  NdRect seen = *area;
  Span across, down;
  double colour[3] = { 0 };
  int balance = 0; /* usable squares less the others */
  const char *problem = NULL;

  if (warp->values)
    {
      seen.y += (int) lroundf (nd_map_at (warp, area->x, area->y, 0));
      seen.x += (int) lroundf (nd_map_at (warp, area->x, area->y, 1));
    }
  if (fit_span (seen.x, area->width, mosaic->width, side, &across)
      && fit_span (seen.y, area->height, mosaic->height, side, &down))
    for (int y = down.first; y < down.end; y += down.step)
      for (int x = across.first; x < across.end; x += across.step)
        balance += add_square (recipe, &cfa, &(NdRect) { x, y, side, side }, colour) ? 1 : -1;
  else
    problem = _ ("this spot is outside the picture");

  if (!problem && balance <= 0)
    problem = _ ("this spot is clipped; pick a darker grey");
  else if (!problem && (colour[0] <= 0 || colour[1] <= 0 || colour[2] <= 0))
    problem = _ ("this spot is black; pick a lighter grey");

  if (problem)
    g_set_error_literal (error, ND_ERROR, ND_ERROR_SETTINGS, problem);
  else
    nd_gains_for (colour, wb);
  return !problem;
}
