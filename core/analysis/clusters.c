/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Tells a few defects that touch, or one on an edge, from a star or a sparkle.
 *
 * Each sample is compared with the median of its own nearest ones, which follows slopes and
 * straight edges. The members are those that stand out, and a halo is the light in the pixels
 * beside them.
 */

#include "core/analysis/clusters.h"

#include "core/analysis/light.h"

#define REACH 3
#define SIDE (2 * REACH + 1)
#define MEMBER_SIGMAS 5.0
#define MEMBER_SHARE 0.06 /* of the leader's step */
#define MOST_WARM 4       /* members, unless all are stuck */
/* The leader's step, over the texture around: beyond doubt, on a quiet ground, and at the least. */
#define OVER_SURE 30.0
#define OVER_QUIET 12.0
#define OVER_BUSY 2.5

G_STATIC_ASSERT (2 * (REACH - 1) + ND_FAR_REACH <= ND_DEFECT_REACH);

/* In the samples' units. */
typedef struct
{
  double steps[SIDE][SIDE]; /* in the leader's direction; 0 outside the picture */
  double sigmas[SIDE][SIDE];
  gboolean members[SIDE][SIDE];
  double peak;
  int stuck; /* members at white or black */
} Window;

static double
sigma_at (const NdSensor *sensor, double sample, int site)
{
  const double level = MAX (nd_level (sensor, sample, site), 0);

  return (sqrt (sensor->shot * level + sensor->read) + sensor->shot)
         * (sensor->white - sensor->black[site]);
}

/* FALSE as soon as it is plain that the spot is texture, is larger than a cluster, or has another
 * leader. */
static gboolean
fill (Window *window, NdCluster *cluster, const NdNeighbours *neighbours, const NdSensor *sensor,
      int x, int y)
{
  const double lead = nd_sample_or_nan (neighbours, x, y) - nd_median_of_many (neighbours, x, y);
  const double sign = lead > 0 ? 1 : -1;
  int against = 0;

  window->peak = fabs (lead);
  for (int ring = 0; ring <= REACH; ring++)
    for (int dy = -ring; dy <= ring; dy++)
      for (int dx = -ring; dx <= ring; dx += ABS (dy) == ring ? 1 : 2 * ring)
        {
          const double sample = nd_sample_or_nan (neighbours, x + dx, y + dy);
          if (isnan (sample))
            continue;

          const int site = nd_site (x + dx, y + dy);
          const double median = nd_median_of_many (neighbours, x + dx, y + dy);
          const double step = isnan (median) ? 0 : sign * (sample - median);
          const double sigma = isnan (median) ? 0 : sigma_at (sensor, median, site);
          const double level = MAX (nd_level (sensor, median, site), 0);
          const double own = nd_level (sensor, sample, site);

          against += step + 2 * sigma < -window->peak / OVER_BUSY;
          if (against > 2)
            return FALSE;
          window->steps[REACH + dy][REACH + dx] = step;
          window->sigmas[REACH + dy][REACH + dx] = sigma;
          if (ring == REACH || step <= MAX (MEMBER_SIGMAS * sigma, MEMBER_SHARE * window->peak)
              || sign * (own - level) < 0.3 * level)
            continue;
          if (cluster->count == ND_MOST_MEMBERS || step > window->peak * (1 + 1e-9))
            return FALSE;
          window->members[REACH + dy][REACH + dx] = TRUE;
          window->stuck += own >= ND_NEARLY_WHITE || own < 0.02 * level;
          cluster->members[cluster->count++] = (NdDefect) { x + dx, y + dy, (float) median };
        }
  return window->members[REACH][REACH];
}

/* Whether the members are the start of a thin line, in all colours or in one. */
static gboolean
runs_on (const NdNeighbours *neighbours, const NdCluster *cluster, double peak)
{
  const NdDefect *leader = &cluster->members[0];

  for (int i = 1; i < cluster->count; i++)
    for (int halves = 3; halves <= 4; halves++)
      {
        const int dx = cluster->members[i].x - leader->x, dy = cluster->members[i].y - leader->y;
        const int x = leader->x + dx * halves / 2, y = leader->y + dy * halves / 2;
        const double sample = nd_sample_or_nan (neighbours, x, y);

        if (MAX (ABS (dx), ABS (dy)) == REACH - 1 && !isnan (sample)
            && fabs (sample - nd_median_of_many (neighbours, x, y)) > 0.25 * peak)
          return TRUE;
      }
  return FALSE;
}

typedef struct
{
  double halo, doubt; /* the light beside the members and its error, as shares of theirs */
  double texture;     /* the third largest of the other steps, less their noise */
} Around;

static gboolean
is_beside_member (const Window *window, int i, int j)
{
  return (i > 0 && window->members[i - 1][j]) || (i + 1 < SIDE && window->members[i + 1][j])
         || (j > 0 && window->members[i][j - 1]) || (j + 1 < SIDE && window->members[i][j + 1]);
}

static Around
look_around (const Window *window)
{
  double light = 0, halo = 0, variance = 0, largest[3] = { 0 };

  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++)
      {
        const double step = window->steps[i][j], sigma = window->sigmas[i][j];
        double rest = fabs (step) - 2 * sigma;

        if (window->members[i][j])
          light += step;
        else if (is_beside_member (window, i, j))
          {
            halo += step;
            variance += sigma * sigma;
          }
        else
          for (int k = 0; k < 3; k++)
            {
              const double lesser = MIN (largest[k], rest);
              largest[k] = MAX (largest[k], rest);
              rest = lesser;
            }
      }
  return (Around) { halo / light, sqrt (variance) / light, largest[2] };
}

NdCluster
nd_judge_cluster (const NdNeighbours *neighbours, const NdSensor *sensor, int x, int y)
{
  NdCluster cluster = { .kind = ND_SPOT_DETAIL };
  Window window = { 0 };

  /* The picture's edge would hide half of a halo. */
  if (x < 1 || y < 1 || x >= neighbours->mosaic->width - 1 || y >= neighbours->mosaic->height - 1)
    return cluster;
  if (!fill (&window, &cluster, neighbours, sensor, x, y)
      || runs_on (neighbours, &cluster, window.peak))
    return cluster;

  const Around around = look_around (&window);
  const gboolean stuck = window.stuck == cluster.count;
  const gboolean quiet = window.peak > (stuck ? OVER_QUIET / 3 : OVER_QUIET) * around.texture;
  /* A star that fills one or two pixels spills far more than one that fills four. */
  const double spill = cluster.count <= 2 ? 0.12 : 0.04;
  const gboolean clean =
      (cluster.count <= MOST_WARM || stuck) && around.halo < MAX (spill / 2, 2.5 * around.doubt);

  if (quiet && !clean)
    cluster.kind = ND_SPOT_STAR;
  else if (clean && window.peak > (stuck ? OVER_QUIET : OVER_SURE) * around.texture
           && around.halo < MAX (0.02, 2.5 * around.doubt)
           && around.halo + 2.5 * around.doubt
                  < (stuck || cluster.count < MOST_WARM ? spill : spill / 2))
    cluster.kind = ND_SPOT_SURE;
  else if (quiet)
    cluster.kind = ND_SPOT_FAIR;
  else if (cluster.count <= MOST_WARM && window.peak > OVER_BUSY * around.texture
           && around.halo < 0.3 + 2 * around.doubt)
    cluster.kind = ND_SPOT_LIKELY;
  return cluster;
}
