/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finds noise that a camera or a codec has smoothed within each site's samples.
 *
 * Such noise is stronger at coarse scales than at fine ones, and so is texture. But texture is
 * shared by the sites, and noise is not. Codecs smooth the bright parts most, so each brightness is
 * judged by itself.
 */

#include "base/quantile.h"
#include "core/analysis/noise-shape.h"

#define STOPS 16
#define MOST_SHARED 1.6 /* times the coarse band, in a block without texture */
#define ENOUGH_FLAT 24
/* Ratios of the coarse band to the fine one that most flat blocks must pass, at some brightnesses
 * or at all. Detail in one colour alone looks like smoothing, but leaves some blocks white. */
#define LEAST_IN_PART 1.8
#define LEAST_IN_ALL 1.35
#define LEAST_MIDDLE 1.2 /* once smoothing is proven */
/* The share of its noise that a sample gives to each neighbour along an axis. */
#define MOST_SMEAR 0.25
#define COARSE_LEAK 0.05
#define MOST_FINE 0.6
#define GOOD_PART 0.1

/* The shares of their variance that the coarse and the fine band keep. */
static void
find_kept (double smear, double kept[2])
{
  double along[ND_BLOCK / 2], sums[2] = { 0 }, counts[2] = { 0 };

  for (int k = 1; k < ND_BLOCK / 2; k++)
    {
      const double angle = 2 * G_PI * k / (ND_BLOCK - 1), own = 1 - 2 * smear;

      /* Of a site's 8 samples along a block, 7 have a neighbour in it, and 6 a second. */
      along[k] = own * own + 2 * smear * smear + 4 * own * smear * cos (angle) * 7 / 8
                 + 2 * smear * smear * cos (2 * angle) * 6 / 8;
    }
  for (int k = 1; k < ND_BLOCK / 2; k++)
    for (int l = 1; l < ND_BLOCK / 2; l++)
      {
        sums[!nd_is_coarse (k, l)] += along[k] * along[l];
        counts[!nd_is_coarse (k, l)]++;
      }
  for (int band = 0; band < 2; band++)
    kept[band] = sums[band] / counts[band];
}

static double
coarse_kept (double ratio)
{
  double smear = 0, kept[2] = { 1, 1 };

  for (int digit = 1; digit <= 8; digit++)
    {
      const double step = ldexp (MOST_SMEAR, -digit);

      find_kept (smear + step, kept);
      smear += kept[0] < ratio * kept[1] ? step : 0;
    }
  return kept[0];
}

static int
stop_of (const NdReading *reading)
{
  int exponent;

  frexp (reading->level + ldexp (1, -STOPS), &exponent);
  return CLAMP (-exponent, 0, STOPS - 1);
}

/* Of flat blocks. */
typedef struct
{
  double low, middle; /* ratios of the coarse band to the fine one */
  double fine;        /* the fine band over the level */
} Grain;

/* In the blocks within `reach` stops, or in as many more as it takes. Zeros if there are too few.
 */
static Grain
find_grain (const NdReading *readings, const int *stops, int count, int stop, int reach,
            double *scratch)
{
  double fine = 0, level = 0;
  int flat = 0;

  for (int apart = 0; apart < STOPS && (apart <= reach || flat < ENOUGH_FLAT); apart++)
    for (int i = 0; i < count; i++)
      if (ABS (stops[i] - stop) == apart && readings[i].fine > 0
          && readings[i].shared < MOST_SHARED * readings[i].coarse)
        {
          scratch[flat++] = readings[i].coarse / readings[i].fine;
          fine += log (readings[i].fine);
          level += log (readings[i].level + ldexp (1, -STOPS));
        }
  if (flat < ENOUGH_FLAT)
    return (Grain) { 0 };
  return (Grain) { nd_quantile (scratch, flat, 0.2), nd_quantile (scratch, flat, 0.5),
                   exp ((fine - level) / flat) };
}

/* Smoothing leaves less fine grain than the white parts have. A scene's own grain adds to it. */
static int
count_smoothed (const Grain grains[STOPS], const int blocks[STOPS])
{
  double white = INFINITY;
  int smoothed = 0;

  for (int stop = 0; stop < STOPS; stop++)
    if (grains[stop].fine > 0 && grains[stop].low < LEAST_MIDDLE)
      white = MIN (white, grains[stop].fine);
  for (int stop = 0; stop < STOPS; stop++)
    if (grains[stop].low > LEAST_IN_PART && grains[stop].fine < MOST_FINE * white)
      smoothed += blocks[stop];
  return smoothed;
}

gboolean
nd_undo_smoothing (NdReading *readings, int count)
{
  g_autofree double *scratch = g_new (double, count);
  g_autofree int *stops = g_new (int, count);
  Grain grains[STOPS] = { 0 };
  double kept[STOPS];
  int blocks[STOPS] = { 0 };

  for (int i = 0; i < count; i++)
    blocks[stops[i] = stop_of (&readings[i])]++;
  for (int stop = 0; stop < STOPS; stop++)
    if (blocks[stop])
      grains[stop] = find_grain (readings, stops, count, stop, 0, scratch);
  if (count_smoothed (grains, blocks) <= GOOD_PART * count
      && find_grain (readings, stops, count, 0, STOPS, scratch).low <= LEAST_IN_ALL)
    return FALSE;

  for (int stop = 0; stop < STOPS; stop++)
    kept[stop] = grains[stop].middle > LEAST_MIDDLE ? coarse_kept (grains[stop].middle) : 0;
  for (int i = 0; i < count; i++)
    if (kept[stops[i]] > 0)
      {
        NdReading *r = &readings[i];

        r->quiet = r->coarse / kept[stops[i]];
        r->busy = r->shared / kept[stops[i]];
        r->rest *= r->quiet / ((r->coarse + r->fine) / 2);
        r->leak = COARSE_LEAK;
      }
  return TRUE;
}
