/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The way from a file to a recipe and a safely named result. Every front end takes it. */

#pragma once

#include "develop/deliver.h"
#include "develop/leftovers.h"
#include "develop/outputs.h"

/* The frames of some files, with all that they share. */
typedef struct
{
  NdInputs *inputs;
  NdContext *context;
  NdOutputs *outputs;
  guint seen;     /* frames that have come from the inputs */
  GQueue waiting; /* those that another process had when their turn came */
  NdLeftovers *leftovers;
} NdRun;

/* It refers to the request. See nd_outputs_new () for `resume`. */
NdRun *nd_run_new (const NdRequest *request, const char *const *paths, NdEngineFunc resume,
                   gpointer data, GError **error);
/* It also removes what dead processes have left of its frames' results. */
void nd_run_free (NdRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdRun, nd_run_free)

/* Hands over the next frame with its result's name, or NULL at the end. The frame may have failed
 * or be skipped already. Frames that another process is developing come last, and are waited for
 * until `cancellable` ends that. One thread at a time. */
NdItem *nd_run_next (NdRun *run, GCancellable *cancellable);

/* What a front end lends to one frame. */
typedef struct
{
  /* Called with the monitor's data once the frame is analysed; NULL gives the frame up. It sets
   * `contended` if other frames wait for the engine. */
  NdEngine *(*take_engine) (gpointer data, gboolean *contended);
  NdMonitor monitor;
} NdWorker;

/* Takes a pending frame from reading to writing, on any thread. A result for standard output is
 * returned in `result`. The error is the item's. */
gboolean nd_run_develop (const NdRun *run, NdItem *item, const NdWorker *worker, GBytes **result);

/* The same way as far as the recipe, for the first frame of a file that is to be shown. */
gboolean nd_develop_open (const NdRequest *request, const char *path, NdPrepared *prepared,
                          GError **error);
