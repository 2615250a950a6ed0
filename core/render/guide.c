/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Lays out what engines need to evaluate a recipe's filter and maps over a tile. */

#include "core/render/guide.h"

#include "base/rect.h"
#include "core/recipe.h"
#include "core/render/gather.h"
#include "core/sensor/cfa.h"
#include "core/sensor/mosaic.h"

/* The tile's columns, or its rows. */
typedef struct
{
  int start, count; /* in the picture, which they may leave */
  int size;         /* the picture's */
} Axis;

typedef struct
{
  Axis x, y;
  guint8 *memory; /* or NULL */
  gsize size;     /* so far */
} Layout;

/* The part of a map that one axis of the tile reads. */
typedef struct
{
  const Axis *axis;
  double origin, step;
  int points; /* the map's */
  int first, count;
} Window;

/* Returns the place of the first item, counted in items. */
static int
reserve (Layout *layout, gsize count, gsize item)
{
  const gsize first = (layout->size + item - 1) / item;

  layout->size = (first + count) * item;
  return (int) first;
}

static int
pixel_of (const Axis *axis, int i)
{
  return nd_mirror (axis->start + i, axis->size);
}

/* An edge pixel is its own mirror image, and is not flipped. */
static float
sign_of (const Axis *axis, int i)
{
  const int period = MAX (2 * (axis->size - 1), 1);

  return axis->start + i - nd_round_down (axis->start + i, period) < axis->size ? 1.0f : -1.0f;
}

static void
add_filter (Layout *layout, const NdCfa *cfa)
{
  NdGuideLine *line = (NdGuideLine *) layout->memory;

  reserve (layout, layout->x.count + layout->y.count, sizeof (NdGuideLine));
  if (!line)
    return;
  for (int i = 0; i < layout->x.count; i++)
    *line++ =
        (NdGuideLine) { 2 * (pixel_of (&layout->x, i) % cfa->width), sign_of (&layout->x, i) };
  for (int j = 0; j < layout->y.count; j++, line++)
    {
      *line = (NdGuideLine) { 0, sign_of (&layout->y, j) };
      for (int x = 0; x < cfa->width; x++)
        line->index |= nd_cfa_at (cfa, x, pixel_of (&layout->y, j)) << 2 * x;
    }
}

static double
position_of (const Window *window, int i)
{
  const double position = (pixel_of (window->axis, i) - window->origin) / window->step;

  return CLAMP (position, 0, window->points - 1);
}

static Window
find_window (const Axis *axis, double origin, double step, int points)
{
  Window window = { axis, origin, step, points, .first = points };
  int last = 0;

  for (int i = 0; i < axis->count; i++)
    {
      const int point = (int) position_of (&window, i);
      window.first = MIN (window.first, point);
      last = MAX (last, point);
    }
  window.count = last + 2 - window.first;
  return window;
}

/* Points lie `step` floats apart from `start` on, and odd pixels read `odd` floats further. */
static void
write_lines (const Window *window, int start, int step, int odd, NdGuideLine *lines)
{
  for (int i = 0; i < window->axis->count; i++)
    {
      const double position = position_of (window, i);
      const int point = (int) position;

      lines[i].index =
          start + (point - window->first) * step + pixel_of (window->axis, i) % 2 * odd;
      lines[i].weight = (float) (position - point);
    }
}

/* A window may end one point beyond the map. That point has no weight, and repeats the last. */
static void
copy_points (const NdMap *map, const Window *x, const Window *y, float *target)
{
  const float *values = g_bytes_get_data (map->values, NULL);
  const gsize depth = map->depth;
  const gsize inside = x->count - 1;

  for (int j = y->first; j < y->first + y->count; j++, target += x->count * depth)
    {
      const float *row = values + MIN (j, map->rows - 1) * depth * map->columns;

      memcpy (target, row + x->first * depth, inside * depth * sizeof (float));
      memcpy (target + inside * depth,
              row + MIN (x->first + x->count - 1, map->columns - 1) * depth,
              depth * sizeof (float));
    }
}

/* With `by_site`, a point has a value for each site, and a sample reads its own. */
static NdGuideMap
add_map (Layout *layout, const NdMap *map, gboolean by_site)
{
  if (!map->values)
    return (NdGuideMap) { 0 };

  const Window x = find_window (&layout->x, map->x, map->step_x, map->columns);
  const Window y = find_window (&layout->y, map->y, map->step_y, map->rows);
  const NdGuideMap placed = { reserve (layout, layout->x.count + layout->y.count,
                                       sizeof (NdGuideLine)),
                              map->depth, map->depth * x.count };
  const int start = reserve (layout, (gsize) placed.down * y.count, sizeof (float));

  if (layout->memory)
    {
      NdGuideLine *lines = (NdGuideLine *) layout->memory + placed.lines;

      write_lines (&x, 0, placed.across, by_site ? 1 : 0, lines);
      write_lines (&y, start, placed.down, by_site ? 2 : 0, lines + layout->x.count);
      copy_points (map, &x, &y, (float *) layout->memory + start);
    }
  return placed;
}

static void
add_brightness (Layout *layout, const NdMap *map, NdGuide *guide)
{
  if (!map->values)
    return;
  guide->brightness = reserve (layout, map->columns, sizeof (float));
  guide->last_level = map->columns - 1;
  guide->first_stop = (float) map->x;
  guide->levels_a_stop = (float) (1 / map->step_x);
  if (layout->memory)
    memcpy ((float *) layout->memory + guide->brightness, g_bytes_get_data (map->values, NULL),
            map->columns * sizeof (float));
}

NdGuide
nd_recipe_guide (const NdRecipe *recipe, const NdTransform *transform, const NdRect *rect,
                 void *memory)
{
  const NdMosaic *mosaic = recipe->mosaic;
  const NdGainMap *g = &mosaic->gain_map;
  const NdMap gains = { g->columns, g->rows, 4, g->x, g->y, g->step_x, g->step_y, g->gains };
  const NdTransformForm form = transform ? *nd_transform_form (transform) : (NdTransformForm) { 0 };
  const NdCfa cfa = nd_sensor_get_cfa (&recipe->settings.sensor);
  const NdRect area = nd_grid_to_picture (recipe, rect);
  Layout layout = { { area.x, area.width, mosaic->width },
                    { area.y, area.height, mosaic->height },
                    memory };
  NdGuide guide = { .lines = memory,
                    .columns = area.width,
                    .grey = nd_cfa_get_kind (&cfa) == ND_CFA_MONO };

  add_filter (&layout, &cfa);

  const gsize filter_alone = layout.size;
  guide.gains = add_map (&layout, &gains, TRUE);
  if (form.shifts)
    guide.shifts = add_map (&layout, &recipe->maps[ND_MAP_SHIFTS], FALSE);
  if (form.roots)
    {
      guide.noise = add_map (&layout, &recipe->maps[ND_MAP_NOISE], FALSE);
      add_brightness (&layout, &recipe->maps[ND_MAP_BRIGHTNESS], &guide);
    }
  guide.size = layout.size;
  return form.masks || layout.size > filter_alone ? guide : (NdGuide) { 0 };
}
