/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Lists the stages, plans their rectangles from the last to the first, and runs them. */

#include "core/stages/chain.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/rect.h"
#include "core/recipe.h"
#include "core/render/parameters.h"
#include "core/sensor/mosaic.h"
#include "core/stages/detail.h"
#include "core/stages/frame.h"
#include "cpu/cpu.h"
#include "net/stages/dither.h"

/* A block goes through all the stages while it is in the cache. */
#define BLOCK 256
#define BEFORE_STAGES (ND_FINISH_DECODE | ND_FINISH_MIX)

static const NdStage *const all_stages[] = { &nd_flux_stage, &nd_detail_stage, &nd_frame_stage };
G_STATIC_ASSERT (G_N_ELEMENTS (all_stages) <= ND_MAX_STAGES);

int
nd_chain_reach (void)
{
  int reach = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (all_stages); i++)
    reach += all_stages[i]->reach;
  return reach;
}

static void
split_finish (NdChain *chain)
{
  const NdFinish whole = chain->first;

  /* With both passes, the finish of an sRGB-encoded mosaic goes through linear light. */
  chain->last = nd_recipe_finish (chain->recipe, ND_PASS_DENOISE | ND_PASS_KEEP);
  chain->first = nd_finish_untouched ();
  chain->first.stages = (chain->last.stages & ND_FINISH_DECODE) | (whole.stages & ND_FINISH_MIX);
  chain->first.keep = whole.keep;
  chain->last.stages &= ~BEFORE_STAGES;
}

NdChain
nd_chain_new (const NdRecipe *recipe, const NdTransform *transform)
{
  const NdBlend blend = nd_recipe_blend (recipe, transform);
  NdChain chain = { recipe, transform, blend.passes,
                    .first = nd_recipe_finish (recipe, blend.passes) };

  chain.first.keep = (float) blend.kept;
  for (gsize i = 0; i < G_N_ELEMENTS (all_stages); i++)
    if (all_stages[i]->applies (recipe, transform))
      chain.stages[chain.count++] = all_stages[i];
  if (!nd_recipe_is_framed (recipe))
    {
      chain.x = recipe->framing.crop.x;
      chain.y = recipe->framing.crop.y;
    }
  chain.dither = recipe->settings.develop.dither && chain.first.depth == ND_DEPTH_8;
  if (nd_chain_is_staged (&chain))
    split_finish (&chain);
  return chain;
}

/* rects[i] is the input of stage i, and the one after them the last one's output. Returns the
 * floats that the largest of them, and the largest scratch, take. */
static gsize
plan (const NdChain *chain, const NdRect *area, NdRect rects[ND_MAX_STAGES + 1])
{
  const NdRect whole = { 0, 0, chain->recipe->mosaic->width, chain->recipe->mosaic->height };
  gsize most = 3 * (gsize) area->width * area->height;

  rects[chain->count] =
      (NdRect) { area->x + chain->x, area->y + chain->y, area->width, area->height };
  for (int i = chain->count - 1; i >= 0; i--)
    {
      const NdRect needed = chain->stages[i]->needs (chain->recipe, &rects[i + 1]);

      rects[i] = nd_rect_intersect (&needed, &whole);
      most = MAX (most, (gsize) needed.width * needed.height * MAX (chain->stages[i]->scratch, 3));
    }
  return most;
}

NdRect
nd_chain_needs (const NdChain *chain, const NdRect *area)
{
  NdRect rects[ND_MAX_STAGES + 1];

  plan (chain, area, rects);
  return rects[0];
}

NdRect
nd_chain_could_need (const NdChain *chain, const NdRect *area)
{
  NdChain full = *chain;

  full.count = 0;
  for (gsize i = 0; i < G_N_ELEMENTS (all_stages); i++)
    if (all_stages[i] != &nd_frame_stage || nd_recipe_is_framed (chain->recipe))
      full.stages[full.count++] = all_stages[i];
  return nd_chain_needs (&full, area);
}

gboolean
nd_chain_suits_engines (const NdChain *chain)
{
  for (int i = 0; i < chain->count; i++)
    if (chain->stages[i] != &nd_detail_stage && chain->stages[i] != &nd_frame_stage)
      return FALSE;
  return TRUE;
}

NdTileStages
nd_chain_describe (const NdChain *chain, const NdRect *area)
{
  NdRect rects[ND_MAX_STAGES + 1];
  NdTileStages stages = {
    .detail = nd_recipe_detail (chain->recipe, chain->transform),
    .framed = nd_recipe_is_framed (chain->recipe),
    .output = *area,
    .finish = chain->last,
    .dither = chain->dither,
  };

  plan (chain, area, rects);
  stages.input = rects[0];
  stages.detailed = rects[stages.detail.steps ? 1 : 0];
  stages.warp = nd_recipe_warp (chain->recipe, &stages.moves);
  return stages;
}

typedef struct
{
  float *memory; /* two images and the scratch, of `size` floats each */
  gsize size;
  GError *error;
} Worker;

typedef struct
{
  const NdChain *chain;
  const NdImage *input;
  const NdRect *area;
  guint8 *pixels;
  gsize stride;
  Worker *workers;
} Blocks;

/* Of at most BLOCK pixels, from x, y of the picture. */
static void
finish_row (const NdChain *chain, const float *rgb, int x, int y, int count, guint8 *pixels)
{
  NdFinish finish = chain->last;
  float exact[3 * BLOCK];

  if (chain->dither)
    finish.depth = ND_DEPTH_FLOAT;
  nd_cpu_finish (&finish, rgb, rgb, count, chain->dither ? (void *) exact : pixels);
  for (gsize i = 0; chain->dither && i < (gsize) count; i++)
    for (gsize c = 0; c < 3; c++)
      pixels[3 * i + c] = nd_dither (exact[3 * i + c], x + (int) i, y);
}

static void
run_block (int index, int worker_index, gpointer data)
{
  const Blocks *blocks = data;
  const NdChain *chain = blocks->chain;
  const NdRect *area = blocks->area;
  const int across = nd_divide_up (area->width, BLOCK);
  const NdRect full = { area->x + index % across * BLOCK, area->y + index / across * BLOCK, BLOCK,
                        BLOCK };
  const NdRect block = nd_rect_intersect (&full, area);
  Worker *worker = &blocks->workers[worker_index];
  NdRect rects[ND_MAX_STAGES + 1];
  const gsize size = plan (chain, &block, rects);

  if (!worker->error && size > worker->size)
    {
      g_free (worker->memory);
      worker->memory = nd_try_alloc (3 * size * sizeof (float), &worker->error);
      worker->size = size;
    }
  if (worker->error)
    return;

  NdImage image = nd_image_part (blocks->input, &rects[0]);
  for (int i = 0; i < chain->count; i++)
    {
      const NdImage output = nd_image_new (&rects[i + 1], worker->memory + i % 2 * size);

      image.transform = chain->transform;
      if (!chain->stages[i]->run (chain->recipe, &image, &output, worker->memory + 2 * size,
                                  &worker->error))
        return;
      image = output;
    }

  guint8 *target = blocks->pixels + (block.y - area->y) * blocks->stride
                   + (block.x - area->x) * nd_pixel_size (chain->last.depth);
  for (int y = 0; y < block.height; y++)
    finish_row (chain, image.rgb + y * image.stride, block.x, block.y + y, block.width,
                target + y * blocks->stride);
}

gboolean
nd_chain_run (const NdChain *chain, const NdImage *input, const NdRect *area, int threads,
              void *pixels, gsize stride, GError **error)
{
  const int count = nd_divide_up (area->width, BLOCK) * nd_divide_up (area->height, BLOCK);
  const int n_workers = MIN (nd_thread_count (threads), count);
  g_autofree Worker *workers = g_new0 (Worker, n_workers);
  Blocks blocks = { chain, input, area, pixels, stride, workers };
  gboolean done = TRUE;

  nd_parallel_for (count, n_workers, run_block, &blocks);
  for (int i = 0; i < n_workers; i++)
    {
      g_free (workers[i].memory);
      if (workers[i].error)
        {
          g_propagate_error (done ? error : NULL, workers[i].error);
          done = FALSE;
        }
    }
  return done;
}
