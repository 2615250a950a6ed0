/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Threads that each take a frame from reading to writing. While one has the engine, the others
 * decode and encode, and their number bounds the memory. */

#pragma once

#include "cli/engines.h"
#include "develop/run.h"

typedef struct NdWorkers NdWorkers;

NdWorkers *nd_workers_new (NdRun *run, NdEngines *engines);
/* Starts threads, or lets them end after their frames. Returns FALSE if none could start. */
gboolean nd_workers_set_count (NdWorkers *workers, int count, GError **error);
/* Until this is called, they only read. */
void nd_workers_allow_writing (NdWorkers *workers);

/* Hands over the next frame, in the inputs' order, once it is finished. Returns NULL after a
 * moment without one, and sets `ended` if none will come. */
NdItem *nd_workers_wait (NdWorkers *workers, gboolean *ended);
/* The pixels that are rendered of the frames that are not handed over yet. */
double nd_workers_get_progress (NdWorkers *workers);

/* Cancels all work, and waits until no file is half written. Frames that were finished are still
 * handed over. */
void nd_workers_stop (NdWorkers *workers);
/* They stop by themselves when the disk is full or standard output is closed. */
gboolean nd_workers_have_stopped (NdWorkers *workers);
/* Waits for the threads. After a stop that may take for ever, as one may be waiting for a pipe. */
void nd_workers_free (NdWorkers *workers);
