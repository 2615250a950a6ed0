/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The measurements, in the order in which they build on each other. Each reads only those of the
 * sensor's fields that come before its own. */

#pragma once

#include "core/analysis/survey.h"
#include "core/recipe.h"

/* Standard scores that tell a mosaic from a grey picture, and that can overrule a file. */
#define ND_DIAGONAL_SHOWN 3.0
#define ND_DIAGONAL_CERTAIN 8.0

/* Standard scores: positive for the greens of RGGB and BGGR, negative for GRBG and GBRG. */
typedef struct
{
  double score;
  double clear; /* from those blocks alone whose colour is more than a sensor's uneven gains */
} NdDiagonal;

/* It needs a survey by site. */
NdDiagonal nd_measure_diagonal (const NdSurvey *survey, int threads);

/* Whether the picture shows a cell larger than Bayer's. Red and blue may be swapped in `cfa`. */
gboolean nd_measure_cell (const NdSurvey *survey, int threads, NdCfa *cfa);

typedef struct
{
  double full;       /* the top of the range of numbers that the samples seem to use */
  double saturation; /* `full`, or the level of a plateau a little under it */
  gboolean whole;    /* the samples are whole numbers */
  gboolean unit;     /* they are floats from 0 to 1 */
} NdScale;

/* `least` is a level that white must pass. This one reads every sample. */
NdScale nd_measure_scale (const NdMosaic *mosaic, const NdSurvey *survey, double least,
                          int threads);

/* Whether a mosaic has the excess of green that sensors give and white balance takes away. It does
 * not matter yet which is red and which blue, nor does it for the black level. */
gboolean nd_measure_green_cast (const NdSurvey *survey);
NdEncoding nd_measure_encoding (const NdSurvey *survey, double white);

typedef struct
{
  double level;   /* the best guess */
  double doubt;   /* how far the darkest parts lie above it */
  double darkest; /* the mean of the darkest colour there */
  double spread;  /* the samples' standard deviation there */
} NdBlack;

NdBlack nd_measure_black (const NdSurvey *survey, double white);

/* Whether the survey's filter gives a likelier picture with red and blue swapped. */
gboolean nd_guess_swapped (const NdSurvey *survey, const NdSensor *sensor);

void nd_measure_balance (const NdSurvey *survey, const NdSensor *sensor, double wb[3]);

typedef struct
{
  double shot, read;
  double dark, bright; /* levels between which most of the evidence lies */
  int blocks;          /* how many there were to measure */
  gboolean smoothed;   /* the line is that from before the camera's smoothing */
} NdNoise;

NdNoise nd_measure_noise (const NdSurvey *survey, const NdSensor *sensor, int threads);

/* For a monochrome sensor, which has no cast: the level at which the noise would vanish, or 0 if
 * the picture does not show one. `darkest` is NdBlack's. */
double nd_measure_pedestal (const NdSurvey *survey, const NdSensor *sensor, double darkest,
                            int threads);

NdSoftness nd_measure_softness (const NdMosaic *mosaic, const NdSensor *sensor, int threads);

/* An array of NdDefect, sorted by row. Without `hot`, only samples that are not finite. */
GArray *nd_find_defects (const NdMosaic *mosaic, const NdSensor *sensor, gboolean hot, int threads);
