/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A mosaic's analysis, with reduced copies that are quick enough to follow a slider. */

#include "ui/assessment.h"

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

/* A proxy starts at `left` and `top`, and has a pixel for every `factor`. */
typedef struct
{
  int left, top, factor;
} Reduction;

static Reduction
plan_reduction (const NdRect *crop, int period, int side)
{
  const int wanted = (MAX (crop->width, crop->height) + side - 1) / side;

  return (Reduction) { crop->x - crop->x % period, crop->y - crop->y % period,
                       MAX (MIN (wanted, MIN (crop->width, crop->height) / period), 1) };
}

/* A smaller mosaic with the same filter, which repeats after `period` pixels. */
static NdMosaic *
shrink (const NdMosaic *mosaic, const NdRect *crop, int period, int side)
{
  const Reduction plan = plan_reduction (crop, period, side);
  const int left = plan.left, top = plan.top, factor = plan.factor;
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

  return nd_mosaic_new (bytes, ND_SAMPLE_FLOAT, width, height, sizeof (float) * width, NULL, NULL);
}

/* The proxy with a recipe's distortion and gain map, which has its vignetting. */
static NdMosaic *
add_optics (const NdMosaic *proxy, const NdMosaic *whole, Reduction plan)
{
  g_autofree NdLens *lens = g_memdup2 (nd_mosaic_get_lens (whole), sizeof *lens);

  if (lens)
    {
      lens->known &= ND_LENS_DISTORTION;
      lens->frame = (NdRect) { 0, 0, nd_mosaic_get_width (proxy), nd_mosaic_get_height (proxy) };
      for (int axis = 0; axis < 2; axis++)
        {
          lens->centre[axis] =
              (lens->centre[axis] - (float) (axis ? plan.top : plan.left)) / (float) plan.factor;
          lens->radius[axis] /= (float) plan.factor;
        }
    }

  NdMosaic *mosaic = nd_mosaic_with_lens (proxy, lens, NULL);
  if (mosaic && nd_mosaic_get_gain_map (whole))
    {
      NdGainMap map = *nd_mosaic_get_gain_map (whole);
      map.x = (map.x - plan.left) / plan.factor;
      map.y = (map.y - plan.top) / plan.factor;
      map.step_x /= plan.factor;
      map.step_y /= plan.factor;
      nd_mosaic_set_gain_map (mosaic, &map, NULL);
    }
  return mosaic;
}

/* Bayer's four. In a larger cell, all but red against blue can be measured. */
static int
list_candidates (const NdCfa *cfa, NdCfa candidates[ND_MOST_CANDIDATES])
{
  const NdCfa swapped = nd_cfa_swap_red_and_blue (cfa);

  switch (nd_cfa_get_kind (cfa))
    {
    case ND_CFA_MONO:
      return 0;
    case ND_CFA_BAYER:
      for (NdPattern pattern = 0; pattern <= ND_PATTERN_BGGR; pattern++)
        candidates[pattern] = nd_cfa_from_pattern (pattern);
      return ND_PATTERN_BGGR + 1;
    default:
      {
        /* In an order that does not depend on which is chosen. */
        const gboolean second = memcmp (cfa->colours, swapped.colours, sizeof cfa->colours) > 0;
        candidates[second] = *cfa;
        candidates[!second] = swapped;
        return 2;
      }
    }
}

static void
analyse_proxies (NdAssessment *analysis, const NdRect *crop)
{
  NdSettings settings = *nd_recipe_get_settings (analysis->recipe);
  const NdCfa cfa = nd_sensor_get_cfa (&settings.sensor);
  NdCfa candidates[ND_MOST_CANDIDATES];

  settings.repair_hot_pixels = settings.repair_patterns = FALSE;
  settings.sensor.noise_varies = 0;
  settings.fringe_mode = ND_FRINGES_NO;
  for (int size = 0; size < ND_PROXY_COUNT; size++)
    {
      g_autoptr (NdMosaic) proxy =
          add_optics (analysis->proxies[size], nd_recipe_get_mosaic (analysis->recipe),
                      plan_reduction (crop, analysis->period, proxy_sides[size]));
      analysis->overviews[size] = proxy ? nd_analyse (proxy, &settings, NULL) : NULL;
    }

  /* A balance that was estimated for one pattern would make the others look worse than they are. */
  if (nd_recipe_get_origin (analysis->recipe, ND_FIELD_WB) == ND_ORIGIN_GUESSED)
    settings.sensor.known &= ~ND_FIELD_WB;
  settings.develop.wb_mode = ND_WB_CAMERA;
  for (int i = list_candidates (&cfa, candidates) - 1; i >= 0; i--)
    {
      nd_sensor_set_cfa (&settings.sensor, &candidates[i]);
      analysis->candidates[i] = nd_analyse (analysis->proxies[ND_PROXY_SMALL], &settings, NULL);
    }
}

NdAssessment *
nd_assessment_new (const NdRequest *request, const NdSubject *subject, const NdAssessment *earlier)
{
  NdAssessment *analysis = g_atomic_rc_box_new0 (NdAssessment);
  const NdRect *crop = &subject->crop;
  NdSettings settings = request->settings;

  analysis->request = *request;
  analysis->notes = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (NdMosaic) mosaic =
      subject->choose_lens (request, &settings, analysis->notes, subject->data, &analysis->problem);
  if (mosaic)
    analysis->recipe = nd_analyse (mosaic, &settings, &analysis->problem);
  if (mosaic && !analysis->recipe)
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
    analysis->proxies[size] =
        earlier && earlier->period == analysis->period
            ? nd_mosaic_ref (earlier->proxies[size])
            : shrink (subject->mosaic, crop, analysis->period, proxy_sides[size]);
  if (!analysis->recipe)
    return analysis;

  analyse_proxies (analysis, crop);
  for (const char *const *note = nd_recipe_get_notes (analysis->recipe); *note; note++)
    g_ptr_array_add (analysis->notes, g_strdup (*note));
  return analysis;
}

NdAssessment *
nd_assessment_ref (NdAssessment *analysis)
{
  return g_atomic_rc_box_acquire (analysis);
}

static void
clear (gpointer data)
{
  NdAssessment *analysis = data;

  g_clear_error (&analysis->problem);
  g_ptr_array_unref (analysis->notes);
  g_clear_pointer (&analysis->recipe, nd_recipe_unref);
  for (int size = 0; size < ND_PROXY_COUNT; size++)
    {
      g_clear_pointer (&analysis->overviews[size], nd_recipe_unref);
      g_clear_pointer (&analysis->proxies[size], nd_mosaic_unref);
    }
  for (int i = 0; i < ND_MOST_CANDIDATES; i++)
    g_clear_pointer (&analysis->candidates[i], nd_recipe_unref);
}

void
nd_assessment_unref (NdAssessment *analysis)
{
  g_atomic_rc_box_release_full (analysis, clear);
}

gboolean
nd_assessment_serves (const NdAssessment *analysis, const NdRequest *request,
                      const NdMosaic *mosaic)
{
  const NdSettings *had = &analysis->request.settings, *wanted = &request->settings;

  /* In the camera spaces, the notes do not speak of colour. */
  return !(nd_settings_compare (had, wanted, nd_mosaic_get_sensor (mosaic)->known)
           & ND_REDO_ANALYSIS)
         && !nd_space_describe (had->develop.space) == !nd_space_describe (wanted->develop.space);
}
