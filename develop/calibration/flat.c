/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Turns a flat field into gains.
 *
 * Vignetting and dust become a coarse gain map, so that the network is told how they raise the
 * noise. The rest, each pixel's own sensitivity, is applied to the samples. */

#include "base/i18n.h"
#include "develop/calibration/frame.h"
#include "io/format.h"

#include <math.h>

#define CELL 8
/* A pixel that gets less light than this allows is outside the field, or dead. */
#define MAX_GAIN 50.0f

static gboolean
read_light (NdFlat *flat, const NdSource *dark, const double black[4], GError **error)
{
  const NdMaster *master = &flat->master;
  g_auto (NdMaster) bias = { 0 };
  g_autofree float *offsets = g_new (float, master->width);
  NdMatch match;

  if (dark)
    nd_master_init (&bias, dark);
  if (dark && !nd_master_match (&bias, master, &match, error))
    return FALSE;

  for (int y = 0; y < master->height; y++)
    {
      float *row = flat->gains + (gsize) y * master->width;

      nd_read_float_row (master->mosaic, y, row);
      if (dark)
        nd_master_read_row (&bias, &match, y, offsets);
      for (int x = 0; x < master->width; x++)
        row[x] -= dark ? offsets[x] : (float) black[nd_site (x, y)];
    }
  return TRUE;
}

/* The means of the four sites in a rectangle that starts on even pixels; 0 without samples. */
static void
mean_light (const NdFlat *flat, NdRect area, double means[4])
{
  int counts[4] = { 0 };

  means[0] = means[1] = means[2] = means[3] = 0;
  for (int y = area.y; y < MIN (area.y + area.height, flat->master.height); y++)
    for (int x = area.x; x < MIN (area.x + area.width, flat->master.width); x++)
      {
        const float light = flat->gains[(gsize) y * flat->master.width + x];
        if (isfinite (light))
          {
            means[nd_site (x, y)] += light;
            counts[nd_site (x, y)]++;
          }
      }
  for (int site = 0; site < 4; site++)
    means[site] /= MAX (counts[site], 1);
}

static float
gain_for (double light, double mean)
{
  return light * MAX_GAIN > mean && light < mean * MAX_GAIN ? (float) (mean / light) : 1.0f;
}

static void
make_map (NdFlat *flat, const double means[4])
{
  const int columns = MAX (flat->master.width / CELL, 1);
  const int rows = MAX (flat->master.height / CELL, 1);
  const gsize count = (gsize) columns * rows;
  float (*gains)[4] = g_malloc_n (count, sizeof *gains);

  for (gsize i = 0; i < count; i++)
    {
      double light[4];
      mean_light (flat,
                  (NdRect) { (int) (i % columns) * CELL, (int) (i / columns) * CELL, CELL, CELL },
                  light);
      for (int site = 0; site < 4; site++)
        gains[i][site] = gain_for (light[site], means[site]);
    }
  flat->map = (NdGainMap) {
    .columns = columns,
    .rows = rows,
    .x = (CELL - 1) / 2.0,
    .y = (CELL - 1) / 2.0,
    .step_x = CELL,
    .step_y = CELL,
    .gains = g_bytes_new_take (gains, count * sizeof *gains),
  };
}

/* Where sites are not colours, brings each colour's mean to 1. FALSE if one has no light. */
static gboolean
make_grey (NdFlat *flat, const NdCfa *cfa)
{
  const int width = flat->master.width, height = flat->master.height;
  double sums[3] = { 0 }, counts[3] = { 0 };

  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      {
        const float light = flat->gains[(gsize) y * width + x];

        sums[nd_cfa_at (cfa, x, y)] += isfinite (light) ? light : 0;
        counts[nd_cfa_at (cfa, x, y)] += isfinite (light) != 0;
      }
  for (int c = 0; c < 3; c++)
    if ((counts[c] > 0 || c == ND_GREEN) && !(sums[c] > 0))
      return FALSE;

  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      {
        const int colour = nd_cfa_at (cfa, x, y);
        flat->gains[(gsize) y * width + x] *= (float) (counts[colour] / sums[colour]);
      }
  return TRUE;
}

gboolean
nd_flat_init (NdFlat *flat, const NdSource *source, const NdSource *dark, const NdSensor *sensor,
              GError **error)
{
  const NdCfa cfa = nd_sensor_get_cfa (sensor);
  double means[4] = { 1, 1, 1, 1 };

  nd_master_init (&flat->master, source);
  const int width = flat->master.width;
  const int height = flat->master.height;
  flat->gains = nd_try_alloc ((gsize) width * height * sizeof (float), error);
  if (!flat->gains || !read_light (flat, dark, sensor->black, error))
    return FALSE;
  g_clear_pointer (&flat->master.mosaic, nd_mosaic_unref);

  /* Each colour is scaled by its own mean, so that the lamp's colour does not tint the sky. */
  if (nd_cfa_get_kind (&cfa) == ND_CFA_BAYER)
    mean_light (flat, (NdRect) { 0, 0, width, height }, means);
  else if (!make_grey (flat, &cfa))
    means[0] = 0;
  if (!(MIN (MIN (means[0], means[1]), MIN (means[2], means[3])) > 0))
    {
      g_set_error (error, ND_ERROR, ND_ERROR_INPUT,
                   _ ("it holds no light above its black level, so it is no flat field"));
      return FALSE;
    }

  make_map (flat, means);
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      {
        float *pixel = &flat->gains[(gsize) y * width + x];
        *pixel = isfinite (*pixel) ? gain_for (*pixel, means[nd_site (x, y)]) : NAN;
      }
  return TRUE;
}

void
nd_flat_clear (NdFlat *flat)
{
  nd_master_clear (&flat->master);
  g_clear_pointer (&flat->gains, g_free);
  g_clear_pointer (&flat->map.gains, g_bytes_unref);
}

NdGainMap
nd_flat_flip_map (const NdFlat *flat)
{
  NdGainMap map = flat->map;
  const int last = flat->master.height - 1;
  const float (*from)[4] = g_bytes_get_data (map.gains, NULL);
  float (*to)[4] = g_malloc (g_bytes_get_size (map.gains));

  for (int y = 0; y < map.rows; y++)
    for (int x = 0; x < map.columns; x++)
      for (int site = 0; site < 4; site++)
        to[y * map.columns + x][site] =
            from[(map.rows - 1 - y) * map.columns + x][site ^ nd_site (0, last)];
  map.y = last - map.y - (map.rows - 1) * map.step_y;
  map.gains = g_bytes_new_take (to, g_bytes_get_size (map.gains));
  return map;
}

void
nd_flat_smooth_row (const NdFlat *flat, int y, float *row)
{
  const NdGainMap *map = &flat->map;
  const float (*gains)[4] = g_bytes_get_data (map->gains, NULL);
  const double v = CLAMP ((y - map->y) / CELL, 0, map->rows - 1);
  const float (*above)[4] = gains + (gsize) v * map->columns;
  const float (*below)[4] = gains + (gsize) ceil (v) * map->columns;

  for (int x = 0; x < flat->master.width; x++)
    {
      const double u = CLAMP ((x - map->x) / CELL, 0, map->columns - 1);
      const int site = nd_site (x, y);
      const int left = (int) u;
      const int right = MIN (left + 1, map->columns - 1);
      const double top = above[left][site] * (left + 1 - u) + above[right][site] * (u - left);
      const double bottom = below[left][site] * (left + 1 - u) + below[right][site] * (u - left);

      row[x] = (float) (top + (bottom - top) * (v - (int) v));
    }
}
