/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Trains a model on a simulated camera, and scores it on held-out examples. */

#pragma once

#include "adapt/supply.h"
#include "net/trainer.h"

typedef struct
{
  const NdTrainer *table;
  int card;
  int batch; /* halved until it fits the card */
  int threads;
  double rate;    /* Adam's, at its peak */
  double seconds; /* the run's length, unless `steps` is positive */
  int steps;
} NdTuning;

typedef struct
{
  int steps;
  double seconds;
  gint64 examples; /* that were simulated */
} NdPosition;

typedef struct
{
  NdTuning tuning;
  const NdSimulator *simulator;
  const NdModel *start;
  gpointer trainer;
  NdPosition position;

  /* The device's slots hold these three one after the other. */
  int held_out, anchors, pool;
  gint64 stored; /* in the pool, since the start */
  NdSupply *supply;
  GRand *random;
} NdTuner;

/* The simulator and the model outlive it. */
NdTuner *nd_tuner_new (const NdTuning *tuning, const NdSimulator *simulator, const NdModel *start,
                       GError **error);
void nd_tuner_free (NdTuner *tuner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdTuner, nd_tuner_free)

/* From 0 to 1. */
double nd_tuner_get_progress (const NdTuner *tuner);
/* Takes a few steps, and waits for them. */
gboolean nd_tuner_advance (NdTuner *tuner, GError **error);
/* The mean PSNR of the held-out examples as displayed, in dB. */
gboolean nd_tuner_score (NdTuner *tuner, double *score, GError **error);
/* The weights, as for nd_model_set_parameters (). */
float *nd_tuner_get_weights (NdTuner *tuner, GError **error);

/* A checkpoint appears whole or not at all. It only resumes a run from the same model. */
gboolean nd_tuner_save (NdTuner *tuner, const char *path, GError **error);
gboolean nd_tuner_resume (NdTuner *tuner, const char *path, GError **error);
