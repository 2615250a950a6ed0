/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Keeps the network's two passes over an area, to develop them again and again. */

#include "base/memory.h"
#include "base/rect.h"
#include "core/engine/engine.h"
#include "core/recipe.h"
#include "core/render/parameters.h"
#include "cpu/cpu.h"

#define BOTH_PASSES (ND_PASS_DENOISE | ND_PASS_KEEP)

struct NdPatch
{
  NdRecipe *recipe;
  NdRect area;             /* in the picture */
  NdRect held;             /* in the mosaic: what any stages would need for the area */
  GBytes *denoised, *kept; /* interleaved floats; either may be NULL */
  NdTransform transform;   /* of the model that made them */
};

void
nd_patch_free (NdPatch *patch)
{
  nd_recipe_unref (patch->recipe);
  g_clear_pointer (&patch->denoised, g_bytes_unref);
  g_clear_pointer (&patch->kept, g_bytes_unref);
  g_free (patch);
}

static gboolean
add_pass (NdPatch *patch, NdEngine *engine, NdPass pass, const NdMonitor *monitor, GError **error)
{
  GBytes **result = pass == ND_PASS_DENOISE ? &patch->denoised : &patch->kept;
  NdRenderJob job;

  if (*result)
    return TRUE;

  const NdTransform *transform = nd_engine_get_transform (engine, patch->recipe, error);
  if (!transform || !nd_job_init (&job, patch->recipe, transform, &patch->area, monitor, error))
    return FALSE;

  job.area = patch->held;
  job.chain = (NdChain) { patch->recipe, transform, pass, .first = nd_finish_untouched () };
  job.stride = job.area.width * nd_pixel_size (ND_DEPTH_FLOAT);
  g_autofree guint8 *pixels = nd_try_alloc (job.stride * job.area.height, error);
  job.pixels = pixels;
  if (!pixels || !nd_engine_run (engine, &job, error))
    return FALSE;
  patch->transform = *transform;
  *result = g_bytes_new_take (g_steal_pointer (&pixels), job.stride * job.area.height);
  return TRUE;
}

/* Shares what `start` has, and computes the rest of `passes`. */
static NdPatch *
extend (const NdPatch *start, guint passes, NdEngine *engine, const NdMonitor *monitor,
        GError **error)
{
  g_autoptr (NdPatch) patch = g_new (NdPatch, 1);

  *patch = (NdPatch) {
    .recipe = nd_recipe_ref (start->recipe),
    .area = start->area,
    .held = start->held,
    .transform = start->transform,
    .denoised = start->denoised ? g_bytes_ref (start->denoised) : NULL,
    .kept = start->kept ? g_bytes_ref (start->kept) : NULL,
  };
  for (NdPass pass = ND_PASS_DENOISE; pass <= ND_PASS_KEEP; pass++)
    if (passes & pass && !add_pass (patch, engine, pass, monitor, error))
      return NULL;
  return g_steal_pointer (&patch);
}

NdPatch *
nd_patch_new (NdEngine *engine, const NdRecipe *recipe, const NdRect *area,
              const NdMonitor *monitor, GError **error)
{
  const NdTransform *transform = nd_engine_get_transform (engine, recipe, error);
  NdRenderJob job;

  if (!transform || !nd_job_init (&job, recipe, transform, area, monitor, error))
    return NULL;

  const NdPatch empty = { .recipe = (NdRecipe *) recipe,
                          .area = job.area,
                          .held = nd_chain_could_need (&job.chain, &job.area) };
  return extend (&empty, job.chain.passes, engine, monitor, error);
}

NdPatch *
nd_patch_complete (const NdPatch *patch, NdEngine *engine, const NdMonitor *monitor, GError **error)
{
  return extend (patch, BOTH_PASSES, engine, monitor, error);
}

/* Finishes part of what the patch holds, as an engine would. */
static void
finish_part (const NdPatch *patch, guint passes, const NdFinish *finish, const NdRect *part,
             guint8 *pixels, gsize stride)
{
  const NdRect *held = &patch->held;
  const float *result =
      g_bytes_get_data (passes & ND_PASS_DENOISE ? patch->denoised : patch->kept, NULL);
  const float *kept = passes == BOTH_PASSES ? g_bytes_get_data (patch->kept, NULL) : result;

  for (int y = part->y; y < part->y + part->height; y++, pixels += stride)
    {
      const gsize start = 3 * ((gsize) (y - held->y) * held->width + part->x - held->x);
      nd_cpu_finish (finish, result + start, kept + start, part->width, pixels);
    }
}

gboolean
nd_patch_develop (const NdPatch *patch, const NdRecipe *recipe, void *pixels, gsize stride)
{
  const NdChain chain = nd_chain_new (recipe, &patch->transform);
  const guint passes = chain.passes;
  const guint redo = nd_settings_compare (&patch->recipe->settings, &recipe->settings, 0);
  const gboolean has_denoised = patch->denoised && !(redo & ND_REDO_DENOISING);

  if (redo & ND_REDO_NETWORK || patch->recipe->mosaic != recipe->mosaic
      || !nd_recipe_same_maps (patch->recipe, recipe) || (passes & ND_PASS_DENOISE && !has_denoised)
      || (passes & ND_PASS_KEEP && !patch->kept))
    return FALSE;

  if (!nd_rect_holds (&(NdRect) { 0, 0, recipe->framing.width, recipe->framing.height },
                      &patch->area))
    return FALSE;

  const NdRect needed = nd_chain_needs (&chain, &patch->area);
  if (!nd_rect_holds (&patch->held, &needed))
    return FALSE;
  if (!nd_chain_is_staged (&chain))
    {
      finish_part (patch, passes, &chain.first, &needed, pixels, stride);
      return TRUE;
    }

  g_autofree float *memory = g_try_new (float, 3 * (gsize) needed.width * needed.height);
  const NdImage input = nd_image_new (&needed, memory);
  if (!memory)
    return FALSE;
  finish_part (patch, passes, &chain.first, &needed, (guint8 *) memory,
               input.stride * sizeof (float));
  return nd_chain_run (&chain, &input, &patch->area, recipe->settings.threads, pixels, stride,
                       NULL);
}
