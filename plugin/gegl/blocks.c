/* SPDX-License-Identifier: GPL-3.0-or-later */
/* An engine with a memory of the blocks that it rendered last. */

#include "plugin/gegl/blocks.h"

#include "plugin/gegl/findings.h"

/* With 512×512 pixels each, they fill a 4K screen and take 220 to 350 MB. */
#define MAX_BLOCKS 40
/* Each holds a whole mosaic. */
#define MAX_STUDIES 3

struct NdBlocks
{
  int references; /* guarded by the lock of `all` */
  char *key;
  NdEngine *engine;
  GMutex lock;
  GQueue recent; /* of Block, the last used first */
};

typedef struct
{
  NdStudy *study;
  NdRect area;
  NdRecipe *recipe; /* of the patch */
  NdPatch *patch;
} Block;

G_LOCK_DEFINE_STATIC (all);
static GList *all;

static void
study_clear (gpointer data)
{
  NdStudy *study = data;

  g_bytes_unref (study->samples);
  g_bytes_unref (study->findings);
  nd_recipe_unref (study->recipe);
}

void
nd_study_unref (NdStudy *study)
{
  g_atomic_rc_box_release_full (study, study_clear);
}

static void
block_free (gpointer data)
{
  Block *block = data;

  nd_study_unref (block->study);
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

gboolean
nd_study_serves (const NdStudy *study, GBytes *findings, const NdSettings *settings)
{
  return g_bytes_equal (study->findings, findings)
         && !(nd_settings_compare (&study->settings, settings, 0) & ND_REDO_ANALYSIS);
}

static NdRecipe *
analyse (NdStudy *study, GError **error)
{
  const gsize stride = study->width * sizeof (float);
  const int height = (int) (g_bytes_get_size (study->samples) / stride);
  g_auto (NdFindings) findings = { 0 };
  g_autoptr (NdMosaic) bare =
      nd_mosaic_new (study->samples, ND_SAMPLE_FLOAT, study->width, height, stride, NULL, error);

  if (!bare || !nd_findings_parse (&findings, g_bytes_get_data (study->findings, NULL), error))
    return NULL;

  g_autoptr (NdMosaic) mosaic =
      nd_findings_apply (&findings, bare, &study->settings, &study->placement, error);
  g_autoptr (NdRecipe) recipe = mosaic ? nd_analyse (mosaic, &study->settings, error) : NULL;
  g_debug ("The mosaic was analysed");
  if (!recipe || !findings.framing.width)
    return g_steal_pointer (&recipe);

  study->placement.width = findings.framing.width;
  study->placement.height = findings.framing.height;
  return nd_recipe_frame (recipe, &findings.framing, error);
}

NdStudy *
nd_blocks_study (NdBlocks *blocks, const NdStudy *wanted, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&blocks->lock);
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  for (GList *link = blocks->recent.head; link; link = link->next)
    {
      NdStudy *study = ((Block *) link->data)->study;

      if (g_hash_table_add (seen, study) && study->width == wanted->width
          && nd_study_serves (study, wanted->findings, &wanted->settings)
          && g_bytes_equal (study->samples, wanted->samples))
        return g_atomic_rc_box_acquire (study);
    }

  NdStudy study = *wanted;
  study.recipe = analyse (&study, error);
  if (!study.recipe)
    return NULL;
  g_bytes_ref (study.samples);
  g_bytes_ref (study.findings);
  return g_atomic_rc_box_dup (sizeof study, &study);
}

/* Takes the block out of the queue, or makes one without a patch. */
static Block *
take_block (NdBlocks *blocks, NdStudy *study, const NdRect *area)
{
  for (GList *link = blocks->recent.head; link; link = link->next)
    {
      Block *block = link->data;
      if (block->study == study && memcmp (&block->area, area, sizeof *area) == 0)
        {
          g_queue_delete_link (&blocks->recent, link);
          return block;
        }
    }

  const Block block = { g_atomic_rc_box_acquire (study), *area, nd_recipe_ref (study->recipe) };
  return g_memdup2 (&block, sizeof block);
}

static void
forget_oldest (NdBlocks *blocks)
{
  g_autoptr (GHashTable) studies = g_hash_table_new (NULL, NULL);
  guint kept = 0;

  for (GList *link = blocks->recent.head; link && kept < MAX_BLOCKS; link = link->next, kept++)
    if (g_hash_table_add (studies, ((Block *) link->data)->study)
        && g_hash_table_size (studies) > MAX_STUDIES)
      break;
  while (blocks->recent.length > kept)
    block_free (g_queue_pop_tail (&blocks->recent));
}

static gboolean
develop (Block *block, NdEngine *engine, const NdDevelop *wanted, void *pixels, GError **error)
{
  const gsize stride = block->area.width * nd_pixel_size (wanted->depth);
  g_autoptr (NdRecipe) recipe = nd_recipe_adjust (block->study->recipe, wanted, error);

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
nd_blocks_render (NdBlocks *blocks, NdStudy *study, const NdRect *area, const NdDevelop *wanted,
                  void *pixels, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&blocks->lock);
  Block *block = take_block (blocks, study, area);

  g_queue_push_head (&blocks->recent, block);
  forget_oldest (blocks);
  return develop (block, blocks->engine, wanted, pixels, error);
}
