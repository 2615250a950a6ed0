/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Photographs crops of ground truth with the simulated camera. */

#pragma once

#include "adapt/camera.h"
#include "adapt/truth.h"
#include "net/example.h"
#include "net/model.h"

typedef enum
{
  ND_USE_TRAINING,
  ND_USE_STRENGTH_0, /* like training, but the network is told of no noise */
  ND_USE_HELD_OUT,   /* from pictures, and parts of dark frames, that the other two never see */
} NdUse;

typedef struct
{
  const NdSimulatedCamera *camera;
  GPtrArray *training, *held_out; /* of NdTruth *, neither empty */
  NdTransform transform;
  int side; /* of a patch; even, and at most ND_CROP */
} NdSimulator;

typedef struct
{
  NdExample example;
  float *mosaic, *target; /* as NdTrainer.store takes them */
} NdShot;

NdShot *nd_shot_new (int side);
void nd_shot_free (NdShot *shot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdShot, nd_shot_free)

/* The same use and number always give the same shot. Any thread may call it. */
void nd_simulate (const NdSimulator *simulator, NdUse use, guint32 number, NdShot *shot);
