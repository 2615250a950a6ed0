/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Unpacks the gzip that archives wrap around a whole FITS file. */

#include "base/i18n.h"
#include "io/fits/fits.h"

#include <string.h>

#define ZLIB_CONST
#include <zlib.h>

#define GZIP_ONLY (MAX_WBITS + 16)
#define STEP (1U << 30)
#define HEAD_SIZE ND_FITS_BLOCK
/* The largest mosaic, in doubles, with room for headers. */
#define MAX_SIZE ((gsize) ND_MAX_PIXELS * 9)

gboolean
nd_is_gzip (const guint8 *data, gsize size)
{
  return size >= 3 && memcmp (data, "\x1f\x8b\x08", 3) == 0;
}

/* Fills `out` up to `room` bytes. Z_STREAM_END once the last member has ended. */
static int
fill (z_stream *stream, const guint8 *end, guint8 *out, gsize *filled, gsize room)
{
  int code = Z_OK;

  while (code == Z_OK && *filled < room)
    {
      stream->avail_in = MIN ((gsize) (end - stream->next_in), STEP);
      stream->avail_out = MIN (room - *filled, STEP);
      stream->next_out = out + *filled;
      code = inflate (stream, Z_NO_FLUSH);
      *filled = stream->next_out - out;
      if (code == Z_STREAM_END && nd_is_gzip (stream->next_in, end - stream->next_in))
        code = inflateReset (stream);
    }
  return code;
}

GBytes *
nd_fits_peek (const guint8 *data, gsize size)
{
  z_stream stream = { .next_in = data };
  guint8 head[HEAD_SIZE];
  gsize filled = 0;

  if (!nd_is_gzip (data, size))
    return nd_is_fits (data, size) ? g_bytes_new_static (data, size) : NULL;
  if (inflateInit2 (&stream, GZIP_ONLY) == Z_OK)
    fill (&stream, data + size, head, &filled, sizeof head);
  inflateEnd (&stream);
  return nd_is_fits (head, filled) ? g_bytes_new (head, filled) : NULL;
}

/* The memory grows with what comes out, since the length in the file's trailer may lie. */
static GBytes *
unpack (const NdInput *input, GError **error)
{
  z_stream stream = { .next_in = input->data };
  g_autofree guint8 *out = NULL;
  gsize filled = 0;
  int code = inflateInit2 (&stream, GZIP_ONLY);

  while (code == Z_OK)
    {
      const gsize room = MIN (MAX (2 * filled, 3 * input->size), MAX_SIZE);
      guint8 *larger = room > filled ? g_try_realloc (out, room) : NULL;

      out = larger ? larger : out;
      code = larger ? fill (&stream, input->data + input->size, out, &filled, room) : Z_MEM_ERROR;
    }
  if (code == Z_MEM_ERROR)
    g_set_error_literal (error, ND_ERROR, ND_ERROR_MEMORY,
                         _ ("there is not enough memory to unpack the file. Run gunzip first."));
  else if (code != Z_STREAM_END)
    nd_set_damaged (error, stream.msg);
  inflateEnd (&stream);
  return code == Z_STREAM_END ? g_bytes_new_take (g_steal_pointer (&out), filled) : NULL;
}

NdSource *
nd_read_gzip (const NdInput *input, GError **error)
{
  g_autoptr (GBytes) head = nd_fits_peek (input->data, input->size);
  NdInput inner = *input;

  if (!head)
    {
      g_set_error_literal (error, ND_ERROR, ND_ERROR_UNSUPPORTED,
                           _ ("this file is compressed with gzip. Unpack it first."));
      return NULL;
    }

  g_autoptr (GBytes) content = unpack (input, error);
  if (!content)
    return NULL;
  inner.data = g_bytes_get_data (content, &inner.size);
  inner.packed = TRUE;
  return nd_read_fits (&inner, error);
}
