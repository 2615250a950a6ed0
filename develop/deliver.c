/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Renders a prepared frame into its file, or to standard output. */

#include "develop/deliver.h"

#include "base/error.h"
#include "base/i18n.h"
#include "io/format.h"
#include "io/map.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

static gboolean
write_file (const NdDelivery *d, const char *path, GError **error)
{
  return nd_write (path, nd_request_get_format (d->request, d->item->kind), d->engine,
                   d->prepared->recipe, d->prepared->source, &d->write, &d->monitor, error);
}

/* The formats' writers need to seek. */
static GBytes *
encode (const NdDelivery *delivery, GError **error)
{
  g_autofree char *folder = g_dir_make_tmp ("neural-demosaic-XXXXXX", error);

  if (!folder)
    return NULL;

  g_autofree char *path = g_build_filename (folder, "result", NULL);
  GBytes *result = write_file (delivery, path, error) ? nd_map_file (path, error) : NULL;
  g_remove (path);
  g_rmdir (folder);
  return result;
}

typedef struct
{
  guint8 *pixels;
  gsize row_size;
} Picture;

static gboolean
keep_rows (const NdRect *rows, const void *pixels, gsize stride, gpointer data, GError **error)
{
  const Picture *picture = data;

  for (int y = 0; y < rows->height; y++)
    memcpy (picture->pixels + (rows->y + y) * picture->row_size,
            (const guint8 *) pixels + y * stride, picture->row_size);
  return TRUE;
}

static GBytes *
render_bare (const NdDelivery *d, GError **error)
{
  const NdWriteJob job = {
    .engine = d->engine,
    .recipe = d->prepared->recipe,
    .source = d->prepared->source,
    .monitor = &d->monitor,
    .options = { .part = d->write.part, .long_side = d->write.long_side },
  };
  int width, height;

  nd_job_get_picture_size (&job, &width, &height);
  Picture picture = { .row_size = width * nd_job_get_pixel_size (&job) };
  picture.pixels = nd_try_alloc (picture.row_size * height, error);
  if (!picture.pixels)
    return NULL;

  g_autoptr (GBytes) result = g_bytes_new_take (picture.pixels, picture.row_size * height);
  if (!nd_job_render_picture (&job, keep_rows, &picture, error))
    return NULL;
  return g_steal_pointer (&result);
}

gboolean
nd_deliver (const NdDelivery *delivery, GBytes **result, GError **error)
{
  const NdRequest *request = delivery->request;

  if (request->to_stdout)
    {
      *result = request->has_format ? encode (delivery, error) : render_bare (delivery, error);
      return *result != NULL;
    }

  /* Made only now, so that a run which fails leaves nothing behind. */
  g_autofree char *folder = g_path_get_dirname (delivery->item->output);
  if (request->output && !request->to_file && g_mkdir_with_parents (folder, 0777) != 0)
    {
      g_set_error (error, ND_ERROR, ND_ERROR_OUTPUT, _ ("cannot make this folder: %s"),
                   g_strerror (errno));
      nd_name_error (error, folder);
      return FALSE;
    }
  return write_file (delivery, delivery->item->output, error);
}
