/* SPDX-License-Identifier: GPL-3.0-or-later */
/* libtiff on a file in memory, with its messages kept from the terminal. */

#include "io/tiff/open.h"

#include <string.h>

static tmsize_t
on_read (thandle_t handle, void *data, tmsize_t wanted)
{
  NdTiffFile *file = handle;
  const guint64 start = MIN (file->position + file->shift, file->input->size);
  const gsize size = MIN ((guint64) wanted, file->input->size - start);

  memcpy (data, file->input->data + start, size);
  file->position += size;
  return (tmsize_t) size;
}

static tmsize_t
on_write (thandle_t handle, void *data, tmsize_t size)
{
  return -1;
}

static toff_t
on_size (thandle_t handle)
{
  return ((const NdTiffFile *) handle)->input->size;
}

static toff_t
on_seek (thandle_t handle, toff_t offset, int whence)
{
  NdTiffFile *file = handle;

  if (whence != SEEK_SET)
    offset += whence == SEEK_CUR ? file->position : on_size (handle);
  return file->position = offset;
}

static int
on_close (thandle_t handle)
{
  return 0;
}

static int
on_map (thandle_t handle, void **data, toff_t *size)
{
  *data = (void *) ((const NdTiffFile *) handle)->input->data;
  *size = on_size (handle);
  return 1;
}

static void
on_unmap (thandle_t handle, void *data, toff_t size)
{
}

G_GNUC_PRINTF (4, 0)
static int
on_error (TIFF *tiff, void *data, const char *module, const char *format, va_list arguments)
{
  NdTiffFile *file = data;

  g_free (file->problem);
  file->problem = g_strdup_vprintf (format, arguments);
  return 1;
}

G_GNUC_PRINTF (4, 0)
static int
on_warning (TIFF *tiff, void *data, const char *module, const char *format, va_list arguments)
{
  const NdTiffFile *file = data;

  return file->heeds_warnings ? on_error (tiff, data, module, format, arguments) : 1;
}

gboolean
nd_tiff_open (NdTiffFile *file, const NdInput *input, gboolean mapped, GError **error)
{
  TIFFOpenOptions *options = TIFFOpenOptionsAlloc ();

  *file = (NdTiffFile) { .input = input };
  TIFFOpenOptionsSetErrorHandlerExtR (options, on_error, file);
  TIFFOpenOptionsSetWarningHandlerExtR (options, on_warning, file);
  /* Some codecs allocate a whole strip, whatever the header claims. */
  TIFFOpenOptionsSetMaxSingleMemAlloc (options, (tmsize_t) nd_likely_size (input));
  file->tiff = TIFFClientOpenExt ("TIFF", mapped ? "r" : "rm", file, on_read, on_write, on_seek,
                                  on_close, on_size, on_map, on_unmap, options);
  TIFFOpenOptionsFree (options);
  if (!file->tiff)
    nd_set_damaged (error, file->problem);
  return file->tiff != NULL;
}

void
nd_tiff_close (NdTiffFile *file)
{
  g_clear_pointer (&file->tiff, TIFFClose);
  g_clear_pointer (&file->problem, g_free);
}
