/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The pool of examples on the card, and both ends of the graph: the transform and the loss. */

#pragma once

#include "gpu/cudnn/train/tape.h"

/* Copies that may be under way at a time. */
#define ND_STAGES 64

typedef struct
{
  const NdQueue *queue;
  int n_slots;
  guint8 *stored; /* whether each slot has been */
  NdCardBuffer pool, slots, sums, results;

  guint8 *stages; /* slots in pinned memory, from which the card copies while the host goes on */
  CUevent copied[ND_STAGES];
  int next_stage;

  NdExampleArguments arguments;
} NdExamples;

/* `examples` starts as zeros, and may be cleared after a failure. The tape need not be ready yet,
 * so that a pool too large fails before any algorithm is timed. */
gboolean nd_examples_init (NdExamples *examples, const NdTrainerOptions *options,
                           const NdQueue *queue, GError **error);
void nd_examples_connect (NdExamples *examples, const NdTape *tape, const NdAdam *adam);
void nd_examples_clear (NdExamples *examples);

gboolean nd_examples_store (NdExamples *examples, int slot, const NdExample *example,
                            const float *mosaic, const float *target, GError **error);

/* Before the forward pass: fills the graph's input from these slots. */
gboolean nd_examples_draw (NdExamples *examples, const int *slots, GError **error);
/* After it, one of these: the gradient of the graph's output, or as NdTrainer.evaluate. */
gboolean nd_examples_differentiate (NdExamples *examples, GError **error);
gboolean nd_examples_evaluate (NdExamples *examples, float *errors, float *results, GError **error);
