/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Streams rows through a graph of stages, on a team of threads.
 *
 * A stage makes its rows in bands, and a band in parts that are independent tasks. A free thread
 * takes a task of the last stage whose inputs are there. So a row is used while it is still in the
 * cache, no thread waits at a barrier, nothing is computed twice, and only the rows that are still
 * needed take memory. What is computed does not depend on the number of threads.
 */

#pragma once

#include "cpu/stages.h"

typedef struct NdTeam NdTeam;

NdTeam *nd_team_new (int threads, GError **error);
void nd_team_free (NdTeam *team);
/* Waits for the last stage. Several threads may call it at once: each pipeline then fills while the
 * one before it drains. */
gboolean nd_team_run (NdTeam *team, const NdPipeline *pipeline, GError **error);
