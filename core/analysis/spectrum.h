/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads each block's noise from its spectrum.
 *
 * Once a block's four groups are brought to one brightness, its texture runs on from one colour
 * to the next and stays at low frequencies, its colour stays near the filter's carriers, and white
 * noise fills the spectrum evenly. A quiet band between them measures the noise. The rest of the
 * spectrum, whose noise is independent of it, says how far a block can be trusted, so that choosing
 * flat blocks does not choose low noise.
 */

#pragma once

#include "core/analysis/survey.h"

/* The share of the busy band's excess that the quiet band holds too. */
#define ND_LEAK 0.3

typedef struct
{
  double level;            /* at which the block's noise is that of the variances below */
  double quiet, busy;      /* the mean squares in the two bands */
  double rest;             /* and in all but the slowest waves, the axes included */
  double uneven;           /* the most of that in a quarter of the block, over the least */
  double bright;           /* the least variance of a bright group, or infinity */
  double floored, clipped; /* shares of the samples */
  double leak;             /* ND_LEAK, or what holds for other bands */
  /* Mean squares by the scale within one site's samples: of the sites' differences, and of their
   * coarse mean. Noise that is each site's own makes `shared` equal to `coarse`. */
  double coarse, fine, shared;
  double levels[4], variances[4]; /* by group; the variances are in units of the block's */
  double x, y;                    /* of the block's centre, in pixels */
} NdReading;

/* The plane frequencies, from 1 to ND_BLOCK / 2 - 1 along each axis, that count as coarse. */
static inline gboolean
nd_is_coarse (int k, int l)
{
  return MAX (k, l) <= 4 && k + l <= 6;
}

/* The quiet band without the texture in it. */
static inline double
nd_reading_variance (const NdReading *r)
{
  /* Noise is white, so a quiet band far over the busy one is colour detail. */
  const double held = MIN (r->quiet, 1.8 * r->busy);

  return MAX (held - r->leak * (r->busy - held), 0.6 * held);
}

/* One for each of the survey's blocks. `quiet` is NaN where a block says nothing about noise. */
NdReading *nd_read_spectra (const NdSurvey *survey, const NdSensor *sensor, int threads);
