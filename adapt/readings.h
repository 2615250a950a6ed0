/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What one frame, or the difference of two, says about noise. All is in the samples' units. */

#pragma once

#include "neural-demosaic.h"

/* A block is flat, or still, if its variance is at most this many times the noise. */
#define ND_FLAT 1.3

typedef struct
{
  float level, variance;
  float other_level, other_variance; /* means of the block's other sites, texture included */
  int site, colour;
} NdPoint;

/* A frame, less `gain` times the one before it if that is not NULL. */
typedef struct
{
  const NdRecipe *recipe, *before;
  double gain;
} NdDifference;

/* Variances of the offsets that whole rows and whole columns share. */
typedef struct
{
  double rows, columns;
} NdBanding;

/* Whether the frame is even and has no colour, as under a lens cap. */
gboolean nd_frame_is_dark (const NdRecipe *recipe);
/* The difference of two frames, with a change of the light evened out. */
NdDifference nd_view_difference (const NdRecipe *recipe, const NdRecipe *before);
/* Adds NdPoints from the blocks that are not clipped and, if `choosy`, show only noise. Returns the
 * share of the unclipped ones that it took. */
double nd_view_read_points (const NdDifference *view, gboolean choosy, GArray *points);
NdBanding nd_view_read_banding (const NdDifference *view);
