/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Compares every sample with four neighbours of its colour. */

#include "core/analysis/sieve.h"

#include "base/wide.h"
#include "core/analysis/rows.h"

#include <math.h>

static int
sift (const NdSieve sieve, float mark, const float *restrict row, const float *const around[4],
      int *restrict suspects)
{
  const float *restrict lefts = around[0], *restrict rights = around[1];
  const float *restrict above = around[2], *restrict below = around[3];
  int any = 0;

  for (int x = 0; x < ND_LANES; x++)
    {
      const float v = row[x], left = lefts[x], right = rights[x], up = above[x], down = below[x];
      const float high_x = MAX (left, right), high_y = MAX (up, down), high = MAX (high_x, high_y);
      const float low_x = MIN (left, right), low_y = MIN (up, down), low = MIN (low_x, low_y);
      const float over = v - high, under = low - v, gap = MAX (over, under);
      const float level = MAX (low - sieve.black, 0.0f);
      const float least = sieve.least + 0.1f * level, variance = sieve.shot * level + sieve.read;
      const int lone = (gap > 1.5f * (high - low)) & (gap > least) & (gap * gap >= variance);

      /* One of the four may be a defect too. */
      const float inner_a = MIN (high_x, high_y), inner_b = MAX (low_x, low_y);
      const float second = MAX (inner_a, inner_b), third = MIN (inner_a, inner_b);
      const float lead = v - second - 6 * (second - low), lag = third - v - 6 * (high - third);
      const float apart = MAX (lead, lag);
      const int paired = (apart > least + 0.4f * level) & (apart * apart >= variance);

      suspects[x] = lone | paired | (v == mark) | !(fabsf (v) < INFINITY);
      any |= suspects[x];
    }
  return any;
}

/* The same sieve in 16 bits, of which a vector holds twice as many. Each is rounded so that it lets
 * more through. */
typedef struct
{
  guint16 black, least;
  guint16 shot, read; /* for a square over 256; the first is a share of 65536 */
} Coarse;

static guint16
round_down (float value)
{
  return value > 0 ? (guint16) MIN (value * 0.999f, G_MAXUINT16) : 0;
}

static Coarse
make_coarse (const NdSieve *sieve)
{
  return (Coarse) { (guint16) CLAMP (ceilf (sieve->black), 0, G_MAXUINT16),
                    round_down (sieve->least), round_down (sieve->shot * 256),
                    round_down (sieve->read / 256) };
}

static inline guint16
over (guint16 a, guint16 b)
{
  const guint16 larger = MAX (a, b);

  return larger - b;
}

static inline guint16
share_of (guint16 a, guint16 share)
{
  return (guint16) ((guint32) a * share >> 16);
}

/* TRUE only if sift () would find nothing. The only mark among whole numbers is 0. */
static gboolean
is_calm (const Coarse sieve, const guint16 *row, const guint16 *const around[4])
{
  const guint16 *lefts = around[0], *rights = around[1], *above = around[2], *below = around[3];
  guint16 any = 0, lowest = G_MAXUINT16;

  for (int x = 0; x < ND_LANES; x++)
    {
      const guint16 v = row[x], left = lefts[x], right = rights[x], up = above[x], down = below[x];
      const guint16 high_x = MAX (left, right), high_y = MAX (up, down),
                    high = MAX (high_x, high_y);
      const guint16 low_x = MIN (left, right), low_y = MIN (up, down), low = MIN (low_x, low_y);
      const guint16 inner_a = MIN (high_x, high_y), inner_b = MAX (low_x, low_y);
      const guint16 second = MAX (inner_a, inner_b), third = MIN (inner_a, inner_b);
      /* Both of sift ()'s cases lie further from three neighbours than those from each other. */
      const guint16 lead = over (v, second), lag = over (third, v);
      const guint16 led = over (lead, second - low) ? lead : 0;
      const guint16 step = led | (over (lag, high - third) ? lag : 0);
      const guint16 level = over (low, sieve.black);
      const guint16 held = MIN (step, 4095), scaled = (guint16) (held * 16 + 15);
      const guint16 square = share_of (scaled, scaled);
      const guint16 quiet = over (share_of (level, sieve.shot), over (square, sieve.read));
      const guint16 large = over (over (step, sieve.least), share_of (level, 6553));

      any |= ((quiet == 0) | (held == 4095)) ? large : 0;
      lowest = MIN (lowest, v);
    }
  return !any && lowest > 0;
}

/* Past the picture's edge, the neighbour on the other side stands in: a mirror would compare a
 * sample with itself. */
static void
load_run (const NdMosaic *mosaic, int reach, int left, int y, float *restrict run)
{
  const int width = mosaic->width;
  const void *row = mosaic->samples + (gsize) y * mosaic->stride;

  if (left < 0 || left + ND_LANES > width)
    for (int x = left; x < left + ND_LANES; x++)
      {
        const int from = x < 0 ? x + 2 * reach : x < width ? x : x - 2 * reach;
        const gboolean known = from == x || (width >= 2 * reach && x < width + reach);

        run[x - left] = known ? nd_mosaic_sample (mosaic, from, y) : 0;
      }
  else if (mosaic->type == ND_SAMPLE_FLOAT)
    memcpy (run, (const float *) row + left, ND_LANES * sizeof (float));
  else
    for (gsize x = 0; x < ND_LANES; x++)
      run[x] = ((const guint16 *) row + left)[x];
}

static int
sift_row (const NdSieve *sieve, const NdNeighbours *neighbours, int y, int *suspects)
{
  const NdMosaic *mosaic = neighbours->mosaic;
  const int reach = neighbours->along, aside = neighbours->aside;
  const int up = y >= reach ? y - reach : y + reach < mosaic->height ? y + reach : y;
  const int down = y + reach < mosaic->height ? y + reach : up;
  const int ys[5] = { aside ? up : y, aside ? down : y, up, down, y };
  const int xs[5] = { -reach, reach, aside, -aside, 0 };
  const Coarse coarse = make_coarse (sieve);
  int count = 0;

  for (int x = 0; x < mosaic->width; x += ND_LANES)
    {
      float runs[5][ND_LANES];
      int found[ND_LANES];

      if (mosaic->type == ND_SAMPLE_U16 && x > 0 && x + ND_LANES + reach <= mosaic->width)
        {
          const guint16 *whole[5];

#pragma GCC unroll 5
          for (int i = 0; i < 5; i++)
            whole[i] = (const guint16 *) (mosaic->samples + ys[i] * mosaic->stride) + x + xs[i];
          if (is_calm (coarse, whole[4], whole))
            continue;
        }
      for (int i = 0; i < 5; i++)
        load_run (mosaic, reach, x + xs[i], ys[i], runs[i]);
      if (sift (*sieve, neighbours->mark, runs[4],
                (const float *[]) { runs[0], runs[1], runs[2], runs[3] }, found))
        for (int lane = 0; lane < MIN (ND_LANES, mosaic->width - x); lane++)
          if (found[lane])
            suspects[count++] = x + lane;
    }
  return count;
}

ND_WIDE static int
sift_row_wide (const NdSieve *sieve, const NdNeighbours *neighbours, int y, int *suspects)
{
  return sift_row (sieve, neighbours, y, suspects);
}

int
nd_sift_row (const NdSieve *sieve, const NdNeighbours *neighbours, int y, int *suspects)
{
  return ND_WIDEST (sift_row) (sieve, neighbours, y, suspects);
}
