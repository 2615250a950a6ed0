/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads TIFF directories from a file that nobody vouches for. */

#include "io/tiff/ifd.h"

#include <math.h>
#include <string.h>

#define MAX_DIRECTORIES 64

gboolean
nd_is_tiff (const guint8 *file, gsize size)
{
  if (size < 16 || file[0] != file[1] || (file[0] != 'I' && file[0] != 'M'))
    return FALSE;

  const guint64 version = nd_load (file + 2, 2, file[0] == 'M');
  return version == 42 || version == 43;
}

/* The bytes of an offset: BigTIFF has 8. */
static int
word_size (const guint8 *file)
{
  return nd_load (file + 2, 2, file[0] == 'M') == 43 ? 8 : 4;
}

NdIfd *
nd_ifd_parse (const guint8 *file, gsize size, guint64 offset)
{
  if (!nd_is_tiff (file, size) || offset < 8 || offset > size - 8)
    return NULL;

  const gboolean big = file[0] == 'M';
  const int word = word_size (file);
  const int head = word == 8 ? 8 : 2;
  const gsize entry_size = 4 + 2 * word;
  const guint64 count = nd_load (file + offset, head, big);
  if (count > G_MAXUINT16 || count * entry_size > size - offset - head)
    return NULL;

  NdIfd *ifd = nd_ifd_new ();
  const guint8 *entry = file + offset + head;
  for (guint64 i = 0; i < count; i++, entry += entry_size)
    {
      NdTag tag = { .id = nd_load (entry, 2, big),
                    .type = nd_load (entry + 2, 2, big),
                    .count = MIN (nd_load (entry + 4, word, big), G_MAXUINT32),
                    .big_endian = big,
                    .entry = entry - file };
      const guint64 bytes = (guint64) tag.count * nd_type_size (tag.type);
      const guint64 start = bytes > (guint64) word ? nd_load (entry + 4 + word, word, big)
                                                   : (guint64) (entry + 4 + word - file);
      if (start > size || bytes > size - start)
        ifd->cut = TRUE;
      else if (bytes > 0)
        {
          tag.data = file + start;
          g_array_append_val (ifd->tags, tag);
        }
    }
  ifd->offset = offset;
  ifd->next = file + size - entry >= word ? nd_load (entry, word, big) : 0;
  return ifd;
}

static guint64
tag_offset (const NdTag *tag, gsize index)
{
  return (guint64) CLAMP (nd_tag_number (tag, index), 0, 0x1p62);
}

static void
add_directory (GPtrArray *all, const guint8 *file, gsize size, guint64 offset)
{
  for (guint i = 0; i < all->len; i++)
    if (((const NdIfd *) all->pdata[i])->offset == offset)
      return;

  NdIfd *ifd = all->len < MAX_DIRECTORIES ? nd_ifd_parse (file, size, offset) : NULL;
  if (ifd)
    g_ptr_array_add (all, ifd);
}

GPtrArray *
nd_ifd_parse_all (const guint8 *file, gsize size)
{
  GPtrArray *all = g_ptr_array_new_with_free_func ((GDestroyNotify) nd_ifd_free);

  if (nd_is_tiff (file, size))
    add_directory (all, file, size,
                   nd_load (file + word_size (file), word_size (file), file[0] == 'M'));
  for (guint i = 0; i < all->len; i++)
    {
      const NdIfd *ifd = all->pdata[i];
      const NdTag *subs = nd_ifd_find (ifd, ND_TAG_SUB_IFDS);
      for (guint k = 0; subs && k < MIN (subs->count, MAX_DIRECTORIES); k++)
        add_directory (all, file, size, tag_offset (subs, k));
      add_directory (all, file, size, ifd->next);
    }
  return all;
}

const NdTag *
nd_ifd_find (const NdIfd *ifd, guint id)
{
  for (guint i = 0; ifd && i < ifd->tags->len; i++)
    if (g_array_index (ifd->tags, NdTag, i).id == id)
      return &g_array_index (ifd->tags, NdTag, i);
  return NULL;
}

static double
decode (const guint8 *data, guint type, gboolean big)
{
  const union
  {
    guint64 bits;
    float single;
    double full;
  } value = { nd_load (data, nd_type_size (type), big) };

  switch (type)
    {
    case ND_TYPE_SBYTE:
      return (gint8) value.bits;
    case ND_TYPE_SSHORT:
      return (gint16) value.bits;
    case ND_TYPE_SLONG:
      return (gint32) value.bits;
    case ND_TYPE_RATIONAL:
      return (double) nd_load (data, 4, big) / (double) nd_load (data + 4, 4, big);
    case ND_TYPE_SRATIONAL:
      return (double) (gint32) nd_load (data, 4, big) / (gint32) nd_load (data + 4, 4, big);
    case ND_TYPE_FLOAT:
      return value.single;
    case ND_TYPE_DOUBLE:
      return value.full;
    default:
      return (double) value.bits;
    }
}

double
nd_tag_number (const NdTag *tag, gsize index)
{
  if (!tag || index >= tag->count)
    return 0;

  const double value =
      decode (tag->data + index * nd_type_size (tag->type), tag->type, tag->big_endian);
  return isfinite (value) ? value : 0;
}

int
nd_ifd_get_int (const NdIfd *ifd, guint id, int fallback)
{
  const NdTag *tag = nd_ifd_find (ifd, id);

  return tag ? (int) MIN (tag_offset (tag, 0), G_MAXINT) : fallback;
}

gboolean
nd_ifd_get_numbers (const NdIfd *ifd, guint id, guint count, double *values)
{
  const NdTag *tag = nd_ifd_find (ifd, id);

  if (!tag || tag->count != count)
    return FALSE;
  for (guint i = 0; i < count; i++)
    values[i] = nd_tag_number (tag, i);
  return TRUE;
}

char *
nd_ifd_get_text (const NdIfd *ifd, guint id)
{
  const NdTag *tag = nd_ifd_find (ifd, id);
  if (!tag)
    return NULL;

  g_autofree char *bytes = g_strndup ((const char *) tag->data, tag->count);
  for (char *c = bytes; *c; c++)
    if (g_ascii_iscntrl (*c))
      *c = ' ';
  return *g_strstrip (bytes) ? g_utf8_make_valid (bytes, -1) : NULL;
}

gboolean
nd_ifd_pixels_fit (const NdIfd *ifd, gsize size)
{
  const gboolean tiled = nd_ifd_find (ifd, ND_TAG_TILE_OFFSETS) != NULL;
  const NdTag *offsets = nd_ifd_find (ifd, tiled ? ND_TAG_TILE_OFFSETS : ND_TAG_STRIP_OFFSETS);
  const NdTag *sizes = nd_ifd_find (ifd, tiled ? ND_TAG_TILE_SIZES : ND_TAG_STRIP_SIZES);

  for (guint i = 0; offsets && i < offsets->count; i++)
    if (nd_tag_number (offsets, i) < 0 || nd_tag_number (sizes, i) < 0
        || tag_offset (offsets, i) + tag_offset (sizes, i) > size)
      return FALSE;
  return TRUE;
}
