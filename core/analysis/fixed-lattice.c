/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finds focus pixels: single pixels with another gain, which repeat over a rectangle.
 *
 * The pixels that stand out in a window give the lattice's periods, and folding them by those gives
 * its points. From there it is followed outwards.
 */

#include "base/i18n.h"
#include "base/memory.h"
#include "base/quantile.h"
#include "base/rect.h"
#include "core/analysis/fixed.h"

#define WINDOW 256
#define WINDOWS 3 /* along a side */
#define LONGEST 64
#define LEAST_EXCESS 0.03
#define SIGMAS 1.5
#define LEAST_HITS 8
#define LEAST_SHARE 0.12 /* of a point's repeats stand out */
#define OVER_CHANCE 6.0
#define MOST_POINTS 0.1 /* of the lattice's cell */
#define MOST_GAIN 3.0
#define LEAST_GAIN 0.15 /* a pixel that sees less is not worth amplifying */
#define HALO 0.06
#define MOST_REPEATS 1024

/* The median ratio of a pixel's repeats to their neighbours, less 1. Each is NaN until it is
 * needed. */
typedef struct
{
  double median, error;
} Excess;

typedef struct
{
  const NdAnalysis *analysis;
  const NdMosaic *mosaic;
  int period;
  NdRect window;
  gint8 signs[WINDOW][WINDOW];
  guint8 hits[WINDOW * WINDOW][2]; /* x and y */
  int count;
  Excess known[LONGEST * LONGEST]; /* for each pixel of the lattice's cell, over the window */
} Search;

typedef struct
{
  int width, height;
  float gains[LONGEST * LONGEST]; /* by row and column, from the mosaic's first pixel */
  int points, hits;
  NdRect area;
} Lattice;

/* The window lies a period inside the mosaic. */
static void
mark (Search *s, const NdNoise *noise)
{
  const NdSensor *sensor = s->analysis->sensor;
  const double range = sensor->white - nd_mean_black (sensor);
  const float black = (float) nd_mean_black (sensor);
  const float shot = (float) (SIGMAS * SIGMAS * noise->shot * range);
  const float read = (float) (SIGMAS * SIGMAS * noise->read * range * range);
  const int p = s->period;
  float near[5][WINDOW] = { 0 };

  s->count = 0;
  for (int y = 0; y < s->window.height; y++)
    {
      int signs[WINDOW];

      for (int i = 0; i < 5; i++)
        nd_fixed_read (s->analysis->recipe,
                       s->window.x
                           + (i == 1   ? -p
                              : i == 2 ? p
                                       : 0),
                       s->window.y + y
                           + (i == 3   ? -p
                              : i == 4 ? p
                                       : 0),
                       s->window.width, near[i]);
      for (int x = 0; x < WINDOW; x++)
        {
          const float left = near[1][x], right = near[2][x], up = near[3][x], down = near[4][x];
          const float low_x = MIN (left, right), low_y = MIN (up, down), low = MIN (low_x, low_y);
          const float high_x = MAX (left, right), high_y = MAX (up, down);
          const float over = near[0][x] - MAX (high_x, high_y), under = low - near[0][x];
          const float level = low - black, gap = MAX (over, under);
          const int hit = (gap > (float) LEAST_EXCESS * level) & (gap * gap > shot * level + read)
                          & (level > 0);

          signs[x] = hit * (2 * (over > 0) - 1);
        }
      for (int x = 0; x < s->window.width; x++)
        {
          s->signs[y][x] = (gint8) signs[x];
          s->hits[s->count][0] = (guint8) x;
          s->hits[s->count][1] = (guint8) y;
          s->count += signs[x] != 0;
        }
    }
}

/* The shortest step along an axis after which most hits come again, or 0. */
static int
find_period (const Search *s, int axis)
{
  const int side = axis ? s->window.height : s->window.width;
  const int stride = 1 + s->count / MOST_REPEATS;
  double shares[LONGEST + 1], best = 0;

  for (int step = s->period; step <= LONGEST; step += s->period)
    {
      int again = 0, tried = 0;

      for (int i = 0; i < s->count; i += stride)
        {
          const int x = s->hits[i][0], y = s->hits[i][1];

          if (s->hits[i][axis] + step >= side)
            continue;
          tried++;
          again += s->signs[y][x] == s->signs[y + axis * step][x + !axis * step];
        }
      shares[step] = again < LEAST_HITS ? 0 : (double) again / tried;
      best = MAX (best, shares[step]);
    }
  for (int step = s->period; step <= LONGEST && best > LEAST_SHARE / 3; step += s->period)
    if (shares[step] > 0.8 * best)
      return step;
  return 0;
}

/* A pixel's light over that of its neighbours, or NaN where they are black or clipped. */
static double
ratio_at (const Search *s, int x, int y)
{
  const NdSensor *sensor = s->analysis->sensor;
  float around[4];

  nd_fixed_around (s->mosaic, s->period, x, y, around);
  const double black = sensor->black[nd_site (x, y)], level = (around[1] + around[2]) / 2 - black;
  const double own = nd_mosaic_sample (s->mosaic, x, y) - black;
  return level > 0 && level < ND_NEARLY_WHITE * (sensor->white - black) ? own / level : NAN;
}

static int
first_from (int start, int phase, int period)
{
  return nd_round_up (start - phase, period) + phase;
}

static void
forget (Search *s, const Lattice *l)
{
  for (int i = 0; i < l->width * l->height; i++)
    s->known[i] = (Excess) { NAN, NAN };
}

static Excess
excess_of (Search *s, const Lattice *l, int px, int py, gboolean with_error)
{
  Excess *known = &s->known[(py + l->height) % l->height * l->width + (px + l->width) % l->width];

  if (!isnan (with_error ? known->error : known->median))
    return *known;

  const NdRect *area = &s->window;
  const int down = l->height * (1 + area->height / l->height / 32);
  const int across = l->width * (1 + area->width / l->width / 32);
  double ratios[MOST_REPEATS];
  int count = 0;

  for (int y = first_from (area->y, py, l->height); y < area->y + area->height; y += down)
    for (int x = first_from (area->x, px, l->width); x < area->x + area->width; x += across)
      {
        const double ratio = ratio_at (s, x, y);
        if (isfinite (ratio) && count < MOST_REPEATS)
          ratios[count++] = ratio;
      }
  known->median = count ? nd_quantile (ratios, count, 0.5) - 1 : 0;
  if (with_error)
    known->error = count ? (nd_quantile (ratios, count, 0.75) - nd_quantile (ratios, count, 0.25))
                               / sqrt (count)
                         : 0;
  return *known;
}

static gboolean
is_lit_by (Search *s, const Lattice *l, int x, int y, double excess)
{
  const double share = excess_of (s, l, x, y, FALSE).median / excess;

  return share > HALO && share > HALO + 2 * excess_of (s, l, x, y, TRUE).error / fabs (excess);
}

/* Focus pixels can come in pairs, but only a lens spreads a point along both axes. */
static gboolean
has_halo (Search *s, const Lattice *l, int x, int y, double excess)
{
  return (is_lit_by (s, l, x - 1, y, excess) || is_lit_by (s, l, x + 1, y, excess))
         && (is_lit_by (s, l, x, y - 1, excess) || is_lit_by (s, l, x, y + 1, excess));
}

static gboolean
fold (Search *s, Lattice *l)
{
  const int cells = l->width * l->height;
  const double repeats = (double) s->window.width * s->window.height / cells;
  int counts[LONGEST * LONGEST] = { 0 }, in_scene = 0;
  const double least = MAX (LEAST_SHARE * repeats, OVER_CHANCE * sqrt ((double) s->count / cells));

  forget (s, l);
  for (int i = 0; i < s->count; i++)
    {
      const int x = s->hits[i][0], y = s->hits[i][1];
      counts[(s->window.y + y) % l->height * l->width + (s->window.x + x) % l->width] +=
          s->signs[y][x];
    }
  for (int i = 0; i < cells; i++)
    {
      /* A scene's pattern can have thousands of points, each costly to look at. */
      if (in_scene > l->points + 4 || l->points > MOST_POINTS * cells)
        return FALSE;
      l->gains[i] = 1;
      if (ABS (counts[i]) < MAX (LEAST_HITS, least))
        continue;

      const double excess = excess_of (s, l, i % l->width, i / l->width, FALSE).median;
      if (fabs (excess) < LEAST_EXCESS)
        continue;
      if (excess > MOST_GAIN - 1 || has_halo (s, l, i % l->width, i / l->width, excess))
        in_scene++;
      else
        {
          l->gains[i] = (float) (1 + excess);
          l->points++;
          l->hits += ABS (counts[i]);
        }
    }
  return l->points > 2 * in_scene && l->points <= MOST_POINTS * cells;
}

/* From -1 to 1 for each point in a row or column of the area: whether it has its gain. */
static double
score_line (const Search *s, const Lattice *l, int axis, int line)
{
  const int start = axis ? l->area.x : l->area.y, length = axis ? l->area.width : l->area.height;
  const int period = axis ? l->width : l->height, step = period * (1 + length / period / 64);
  double score = 0;

  for (int phase = 0; phase < period; phase++)
    {
      const double gain =
          l->gains[axis ? line % l->height * l->width + phase : phase * l->width + line % l->width];

      for (int i = first_from (start, phase, period); i < start + length && gain != 1; i += step)
        {
          const double ratio = axis ? ratio_at (s, i, line) : ratio_at (s, line, i);
          if (isfinite (ratio))
            score += (fabs (ratio - 1) - fabs (ratio - gain)) / fabs (gain - 1);
        }
    }
  return score;
}

/* Sets the area's columns, or its rows, to the run with the best score. */
static void
follow (const Search *s, Lattice *l, int axis)
{
  double best = 0, sum = 0;
  int start = 0, first = 0, last = -1;

  for (int line = 0; line < (axis ? s->mosaic->height : s->mosaic->width); line++)
    {
      sum += score_line (s, l, axis, line);
      if (sum < 0)
        {
          sum = 0;
          start = line + 1;
        }
      else if (sum >= best)
        {
          best = sum;
          first = start;
          last = line;
        }
    }
  *(axis ? &l->area.y : &l->area.x) = first;
  *(axis ? &l->area.height : &l->area.width) = last + 1 - first;
}

/* A pixel that is compared with a point seems to have its opposite. */
static gboolean
is_beside_point (const Search *s, const Lattice *l, int x, int y)
{
  for (int step = -s->period; step <= s->period; step += 2 * s->period)
    if (l->gains[y * l->width + (x + l->width + step) % l->width] != 1
        || l->gains[(y + l->height + step) % l->height * l->width + x] != 1)
      return TRUE;
  return FALSE;
}

/* The whole area shows points that texture hid in the window, and must bear the others out. */
static gboolean
measure_gains (Search *s, Lattice *l)
{
  const Lattice before = *l;
  double least = LEAST_EXCESS;

  for (int i = 0; i < l->width * l->height; i++)
    least = fmax (least, fabs (l->gains[i] - 1.0) / 2);
  l->points = 0;
  s->window = l->area;
  forget (s, l);
  for (int i = 0; i < l->width * l->height; i++)
    {
      const int x = i % l->width, y = i / l->width;
      const double excess = excess_of (s, l, x, y, FALSE).median;
      const gboolean shows = fabs (excess) > (l->gains[i] == 1 ? least : LEAST_EXCESS)
                             && (l->gains[i] != 1 || !is_beside_point (s, &before, x, y))
                             && fabs (excess) > 4 * excess_of (s, l, x, y, TRUE).error
                             && !has_halo (s, l, x, y, excess);

      l->gains[i] = !shows ? 1 : 1 + excess < LEAST_GAIN ? 0 : (float) MIN (1 + excess, MOST_GAIN);
      l->points += shows;
      if (l->points > MOST_POINTS * l->width * l->height)
        return FALSE;
    }
  return l->points > 0;
}

static void
search (Search *s, const NdAnalysis *analysis, const NdNoise *noise)
{
  NdRecipe *recipe = analysis->recipe;
  const int width = recipe->mosaic->width, height = recipe->mosaic->height;
  const int across = CLAMP (width / WINDOW, 1, WINDOWS), down = CLAMP (height / WINDOW, 1, WINDOWS);
  Lattice best = { 0 };

  s->analysis = analysis;
  s->mosaic = recipe->mosaic;
  s->period = nd_fixed_period (&analysis->survey->cfa);
  s->window =
      (NdRect) { 0, 0, MIN (width - 2 * s->period, WINDOW), MIN (height - 2 * s->period, WINDOW) };
  for (int i = 0; i < across * down; i++)
    {
      s->window.x = (width - s->window.width) * (i % across + 1) / (across + 1);
      s->window.y = (height - s->window.height) * (i / across + 1) / (down + 1);
      mark (s, noise);

      Lattice found = { find_period (s, 0), find_period (s, 1), .area = s->window };
      if (found.width && found.height && fold (s, &found) && found.hits > best.hits)
        best = found;
    }
  for (int round = 0; round < 3 && best.points; round++)
    follow (s, &best, round % 2);
  if (MIN (best.area.width, best.area.height) <= 0 || !measure_gains (s, &best))
    return;
  recipe->lattice = best.area;
  recipe->maps[ND_MAP_LATTICE] =
      nd_map_over (best.width, best.height, best.width, best.height, 1, best.gains);
  nd_analysis_note (analysis, _ ("focus pixels that repeat every %d×%d pixels were corrected"),
                    best.width, best.height);
}

gboolean
nd_find_lattice (const NdAnalysis *analysis, const NdNoise *noise, GError **error)
{
  g_autofree Search *s = nd_try_alloc (sizeof (Search), error);

  if (s)
    search (s, analysis, noise);
  return s != NULL;
}
