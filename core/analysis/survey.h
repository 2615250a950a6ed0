/* SPDX-License-Identifier: GPL-3.0-or-later */
/* An even sample of a mosaic's blocks, so that no measurement costs more on a larger picture. */

#pragma once

#include "core/mosaic.h"

#define ND_BLOCK 16
#define ND_BLOCK_AREA (ND_BLOCK * ND_BLOCK)

/* It starts on an even row and column. Places count the 2×2 pixels as NdSensor.black does. */
typedef struct
{
  float samples[ND_BLOCK][ND_BLOCK]; /* all finite */
  float mean[4];                     /* by place */
  float low, high;
} NdBlock;

typedef struct
{
  NdBlock *blocks;
  int count; /* 0 if no block had a finite sample */
  float low, high;
  gboolean whole; /* every sample is a whole number from 0 to 65535 */
  guint bits;     /* if so, the bits that any of them sets */
} NdSurvey;

NdSurvey *nd_survey_new (const NdMosaic *mosaic, int most_blocks, int threads);
void nd_survey_free (NdSurvey *survey);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdSurvey, nd_survey_free)
