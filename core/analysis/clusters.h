/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Tells a few defects that touch, or one on an edge, from a star or a sparkle. */

#pragma once

#include "core/analysis/neighbours.h"
#include "core/recipe.h"

#define ND_MOST_MEMBERS 9

typedef enum
{
  ND_SPOT_SURE,   /* nothing that came through a lens is so sharp */
  ND_SPOT_FAIR,   /* it shows no halo, but noise could hide a sharp star's */
  ND_SPOT_LIKELY, /* the same, on an edge or in texture */
  ND_SPOT_STAR,   /* a lone point with a halo */
  ND_SPOT_DETAIL,
  ND_N_SPOT_KINDS,
} NdSpotKind;

typedef struct
{
  NdSpotKind kind;
  int count;
  NdDefect members[ND_MOST_MEMBERS];
} NdCluster;

/* Judges the samples that stand out with this one. It is detail unless this one leads them. */
NdCluster nd_judge_cluster (const NdNeighbours *neighbours, const NdSensor *sensor, int x, int y);
