/* SPDX-License-Identifier: GPL-3.0-or-later */
/* White balance from an area that should be grey. */

#include "base/i18n.h"
#include "core/analysis/light.h"
#include "core/recipe.h"
#include "core/sensor/mosaic.h"

#define LEAST_SIDE 4
#define MOST_QUADS 256 /* along a side; a larger area is sampled */

typedef struct
{
  int first, end, step;
} Span;

/* Whole quads, by their first pixel. FALSE if the range misses the picture. */
static gboolean
fit_span (gint64 start, gint64 length, int size, Span *span)
{
  const gint64 more = MAX (LEAST_SIDE - length, 0) / 2;

  if (length < 0 || start >= size || start + MAX (length, 1) <= 0)
    return FALSE;
  span->first = (int) CLAMP (start - more, 0, size - 2);
  span->end = (int) CLAMP (start - more + MAX (length, LEAST_SIDE), span->first + 2, size) - 1;
  span->step = 2 * ((span->end - span->first) / (2 * MOST_QUADS) + 1);
  return TRUE;
}

/* A quad counts whole or not at all, or leaving out clipped greens would tint the rest. */
static gboolean
add_quad (const NdRecipe *recipe, int left, int top, double colour[3])
{
  const NdSensor *sensor = &recipe->settings.sensor;
  double quad[3] = { 0 };

  for (int y = top; y < top + 2; y++)
    for (int x = left; x < left + 2; x++)
      {
        const int place = (y & 1) * 2 + (x & 1);
        const double level = nd_level (sensor, nd_mosaic_sample (recipe->mosaic, x, y), place);
        if (!isfinite (level) || level > ND_NEARLY_WHITE)
          return FALSE;
        quad[nd_place_colour (sensor->pattern, place)] += nd_light (sensor, level);
      }
  for (int c = 0; c < 3; c++)
    colour[c] += c == 1 ? quad[c] / 2 : quad[c];
  return TRUE;
}

gboolean
nd_wb_from_area (const NdRecipe *recipe, const NdRect *area, double wb[3], GError **error)
{
  Span across, down;
  double colour[3] = { 0 };
  int balance = 0; /* usable quads less the others */
  const char *problem = NULL;

  if (fit_span (area->x, area->width, recipe->mosaic->width, &across)
      && fit_span (area->y, area->height, recipe->mosaic->height, &down))
    for (int y = down.first; y < down.end; y += down.step)
      for (int x = across.first; x < across.end; x += across.step)
        balance += add_quad (recipe, x, y, colour) ? 1 : -1;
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
