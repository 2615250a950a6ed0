/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The calls that render a picture. */

#include "base/i18n.h"
#include "base/memory.h"
#include "base/rect.h"
#include "core/engine/engine.h"
#include "core/recipe.h"
#include "core/render/parameters.h"
#include "core/render/plain.h"
#include "core/stages/frame.h"
#include "cpu/cpu.h"

gboolean
nd_job_init (NdRenderJob *job, const NdRecipe *recipe, const NdTransform *transform,
             const NdRect *area, const NdMonitor *monitor, GError **error)
{
  const NdRect whole = { 0, 0, recipe->framing.width, recipe->framing.height };

  *job = (NdRenderJob) { .recipe = recipe, .area = area ? *area : whole };
  job->chain = nd_chain_new (recipe, transform);
  if (monitor)
    job->monitor = *monitor;

  area = &job->area;
  if (nd_rect_holds (&whole, area))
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

  const NdTransform *transform = nd_engine_get_transform (engine, recipe, error);
  if (!transform || !nd_job_init (&job, recipe, transform, area, monitor, error))
    return FALSE;
  g_return_val_if_fail (stride >= job.area.width * nd_pixel_size (recipe->settings.develop.depth),
                        FALSE);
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

  const NdTransform *transform = nd_engine_get_transform (engine, recipe, error);
  if (!transform || !nd_job_init (&job, recipe, transform, area, monitor, error))
    return FALSE;
  job.sink = sink;
  job.sink_data = sink_data;
  return nd_engine_run (engine, &job, error);
}

/* Of the stages, a comparison gets only the frame, so that it lines up with the result. */
static gboolean
render_plain_framed (const NdRenderJob *job, int reduction, guint8 *pixels, gsize stride,
                     GError **error)
{
  const NdRect needed = nd_frame_stage.needs (job->recipe, &job->area);
  const NdRect reduced = { needed.x, needed.y, nd_divide_up (needed.width, reduction),
                           nd_divide_up (needed.height, reduction) };
  const gsize count = 3 * (gsize) reduced.width * reduced.height;
  const int width = nd_divide_up (job->area.width, reduction);
  g_autofree float *memory = nd_try_alloc ((count + 3 * (gsize) width) * sizeof (float), error);
  const NdImage image = nd_image_new (&reduced, memory);
  NdFinish first = job->chain.first, last = job->chain.last;

  first.stages &= ~ND_FINISH_MIX;
  last.stages |= nd_recipe_plain_finish (job->recipe).stages & ND_FINISH_HIGHLIGHTS;
  if (!memory
      || !nd_plain_render (job->recipe, &needed, reduction, &first, memory,
                           image.stride * sizeof (float), error))
    return FALSE;

  float *row = memory + count;
  for (int y = 0; y < job->area.height; y += reduction, pixels += stride)
    {
      nd_frame_sample_row (job->recipe, &image, reduction, job->area.x, job->area.y + y, width,
                           row);
      nd_cpu_finish (&last, row, row, width, pixels);
    }
  return TRUE;
}

gboolean
nd_render_plain (const NdRecipe *recipe, const NdRect *area, int reduction, void *pixels,
                 gsize stride, GError **error)
{
  NdRenderJob job;

  g_return_val_if_fail (reduction == 1 || (reduction > 0 && reduction % 2 == 0), FALSE);
  g_return_val_if_fail (reduction <= ND_MAX_SIDE, FALSE);

  if (!nd_job_init (&job, recipe, NULL, area, NULL, error))
    return FALSE;
  if (nd_recipe_is_framed (recipe))
    return render_plain_framed (&job, reduction, pixels, stride, error);

  const NdFinish finish = nd_recipe_plain_finish (recipe);
  job.area.x += job.chain.x;
  job.area.y += job.chain.y;
  return nd_plain_render (recipe, &job.area, reduction, &finish, pixels, stride, error);
}
