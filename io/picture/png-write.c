/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Writes a PNG. libpng compresses on one thread, which takes longer than the network does, so
 * groups of rows are deflated side by side here and joined into one stream. */

#include "base/i18n.h"
#include "base/parallel.h"
#include "io/bands.h"
#include "io/metadata/metadata.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define PIECE_ROWS 16
#define BAND_PIECES 16

enum
{
  TYPE_GREY = 0,
  TYPE_RGB = 2,
  FILTER_SUB = 1,
  FILTER_PAETH = 4,
};

typedef struct
{
  guint8 *data; /* NULL if memory ran out */
  gsize size, plain_size;
  uLong adler;
} Piece;

typedef struct
{
  const NdWriteJob *job;
  gsize row_size;
  int pixel_size;
  uLong adler;

  /* The band in hand */
  const guint8 *pixels;
  gsize stride;
  int rows;
  Piece *pieces;
} Writer;

static gboolean
write_chunk (NdOutput *output, const char *name, const void *data, gsize size, GError **error)
{
  const guint32 length = GUINT32_TO_BE (size);
  const uLong name_crc = crc32 (0, (const Bytef *) name, 4);
  const guint32 crc = GUINT32_TO_BE (size ? crc32 (name_crc, data, size) : name_crc);

  return nd_output_write (output, &length, 4, error) && nd_output_write (output, name, 4, error)
         && nd_output_write (output, data, size, error) && nd_output_write (output, &crc, 4, error);
}

static inline int
paeth (int left, int above, int corner)
{
  const int to_left = abs (above - corner);
  const int to_above = abs (left - corner);
  const int to_corner = abs (left + above - 2 * corner);
  const int other = to_above <= to_corner ? above : corner;

  return to_left <= to_above && to_left <= to_corner ? left : other;
}

/* `above` is NULL for a piece's first row. */
static void
filter_row (const Writer *writer, const guint8 *row, const guint8 *above, guint8 *restrict out)
{
  const gsize step = writer->pixel_size;
  const gsize size = writer->row_size;

  *out++ = above ? FILTER_PAETH : FILTER_SUB;
  for (gsize i = 0; i < step; i++)
    out[i] = row[i] - (above ? above[i] : 0);
  if (above)
    for (gsize i = step; i < size; i++)
      out[i] = row[i] - paeth (row[i - step], above[i], above[i - step]);
  else
    for (gsize i = step; i < size; i++)
      out[i] = row[i] - row[i - step];

  /* The filters treat each byte alone, so samples may become big-endian afterwards. */
  for (gsize i = 0; step % 2 == 0 && i < size; i += 2)
    {
      const guint8 low = out[i];
      out[i] = out[i + 1];
      out[i + 1] = low;
    }
}

static void
deflate_piece (int index, int worker, gpointer data)
{
  const Writer *writer = data;
  const int rows = MIN (PIECE_ROWS, writer->rows - index * PIECE_ROWS);
  Piece *piece = &writer->pieces[index];
  z_stream stream = { 0 };

  piece->plain_size = rows * (writer->row_size + 1);
  g_autofree guint8 *plain = g_try_malloc (piece->plain_size);
  /* A photograph has few repeats for Deflate to find: runs are as small, and much faster. */
  if (!plain || deflateInit2 (&stream, 1, Z_DEFLATED, -MAX_WBITS, 9, Z_RLE) != Z_OK)
    return;

  for (int y = 0; y < rows; y++)
    {
      const guint8 *row = writer->pixels + (index * PIECE_ROWS + y) * writer->stride;
      filter_row (writer, row, y ? row - writer->stride : NULL, plain + y * (writer->row_size + 1));
    }
  piece->adler = adler32 (1, plain, piece->plain_size);

  stream.next_in = plain;
  stream.avail_in = piece->plain_size;
  stream.avail_out = deflateBound (&stream, piece->plain_size) + 16;
  stream.next_out = piece->data = g_try_malloc (stream.avail_out);
  if (deflate (&stream, Z_SYNC_FLUSH) != Z_OK)
    g_clear_pointer (&piece->data, g_free);
  piece->size = stream.total_out;
  deflateEnd (&stream);
}

static gboolean
write_band (const NdRect *rows, const void *pixels, gsize stride, gpointer data, GError **error)
{
  Writer *writer = data;
  const int count = (rows->height + PIECE_ROWS - 1) / PIECE_ROWS;
  g_autofree Piece *pieces = g_new0 (Piece, count);
  gboolean ok = TRUE;

  writer->pixels = pixels;
  writer->stride = stride;
  writer->rows = rows->height;
  writer->pieces = pieces;
  nd_parallel_for (count, writer->job->options.threads, deflate_piece, writer);

  for (int i = 0; i < count; i++)
    {
      if (ok && !pieces[i].data)
        nd_set_no_memory (error, pieces[i].plain_size);
      ok = ok && pieces[i].data
           && write_chunk (writer->job->output, "IDAT", pieces[i].data, pieces[i].size, error);
      writer->adler =
          adler32_combine (writer->adler, pieces[i].adler, (z_off_t) pieces[i].plain_size);
      g_free (pieces[i].data);
    }
  return ok;
}

/* A chunk that starts with a keyword and some zero bytes. */
static gboolean
write_keyed_chunk (NdOutput *output, const char *name, const char *key, int zeros, const void *data,
                   gsize size, GError **error)
{
  g_autoptr (GString) chunk = g_string_new (key);

  g_string_append_len (chunk, "\0\0\0\0\0", zeros);
  g_string_append_len (chunk, data, (gssize) size);
  return write_chunk (output, name, chunk->str, chunk->len, error);
}

static gboolean
write_profile (const NdWriteJob *job, GError **error)
{
  g_autoptr (GBytes) profile = nd_job_get_profile (job);
  if (!profile)
    return TRUE;

  uLongf size = compressBound (g_bytes_get_size (profile));
  g_autofree guint8 *packed = g_malloc (size);
  if (compress (packed, &size, g_bytes_get_data (profile, NULL), g_bytes_get_size (profile))
      != Z_OK)
    {
      nd_set_no_memory (error, size);
      return FALSE;
    }
  return write_keyed_chunk (job->output, "iCCP", "ICC profile", 2, packed, size, error);
}

static gboolean
write_head (const NdWriteJob *job, int width, int height, GError **error)
{
  const guint32 size[] = { GUINT32_TO_BE (width), GUINT32_TO_BE (height) };
  const int planes = nd_job_get_planes (job);
  guint8 header[13] = {
    [8] = nd_job_get_pixel_size (job) / planes * 8, [9] = planes == 1 ? TYPE_GREY : TYPE_RGB
  };
  g_auto (NdMetadata) metadata = { 0 };
  NdOutput *output = job->output;

  memcpy (header, size, sizeof size);
  nd_metadata_collect (&metadata, job, ND_FORMAT_PNG, 0);
  g_autoptr (GByteArray) exif = nd_metadata_to_exif (&metadata);

  return nd_output_write (output, ND_PNG_SIGNATURE, 8, error)
         && write_chunk (output, "IHDR", header, sizeof header, error) && write_profile (job, error)
         && write_chunk (output, "eXIf", exif->data, exif->len, error)
         && (!metadata.xmp
             || write_keyed_chunk (output, "iTXt", "XML:com.adobe.xmp", 5, metadata.xmp,
                                   strlen (metadata.xmp), error));
}

gboolean
nd_write_png (const NdWriteJob *job, GError **error)
{
  const int pixel_size = (int) nd_job_get_pixel_size (job);
  const guint8 zlib_header[] = { 0x78, 0x01 };
  int width;
  int height;

  nd_job_get_picture_size (job, &width, &height);

  Writer writer = { job, (gsize) width * pixel_size, pixel_size, .adler = 1 };
  g_auto (NdBands) bands = { PIECE_ROWS * BAND_PIECES, height, writer.row_size, write_band,
                             &writer };
  if (!write_head (job, width, height, error)
      || !write_chunk (job->output, "IDAT", zlib_header, sizeof zlib_header, error)
      || !nd_job_render_picture (job, nd_bands_take, &bands, error))
    return FALSE;

  /* An empty final block, then the checksum. */
  const guint32 adler = GUINT32_TO_BE (writer.adler);
  guint8 end[6] = { 0x03, 0x00 };
  memcpy (end + 2, &adler, sizeof adler);
  return write_chunk (job->output, "IDAT", end, sizeof end, error)
         && write_chunk (job->output, "IEND", NULL, 0, error);
}
