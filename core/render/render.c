/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The two calls that render a picture. */

#include "base/i18n.h"
#include "core/engine/engine.h"
#include "core/recipe.h"
#include "core/render/parameters.h"
#include "core/sensor/mosaic.h"

gboolean
nd_job_init (NdRenderJob *job, const NdRecipe *recipe, const NdRect *area, const NdMonitor *monitor,
             GError **error)
{
  const NdRect whole = { 0, 0, recipe->mosaic->width, recipe->mosaic->height };

  *job = (NdRenderJob) { .recipe = recipe, .area = area ? *area : whole };
  job->passes = nd_recipe_passes (recipe);
  job->finish = nd_recipe_finish (recipe, job->passes);
  if (monitor)
    job->monitor = *monitor;

  area = &job->area;
  if (area->x >= 0 && area->y >= 0 && area->width > 0 && area->height > 0
      && area->width <= whole.width - area->x && area->height <= whole.height - area->y)
    return TRUE;
  g_set_error (error, ND_ERROR, ND_ERROR_SETTINGS,
               _ ("the area %d×%d at %d, %d is empty or leaves the picture of %d×%d"), area->width,
               area->height, area->x, area->y, whole.width, whole.height);
  return FALSE;
}

gboolean
nd_render (NdEngine *engine, const NdRecipe *recipe, const NdRect *area, void *pixels, gsize stride,
           const NdMonitor *monitor, GError **error)
{
  NdRenderJob job;

  g_return_val_if_fail (engine && recipe && pixels, FALSE);

  if (!nd_job_init (&job, recipe, area, monitor, error))
    return FALSE;
  g_return_val_if_fail (stride >= job.area.width * nd_pixel_size (job.finish.depth), FALSE);
  job.pixels = pixels;
  job.stride = stride;
  return nd_engine_run (engine, &job, error);
}

gboolean
nd_render_rows (NdEngine *engine, const NdRecipe *recipe, const NdRect *area, NdSink sink,
                gpointer sink_data, const NdMonitor *monitor, GError **error)
{
  NdRenderJob job;

  g_return_val_if_fail (engine && recipe && sink, FALSE);

  if (!nd_job_init (&job, recipe, area, monitor, error))
    return FALSE;
  job.sink = sink;
  job.sink_data = sink_data;
  return nd_engine_run (engine, &job, error);
}
