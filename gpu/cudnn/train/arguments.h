/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the trainer's kernels take. */

#pragma once

#include "gpu/cudnn/batch.h"
#include "net/example.h"
#include "net/transform/form.h"

/* A slot is an NdExample, then from this offset the mosaic, then the target. */
#define ND_SLOT_HEADER 256

/* The numbers that steps hand on, kept on the card so that the host never waits for them. */
typedef struct
{
  int32_t steps, skipped, streak; /* as in NdTrainerState */
  float loss_scale;
  float last_scale;    /* the one that the last step used */
  float loss, squares; /* of the step under way; the squares are its gradient's */
  int32_t losses;      /* how many are in loss_sum */
  double loss_sum;
} NdControl;

/* Sums over an example's pixels within the margin. */
typedef struct
{
  float squared, absolute; /* errors as displayed */
  float target[3], excess[3];
} NdSums;

/* For input.cuh and loss.cuh, whose grids have a row for each example. */
typedef struct
{
  uint64_t pool, slot_size;
  uint64_t slots; /* an int32_t for each example */
  int32_t width, height, margin;
  NdTransformKind transform;
  int32_t cell; /* the transform's */
  int32_t loss; /* an NdLoss */
  NdBatch input, output;
  uint64_t output_gradient;
  uint64_t sums;    /* an NdSums for each example */
  uint64_t results; /* or 0 */
  uint64_t control;
} NdExampleArguments;

/* For adam.cuh, which has a thread for each parameter. */
typedef struct
{
  uint64_t parts[4];          /* floats, by NdTrainerPart */
  uint64_t places;            /* each parameter's index in these two, as uint32_t: */
  uint64_t working, gradient; /* what the layers read, and what cuDNN writes */
  uint64_t control;
  uint32_t count;
  int32_t half;
  float rate, beta1, beta2, epsilon, max_norm;
} NdAdamArguments;
