/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The algorithms that cuDNN has for an operation, and plans that run one of them. */

#pragma once

#include "gpu/cudnn/operation.h"

#define ND_MAX_KNOBS 64

/* An engine of cuDNN and its settings. It suits the same operation on another size too. */
typedef struct
{
  int64_t engine;
  int n_knobs;
  cudnnBackendKnobType_t knobs[ND_MAX_KNOBS];
  int64_t values[ND_MAX_KNOBS];
} NdAlgorithm;

typedef struct
{
  NdBuilder builder;
  NdDescriptor descriptor;
  int n_slots;
  gsize workspace;
} NdPlan;

/* Where to look for algorithms, in this order. */
typedef enum
{
  ND_RESORT_SUGGESTED, /* these need no compiler, and sum in no less than fp32 */
  ND_RESORT_GENERAL,   /* the same, but slow ones that run almost anything */
  ND_RESORT_UNWELCOME, /* the suggestions that were left out */
  ND_N_RESORTS,
} NdResort;

/* An array of NdAlgorithm, the most promising first. */
GArray *nd_algorithms_list (cudnnHandle_t handle, const NdOperation *operation, NdResort resort,
                            GError **error);

/* Fails with ND_ERROR_UNSUPPORTED if the workspace would pass the limit. */
NdPlan *nd_plan_new (cudnnHandle_t handle, const NdOperation *operation,
                     const NdAlgorithm *algorithm, gsize workspace_limit, GError **error);
void nd_plan_free (NdPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdPlan, nd_plan_free)

/* Queues the work on the handle's stream. All addresses are multiples of 32. */
gboolean nd_plan_run (const NdPlan *plan, cudnnHandle_t handle, const guint64 slots[ND_N_SLOTS],
                      guint64 workspace, GError **error);
