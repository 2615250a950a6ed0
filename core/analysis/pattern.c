/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finds the greens' diagonal, and guesses red against blue. */

#include "base/parallel.h"
#include "base/quantile.h"
#include "core/analysis/light.h"
#include "core/analysis/measure.h"

/* Where red equals blue, the brighter diagonal is taken for green. Greens differ by less. */
#define BRIGHTNESS_WEIGHT 0.1
/* The sites of a monochrome sensor differ too, by less than this share of a picture's contrast. */
#define UNEVEN_GAINS 0.04

typedef struct
{
  const NdSurvey *survey;
  double window[ND_BLOCK];
  double faint;
  NdDiagonal *votes;
} Ballot;

/* The two greens agree and red and blue do not. The window makes the four means those of one
 * spot, so that slopes and edges cancel; a block counts as far as its colour stands out from its
 * texture. */
static void
vote (int index, int worker, gpointer data)
{
  const Ballot *ballot = data;
  const NdBlock *block = &ballot->survey->blocks[index];
  double m[4] = { 0 }, texture = 0;

  for (int y = 0; y < ND_BLOCK; y++)
    for (int x = 0; x < ND_BLOCK; x++)
      m[nd_site (x, y)] += ballot->window[y] * ballot->window[x] * block->samples[y][x];
  for (int site = 0; site < 4; site++)
    texture += block->deviation[site] / 4 + fabs (m[site]) * 1e-5;

  const double falling = fabs (m[0] - m[3]), rising = fabs (m[1] - m[2]);
  const double brighter = BRIGHTNESS_WEIGHT * (m[1] + m[2] - m[0] - m[3]);
  const double colour = falling + rising + fabs (brighter);
  const double total = colour * colour + texture * texture / 4;
  const double lean = falling - rising + brighter, cast = total > 0 ? lean * colour / total : 0;

  ballot->votes[index] = (NdDiagonal) { cast, fabs (lean) > ballot->faint ? cast : 0 };
}

NdDiagonal
nd_measure_diagonal (const NdSurvey *survey, int threads)
{
  g_autofree NdDiagonal *votes = g_new (NdDiagonal, survey->count);
  const double contrast = nd_survey_brightness (survey, 0.9) - nd_survey_brightness (survey, 0.1);
  Ballot ballot = { survey, { 0 }, UNEVEN_GAINS * contrast, votes };
  NdDiagonal sum = { 0 };
  NdDiagonal squares = { 0.25, 0.25 }; /* votes that agree but are all tiny prove nothing */

  for (int i = 0; i < ND_BLOCK; i++)
    ballot.window[i] = nd_block_window (i);
  nd_parallel_for (survey->count, threads, vote, &ballot);
  for (int i = 0; i < survey->count; i++)
    {
      sum.score += votes[i].score;
      sum.clear += votes[i].clear;
      squares.score += votes[i].score * votes[i].score;
      squares.clear += votes[i].clear * votes[i].clear;
    }
  return (NdDiagonal) { sum.score / sqrt (squares.score), sum.clear / sqrt (squares.clear) };
}

enum
{
  WARMTH,    /* log (red / blue) */
  GREENNESS, /* log (green² / (red blue)) */
  TEXTURE,
  TRAITS,
};

/* Leaves out blocks that are clipped or too dark to have a colour. */
static int
collect_traits (const NdSurvey *survey, const NdSensor *sensor, double (*traits)[TRAITS])
{
  g_autofree double *greens = g_new (double, survey->count);
  const int green = survey->greens[0];
  const double black = nd_group_black (survey, sensor, green);
  int count = 0;

  for (int i = 0; i < survey->count; i++)
    greens[i] =
        nd_light (sensor, nd_group_level (survey, sensor, survey->blocks[i].mean[green], green));
  const double dark = MAX (0.02 * nd_quantile (greens, survey->count, 0.95), 1e-9);

  for (int i = 0; i < survey->count; i++)
    {
      const NdBlock *block = &survey->blocks[i];
      double light[4], c[3];

      for (int group = 0; group < 4; group++)
        light[group] =
            nd_light (sensor, nd_group_level (survey, sensor, block->mean[group], group));
      nd_groups_to_colours (survey, light, c);
      if (MIN (c[0], MIN (c[1], c[2])) <= dark || c[1] > ND_NEARLY_WHITE)
        continue;
      traits[count][WARMTH] = log (c[0] / c[2]);
      traits[count][GREENNESS] = log (c[1] * c[1] / (c[0] * c[2]));
      traits[count++][TEXTURE] =
          log (block->deviation[green] / fmax (block->mean[green] - black, 1e-30) + 0.01);
    }
  return count;
}

/* Returns the mean that it took away. A trait that hardly varies stays small. */
static double
standardise (double (*traits)[TRAITS], int count, int trait)
{
  double mean = 0, variance = trait == TEXTURE ? 0.01 : 0.0025;

  for (int i = 0; i < count; i++)
    mean += traits[i][trait] / count;
  for (int i = 0; i < count; i++)
    variance += pow (traits[i][trait] - mean, 2) / count;
  for (int i = 0; i < count; i++)
    traits[i][trait] = (traits[i][trait] - mean) / sqrt (variance);
  return mean;
}

/* Blue things (sky, water, shade) are smoother than warm ones, and the strongest colours are red,
 * yellow and leaf green. No white balance changes these three, and their weights are a logistic
 * fit to photographs. Under daylight, sensors also see less red than blue, which breaks ties. */
gboolean
nd_guess_swapped (const NdSurvey *survey, const NdSensor *sensor)
{
  g_autofree void *memory = g_new (double, (gsize) survey->count *TRAITS);
  double (*traits)[TRAITS] = memory;
  const int count = collect_traits (survey, sensor, traits);
  const double warmth = standardise (traits, count, WARMTH);
  double rough = 0, skewed = 0, vivid = 0;

  standardise (traits, count, GREENNESS);
  standardise (traits, count, TEXTURE);
  for (int i = 0; i < count; i++)
    {
      const double *t = traits[i];
      rough += t[WARMTH] * t[TEXTURE] / count;
      skewed += t[WARMTH] * t[WARMTH] * t[WARMTH] / count;
      vivid += t[WARMTH] * t[GREENNESS] * t[GREENNESS] / count;
    }

  const double odds = 2.8 * rough + tanh (skewed) + tanh (vivid) - 0.1 * tanh (4 * warmth);
  return !(odds >= 0);
}
