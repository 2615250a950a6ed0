/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The parts of `neural-demosaic adapt`. */

#pragma once

#include "adapt/tuner.h"
#include "cli/options.h"

typedef struct
{
  const NdOptions *options;
  NdTuning tuning;
  NdModel *model;
  NdSimulatedCamera *camera;
  NdSimulator simulator;
  char *checkpoint; /* its path */
  int failures;     /* files that could not be used */
} NdAdaptation;

/* Fills the camera's dark frames and the simulator's pictures. A file that cannot be used is
 * reported and counted. */
gboolean nd_adapt_read_files (NdAdaptation *run, GError **error);

/* Before any time is spent: whether the result can be written, and would replace nothing. */
gboolean nd_adapt_check_output (NdAdaptation *run, GError **error);
/* Writes the model and lists it for the dialog if it scores better than `before`, or else fails. */
gboolean nd_adapt_hand_over (NdAdaptation *run, NdTuner *tuner, double before, GError **error);
