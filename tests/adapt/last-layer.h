/* SPDX-License-Identifier: GPL-3.0-or-later */
/* One example through a network on the CPU, with the gradient of its last convolution. */

#pragma once

#include "net/backend.h"
#include "net/trainer.h"

typedef struct
{
  NdExample example;
  float *mosaic, *target;
} Slot;

typedef struct
{
  const NdModel *model;
  NdTrainerOptions options;
  gpointer network;     /* the CPU engine's, for all layers but the last */
  const float *weights; /* the last layer's */
} Learner;

/* Returns the mean squared error as displayed, within the margin. There it fills `result`, and it
 * adds to `gradient`. Either may be NULL. */
float run_example (const Learner *learner, const Slot *slot, float *result, float *gradient);
