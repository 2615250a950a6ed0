/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads PGM and PPM, binary and plain. */

#include "base/i18n.h"
#include "io/format.h"

#include <string.h>

typedef struct
{
  const guint8 *at, *end;
} Cursor;

static void
skip_comment (Cursor *cursor)
{
  if (cursor->at < cursor->end && *cursor->at == '#')
    while (cursor->at < cursor->end && *cursor->at != '\n' && *cursor->at != '\r')
      cursor->at++;
}

/* -1 if there is none. */
static gint64
next_number (Cursor *cursor)
{
  gint64 value = -1;

  for (skip_comment (cursor); cursor->at < cursor->end && g_ascii_isspace (*cursor->at);
       skip_comment (cursor))
    cursor->at++;
  for (; cursor->at < cursor->end && g_ascii_isdigit (*cursor->at); cursor->at++)
    value = MIN (MAX (value, 0) * 10 + (*cursor->at - '0'), G_MAXUINT32);
  return value;
}

typedef struct
{
  gboolean plain;
  int channels, bytes;
  gint64 width, height, top;
} PnmHeader;

/* Moves from the signature to the blank before the samples. */
static PnmHeader
read_header (Cursor *cursor)
{
  const guint8 kind = cursor->at[1];
  PnmHeader header = { kind < '5', kind == '3' || kind == '6' ? 3 : 1 };

  cursor->at += 2;
  header.width = next_number (cursor);
  header.height = next_number (cursor);
  header.top = next_number (cursor);
  header.bytes = header.top > G_MAXUINT8 ? 2 : 1;
  skip_comment (cursor);
  return header;
}

static double
count_bytes (const PnmHeader *header)
{
  return (double) header->width * (double) header->height * header->channels * header->bytes;
}

/* One blank ends the header, but files written as text on Windows have two. Then the samples end
 * with the file, or before the next signature. */
static void
skip_return (Cursor *cursor, const PnmHeader *header)
{
  const double rest = (double) (cursor->end - cursor->at) - count_bytes (header) - 2;

  if (rest >= 0 && count_bytes (header) > 0 && cursor->at[0] == '\r' && cursor->at[1] == '\n'
      && (rest == 0 || nd_is_pnm (cursor->end - (gsize) rest, (gsize) rest)))
    cursor->at++;
}

/* Moves from one picture's signature to the next one's, if there is one. */
static gboolean
skip_picture (Cursor *cursor)
{
  const PnmHeader header = read_header (cursor);

  skip_return (cursor, &header);
  if (!header.plain)
    cursor->at += (gsize) CLAMP (1 + count_bytes (&header), 0, (double) (cursor->end - cursor->at));
  while (next_number (cursor) >= 0)
    continue;
  return nd_is_pnm (cursor->at, cursor->end - cursor->at);
}

gint64
nd_pnm_get_length (const guint8 *data, gsize size)
{
  Cursor cursor = { data, data + size };

  if (!nd_is_pnm (data, size))
    return size > 2 ? -1 : 0;

  const PnmHeader header = read_header (&cursor);
  if (cursor.at == cursor.end)
    return 0;
  if (header.plain || header.top < 1 || *cursor.at == '\r'
      || !nd_check_size (header.width, header.height, NULL))
    return -1;
  return cursor.at + 1 - data + (gint64) count_bytes (&header);
}

double
nd_pnm_get_pixels (const guint8 *data, gsize size)
{
  const PnmHeader header = read_header (&(Cursor) { data, data + size });

  return (double) header.width * (double) header.height;
}

gboolean
nd_is_pnm (const guint8 *data, gsize size)
{
  return size > 2 && data[0] == 'P' && data[1] && strchr ("2356", data[1])
         && (g_ascii_isspace (data[2]) || data[2] == '#');
}

gint64
nd_count_pnm (const NdInput *input)
{
  Cursor cursor = { input->data, input->data + input->size };
  gint64 count = 1;

  while (skip_picture (&cursor))
    count++;
  return count;
}

NdSource *
nd_read_pnm (const NdInput *input, GError **error)
{
  Cursor cursor = { input->data, input->data + input->size };

  for (int number = 1; number < input->options.picture; number++)
    if (!skip_picture (&cursor))
      {
        nd_set_damaged (error, NULL);
        return NULL;
      }

  const PnmHeader header = read_header (&cursor);
  const gboolean plain = header.plain;
  const int channels = header.channels, bytes = header.bytes;
  const gint64 width = header.width, height = header.height, top = header.top;
  g_auto (NdSamples) samples = { 0 };

  if (width < 0 || height < 0 || top < 1 || top > G_MAXUINT16)
    {
      nd_set_damaged (error, _ ("its header lacks a size or a maxval from 1 to 65535"));
      return NULL;
    }
  if (!nd_check_size (width, height, error))
    return NULL;

  const gint64 count = width * height * channels;
  skip_return (&cursor, &header);
  if (cursor.end - cursor.at <= count * (plain ? 1 : bytes))
    {
      nd_set_damaged (error, NULL);
      return NULL;
    }
  if (!nd_samples_init (&samples, ND_SAMPLE_U16, width, height, channels, error))
    return NULL;

  guint16 *out = samples.data;
  const guint8 *in = cursor.at + 1;
  if (plain)
    for (gint64 i = 0; i < count; i++)
      {
        const gint64 value = next_number (&cursor);
        if (value < 0)
          {
            nd_set_damaged (error, NULL);
            return NULL;
          }
        out[i] = MIN (value, G_MAXUINT16);
      }
  else
    for (gint64 i = 0; i < count; i++)
      out[i] = bytes == 2 ? in[2 * i] << 8 | in[2 * i + 1] : in[i];

  const NdSensor sensor = nd_sensor_with_top (top);
  NdSource *source =
      nd_samples_to_source (&samples, &sensor, ND_SOURCE_PICTURE, 8 * bytes, input, error);
  if (input->options.picture == 0)
    nd_note_pictures (source, input, &(NdPictures) { nd_count_pnm (input) });
  return source;
}
