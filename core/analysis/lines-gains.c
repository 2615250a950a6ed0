/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finds a gain for every row or column, where their amplifiers differ.
 *
 * Such gains are small, are the same from one end of a line to the other and in dim and bright
 * parts, and owe nothing to those of the adjacent lines.
 */

#include "base/quantile.h"
#include "base/wide.h"
#include "core/analysis/lines.h"

#define LEAST_DEVIATION 0.004
#define MOST_DEVIATION 0.06
#define SIGMAS 5.0
#define MOST_LIKENESS 0.26 /* of adjacent lines */
#define REACH 12           /* slower changes than over twice so many steps are the scene's */
#define USUAL_BEND 0.02
#define ROUNDS 3

/* For each line. */
typedef struct
{
  float step, weight;
  float quarters[4][2]; /* the weighted sum and the weight of each quarter of the line */
  float tones[2][2];    /* and of the dim and the bright runs */
} Mean;

/* Runs count less where the steps around them are far from the earlier means. */
static void
average (const NdLines *lines, Mean *restrict means, gboolean by_tone)
{
  G_STATIC_ASSERT (sizeof (NdRuns) <= ND_LINE_SCRATCH);
  NdRuns *misses = lines->scratch;

  for (int x = 0; x < lines->count; x++)
    {
      NdRuns squares = { 0 };

      for (int c = 0; c < 3; c++)
        for (int run = 0; run < ND_RUNS && lines->at[x].samples[c]; run++)
          squares[run] += (lines->at[x].steps[c][run] - means[x].step)
                          * (lines->at[x].steps[c][run] - means[x].step);
      for (int run = 0; run < ND_RUNS; run++)
        misses[x][run] = squares[run] / 10;
    }

  for (int x = 0; x < lines->count; x++)
    {
      const NdLine *line = &lines->at[x];
      NdRuns texture = { 0 }, weights[3], sums = { 0 }, totals = { 0 };
      Mean mean = { 0 };
      float light = 0;

      for (int i = MAX (x - 2, 0); i <= MIN (x + 2, lines->count - 1); i++)
        for (int run = 0; run < ND_RUNS; run++)
          texture[run] += misses[i][run];
      for (int c = 0; c < 3; c++)
        for (int run = 0; run < ND_RUNS; run++)
          {
            weights[c][run] = 2 / (texture[run] + line->variances[c][run]);
            sums[run] += weights[c][run] * line->steps[c][run];
            totals[run] += weights[c][run];
          }
      for (int quarter = 0; quarter < 4; quarter++)
        {
          float sum = 0, total = 0;

          for (int run = quarter * ND_RUNS / 4; run < (quarter + 1) * ND_RUNS / 4; run++)
            {
              sum += sums[run];
              total += totals[run];
            }
          mean.quarters[quarter][0] = sum;
          mean.quarters[quarter][1] = total;
          mean.step += sum;
          mean.weight += total;
        }
      mean.step /= mean.weight + 1;

      for (int pass = 0; pass < 2 && by_tone; pass++)
        for (int c = 0; c < 3; c++)
          for (int run = 0; run < ND_RUNS; run++)
            if (line->variances[c][run] < ND_UNKNOWN && pass == 0)
              light += weights[c][run] * line->levels[c][run] / mean.weight;
            else if (line->variances[c][run] < ND_UNKNOWN)
              {
                float *tone = mean.tones[line->levels[c][run] > light];

                tone[0] += weights[c][run] * line->steps[c][run];
                tone[1] += weights[c][run];
              }
      means[x] = mean;
    }
}

ND_WIDE static void
average_wide (const NdLines *lines, Mean *means, gboolean by_tone)
{
  average (lines, means, by_tone);
}

/* The deviation of the gains that the first half of the lines shares with the second, and their
 * middle with their ends, or 0. */
static double
shared_deviation (const NdLines *lines, const Mean *means)
{
  static const int halves[2][2][2] = { { { 0, 1 }, { 2, 3 } }, { { 0, 3 }, { 1, 2 } } };
  double least = INFINITY;

  for (int split = 0; split < 2; split++)
    {
      double sum = 0, squares = 0, total = 0;

      for (int x = 0; x < lines->count - 2 * lines->apart; x++)
        {
          double product = 1, weight = 1;

          for (int half = 0; half < 2; half++)
            {
              double bend = 0, variance = USUAL_BEND * USUAL_BEND;

              for (int next = 0; next < 2; next++)
                {
                  const Mean *mean = &means[x + next * lines->apart];
                  const float *a = mean->quarters[halves[split][half][0]];
                  const float *b = mean->quarters[halves[split][half][1]];

                  bend += (next ? 1 : -1) * (a[0] + b[0]) / (a[1] + b[1] + 1);
                  variance += ND_RUNS / (a[1] + b[1] + 1);
                }
              product *= bend;
              weight /= variance;
            }
          sum += weight * product;
          squares += weight * product * weight * product;
          total += weight;
        }
      /* A second difference has six times the variance. */
      least = MIN (least, sum > SIGMAS * sqrt (squares) ? sum / total / 6 : 0);
    }
  return sqrt (least);
}

/* Banding adds to the light, and so is a smaller share of it in the bright parts. */
static gboolean
is_banding (const NdLines *lines, const Mean *means)
{
  double sums[2] = { 0 }, squares[2] = { G_MINDOUBLE, G_MINDOUBLE };

  for (int x = 0; x < lines->count; x++)
    for (int tone = 0; tone < 2; tone++)
      {
        sums[tone] += means[x].tones[tone][0] * means[x].step;
        squares[tone] += means[x].tones[tone][1] * means[x].step * means[x].step;
      }
  return sums[1] / squares[1] < 0.8 * sums[0] / squares[0];
}

/* Adds the steps up, and keeps what stands out from the median around it. */
static void
integrate (const NdLines *lines, const Mean *means, int most, double *excess)
{
  g_autofree double *profile = g_new0 (double, lines->count);
  const int apart = lines->apart;

  for (int x = apart; x < lines->count; x++)
    profile[x] = profile[x - apart] + means[x - apart].step;
  for (int x = 0; x < lines->count; x++)
    {
      const int reach = MIN (most, MIN (x, lines->count - 1 - x) / apart + 2);
      double around[2 * REACH + 1];
      int count = 0;

      for (int i = x - reach * apart; i <= x + reach * apart; i += apart)
        if (i >= 0 && i < lines->count)
          around[count++] = profile[i];
      excess[x] =
          profile[x] - (nd_quantile (around, count, 0.35) + nd_quantile (around, count, 0.65)) / 2;
    }
}

static double
likeness (const double *excess, int count)
{
  double products = 0, squares = G_MINDOUBLE;

  for (int x = 1; x < count; x++)
    {
      products += excess[x] * excess[x - 1];
      squares += excess[x] * excess[x];
    }
  return products / squares;
}

double
nd_find_line_gains (const NdLines *lines, NdLineGains *gains)
{
  g_autofree Mean *means = g_new0 (Mean, lines->count);
  g_autofree double *excess = g_new (double, lines->count);
  double deviation = 0;

  for (int round = 0; round < ROUNDS; round++)
    {
      ND_WIDEST (average) (lines, means, round == ROUNDS - 1);
      deviation = shared_deviation (lines, means);
      if (deviation <= LEAST_DEVIATION || deviation > MOST_DEVIATION)
        return 0;
    }
  /* In texture, the scene's slow changes add up too, and only the finest gains can be had. */
  for (int reach = REACH; reach > 0; reach = reach * 2 / 3)
    {
      integrate (lines, means, reach, excess);
      if (reach <= 2 || likeness (excess, lines->count) < MOST_LIKENESS / 2)
        break;
    }
  if (is_banding (lines, means) || likeness (excess, lines->count) > MOST_LIKENESS)
    return 0;

  for (int x = 0; x < lines->count; x++)
    {
      const double weight = means[x < lines->count - lines->apart ? x : x - lines->apart].weight;
      const double trust = 1 - 1 / (1 + deviation * deviation * weight);
      const float gain = (float) exp (excess[x] * trust * nd_fade_in (deviation, LEAST_DEVIATION));

      /* An edge that runs through the whole picture. */
      if (fabs (excess[x]) > 5 * deviation)
        continue;
      for (int stretch = 0; stretch < ND_STRETCHES; stretch++)
        for (int c = 0; c < 3; c++)
          gains[x][stretch][c] *= gain;
    }
  return deviation;
}
