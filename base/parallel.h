/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Loops that run on several threads. */

#pragma once

#include <glib.h>

/* `asked` if it is positive, else the processors that affinity and cgroup let the process use. */
int nd_thread_count (int asked);

/* `worker` is below the thread count, and no two calls at one time share it. */
typedef void (*NdParallelFunc) (int index, int worker, gpointer data);

/* Calls `func` for each index from 0 to count - 1, which are handed out in order, and waits. The
 * caller works too. `threads` is as for nd_thread_count (). */
void nd_parallel_for (int count, int threads, NdParallelFunc func, gpointer data);

/* While they are held, the loops' threads stay for the next loop. */
typedef struct NdHelpers NdHelpers;

NdHelpers *nd_helpers_hold (void);
void nd_helpers_release (NdHelpers *helpers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdHelpers, nd_helpers_release)
