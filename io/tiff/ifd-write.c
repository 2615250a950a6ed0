/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Builds TIFF directories and lays them out. */

#include "io/tiff/ifd.h"

#include <math.h>
#include <string.h>

void
nd_ifd_set (NdIfd *ifd, guint id, NdTagType type, gsize count, const void *data)
{
  const NdTag tag = {
    .id = id,
    .type = type,
    .count = count,
    .data = g_memdup2 (data, count * nd_type_size (type)),
    .owned = TRUE,
  };
  guint place = 0;

  while (place < ifd->tags->len && g_array_index (ifd->tags, NdTag, place).id < id)
    place++;
  if (place < ifd->tags->len && g_array_index (ifd->tags, NdTag, place).id == id)
    g_array_remove_index (ifd->tags, place);
  g_array_insert_val (ifd->tags, place, tag);
}

static guint64
encode_rational (double value)
{
  guint32 denominator = 1;

  value = CLAMP (value, -2e9, 2e9);
  while (denominator < 10000000 && fabs (value) * denominator < 2e8
         && fabs (value * denominator - round (value * denominator)) > 1e-9)
    denominator *= 10;
  return (guint64) denominator << 32 | (guint32) lround (value * denominator);
}

void
nd_ifd_set_numbers (NdIfd *ifd, guint id, NdTagType type, gsize count, const double *values)
{
  const gboolean rational = type == ND_TYPE_RATIONAL || type == ND_TYPE_SRATIONAL;
  const gsize size = nd_type_size (type);
  g_autofree guint8 *data = g_malloc (count * size);

  for (gsize i = 0; i < count; i++)
    {
      const guint64 bits = rational ? encode_rational (values[i]) : (guint64) llround (values[i]);
      memcpy (data + i * size, &bits, size);
    }
  nd_ifd_set (ifd, id, type, count, data);
}

void
nd_ifd_set_number (NdIfd *ifd, guint id, NdTagType type, double value)
{
  nd_ifd_set_numbers (ifd, id, type, 1, &value);
}

void
nd_ifd_set_text (NdIfd *ifd, guint id, const char *text)
{
  if (text)
    nd_ifd_set (ifd, id, ND_TYPE_ASCII, strlen (text) + 1, text);
}

void
nd_ifd_copy_tag (NdIfd *ifd, const NdTag *tag)
{
  if (!tag)
    return;

  const gboolean rational = tag->type == ND_TYPE_RATIONAL || tag->type == ND_TYPE_SRATIONAL;
  const int unit = rational ? 4 : nd_type_size (tag->type);
  const gsize size = (gsize) tag->count * nd_type_size (tag->type);
  g_autofree guint8 *data = g_malloc (size);

  for (gsize i = 0; i < size; i += unit)
    {
      const guint64 bits = nd_load (tag->data + i, unit, tag->big_endian);
      memcpy (data + i, &bits, unit);
    }
  nd_ifd_set (ifd, tag->id, tag->type, tag->count, data);
}

void
nd_ifd_copy_all (NdIfd *ifd, const NdIfd *from)
{
  for (guint i = 0; from && i < from->tags->len; i++)
    nd_ifd_copy_tag (ifd, &g_array_index (from->tags, NdTag, i));
}

void
nd_ifd_set_image (NdIfd *ifd, int width, int height, int channels, int bits, int photometric,
                  int compression)
{
  const double depths[] = { bits, bits, bits };
  const double floats[] = { ND_SAMPLE_FORMAT_FLOAT, ND_SAMPLE_FORMAT_FLOAT,
                            ND_SAMPLE_FORMAT_FLOAT };

  g_return_if_fail (channels == 1 || channels == 3);

  nd_ifd_set_number (ifd, ND_TAG_SUBFILE_TYPE, ND_TYPE_LONG, 0);
  nd_ifd_set_number (ifd, ND_TAG_WIDTH, ND_TYPE_LONG, width);
  nd_ifd_set_number (ifd, ND_TAG_HEIGHT, ND_TYPE_LONG, height);
  nd_ifd_set_numbers (ifd, ND_TAG_BITS, ND_TYPE_SHORT, channels, depths);
  nd_ifd_set_number (ifd, ND_TAG_COMPRESSION, ND_TYPE_SHORT, compression);
  nd_ifd_set_number (ifd, ND_TAG_PHOTOMETRIC, ND_TYPE_SHORT, photometric);
  nd_ifd_set_number (ifd, ND_TAG_SAMPLES, ND_TYPE_SHORT, channels);
  nd_ifd_set_number (ifd, ND_TAG_PLANAR, ND_TYPE_SHORT, 1);
  if (bits == 32)
    nd_ifd_set_numbers (ifd, ND_TAG_SAMPLE_FORMAT, ND_TYPE_SHORT, channels, floats);
}

/* Adds `size` zeros at an offset that is a multiple of 4, and returns their index. */
static gsize
grow (GByteArray *bytes, guint64 base, gsize size)
{
  const gsize old = bytes->len;
  const gsize start = old + (-(base + old) & 3);

  g_byte_array_set_size (bytes, start + size);
  memset (bytes->data + old, 0, bytes->len - old);
  return start;
}

guint64
nd_ifd_append (const NdIfd *ifd, GByteArray *bytes, guint64 base, gboolean wide)
{
  const gsize word = wide ? 8 : 4;
  const gsize head = wide ? 8 : 2;
  const gsize entry_size = 4 + 2 * word;
  const guint64 count = ifd->tags->len;
  const gsize start = grow (bytes, base, head + count * entry_size + word);

  memcpy (bytes->data + start, &count, head);
  for (guint i = 0; i < count; i++)
    {
      const NdTag *tag = &g_array_index (ifd->tags, NdTag, i);
      const gsize size = (gsize) tag->count * nd_type_size (tag->type);
      const gsize entry = start + head + i * entry_size;
      const gsize value = size > word ? grow (bytes, base, size) : entry + 4 + word;
      const guint64 offset = base + value;

      memcpy (bytes->data + entry, &tag->id, 2);
      memcpy (bytes->data + entry + 2, &tag->type, 2);
      memcpy (bytes->data + entry + 4, &tag->count, 4);
      memcpy (bytes->data + value, tag->data, size);
      if (size > word)
        memcpy (bytes->data + entry + 4 + word, &offset, word);
    }
  return base + start;
}

gsize
nd_tiff_header (guint8 *header, guint64 first_ifd, gboolean wide)
{
  const guint8 start[] = { 'I', 'I', wide ? 43 : 42, 0, 8, 0, 0, 0 };
  const gsize word = wide ? 8 : 4;

  memcpy (header, start, word);
  memcpy (header + word, &first_ifd, word);
  return 2 * word;
}
