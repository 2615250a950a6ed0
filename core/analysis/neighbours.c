/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Compares a pixel with the samples around it. */

#include "core/analysis/neighbours.h"

#include "base/quantile.h"
#include "core/recipe.h"
#include "core/sensor/cfa.h"

#include <math.h>

#define REACH ND_LOOK_REACH
#define FAR_REACH ND_FAR_REACH
#define MOST_VALUES ((2 * FAR_REACH + 1) * (2 * FAR_REACH + 1))
#define FEW 5  /* samples, whose median a second defect does not move */
#define MANY 9 /* the same for three more */

G_STATIC_ASSERT (FAR_REACH + 1 <= ND_DEFECT_REACH);

/* No sample is in two pairs, so a second defect spoils only one. */
static void
choose_pairs (NdNeighbours *neighbours)
{
  static const int by_site[ND_PAIRS][4] = { { -1, 0, 1, 0 }, { 0, -1, 0, 1 },  { -1, -1, 1, -1 },
                                            { -1, 1, 1, 1 }, { -2, -2, 2, 0 }, { 2, -2, 0, 2 },
                                            { 2, 2, -2, 0 }, { -2, 2, 0, -2 } };

  memcpy (neighbours->pairs, by_site, sizeof by_site);
  for (int i = 0; i < ND_PAIRS && !nd_cfa_fits_sites (&neighbours->cfa); i++)
    {
      int *pair = neighbours->pairs[i];

      pair[0] = -1;
      pair[1] = -(i / 4);
      pair[2] = pair[0] + neighbours->along;
      pair[3] = pair[1] + neighbours->aside;
      for (int turn = 0; turn < i % 4; turn++)
        memcpy (pair, (int[]) { -pair[1], pair[0], -pair[3], pair[2] }, 4 * sizeof (int));
    }
}

NdNeighbours
nd_neighbours_for (const NdMosaic *mosaic, const NdSensor *sensor)
{
  const NdCfa cfa = nd_sensor_get_cfa (sensor);
  const int period = MAX (cfa.width, 2);
  const NdCfa halfway = nd_cfa_shift (&cfa, period / 2, period / 2);
  const gboolean diagonal = period > 2 && nd_cfa_equal (&halfway, &cfa);
  NdNeighbours neighbours = {
    .mosaic = mosaic,
    .mark = NAN,
    .cfa = cfa,
    .bayer = nd_cfa_get_kind (&cfa) == ND_CFA_BAYER,
    .along = diagonal ? period / 2 : period,
    .aside = diagonal ? period / 2 : 0,
  };

  for (int y = 0; y < ND_TILED; y++)
    for (int x = 0; x < ND_TILED; x++)
      neighbours.tiled[y][x] = (guint8) nd_cfa_colour (&cfa, x - FAR_REACH, y - FAR_REACH);
  choose_pairs (&neighbours);
  return neighbours;
}

/* The median of the finite samples at every second row and column within the reaches, the centre
 * left out, or NaN. */
static double
median_around (const NdNeighbours *neighbours, int x, int y, int reach_x, int reach_y)
{
  double values[MOST_VALUES];
  int count = 0;

  for (int dy = -reach_y; dy <= reach_y; dy += 2)
    for (int dx = -reach_x; dx <= reach_x; dx += 2)
      {
        const double value = nd_sample_or_nan (neighbours, x + dx, y + dy);
        if (!isnan (value) && (dx || dy))
          values[count++] = value;
      }
  return count ? nd_quantile (values, count, 0.5) : NAN;
}

/* A pixel's colour, with those around it in rows of ND_TILED. */
static const guint8 *
colours_at (const NdNeighbours *neighbours, int x, int y)
{
  const int row = y % neighbours->cfa.height + FAR_REACH;

  return (const guint8 *) neighbours->tiled + (gsize) row * ND_TILED + x % neighbours->cfa.width
         + FAR_REACH;
}

/* The same of a colour's samples within `reach`, from the nearest on until there are `enough`. */
static double
median_of_colour (const NdNeighbours *neighbours, int x, int y, int colour, int reach, int enough)
{
  const guint8 *colours = colours_at (neighbours, x, y);
  double values[MOST_VALUES], nearest[MOST_VALUES];
  int distances[MOST_VALUES], count = 0, taken = 0;

  for (int dy = -reach; dy <= reach; dy++)
    for (int dx = -reach; dx <= reach; dx++)
      if (colours[dy * ND_TILED + dx] == colour && (dx || dy))
        {
          values[count] = nd_sample_or_nan (neighbours, x + dx, y + dy);
          distances[count] = dx * dx + dy * dy;
          count += !isnan (values[count]);
        }
  if (count <= enough)
    return count ? nd_quantile (values, count, 0.5) : NAN;

  for (int distance = 1; taken < enough; distance++)
    for (int i = 0; i < count; i++)
      if (distances[i] == distance)
        nearest[taken++] = values[i];
  return nd_quantile (nearest, taken, 0.5);
}

double
nd_median_of_own (const NdNeighbours *neighbours, int x, int y, gboolean far)
{
  if (neighbours->bayer)
    return median_around (neighbours, x, y, far ? FAR_REACH : 2, far ? FAR_REACH : 2);
  return median_of_colour (neighbours, x, y, nd_cfa_at (&neighbours->cfa, x, y),
                           far ? FAR_REACH : REACH, FEW);
}

double
nd_median_of_many (const NdNeighbours *neighbours, int x, int y)
{
  if (neighbours->bayer)
    return nd_median_of_own (neighbours, x, y, FALSE);
  return median_of_colour (neighbours, x, y, nd_cfa_at (&neighbours->cfa, x, y), FAR_REACH, MANY);
}

typedef double Steps[2 * REACH + 1][2 * REACH + 1];

/* These two return the ring. */
static double
steps_by_site (const NdNeighbours *neighbours, int x, int y, double own_median, Steps steps)
{
  const double medians[4] = { own_median, median_around (neighbours, x, y, 3, 2),
                              median_around (neighbours, x, y, 2, 3),
                              median_around (neighbours, x, y, 3, 3) };
  double ring = 0;

  for (int dy = -REACH; dy <= REACH; dy++)
    for (int dx = -REACH; dx <= REACH; dx++)
      {
        const double step =
            nd_sample_or_nan (neighbours, x + dx, y + dy) - medians[nd_site (dx, dy)];
        const int distance = dx * dx + dy * dy;

        steps[REACH + dy][REACH + dx] = step;
        if (!isnan (step))
          ring += distance == 4 ? step / 4 : distance == 8 ? -step / 4 : 0;
      }
  return ring;
}

static double
steps_by_colour (const NdNeighbours *neighbours, int x, int y, Steps steps)
{
  const guint8 *colours = colours_at (neighbours, x, y);
  double medians[3], ring = 0;
  int count = 0;

  for (int colour = 0; colour < 3; colour++)
    medians[colour] = median_of_colour (neighbours, x, y, colour, REACH, MOST_VALUES);
  for (int dy = -REACH; dy <= REACH; dy++)
    for (int dx = -REACH; dx <= REACH; dx++)
      {
        const int colour = colours[dy * ND_TILED + dx];
        const double step = nd_sample_or_nan (neighbours, x + dx, y + dy) - medians[colour];

        steps[REACH + dy][REACH + dx] = step;
        if (!isnan (step) && colour == *colours && (dx || dy) && dx * dx + dy * dy <= 5)
          {
            ring += step;
            count++;
          }
      }
  return ring / MAX (count, 4);
}

NdSurroundings
nd_look_around (const NdNeighbours *neighbours, int x, int y, double own_median)
{
  Steps steps;
  NdSurroundings around = {
    .ring = neighbours->bayer ? steps_by_site (neighbours, x, y, own_median, steps)
                              : steps_by_colour (neighbours, x, y, steps),
  };
  double first = 0;
  int outer = 0;

  for (int dy = -REACH; dy <= REACH; dy++)
    for (int dx = -REACH; dx <= REACH; dx++)
      {
        const double step = steps[REACH + dy][REACH + dx];
        const int distance = dx * dx + dy * dy;

        if (isnan (step) || distance == 0)
          continue;
        around.second = MAX (around.second, MIN (first, fabs (step)));
        first = MAX (first, fabs (step));
        around.halo += distance == 1 ? step / 4 : 0;
        around.scatter += distance > 4 ? fabs (step) : 0;
        outer += distance > 4;
      }
  around.scatter /= MAX (outer, 1);
  return around;
}

int
nd_count_texture (const NdNeighbours *neighbours, int x, int y)
{
  const NdMosaic *mosaic = neighbours->mosaic;
  const int along = neighbours->along, aside = neighbours->aside;

  if (x < along || y < along || x >= mosaic->width - along || y >= mosaic->height - along)
    return 0;

  const float sample = nd_mosaic_sample (mosaic, x, y);
  const float step = MAX (fabsf (sample - nd_mosaic_sample (mosaic, x - along, y - aside)),
                          fabsf (sample - nd_mosaic_sample (mosaic, x + along, y + aside)));
  int large = 0;
  for (int i = 0; i < ND_PAIRS; i++)
    {
      const int *pair = neighbours->pairs[i];
      const float difference = nd_mosaic_sample (mosaic, x + pair[0], y + pair[1])
                               - nd_mosaic_sample (mosaic, x + pair[2], y + pair[3]);
      large += fabsf (difference) > 0.4f * step;
    }
  return large;
}
