/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the rendering calls need of an engine. */

#pragma once

#include "core/render/schedule.h"

/* Runs the job to its end, with smaller tiles or on the next device if need be. */
gboolean nd_engine_run (NdEngine *engine, NdRenderJob *job, GError **error);

/* A job for the recipe as it stands, without its destination. The area must lie in the picture. */
gboolean nd_job_init (NdRenderJob *job, const NdRecipe *recipe, const NdRect *area,
                      const NdMonitor *monitor, GError **error);
