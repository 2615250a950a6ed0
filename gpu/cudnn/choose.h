/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Chooses how a layer is computed, by cuDNN's estimate or by timing. */

#pragma once

#include "gpu/cudnn/layer.h"

typedef struct
{
  NdRoute route;
  NdAlgorithm algorithm;
} NdChoice;

/* These run the layer, several times even, so its output is spoilt afterwards. */

/* A plan for this very choice, which has run once. */
NdPlan *nd_choice_try (const NdChoice *choice, const NdCudnnLayer *layer,
                       const NdOperands *operands, const NdQueue *queue, GError **error);
/* Takes the first of cuDNN's suggestions that runs, or with `timed` the fastest of several. */
NdPlan *nd_choose (NdChoice *choice, gboolean timed, const NdCudnnLayer *layer,
                   const NdOperands *operands, const NdQueue *queue, GError **error);
