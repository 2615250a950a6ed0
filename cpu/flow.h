/* SPDX-License-Identifier: GPL-3.0-or-later */
/* How far a pipeline has come, and what it can do next. The caller does the locking. */

#pragma once

#include "cpu/memory.h"
#include "cpu/stages.h"

typedef struct
{
  const NdPipeline *pipeline;
  NdRowStore *store;
  struct NdStageProgress *progress;
  int running;     /* tasks */
  gboolean failed; /* for lack of memory */
} NdFlow;

typedef struct
{
  NdFlow *flow;
  int stage, band, part;
  int top, bottom;
} NdCpuTask;

NdFlow nd_flow_start (const NdPipeline *pipeline, NdRowStore *store);
/* Gives the remaining rows back to the store. */
void nd_flow_end (NdFlow *flow);

/* FALSE if no task can start now. */
gboolean nd_flow_take (NdFlow *flow, int threads, NdCpuTask *task);
void nd_flow_complete (const NdCpuTask *task);

/* Whether the first stage is done. */
gboolean nd_flow_is_draining (const NdFlow *flow);
gboolean nd_flow_is_over (const NdFlow *flow);
