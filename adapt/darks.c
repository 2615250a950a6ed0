/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Turns a dark frame into crops of noise, as the network would meet it. */

#include "adapt/camera.h"

#include "adapt/readings.h"
#include "base/i18n.h"
#include "io/format.h"

#include <math.h>

#define LEVELS (ND_FIELD_BLACK | ND_FIELD_WHITE)
#define MOST_CLAMPED 0.2 /* share of the samples that are the lowest number */

static gboolean
refuse (const char *reason, GError **error)
{
  g_set_error_literal (error, ND_ERROR, ND_ERROR_INPUT, reason);
  return FALSE;
}

/* A dark frame shows no pattern, white or balance, so none may be left to guess. */
static gboolean
choose_settings (const NdSimulatedCamera *camera, const NdLevel *level, const NdSensor *recorded,
                 NdSettings *settings, GError **error)
{
  NdSensor *sensor = &settings->sensor;

  nd_settings_init (settings);
  settings->threads = 1;
  settings->repair_hot_pixels = TRUE;
  *sensor =
      (NdSensor) { .known = ND_FIELD_PATTERN | ND_FIELD_ENCODING | ND_FIELD_WB, .wb = { 1, 1, 1 } };
  nd_sensor_copy_fields (sensor, &camera->sensor, ND_FIELD_PATTERN);
  nd_sensor_copy_fields (sensor, recorded, ND_FIELD_PATTERN | LEVELS);
  nd_sensor_copy_fields (sensor, &camera->sensor, LEVELS);
  nd_sensor_copy_fields (sensor, &level->sensor, LEVELS | ND_FIELD_NOISE);
  return (sensor->known & LEVELS) == LEVELS
         || refuse (_ ("neither it nor the profile records its levels. Give --black and --white."),
                    error);
}

static NdDark *
cut (const NdRecipe *recipe, int left, int top)
{
  const NdMosaic *mosaic = nd_recipe_get_mosaic (recipe);
  const NdSensor *sensor = &nd_recipe_get_settings (recipe)->sensor;
  NdDark *dark = g_new (NdDark, 1);
  int x, y;

  for (y = top; y < top + ND_CROP; y++)
    {
      const void *row = nd_mosaic_get_row (mosaic, y);

      for (x = left; x < left + ND_CROP; x++)
        {
          const double black = sensor->black[nd_site (x, y)];
          const float sample = nd_sample_at (row, nd_mosaic_get_sample_type (mosaic), x);
          dark->values[y - top][x - left] = (float) ((sample - black) / (sensor->white - black));
        }
    }
  /* Rendering replaces these before the network. */
  for (guint i = 0; nd_recipe_get_defect (recipe, i, &x, &y); i++)
    if (x >= left && x < left + ND_CROP && y >= top && y < top + ND_CROP)
      dark->values[y - top][x - left] = 0;
  return dark;
}

static gboolean
is_clamped (const NdDark *dark)
{
  float lowest[4] = { INFINITY, INFINITY, INFINITY, INFINITY };
  int count = 0;

  for (int y = 0; y < ND_CROP; y++)
    for (int x = 0; x < ND_CROP; x++)
      lowest[nd_site (x, y)] = MIN (lowest[nd_site (x, y)], dark->values[y][x]);
  for (int y = 0; y < ND_CROP; y++)
    for (int x = 0; x < ND_CROP; x++)
      count += dark->values[y][x] == lowest[nd_site (x, y)];
  return count > MOST_CLAMPED * ND_CROP * ND_CROP;
}

/* An error in the black level would be learnt as a colour cast. */
static void
centre (GPtrArray *darks)
{
  const double count = (double) darks->len * ND_CROP * ND_CROP / 4;
  double sums[4] = { 0 };

  for (guint i = 0; i < darks->len; i++)
    for (int y = 0; y < ND_CROP; y++)
      for (int x = 0; x < ND_CROP; x++)
        sums[nd_site (x, y)] += ((NdDark *) darks->pdata[i])->values[y][x];
  for (guint i = 0; i < darks->len; i++)
    for (int y = 0; y < ND_CROP; y++)
      for (int x = 0; x < ND_CROP; x++)
        ((NdDark *) darks->pdata[i])->values[y][x] -= (float) (sums[nd_site (x, y)] / count);
}

GPtrArray *
nd_camera_cut_dark (const NdSimulatedCamera *camera, const NdLevel *level, NdMosaic *mosaic,
                    guint most, GError **error)
{
  NdSettings settings;

  if (!choose_settings (camera, level, nd_mosaic_get_sensor (mosaic), &settings, error))
    return NULL;

  const NdCfa cfa = nd_sensor_get_cfa (&settings.sensor);
  const NdCfaGrid grid = nd_cfa_get_grid (&cfa);
  const int left = grid.shift_x, top = grid.shift_y;
  g_autoptr (GArray) places = nd_crops_place (nd_mosaic_get_width (mosaic) - left,
                                              nd_mosaic_get_height (mosaic) - top, most, error);
  g_autoptr (NdRecipe) recipe = places ? nd_analyse (mosaic, &settings, error) : NULL;
  if (!recipe)
    return NULL;

  g_autoptr (GPtrArray) darks = g_ptr_array_new_with_free_func (g_free);
  for (guint i = 0; i < places->len; i++)
    {
      const NdRect *at = &g_array_index (places, NdRect, i);
      g_ptr_array_add (darks, cut (recipe, left + at->x, top + at->y));
    }
  if (!nd_frame_is_dark (recipe))
    refuse (_ ("it is no dark frame of this profile: it has light in it"), error);
  else if (is_clamped (darks->pdata[0]))
    refuse (_ ("its noise is cut off at black, so it cannot be used. The profile alone will do."),
            error);
  else
    {
      centre (darks);
      return g_steal_pointer (&darks);
    }
  return NULL;
}
