/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finds pixels of one colour whose gains differ by their position in the cell, as Bayer's two
 * greens do. The difference comes from crosstalk, and so can change over the frame. */

#include "base/i18n.h"
#include "base/quantile.h"
#include "core/analysis/fixed.h"
#include "core/analysis/surface.h"

#define MOST_POSITIONS 36
#define GRID 9
#define ROUNDS 4
/* Shares by which a position misses its colour's mean. The networks take the least in their stride.
 */
#define LEAST_MISS 0.01
#define LEAST_IN_LARGE_CELL 0.017 /* more of a scene repeats with it */
#define MOST_MISS 0.08
#define USUAL_SLOPE 0.01
#define FINEST 0.002 /* no block is trusted beyond this */
#define LEAST_AGREEING 0.8
#define DARKEST 0.004
/* A fence reaches the cell's frequency too, but most of it lies at others. So this share of the
 * blocks must have less texture than so many times the miss. */
#define FLATTEST 0.1
#define MOST_TEXTURE 4

typedef struct
{
  double terms[ND_TERMS];
  float misses[MOST_POSITIONS];
  double noises[3], textures[3]; /* variances of a sample over its mean, by colour */
} Vote;

typedef struct
{
  Vote *votes;
  int count, period;
  int colours[MOST_POSITIONS], of_colour[3];
  double window[ND_BLOCK];
  const NdNoise *noise;
  gboolean xtrans;
} Poll;

/* The window gives each position the same centre, so that a slope in the scene cancels. */
static gboolean
read_block (const NdAnalysis *analysis, const Poll *poll, const NdBlock *block, Vote *vote)
{
  const NdSensor *sensor = analysis->sensor;
  const NdSurvey *survey = analysis->survey;
  const int period = poll->period, positions = period * period;
  double levels[MOST_POSITIONS], means[3] = { 0 }, squares[3] = { 0 };

  if (block->gaps || block->low == block->high
      || nd_level (sensor, block->high, 0) > ND_NEARLY_WHITE)
    return FALSE;
  for (int first = 0; first < positions; first++)
    {
      const int x0 = first % period, y0 = first / period;
      const int position = (block->top + y0) % period * period + (block->left + x0) % period;
      double sum = 0, total = 0;

      for (int y = y0; y < ND_BLOCK; y += period)
        for (int x = x0; x < ND_BLOCK; x += period)
          {
            sum += poll->window[y] * poll->window[x] * block->samples[y][x];
            total += poll->window[y] * poll->window[x];
          }
      levels[position] = nd_level (sensor, sum / total, nd_site (x0, y0));
      means[poll->colours[position]] += levels[position] / poll->of_colour[poll->colours[position]];
    }

  for (int position = 0; position < positions; position++)
    {
      const int colour = poll->colours[position];
      /* X-Trans's pixels have the same neighbours half a cell further along the diagonal. */
      const int twin = poll->xtrans ? (position + 18) % 36 / 6 * 6 + (position + 3) % 6 : position;
      const double miss = (levels[position] + levels[twin]) / 2 / means[colour] - 1;

      vote->misses[position] = (float) miss;
      /* A group that is no site holds the misses themselves. */
      squares[colour] += survey->by_site ? 0 : miss * miss / poll->of_colour[colour];
    }

  const double *d = block->deviation;
  const double deviations[3] = { d[survey->red], MAX (d[survey->greens[0]], d[survey->greens[1]]),
                                 d[survey->blue] };
  for (int c = 0; c < 3; c++)
    if (poll->of_colour[c] > 1)
      {
        const double spread = deviations[c] / (sensor->white - nd_mean_black (sensor)) / means[c];

        /* In the dark, black levels that differ would pass for gains. */
        if (means[c] < DARKEST || spread > 0.5)
          return FALSE;
        vote->noises[c] = (poll->noise->shot + poll->noise->read / means[c]) / means[c];
        vote->textures[c] = MAX (spread * spread - squares[c] - 1.3 * vote->noises[c], 0);
      }
  nd_surface_terms (survey->mosaic, block->left + ND_BLOCK / 2.0, block->top + ND_BLOCK / 2.0,
                    vote->terms);
  return TRUE;
}

/* Of a miss. Little of a scene's texture is as fine as the cell. */
static double
variance_of (const Poll *poll, const Vote *vote, int colour)
{
  const double samples = ND_BLOCK_AREA / 2.0 / (poll->period * poll->period);

  return (vote->noises[colour] + vote->textures[colour] / 4) / samples + FINEST * FINEST;
}

static void
fit_position (const Poll *poll, int position, double *scratch, double surface[ND_TERMS])
{
  for (int i = 0; i < poll->count; i++)
    scratch[i] = poll->votes[i].misses[position];
  const double median = nd_quantile (scratch, poll->count, 0.5);

  for (int round = 0; round < ROUNDS; round++)
    {
      NdSurfaceSums sums = { 0 };

      for (const Vote *vote = poll->votes; vote < poll->votes + poll->count; vote++)
        {
          const double miss = vote->misses[position] - median;
          const double left = miss - nd_surface_at (surface, vote->terms);

          nd_surface_add (
              &sums, vote->terms, miss,
              1 / (variance_of (poll, vote, poll->colours[position]) + left * left / 4));
        }
      nd_surface_solve (&sums, ND_TERMS, 1 / (USUAL_SLOPE * USUAL_SLOPE), surface);
    }
  surface[0] += median;
}

/* Returns the surface's root mean square, or NaN if that matters and the scene may have made it. */
static double
judge_position (const Poll *poll, int position, double *scratch, const double surface[ND_TERMS])
{
  const int colour = poll->colours[position];
  double squares = 0, total = 0, agreeing = 0;

  for (int i = 0; i < poll->count; i++)
    {
      const Vote *vote = &poll->votes[i];
      const double value = nd_surface_at (surface, vote->terms);
      const double variance = variance_of (poll, vote, colour);

      squares += value * value;
      total += 1 / variance;
      if (fabs (vote->misses[position] - value) < 0.3 * fabs (value) + 2.5 * sqrt (variance))
        agreeing += 1 / variance;
      scratch[i] = vote->textures[colour];
    }

  const double size = sqrt (MAX (squares / poll->count - 4 * ND_TERMS / total, 0));
  const double texture = sqrt (nd_quantile (scratch, poll->count, FLATTEST));
  return size <= LEAST_MISS || (agreeing > LEAST_AGREEING * total && texture < MOST_TEXTURE * size)
             ? size
             : NAN;
}

static NdMap
map_gains (const NdMosaic *mosaic, double (*surfaces)[ND_TERMS], int positions, double strength)
{
  float gains[GRID * GRID * MOST_POSITIONS], *next = gains;

  for (int row = 0; row < GRID; row++)
    for (int column = 0; column < GRID; column++)
      {
        double terms[ND_TERMS];

        nd_surface_terms (mosaic, (mosaic->width - 1.0) * column / (GRID - 1),
                          (mosaic->height - 1.0) * row / (GRID - 1), terms);
        for (int position = 0; position < positions; position++)
          {
            const double miss = strength * nd_surface_at (surfaces[position], terms);
            *next++ = (float) (1 + CLAMP (miss, -MOST_MISS, MOST_MISS));
          }
      }
  return nd_map_over (mosaic->width, mosaic->height, GRID, GRID, positions, gains);
}

void
nd_find_cell_gains (const NdAnalysis *analysis, const NdNoise *noise)
{
  const NdSurvey *survey = analysis->survey;
  g_autofree Vote *votes = g_new (Vote, survey->count);
  g_autofree double *scratch = g_new (double, survey->count);
  Poll poll = { votes, .period = nd_fixed_period (&survey->cfa), .noise = noise,
                .xtrans = nd_cfa_get_kind (&survey->cfa) == ND_CFA_XTRANS };
  const double least = survey->by_site ? LEAST_MISS : LEAST_IN_LARGE_CELL;
  const int positions = poll.period * poll.period;
  double surfaces[MOST_POSITIONS][ND_TERMS] = { 0 }, size = 0;

  for (int i = 0; i < ND_BLOCK; i++)
    poll.window[i] = nd_block_window (i);
  for (int position = 0; position < positions; position++)
    {
      poll.colours[position] =
          nd_cfa_at (&survey->cfa, position % poll.period, position / poll.period);
      poll.of_colour[poll.colours[position]]++;
    }
  for (int i = 0; i < survey->count; i++)
    poll.count += read_block (analysis, &poll, &survey->blocks[i], &votes[poll.count]);
  if (poll.count < ND_ENOUGH_BLOCKS / 2)
    return;

  for (int position = 0; position < positions; position++)
    if (poll.of_colour[poll.colours[position]] > 1)
      {
        fit_position (&poll, position, scratch, surfaces[position]);

        const double own = judge_position (&poll, position, scratch, surfaces[position]);
        if (isnan (own))
          return;
        size = MAX (size, own);
      }
  if (size <= least || size > MOST_MISS)
    return;

  analysis->recipe->maps[ND_MAP_CELL] =
      map_gains (survey->mosaic, surfaces, positions, nd_fade_in (size, least));
  if (nd_cfa_get_kind (&survey->cfa) == ND_CFA_BAYER)
    nd_analysis_note (analysis, _ ("the two greens differ by %.0f %%, and were evened out"),
                      200 * size);
  else
    nd_analysis_note (analysis,
                      _ ("pixels of one colour lie up to %.0f %% from their mean, in a grid, and "
                         "were evened out"),
                      100 * size);
}
