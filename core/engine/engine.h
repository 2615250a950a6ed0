/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the rendering calls need of an engine. */

#pragma once

#include "core/render/schedule.h"

/* That of the recipe's model, or NULL if the engine has none for it. It lives as long as the
 * engine. */
const NdTransform *nd_engine_get_transform (NdEngine *engine, const NdRecipe *recipe,
                                            GError **error);

/* Runs the job to its end, with smaller tiles or on the next device if need be. */
gboolean nd_engine_run (NdEngine *engine, NdRenderJob *job, GError **error);

/* A job for the recipe as it stands, without its destination. The area must lie in the picture.
 * `transform` is that of the model that will run it, or NULL if none will. */
gboolean nd_job_init (NdRenderJob *job, const NdRecipe *recipe, const NdTransform *transform,
                      const NdRect *area, const NdMonitor *monitor, GError **error);
