/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finds the cells that are larger than Bayer's, and their phase.
 *
 * The right filter explains much of a block's variance by three numbers, one for each colour. So
 * does a wrong one where the texture happens to suit it, but not at the same phase in every block.
 */

#include "base/parallel.h"
#include "core/analysis/measure.h"

#define MOST_VOTERS 192 /* blocks; a true cell shows in nearly every one */
#define MOST_PHASES (ND_MAX_PERIOD * ND_MAX_PERIOD)
/* A phase must lead by this standard score, and by this share of the average block's variance. */
#define SHOWN 4.0
#define LEAST_LEAD 0.01
/* A few blocks cannot reach that score, and must lead by more: by this, over their number. */
#define CHANCE_LEAD 0.5
/* Where red equals blue, the brighter samples are taken for green. */
#define BRIGHTNESS_WEIGHT 0.02

/* The phases of one kind, but for those that only swap red and blue. */
typedef struct
{
  const NdSurvey *survey;
  double window[ND_BLOCK];
  NdCfa phases[MOST_PHASES];
  int count, voters;
  double *shares; /* of a block's variance that a phase explains, by block and phase */
} Ballot;

static void
list_phases (NdCfaKind kind, Ballot *ballot)
{
  const NdCfa cell = nd_cfa_from_kind (kind);

  for (int i = 0; i < cell.width * cell.height; i++)
    {
      const NdCfa phase = nd_cfa_shift (&cell, i % cell.width, i / cell.width);
      const NdCfa swapped = nd_cfa_swap_red_and_blue (&phase);
      gboolean listed = FALSE;

      for (int k = 0; k < ballot->count; k++)
        listed |= nd_cfa_equal (&ballot->phases[k], &phase)
                  || nd_cfa_equal (&ballot->phases[k], &swapped);
      if (!listed)
        ballot->phases[ballot->count++] = phase;
    }
}

/* A block folded onto the cell. The window keeps slopes and edges out of the colours' means. */
typedef struct
{
  double sums[ND_MAX_PERIOD][ND_MAX_PERIOD], weights[ND_MAX_PERIOD][ND_MAX_PERIOD];
  double mean, variance;
} Fold;

static void
fold_block (const Ballot *ballot, const NdBlock *block, Fold *fold)
{
  int columns[ND_BLOCK], rows[ND_BLOCK];
  double sum = 0, squares = 0;

  nd_block_locate (ballot->survey, block, &ballot->phases[0], columns, rows);
  for (int y = 0; y < ND_BLOCK; y++)
    for (int x = 0; x < ND_BLOCK; x++)
      {
        const double weight = ballot->window[y] * ballot->window[x];
        const double step = (double) block->samples[y][x] - block->low;

        fold->sums[rows[y]][columns[x]] += weight * step;
        fold->weights[rows[y]][columns[x]] += weight;
        sum += weight * step;
        squares += weight * step * step;
      }
  fold->mean = sum;
  fold->variance = squares - sum * sum;
}

static double
explained_share (const Fold *fold, const NdCfa *cfa)
{
  double sums[3] = { 0 }, weights[3] = { 0 }, explained = 0;

  for (int y = 0; y < cfa->height; y++)
    for (int x = 0; x < cfa->width; x++)
      {
        sums[cfa->colours[y][x]] += fold->sums[y][x] - fold->mean * fold->weights[y][x];
        weights[cfa->colours[y][x]] += fold->weights[y][x];
      }
  for (int c = 0; c < 3; c++)
    explained += weights[c] > 0 ? sums[c] * sums[c] / weights[c] : 0;
  explained *= 1 + copysign (BRIGHTNESS_WEIGHT, sums[ND_GREEN]);
  return fold->variance > 0 ? explained / fold->variance : 0;
}

static void
vote (int index, int worker, gpointer data)
{
  const Ballot *ballot = data;
  Fold fold = { 0 };

  fold_block (ballot, &ballot->survey->blocks[index * ballot->survey->count / ballot->voters],
              &fold);
  for (int k = 0; k < ballot->count; k++)
    ballot->shares[index * ballot->count + k] = explained_share (&fold, &ballot->phases[k]);
}

typedef struct
{
  NdCfa cfa;
  double share; /* the mean over the blocks */
  double lead;  /* of that over the average phase's */
  double score;
} Winner;

static Winner
elect (const NdSurvey *survey, int voters, NdCfaKind kind, int threads)
{
  g_autofree Ballot *ballot = g_new0 (Ballot, 1);
  Winner winner = { .share = -1 };

  ballot->survey = survey;
  ballot->voters = voters;
  for (int i = 0; i < ND_BLOCK; i++)
    ballot->window[i] = nd_block_window (i) / 2;
  list_phases (kind, ballot);
  g_autofree double *shares = ballot->shares = g_new (double, (gsize) voters * ballot->count);
  nd_parallel_for (voters, threads, vote, ballot);

  double sums[MOST_PHASES] = { 0 }, leads[MOST_PHASES] = { 0 }, squares[MOST_PHASES] = { 0 };
  for (int i = 0; i < voters; i++)
    {
      const double *share = shares + (gsize) i * ballot->count;
      double mean = 0;

      for (int k = 0; k < ballot->count; k++)
        mean += share[k] / ballot->count;
      for (int k = 0; k < ballot->count; k++)
        {
          sums[k] += share[k];
          leads[k] += share[k] - mean;
          squares[k] += (share[k] - mean) * (share[k] - mean);
        }
    }
  for (int k = 0; k < ballot->count; k++)
    if (sums[k] / voters > winner.share)
      winner = (Winner) { ballot->phases[k], sums[k] / voters, leads[k] / voters,
                          leads[k] / sqrt (squares[k] + 1e-3) };
  return winner;
}

gboolean
nd_measure_cell (const NdSurvey *survey, int threads, NdCfa *cfa)
{
  const int voters = MIN (survey->count, MOST_VOTERS);
  Winner best = { .share = -1 };

  for (NdCfaKind kind = ND_CFA_XTRANS; kind <= ND_CFA_QUAD_BAYER; kind++)
    {
      const Winner winner = elect (survey, voters, kind, threads);
      if (winner.share > best.share)
        best = winner;
    }
  *cfa = best.cfa;
  return best.score > MIN (SHOWN, sqrt (voters) / 2)
         && best.lead > LEAST_LEAD + CHANCE_LEAD / voters
         && best.share > elect (survey, voters, ND_CFA_BAYER, threads).share;
}
