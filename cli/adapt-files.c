/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads the photographs and dark frames that `adapt` learns from, several at a time. */

#include "cli/adapt.h"

#include "base/i18n.h"
#include "base/parallel.h"
#include "base/platform.h"
#include "cli/console.h"
#include "develop/inputs.h"
#include "io/map.h"

#define MOST_READERS 8 /* each holds a whole picture */
#define MOST_MEMORY ((guint64) 4 << 30)
#define HELD_OUT_FILES 10 /* one in so many */
#define HIGHEST_CLEAN_ISO 800

typedef struct
{
  GPtrArray *crops;
  NdLevel *level; /* of a dark frame */
  gboolean noisy;
} Yield;

typedef struct
{
  const NdAdaptation *run;
  gboolean darks;
  GPtrArray *items;
  Yield *yields;
  guint most; /* crops from a file */
  GThread *main_thread;
} Reading;

static void
read_dark (const Reading *reading, NdItem *item, Yield *yield)
{
  const NdSimulatedCamera *camera = reading->run->camera;
  g_autoptr (NdSource) source =
      nd_item_read (item, &reading->run->options->request.layout, 1, &item->error);

  yield->level = source ? nd_camera_find_level (camera, source, &item->error) : NULL;
  if (yield->level)
    yield->crops =
        nd_camera_cut_dark (camera, yield->level, source->mosaic, reading->most, &item->error);
}

/* `item` has failed as a mosaic, which stands unless it is a photograph. */
static GPtrArray *
read_photo (NdItem *item, guint most)
{
  g_autoptr (GBytes) file = nd_map_file (item->path, NULL);
  GError *error = NULL;
  GPtrArray *crops = NULL;
  NdPhoto photo;

  if (file && nd_photo_read (file, &photo, &error))
    {
      crops = nd_truth_from_photo (&photo, most, &error);
      nd_samples_clear (&photo.samples);
    }
  if (crops || error)
    {
      g_error_free (item->error);
      item->error = error;
    }
  return crops;
}

static void
read_picture (const Reading *reading, NdItem *item, Yield *yield)
{
  const NdOptions *options = reading->run->options;
  g_autoptr (NdSource) source = nd_item_read (item, &options->request.layout, 1, &item->error);
  NdSettings settings;

  if (g_error_matches (item->error, ND_ERROR, ND_ERROR_UNSUPPORTED))
    yield->crops = read_photo (item, reading->most);
  else if (source
           && nd_request_get_settings (&options->request, source->kind, &settings, &item->error))
    {
      settings.threads = 1;
      yield->noisy = source->iso > HIGHEST_CLEAN_ISO;
      yield->crops = nd_truth_from_mosaic (source->mosaic, &settings, reading->most, &item->error);
    }
}

static void
read_one (int index, int worker, gpointer data)
{
  const Reading *reading = data;
  NdItem *item = reading->items->pdata[index];

  if (g_thread_self () == reading->main_thread)
    nd_console_progress (_ ("Reading"), (double) index / reading->items->len);
  if (!item->error)
    (reading->darks ? read_dark : read_picture) (reading, item, &reading->yields[index]);
}

/* The crops of each file that a quarter of the free memory allows. Dark frames get a part of that.
 */
static guint
choose_quota (const Reading *reading)
{
  const guint64 spare = nd_platform_free_memory () / 4;
  const guint64 memory = spare > 0 ? MIN (spare, MOST_MEMORY) : MOST_MEMORY / 4;

  return memory / (reading->darks ? 4 * sizeof (NdDark) : sizeof (NdTruth)) / reading->items->len;
}

/* Returns how many of the files were used, or -1. */
static int
read_all (NdAdaptation *run, const char *const *paths, gboolean darks, GError **error)
{
  for (const char *const *path = paths; *path; path++)
    if (nd_is_pipe (*path))
      {
        nd_usage_error (error, _ ("adapt reads files and folders, not pipes"));
        return -1;
      }

  g_autoptr (NdInputs) inputs =
      (darks ? nd_inputs_new : nd_inputs_new_with_photos) (paths, &run->options->request, error);
  if (!inputs)
    return -1;

  g_autofree Yield *yields = g_new0 (Yield, inputs->items->len);
  Reading reading = { run, darks, inputs->items, yields, .main_thread = g_thread_self () };
  int used = 0;

  reading.most = choose_quota (&reading);
  nd_parallel_for ((int) inputs->items->len,
                   MIN (nd_thread_count (run->tuning.threads), MOST_READERS), read_one, &reading);
  for (guint i = 0; i < inputs->items->len; i++)
    {
      const NdItem *item = inputs->items->pdata[i];
      g_autofree char *name = nd_item_get_name (item);
      GPtrArray *pictures =
          used % HELD_OUT_FILES ? run->simulator.training : run->simulator.held_out;

      if (item->error)
        nd_console_error (name, item->error->message);
      run->failures += item->error != NULL;
      if (!yields[i].crops)
        continue;
      if (yields[i].noisy)
        nd_console_note (name,
                         _ ("a raw's own noise is learnt as detail, so low ISOs serve better"));
      g_ptr_array_extend_and_steal (darks ? yields[i].level->darks : pictures, yields[i].crops);
      used++;
    }
  return used;
}

gboolean
nd_adapt_read_files (NdAdaptation *run, GError **error)
{
  const char *const darks[] = { g_hash_table_lookup (run->options->flags, "darks"), NULL };
  const int frames = darks[0] ? read_all (run, darks, TRUE, error) : 0;

  if (darks[0] && frames == 0)
    g_set_error_literal (error, ND_ERROR, ND_ERROR_INPUT,
                         _ ("none of the dark frames can be used"));
  if (darks[0] && frames <= 0)
    return FALSE;

  const int pictures = read_all (run, (const char **) run->options->arguments + 1, FALSE, error);
  if (pictures == 0 || pictures == 1)
    g_set_error_literal (error, ND_ERROR, ND_ERROR_INPUT,
                         _ ("adapt needs at least two usable pictures, since one is held out"));
  if (pictures < 2)
    return FALSE;
  nd_console_say (NULL, _ ("pictures: %d, of which held out: %d; dark frames: %d"), pictures,
                  (pictures + HELD_OUT_FILES - 1) / HELD_OUT_FILES, frames);
  return TRUE;
}
