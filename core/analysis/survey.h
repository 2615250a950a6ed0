/* SPDX-License-Identifier: GPL-3.0-or-later */
/* An even sample of a mosaic's blocks, so that no measurement costs more on a larger picture. */

#pragma once

#include "core/sensor/mosaic.h"

#define ND_BLOCK 16
#define ND_BLOCK_AREA (ND_BLOCK * ND_BLOCK)

/* It starts on an even row and column. Places count the 2×2 pixels as NdSensor.black does. */
typedef struct
{
  float samples[ND_BLOCK][ND_BLOCK]; /* gaps hold their place's mean */
  double mean[4], deviation[4];      /* by place */
  float low, high;
  gboolean gaps; /* some samples were not finite */
} NdBlock;

typedef struct
{
  NdBlock *blocks;
  int count; /* blocks without a finite sample in each place are left out */
  float low, high;
} NdSurvey;

NdSurvey *nd_survey_new (const NdMosaic *mosaic, int threads, GError **error);
void nd_survey_free (NdSurvey *survey);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdSurvey, nd_survey_free)
