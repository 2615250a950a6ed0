/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads a master, which is the mean of the frames that are given for it. */

#include "develop/calibration/average.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "develop/calibration/frame.h"
#include "develop/inputs.h"

static NdSource *
read_frame (const NdRequest *request, NdItem *item, GError **error)
{
  NdSource *source =
      item->error ? NULL : nd_item_read (item, &request->layout, request->engine.threads, error);

  if (item->error)
    g_propagate_error (error, g_steal_pointer (&item->error));
  if (!source)
    nd_name_error (error, item->path);
  return source;
}

/* Moves the mean of `count` - 1 frames, which is laid out as the first, to that of `count`. */
static gboolean
add_frame (const NdMaster *first, const NdSource *source, guint count, float *mean,
           GPtrArray *notes, GError **error)
{
  g_auto (NdMaster) frame = { 0 };
  g_autofree float *row = g_new (float, first->width);
  NdMatch match;

  nd_master_init (&frame, source);
  if (!nd_master_match (&frame, first, &match, error))
    {
      nd_name_error (error, first->name);
      return FALSE;
    }
  /* One line is enough, as the rest would be much alike. */
  if (notes->len == 0)
    nd_doubt_peer (&frame, first, notes);
  for (int y = 0; y < first->height; y++, mean += first->width)
    {
      nd_master_read_row (&frame, &match, y, row);
      for (int x = 0; x < first->width; x++)
        mean[x] += (row[x] - mean[x]) / (float) count;
    }
  return TRUE;
}

static gboolean
average (const NdRequest *request, const GPtrArray *items, NdSource *master, GError **error)
{
  g_auto (NdMaster) first = { 0 };
  g_autoptr (GPtrArray) doubts = g_ptr_array_new_with_free_func (g_free);

  nd_master_init (&first, master);
  const gsize stride = first.width * sizeof (float);
  float *mean = nd_try_alloc (stride * first.height, error);
  if (!mean)
    return FALSE;
  g_autoptr (GBytes) samples = g_bytes_new_take (mean, stride * first.height);

  for (int y = 0; y < first.height; y++)
    nd_read_float_row (first.mosaic, y, mean + (gsize) y * first.width);
  for (guint i = 1; i < items->len; i++)
    {
      g_autoptr (NdSource) source = read_frame (request, items->pdata[i], error);
      if (!source || !add_frame (&first, source, i + 1, mean, doubts, error))
        return FALSE;
    }

  g_ptr_array_extend_and_steal (master->notes, g_steal_pointer (&doubts));
  nd_mosaic_unref (master->mosaic);
  master->mosaic = nd_mosaic_new (samples, ND_SAMPLE_FLOAT, first.width, first.height, stride,
                                  nd_mosaic_get_sensor (first.mosaic), error);
  return master->mosaic != NULL;
}

NdSource *
nd_read_master (const NdRequest *request, const char *paths, GPtrArray *files, GError **error)
{
  g_auto (GStrv) list = g_strsplit (paths, ND_MASTER_SEPARATOR, -1);
  NdRequest shallow = *request;

  for (char **path = list; *path; path++)
    if (nd_is_pipe (*path))
      {
        nd_usage_error (error, _ ("a master is a file or a folder, not a pipe"));
        nd_name_error (error, *path);
        return NULL;
      }

  /* Subfolders tend to hold the frames for other exposures. */
  shallow.recursive = FALSE;
  g_autoptr (NdInputs) inputs =
      nd_inputs_new (*list ? (const char **) list : (const char *[]) { "", NULL }, &shallow, error);
  g_autoptr (NdSource) master =
      inputs ? read_frame (request, inputs->items->pdata[0], error) : NULL;
  if (!master || (inputs->items->len > 1 && !average (request, inputs->items, master, error)))
    return NULL;

  for (guint i = 0; i < inputs->items->len; i++)
    {
      const NdItem *item = inputs->items->pdata[i];
      if (item->number <= 1)
        g_ptr_array_add (files, g_strdup (item->path));
    }
  g_free (master->path);
  master->path = g_strdup (list[0]);
  return g_steal_pointer (&master);
}
