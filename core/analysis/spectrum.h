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

typedef struct
{
  double level;            /* at which the block's noise is that of the variances below */
  double quiet, busy;      /* the mean squares in the two bands */
  double bright;           /* the least variance of a bright group, or infinity */
  double floored, clipped; /* shares of the samples */
} NdReading;

/* One for each of the survey's blocks. `quiet` is NaN where a block says nothing about noise. */
NdReading *nd_read_spectra (const NdSurvey *survey, const NdSensor *sensor, int threads);
