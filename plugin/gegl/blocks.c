/* SPDX-License-Identifier: GPL-3.0-or-later */
/* An engine with a memory of the blocks that it rendered last. */

#include "plugin/gegl/blocks.h"

#include "base/rect.h"

/* With 512×512 pixels each, they fill a 4K screen and take 220 to 350 MB. */
#define MAX_BLOCKS 40

struct NdBlocks
{
  int references; /* guarded by the lock of `all` */
  char *key;
  NdEngine *engine;
  int margin;
  GMutex lock;
  GQueue recent; /* of Block, the last used first */
};

typedef struct
{
  GBytes *samples;
  NdRect area;
  NdSettings asked; /* of the analysis */
  NdRecipe *recipe;
  NdPatch *patch;
} Block;

G_LOCK_DEFINE_STATIC (all);
static GList *all;

static void
block_free (gpointer data)
{
  Block *block = data;

  g_bytes_unref (block->samples);
  g_clear_pointer (&block->patch, nd_patch_free);
  g_clear_pointer (&block->recipe, nd_recipe_unref);
  g_free (block);
}

static int
compare_key (gconstpointer blocks, gconstpointer key)
{
  return strcmp (((const NdBlocks *) blocks)->key, key);
}

static NdBlocks *
blocks_new (const char *device, const char *model, const char *key, GError **error)
{
  NdEngine *engine = nd_engine_new (&(NdEngineOptions) { .device = device, .model = model }, error);
  if (!engine)
    return NULL;

  NdBlocks *blocks = g_new0 (NdBlocks, 1);
  blocks->key = g_strdup (key);
  blocks->engine = engine;
  blocks->margin = nd_round_up (nd_engine_get_margin (engine), ND_GRID);
  g_mutex_init (&blocks->lock);
  all = g_list_prepend (all, blocks);
  return blocks;
}

NdBlocks *
nd_blocks_get (const char *device, const char *model, GError **error)
{
  g_autofree char *key = g_strconcat (device, "\n", model, NULL);

  G_LOCK (all);
  const GList *known = g_list_find_custom (all, key, compare_key);
  NdBlocks *blocks = known ? known->data : blocks_new (device, model, key, error);
  if (blocks)
    blocks->references++;
  G_UNLOCK (all);
  return blocks;
}

NdBlocks *
nd_blocks_ref (NdBlocks *blocks)
{
  G_LOCK (all);
  blocks->references++;
  G_UNLOCK (all);
  return blocks;
}

void
nd_blocks_unref (NdBlocks *blocks)
{
  G_LOCK (all);
  if (--blocks->references == 0)
    {
      all = g_list_remove (all, blocks);
      g_queue_clear_full (&blocks->recent, block_free);
      nd_engine_free (blocks->engine);
      g_mutex_clear (&blocks->lock);
      g_free (blocks->key);
      g_free (blocks);
    }
  G_UNLOCK (all);
}

int
nd_blocks_get_margin (const NdBlocks *blocks)
{
  return blocks->margin;
}

/* Takes the block out of the queue, or makes one without a patch. */
static Block *
take_block (NdBlocks *blocks, GBytes *samples, int width, const NdRect *area,
            const NdSettings *settings, GError **error)
{
  for (GList *link = blocks->recent.head; link; link = link->next)
    {
      Block *block = link->data;
      if (memcmp (&block->area, area, sizeof *area) == 0
          && nd_mosaic_get_width (nd_recipe_get_mosaic (block->recipe)) == width
          && g_bytes_equal (block->samples, samples)
          && !(nd_settings_compare (&block->asked, settings, 0) & ND_REDO_ANALYSIS))
        {
          g_queue_delete_link (&blocks->recent, link);
          return block;
        }
    }

  const gsize stride = width * sizeof (float);
  const int height = (int) (g_bytes_get_size (samples) / stride);
  g_autoptr (NdMosaic) mosaic =
      nd_mosaic_new (samples, ND_SAMPLE_FLOAT, width, height, stride, NULL, error);
  NdRecipe *recipe = mosaic ? nd_analyse (mosaic, settings, error) : NULL;
  if (!recipe)
    return NULL;

  const Block block = { g_bytes_ref (samples), *area, *settings, recipe, NULL };
  return g_memdup2 (&block, sizeof block);
}

static gboolean
develop (Block *block, NdEngine *engine, const NdDevelop *wanted, void *pixels, GError **error)
{
  const gsize stride = block->area.width * nd_pixel_size (wanted->depth);
  g_autoptr (NdRecipe) recipe = nd_recipe_adjust (block->recipe, wanted, error);

  if (!recipe)
    return FALSE;
  if (block->patch && nd_patch_develop (block->patch, recipe, pixels, stride))
    return TRUE;

  /* A patch that is still good may lack a pass. */
  const guint redo = nd_settings_compare (nd_recipe_get_settings (block->recipe),
                                          nd_recipe_get_settings (recipe), 0);
  NdPatch *patch = block->patch && !redo ? nd_patch_complete (block->patch, engine, NULL, error)
                                         : nd_patch_new (engine, recipe, &block->area, NULL, error);
  if (!patch)
    return FALSE;

  g_debug ("The network ran on %d x %d pixels", block->area.width, block->area.height);
  g_clear_pointer (&block->patch, nd_patch_free);
  nd_recipe_unref (block->recipe);
  block->patch = patch;
  block->recipe = g_steal_pointer (&recipe);
  return nd_patch_develop (patch, block->recipe, pixels, stride);
}

gboolean
nd_blocks_render (NdBlocks *blocks, GBytes *samples, int width, const NdRect *area,
                  const NdSettings *settings, void *pixels, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&blocks->lock);
  Block *block = take_block (blocks, samples, width, area, settings, error);

  if (!block)
    return FALSE;
  g_queue_push_head (&blocks->recent, block);
  if (blocks->recent.length > MAX_BLOCKS)
    block_free (g_queue_pop_tail (&blocks->recent));
  return develop (block, blocks->engine, &settings->develop, pixels, error);
}
