/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finds lines that stand out from those around them, as autofocus rows do in flare.
 *
 * One that leaves the adjacent lines untouched is no part of the scene if it runs through the whole
 * picture, or if it shows in one colour alone and many others do the same.
 */

#include "core/analysis/lines.h"

#define LEAST_EXCESS 0.007
#define MOST_EXCESS 0.3
#define SIGMAS 5.0
#define SIGMAS_ON_GRID 2.0
#define SHORTEST_GRID 6
#define LONGEST_GRID 64
#define HALO 0.08
#define ENOUGH_ALIKE 6
#define NEARBY 40 /* lines whose stripes are taken to be about as strong */
#define RUNS_A_STRETCH (ND_RUNS / ND_STRETCHES)

/* By how much a line is brighter than the two beside it, as a weighted sum. */
typedef struct
{
  float sum, weight;
} Excess;

typedef struct
{
  Excess at[3][ND_STRETCHES];
  int signs[3];   /* of the stripe in each colour, or 0 */
  float halos[3]; /* the share of it in the adjacent lines */
  gboolean whole; /* it runs from end to end */
} Stripe;

static double
mean_of (Excess e)
{
  return e.sum / e.weight;
}

static Excess
add_up (const Excess *stretches, int from, int count)
{
  Excess total = { 0 };

  for (int i = from; i < from + count; i++)
    {
      total.sum += stretches[i].sum;
      total.weight += stretches[i].weight;
    }
  return total;
}

static inline void
add_squares (float *restrict sums, const float *restrict steps, float weight)
{
  for (int run = 0; run < ND_RUNS; run++)
    sums[run] += weight * steps[run] * steps[run];
}

/* The steps of the adjacent lines show the scene's texture, and not the stripe. */
static void
measure_texture (const NdLines *lines, int x, NdRuns texture)
{
  const int near[4] = { x - 1, x + 1, x - 1 - lines->apart, x + 1 - lines->apart };

  memset (texture, 0, sizeof (NdRuns));
  for (int i = 0; i < 4; i++)
    for (int c = 0; c < 3; c++)
      if (lines->at[near[i]].samples[c])
        add_squares (texture, lines->at[near[i]].steps[c], 1.0f / 8);
}

static void
measure (const NdLines *lines, int x, int c, const NdRuns texture, Excess *stretches)
{
  const NdLine *own = &lines->at[x], *before = own - lines->apart;
  NdRuns weights, sums;

  for (int run = 0; run < ND_RUNS; run++)
    {
      weights[run] =
          1 / (texture[run] + 0.375f * (own->variances[c][run] + before->variances[c][run]));
      sums[run] = weights[run] * (before->steps[c][run] - own->steps[c][run]) / 2;
    }
  for (int i = 0; i < ND_STRETCHES; i++)
    {
      stretches[i] = (Excess) { 0 };
      for (int run = i * RUNS_A_STRETCH; run < (i + 1) * RUNS_A_STRETCH; run++)
        {
          stretches[i].sum += sums[run];
          stretches[i].weight += weights[run];
        }
    }
}

/* A colour of a line, over some of its stretches. */
typedef struct
{
  const NdLines *lines;
  const float *texture;
  int x, colour, from, count;
  double excess;
} Candidate;

/* The excess of another line or colour there, as a share of the candidate's. */
static double
share_of (const Candidate *own, int x, int c)
{
  Excess stretches[ND_STRETCHES];

  measure (own->lines, x, c, own->texture, stretches);
  return mean_of (add_up (stretches, own->from, own->count)) / own->excess;
}

/* The mean share in a line's colours but one, or NaN if it has no others. */
static double
share_in_line (const Candidate *own, int x, int but)
{
  double sum = 0, samples = 0;

  for (int c = 0; c < 3; c++)
    if (c != but && own->lines->at[x].samples[c])
      {
        sum += own->lines->at[x].samples[c] * share_of (own, x, c);
        samples += own->lines->at[x].samples[c];
      }
  return samples > 0 ? sum / samples : NAN;
}

static gboolean
runs_through (const Excess *stretches, double excess)
{
  for (int from = 0; from < ND_STRETCHES; from += ND_STRETCHES / 4)
    {
      const Excess quarter = add_up (stretches, from, ND_STRETCHES / 4);

      if (fabs (mean_of (quarter) / excess - 1) > 0.4 || quarter.weight * excess * excess < 9)
        return FALSE;
    }
  return TRUE;
}

static void
judge (const Candidate *own, double weight, Stripe *stripe)
{
  const int x = own->x, c = own->colour, apart = own->lines->apart;
  const double doubt = 1 / (fabs (own->excess) * sqrt (weight));

  /* The lines that a stripe is compared with seem to have half of its opposite. */
  if (fabs (share_of (own, x - apart, c)) > 0.85 || fabs (share_of (own, x + apart, c)) > 0.85)
    return;

  const double before = share_in_line (own, x - 1, -1), after = share_in_line (own, x + 1, -1);
  const double halo = (before + after) / 2;
  if (MAX (fabs (before), fabs (after)) > 2 * (HALO + doubt))
    return;

  const gboolean whole = own->count == ND_STRETCHES && fabs (own->excess) > 2 * LEAST_EXCESS
                         && halo + doubt / 2 < 1.5 * HALO
                         && runs_through (stripe->at[c], own->excess);
  if (whole || fabs (share_in_line (own, x, c)) < 2 * (HALO + doubt))
    {
      stripe->signs[c] = own->excess > 0 ? 1 : -1;
      stripe->halos[c] = (float) halo;
      stripe->whole |= whole;
    }
}

/* Flare can lie on part of a line, so its halves and quarters are tried too. */
static void
examine (const NdLines *lines, int x, Stripe *stripe)
{
  NdRuns beside, texture;

  measure_texture (lines, x, beside);
  for (int c = 0; c < 3; c++)
    {
      if (!lines->at[x].samples[c])
        continue;
      /* A colour can be rougher than the others, or noisier than the sensor's line says. */
      memcpy (texture, beside, sizeof texture);
      add_squares (texture, lines->at[x + lines->apart].steps[c], 0.25f);
      add_squares (texture, lines->at[x - 2 * lines->apart].steps[c], 0.25f);
      measure (lines, x, c, texture, stripe->at[c]);
      for (int part = 1; part < 8 && !stripe->signs[c]; part++)
        {
          const int count = ND_STRETCHES >> (g_bit_storage (part) - 1);
          const int from = part * count - ND_STRETCHES;
          const Excess total = add_up (stripe->at[c], from, count);
          const double excess = mean_of (total), size = fabs (excess);

          if (size > LEAST_EXCESS && size < MOST_EXCESS
              && size * size * total.weight > SIGMAS * SIGMAS)
            judge (&(Candidate) { lines, texture, x, c, from, count, excess }, total.weight,
                   stripe);
        }
    }
}

/* A stretch in texture takes after the nearby stripes, and they after their whole length. */
static float
estimate (const Stripe *stripes, int count, int x, int c, int stretch)
{
  const double overall = mean_of (add_up (stripes[x].at[c], 0, ND_STRETCHES));
  const double slack = 1 / (overall * overall + LEAST_EXCESS * LEAST_EXCESS);
  const Excess own = stripes[x].at[c][stretch];
  double sum = slack * overall, weight = slack;

  for (int i = MAX (x - NEARBY, 0); i < MIN (x + NEARBY, count); i++)
    if (stripes[i].signs[c] == stripes[x].signs[c] && (i == x || !stripes[x].whole))
      {
        sum += stripes[i].at[c][stretch].sum;
        weight += stripes[i].at[c][stretch].weight;
      }

  const double usual = stripes[x].whole ? overall : sum / weight;
  const double excess = (own.sum + 25 * slack * usual) / (own.weight + 25 * slack);
  return (float) CLAMP (excess, -MOST_EXCESS, MOST_EXCESS);
}

static void
correct (NdLines *lines, const Stripe *stripes, int x, int c, NdLineGains gains)
{
  for (int stretch = 0; stretch < ND_STRETCHES; stretch++)
    {
      const float excess = estimate (stripes, lines->count, x, c, stretch);

      /* A step is a share of the mean of its two lines. */
      gains[stretch][c] *= (2 + excess) / (2 - excess);
      for (int run = stretch * RUNS_A_STRETCH; run < (stretch + 1) * RUNS_A_STRETCH; run++)
        {
          lines->at[x].steps[c][run] += excess;
          lines->at[x - lines->apart].steps[c][run] -= excess;
        }
    }
}

/* Texture and noise hide some autofocus rows. Where nearly all that were found lie on one grid, its
 * other lines need less proof. */
static void
fill_grid (Stripe *stripes, int count, int c, int sign, int found)
{
  for (int period = LONGEST_GRID; period >= SHORTEST_GRID; period--)
    {
      int on[LONGEST_GRID] = { 0 }, phase = 0;

      for (int x = 0; x < count; x++)
        if (stripes[x].signs[c] == sign && ++on[x % period] > on[phase])
          phase = x % period;
      if (on[phase] < 0.85 * found)
        continue;
      for (int x = phase; x < count; x += period)
        {
          const Excess total = add_up (stripes[x].at[c], 0, ND_STRETCHES);

          if (!stripes[x].signs[c]
              && (float) sign * total.sum > SIGMAS_ON_GRID * sqrtf (total.weight)
              && (float) sign * total.sum > LEAST_EXCESS * total.weight)
            stripes[x].signs[c] = sign;
        }
      return;
    }
}

/* Banding goes both ways, and flare one. `alike` counts the stripes by their sign. */
static gboolean
are_many (const int alike[3], int sign, int count)
{
  return alike[1 + sign] >= ENOUGH_ALIKE + count / 500 + 3 * alike[1 - sign];
}

int
nd_find_lone_lines (NdLines *lines, NdLineGains *gains)
{
  G_STATIC_ASSERT (sizeof (Stripe) <= ND_LINE_SCRATCH);
  Stripe *stripes = memset (lines->scratch, 0, lines->count * sizeof (Stripe));
  int alike[3][3] = { 0 }, found = 0;
  double halos[3][3] = { 0 };

  for (int x = 2 * lines->apart; x < lines->count - 2 * lines->apart; x++)
    {
      examine (lines, x, &stripes[x]);
      for (int c = 0; c < 3; c++)
        {
          alike[c][1 + stripes[x].signs[c]]++;
          halos[c][1 + stripes[x].signs[c]] += stripes[x].halos[c];
        }
    }
  for (int c = 0; c < 3; c++)
    for (int sign = -1; sign <= 1; sign += 2)
      if (are_many (alike[c], sign, lines->count))
        fill_grid (stripes, lines->count, c, sign, alike[c][1 + sign]);
  for (int x = 0; x < lines->count; x++)
    {
      gboolean any = FALSE;

      for (int c = 0; c < 3; c++)
        {
          const int sign = stripes[x].signs[c];

          /* A faint halo shows only in all of them together. */
          if (sign == 0 || (!stripes[x].whole && !are_many (alike[c], sign, lines->count))
              || halos[c][1 + sign] > HALO * alike[c][1 + sign])
            continue;
          correct (lines, stripes, x, c, gains[x]);
          any = TRUE;
        }
      found += any;
    }
  return found;
}
