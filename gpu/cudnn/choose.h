/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Chooses how a layer is computed, by cuDNN's estimate or by timing. */

#pragma once

#include "gpu/cudnn/layer.h"

typedef struct
{
  NdRoute route;
  NdAlgorithm algorithm;
} NdChoice;

/* A job of a layer, and of all that are alike. It starts as zeros. */
typedef struct
{
  gboolean ready;
  NdRoute route;
  NdPlan *plan; /* or NULL */
} NdCudnnStep;

/* Readies the step for the task's job. It takes `earlier` if that is given and runs, else the first
 * of cuDNN's suggestions that runs, or with `timed` the fastest of several. `choice` may be NULL.
 * This runs the job, several times even, so its output is spoilt afterwards. */
gboolean nd_step_choose (NdCudnnStep *step, NdCudnnTask task, const NdChoice *earlier,
                         gboolean timed, NdChoice *choice, GError **error);
/* Queues the task by the step's route and plan. */
gboolean nd_step_run (const NdCudnnStep *step, NdCudnnTask task, GError **error);
void nd_step_clear (NdCudnnStep *step);
