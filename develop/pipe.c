/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads standard input or another pipe. */

#include "develop/pipe.h"

#include "base/i18n.h"
#include "develop/request.h"
#include "io/fits/fits.h"

#include <errno.h>
#include <glib/gstdio.h>

#define CHUNK_SIZE (1 << 20)
#define MAX_FILE_SIZE ((gint64) 1 << 32)

struct NdPipe
{
  char *path;
  NdDumpLayout layout;
  FILE *file;
  int count;
  gboolean ended;
};

gboolean
nd_is_pipe (const char *path)
{
  return g_str_equal (path, ND_STANDARD_STREAM)
         || (g_file_test (path, G_FILE_TEST_EXISTS) && !g_file_test (path, G_FILE_TEST_IS_DIR)
             && !g_file_test (path, G_FILE_TEST_IS_REGULAR));
}

NdPipe *
nd_pipe_new (const char *path, const NdDumpLayout *layout)
{
  NdPipe *pipe = g_new (NdPipe, 1);

  *pipe = (NdPipe) { .path = g_strdup (path), .layout = *layout };
  return pipe;
}

void
nd_pipe_free (NdPipe *pipe)
{
  if (pipe->file && pipe->file != stdin)
    fclose (pipe->file);
  g_free (pipe->path);
  g_free (pipe);
}

gboolean
nd_pipe_has_ended (const NdPipe *pipe)
{
  return pipe->ended;
}

/* It grows with what arrives, so that a wrong --size allocates nothing. Sets errno on failure. */
static GBytes *
read_up_to (FILE *file, gsize size)
{
  g_autofree guint8 *data = NULL;
  gsize filled = 0;

  while (filled < size && !feof (file))
    {
      const gsize room = MIN (MAX (2 * filled, CHUNK_SIZE), size);
      guint8 *larger = g_try_realloc (data, room);
      if (!larger)
        return NULL;
      data = larger;
      filled += fread (data + filled, 1, room - filled, file);
      if (ferror (file))
        return NULL;
    }
  return g_bytes_new_take (g_steal_pointer (&data), filled);
}

static GBytes *
read_bytes (NdPipe *pipe)
{
  const NdDumpLayout *layout = &pipe->layout;

  if (!pipe->file)
    pipe->file = g_str_equal (pipe->path, ND_STANDARD_STREAM) ? stdin : g_fopen (pipe->path, "rb");
  if (!pipe->file)
    return NULL;
  if (!layout->width)
    return read_up_to (pipe->file, MAX_FILE_SIZE);

  /* Padding is skipped before the next frame, so that no frame waits for it. */
  gint64 gap =
      pipe->count ? nd_dump_frame_step (layout) - nd_dump_frame_size (layout) : layout->offset;
  while (gap > 0 && getc (pipe->file) != EOF)
    gap--;
  return read_up_to (pipe->file, nd_dump_frame_size (layout));
}

NdItem *
nd_pipe_next (NdPipe *pipe)
{
  const NdDumpLayout *layout = &pipe->layout;

  if (pipe->ended)
    return NULL;

  g_autoptr (NdItem) item = nd_item_new (pipe->path);
  item->bytes = read_bytes (pipe);
  const int cause = errno;
  gsize size = 0;
  const guint8 *data = item->bytes ? g_bytes_get_data (item->bytes, &size) : NULL;

  pipe->count++;
  pipe->ended = !layout->width || size == 0 || pipe->count == layout->frames;
  if (item->bytes && size == 0 && pipe->count > 1)
    return NULL;

  if (size == 0)
    nd_item_fail (item, item->bytes ? _ ("it is empty") : g_strerror (cause));
  else if (layout->width)
    {
      item->kind = ND_SOURCE_DUMP;
      item->number = layout->frames == 1 ? 0 : pipe->count;
      item->pixels = (gint64) layout->width * layout->height;
    }
  else if (nd_is_fits (data, size))
    item->kind = ND_SOURCE_FITS;
  return g_steal_pointer (&item);
}
