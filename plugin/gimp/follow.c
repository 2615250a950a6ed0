/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Turns a blank stand-in for the first mosaic as the layer was turned, and cuts the layer out. */

#include "plugin/gimp/follow.h"

#include "base/rect.h"
#include "develop/lens.h"
#include "io/metadata/lens.h"
#include "plugin/gegl/findings.h"

static int
shifted_site (int site, int x, int y)
{
  return site ^ nd_site (x & 1, y & 1);
}

static void
shift_sensor (NdSensor *sensor, int x, int y)
{
  const NdSensor before = *sensor;
  const NdCfa whole = nd_sensor_get_cfa (sensor);
  const NdCfa part = nd_cfa_shift (&whole, x, y);

  nd_sensor_set_cfa (sensor, &part);
  sensor->known = before.known;
  for (int site = 0; site < 4; site++)
    sensor->black[site] = before.black[shifted_site (site, x, y)];
}

void
nd_follow_sensor (const NdMemo *memo, NdSensor *sensor)
{
  const int there = memo->placement.orientation;
  const int width = memo->landmarks.width, height = memo->landmarks.height;

  /* Only the two quarter turns are not their own inverse. */
  nd_sensor_turn_back (sensor,
                       there == 6   ? 8
                       : there == 8 ? 6
                                    : there,
                       there >= 5 ? height : width, there >= 5 ? width : height);
  shift_sensor (sensor, memo->placement.x, memo->placement.y);
}

void
nd_follow_sensor_back (const NdMemo *memo, NdSensor *sensor)
{
  shift_sensor (sensor, -memo->placement.x, -memo->placement.y);
  nd_sensor_turn_back (sensor, memo->placement.orientation, memo->landmarks.width,
                       memo->landmarks.height);
}

/* Its samples take no memory unless it is turned. */
static NdSource *
stand_in_new (const NdMemo *memo, GError **error)
{
  const int width = memo->landmarks.width, height = memo->landmarks.height;
  const gsize stride = width * sizeof (guint16);
  g_autoptr (GBytes) blank = g_bytes_new_take (g_malloc0_n (height, stride), height * stride);
  g_autoptr (NdMosaic) mosaic =
      nd_mosaic_new (blank, ND_SAMPLE_U16, width, height, stride, &memo->sensor, error);

  if (!mosaic || (memo->gain_map.gains && !nd_mosaic_set_gain_map (mosaic, &memo->gain_map, error)))
    return NULL;

  g_autoptr (NdSource) source = nd_source_new (memo->kind, "", mosaic);
  source->lens = g_memdup2 (memo->lens, sizeof *memo->lens);
  source->pixel_aspect = memo->pixel_aspect;
  source->orientation = memo->placement.orientation;
  if (memo->crop.width > 0)
    source->crop = memo->crop;
  return nd_source_turn_upright (source, NULL, error) ? g_steal_pointer (&source) : NULL;
}

/* All of the layer, if none of the rectangle is left. */
static NdRect
cut_rect (const NdRect *rect, const NdPlacement *at, const NdMosaic *layer)
{
  const NdRect all = { 0, 0, nd_mosaic_get_width (layer), nd_mosaic_get_height (layer) };
  const NdRect moved = { rect->x - at->x, rect->y - at->y, rect->width, rect->height };
  const NdRect left = nd_rect_intersect (&moved, &all);

  return left.width > 0 && left.height > 0 ? left : all;
}

static gboolean
cut_gain_map (const NdGainMap *whole, const NdPlacement *at, NdMosaic *layer, GError **error)
{
  gsize size;
  const float *from = g_bytes_get_data (whole->gains, &size);
  float *to = g_malloc (size);
  g_autoptr (GBytes) gains = g_bytes_new_take (to, size);
  NdGainMap map = *whole;

  for (gsize i = 0; i < size / sizeof (float); i++)
    to[i] = from[i - i % 4 + shifted_site ((int) (i % 4), at->x, at->y)];
  map.x -= at->x;
  map.y -= at->y;
  map.gains = gains;
  return nd_mosaic_set_gain_map (layer, &map, error);
}

NdSource *
nd_follow_source (const NdMemo *memo, NdMosaic *numbers, GError **error)
{
  const NdPlacement *at = &memo->placement;
  const int height = nd_mosaic_get_height (numbers);
  const gsize stride =
      (const char *) nd_mosaic_get_row (numbers, 1) - (const char *) nd_mosaic_get_row (numbers, 0);
  g_autoptr (GBytes) bytes =
      g_bytes_new_with_free_func (nd_mosaic_get_row (numbers, 0), stride * height,
                                  (GDestroyNotify) nd_mosaic_unref, nd_mosaic_ref (numbers));
  NdSensor sensor = *nd_mosaic_get_sensor (numbers), known = memo->sensor;

  /* Measured anew, red and blue could change places. */
  if (at->orientation != 1 || at->x || at->y)
    nd_sensor_copy_fields (&known, &memo->developed, ND_FIELD_PATTERN & ~known.known);
  nd_follow_sensor (memo, &known);
  nd_sensor_copy_fields (&sensor, &known, known.known);

  g_autoptr (NdSource) whole = stand_in_new (memo, error);
  g_autoptr (NdMosaic) mosaic =
      whole ? nd_mosaic_new (bytes, nd_mosaic_get_sample_type (numbers),
                             nd_mosaic_get_width (numbers), height, stride, &sensor, error)
            : NULL;
  const NdGainMap *map = mosaic ? nd_mosaic_get_gain_map (whole->mosaic) : NULL;
  if (!mosaic || (map && !cut_gain_map (map, at, mosaic, error)))
    return NULL;

  nd_suspects_place (memo->suspects, at, mosaic);

  NdSource *source = nd_source_new (memo->kind, "", mosaic);
  source->bits = memo->bits;
  source->pixel_aspect = whole->pixel_aspect;
  if (memo->crop.width > 0)
    source->crop = cut_rect (&whole->crop, at, mosaic);
  return source;
}

/* Where a point of the layer's grid of gains lies on the whole's, along one axis. */
static double
find_on_grid (int point, int size, int start, int whole)
{
  const double place = (start * (ND_LENS_GRID - 1.0) + point * (size - 1.0)) / (whole - 1);

  return CLAMP (place, 0, ND_LENS_GRID - 1);
}

static NdLens *
cut_lens (const NdMosaic *whole, const NdPlacement *at, const NdMosaic *layer)
{
  const NdLens *from = nd_mosaic_get_lens (whole);
  NdLens *lens = g_memdup2 (from, sizeof *from);

  lens->frame = cut_rect (&from->frame, at, layer);
  lens->centre[0] -= (float) at->x;
  lens->centre[1] -= (float) at->y;
  for (int i = 0; i < ND_LENS_GRID * ND_LENS_GRID; i++)
    {
      const double u = find_on_grid (i % ND_LENS_GRID, nd_mosaic_get_width (layer), at->x,
                                     nd_mosaic_get_width (whole));
      const double v = find_on_grid (i / ND_LENS_GRID, nd_mosaic_get_height (layer), at->y,
                                     nd_mosaic_get_height (whole));
      const int x = MIN ((int) u, ND_LENS_GRID - 2), y = MIN ((int) v, ND_LENS_GRID - 2);

      for (int c = 0; c < 3; c++)
        {
          const double top =
              (x + 1 - u) * from->gains[y][x][c] + (u - x) * from->gains[y][x + 1][c];
          const double bottom =
              (x + 1 - u) * from->gains[y + 1][x][c] + (u - x) * from->gains[y + 1][x + 1][c];
          nd_lens_gains (lens, i)[c] = (float) ((y + 1 - v) * top + (v - y) * bottom);
        }
    }
  return lens;
}

NdMosaic *
nd_follow_lens (const NdMemo *memo, const NdMosaic *mosaic, const NdRequest *request,
                NdSettings *settings, GPtrArray *notes, GError **error)
{
  g_autoptr (NdSource) whole = stand_in_new (memo, error);

  if (!whole || !nd_source_choose_lens (whole, request, settings, error))
    return NULL;
  for (guint i = 0; notes && i < whole->notes->len; i++)
    g_ptr_array_add (notes, g_strdup (whole->notes->pdata[i]));

  g_autofree NdLens *lens = nd_mosaic_get_lens (whole->mosaic)
                                ? cut_lens (whole->mosaic, &memo->placement, mosaic)
                                : NULL;
  return nd_mosaic_with_lens (mosaic, lens, error);
}
