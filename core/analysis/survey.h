/* SPDX-License-Identifier: GPL-3.0-or-later */
/* An even sample of a mosaic's blocks, so that no measurement costs more on a larger picture. */

#pragma once

#include "core/analysis/light.h"
#include "core/sensor/mosaic.h"

#define ND_BLOCK 16
#define ND_BLOCK_AREA (ND_BLOCK * ND_BLOCK)

/* It starts on an even row and column. Its samples fall into four groups of one colour each: under
 * a Bayer filter or none, the sites; else red, the greens of even and of odd rows, and blue. */
typedef struct
{
  float samples[ND_BLOCK][ND_BLOCK]; /* gaps hold their group's mean */
  double mean[4], deviation[4];      /* by group */
  int counts[4];
  float low, high;
  int left, top;
  gboolean gaps; /* some samples were not finite */
} NdBlock;

typedef struct
{
  const NdMosaic *mosaic;
  NdBlock *blocks;
  int count; /* blocks in which a group has no finite sample are left out */
  float low, high;
  NdCfa cfa;
  gboolean by_site;         /* the groups are the sites */
  int red, greens[2], blue; /* groups; the first green shares its rows with red under Bayer's */
} NdSurvey;

typedef guint8 NdGroups[ND_BLOCK][ND_BLOCK];

NdSurvey *nd_survey_new (const NdMosaic *mosaic, const NdCfa *cfa, int threads, GError **error);
/* Takes another filter that groups the samples as its own does: Bayer's for Bayer's, or its own
 * with red and blue swapped. */
void nd_survey_recolour (NdSurvey *survey, const NdCfa *cfa);
/* For each of a block's columns and rows, the one of a cell that it lies on. */
void nd_block_locate (const NdSurvey *survey, const NdBlock *block, const NdCfa *cell,
                      int columns[ND_BLOCK], int rows[ND_BLOCK]);
void nd_block_get_groups (const NdSurvey *survey, const NdBlock *block, NdGroups groups);
/* The quantile of the blocks' brightness, without padding. */
double nd_survey_brightness (const NdSurvey *survey, double share);
void nd_survey_free (NdSurvey *survey);

static inline double
nd_block_brightness (const NdBlock *block)
{
  return (block->mean[0] + block->mean[1] + block->mean[2] + block->mean[3]) / 4;
}

/* A weight that fades towards a block's edges. Those of even and of odd `i` each sum to 1. */
static inline double
nd_block_window (int i)
{
  return pow (sin (G_PI * (i + 0.5) / ND_BLOCK), 2) * 4 / ND_BLOCK;
}

/* A group that is no site has all sites alike. */
static inline double
nd_group_black (const NdSurvey *survey, const NdSensor *sensor, int group)
{
  return survey->by_site ? sensor->black[group] : nd_mean_black (sensor);
}

/* As nd_level (), for a number that stands for a group. */
static inline double
nd_group_level (const NdSurvey *survey, const NdSensor *sensor, double value, int group)
{
  const double black = nd_group_black (survey, sensor, group);

  return (value - black) / (sensor->white - black);
}

static inline void
nd_groups_to_colours (const NdSurvey *survey, const double groups[4], double colour[3])
{
  colour[ND_RED] = groups[survey->red];
  colour[ND_GREEN] = (groups[survey->greens[0]] + groups[survey->greens[1]]) / 2;
  colour[ND_BLUE] = groups[survey->blue];
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdSurvey, nd_survey_free)
