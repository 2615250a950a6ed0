/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A mosaic's analysis, with reduced copies that are quick enough to follow a slider. */

#include "ui/analysis.h"

#include <math.h>

static const int proxy_sides[ND_PROXY_COUNT] = { 2000, 640 };

/* Adds a row to the means of its own colours. Dead pixels count for nothing. */
static void
add_row (const NdMosaic *mosaic, int left, int y, int period, int factor, int width, float *sums,
         int *counts)
{
  const void *row = nd_mosaic_get_row (mosaic, y);
  const gboolean floats = nd_mosaic_get_sample_type (mosaic) == ND_SAMPLE_FLOAT;

  for (int x = 0; x < width; x++)
    for (int i = 0, from = left + (x - x % period) * factor + x % period; i < factor;
         i++, from += period)
      {
        const float v = floats ? ((const float *) row)[from] : ((const guint16 *) row)[from];
        sums[x] += isfinite (v) ? v : 0;
        counts[x] += isfinite (v) != 0;
      }
}

/* A smaller mosaic with the same filter, which repeats after `period` pixels. */
static NdMosaic *
shrink (const NdMosaic *mosaic, const NdRect *crop, int period, int side)
{
  const int left = crop->x - crop->x % period;
  const int top = crop->y - crop->y % period;
  const int wanted = (MAX (crop->width, crop->height) + side - 1) / side;
  const int factor = MAX (MIN (wanted, MIN (crop->width, crop->height) / period), 1);
  const int step = factor > 1 ? period : 2;
  const int width = MAX (crop->width / factor / step * step, 2);
  const int height = MAX (crop->height / factor / step * step, 2);
  float *samples = g_new0 (float, (gsize) width *height);
  g_autoptr (GBytes) bytes = g_bytes_new_take (samples, sizeof (float) * width * height);

  for (int y = 0; y < height; y++)
    {
      g_autofree int *counts = g_new0 (int, width);
      float *sums = samples + (gsize) y * width;

      for (int i = 0; i < factor; i++)
        add_row (mosaic, left, top + (y - y % period) * factor + y % period + period * i, period,
                 factor, width, sums, counts);
      for (int x = 0; x < width; x++)
        sums[x] /= (float) MAX (counts[x], 1);
    }

  NdMosaic *proxy =
      nd_mosaic_new (bytes, ND_SAMPLE_FLOAT, width, height, sizeof (float) * width, NULL, NULL);
  const NdGainMap *whole = nd_mosaic_get_gain_map (mosaic);
  if (whole)
    {
      NdGainMap map = *whole;
      map.x = (map.x - left) / factor;
      map.y = (map.y - top) / factor;
      map.step_x /= factor;
      map.step_y /= factor;
      nd_mosaic_set_gain_map (proxy, &map, NULL);
    }
  return proxy;
}

static void
analyse_proxies (NdAnalysis *analysis)
{
  NdSettings settings = *nd_recipe_get_settings (analysis->recipe);

  settings.repair_hot_pixels = FALSE;
  for (int size = 0; size < ND_PROXY_COUNT; size++)
    analysis->overviews[size] = nd_analyse (analysis->proxies[size], &settings, NULL);

  /* A balance that was estimated for one pattern would make the others look worse than they are. */
  if (nd_recipe_get_origin (analysis->recipe, ND_FIELD_WB) == ND_ORIGIN_GUESSED)
    settings.sensor.known &= ~ND_FIELD_WB;
  settings.develop.wb_mode = ND_WB_CAMERA;
  for (int pattern = 0; pattern < 4; pattern++)
    {
      const NdCfa cfa = nd_cfa_from_pattern (pattern);

      nd_sensor_set_cfa (&settings.sensor, &cfa);
      analysis->patterns[pattern] = nd_analyse (analysis->proxies[ND_PROXY_SMALL], &settings, NULL);
    }
}

NdAnalysis *
nd_analysis_new (const NdRequest *request, NdMosaic *mosaic, const NdRect *crop,
                 const NdAnalysis *earlier)
{
  NdAnalysis *analysis = g_atomic_rc_box_new0 (NdAnalysis);
  NdSettings settings = request->settings;

  analysis->request = *request;
  analysis->recipe = nd_analyse (mosaic, &settings, &analysis->problem);
  if (!analysis->recipe)
    {
      /* If no pattern was found, the user needs the thumbnails all the more. */
      settings.sensor.known |= ND_FIELD_PATTERN;
      analysis->recipe = nd_analyse (mosaic, &settings, NULL);
    }

  /* Every filter that can be analysed is square, and black levels repeat after 2. */
  const NdCfa cfa = nd_sensor_get_cfa (
      analysis->recipe ? &nd_recipe_get_settings (analysis->recipe)->sensor : &settings.sensor);
  analysis->period = MAX (cfa.width, 2);
  for (int size = 0; size < ND_PROXY_COUNT; size++)
    analysis->proxies[size] = earlier && earlier->period == analysis->period
                                  ? nd_mosaic_ref (earlier->proxies[size])
                                  : shrink (mosaic, crop, analysis->period, proxy_sides[size]);
  if (analysis->recipe)
    analyse_proxies (analysis);
  return analysis;
}

NdAnalysis *
nd_analysis_ref (NdAnalysis *analysis)
{
  return g_atomic_rc_box_acquire (analysis);
}

static void
clear (gpointer data)
{
  NdAnalysis *analysis = data;

  g_clear_error (&analysis->problem);
  g_clear_pointer (&analysis->recipe, nd_recipe_unref);
  for (int size = 0; size < ND_PROXY_COUNT; size++)
    {
      g_clear_pointer (&analysis->overviews[size], nd_recipe_unref);
      g_clear_pointer (&analysis->proxies[size], nd_mosaic_unref);
    }
  for (int pattern = 0; pattern < 4; pattern++)
    g_clear_pointer (&analysis->patterns[pattern], nd_recipe_unref);
}

void
nd_analysis_unref (NdAnalysis *analysis)
{
  g_atomic_rc_box_release_full (analysis, clear);
}

gboolean
nd_analysis_serves (const NdAnalysis *analysis, const NdRequest *request, const NdMosaic *mosaic)
{
  const NdSettings *had = &analysis->request.settings, *wanted = &request->settings;

  /* In the camera spaces, the notes do not speak of colour. */
  return !(nd_settings_compare (had, wanted, nd_mosaic_get_sensor (mosaic)->known)
           & ND_REDO_ANALYSIS)
         && !nd_space_describe (had->develop.space) == !nd_space_describe (wanted->develop.space);
}
