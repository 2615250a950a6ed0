/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A TIFF directory in memory, and the numbers that it is made of. */

#include "io/tiff/ifd.h"

static void
clear_tag (gpointer data)
{
  NdTag *tag = data;

  if (tag->owned)
    g_free ((gpointer) tag->data);
}

NdIfd *
nd_ifd_new (void)
{
  NdIfd *ifd = g_new0 (NdIfd, 1);

  ifd->tags = g_array_new (FALSE, FALSE, sizeof (NdTag));
  g_array_set_clear_func (ifd->tags, clear_tag);
  return ifd;
}

void
nd_ifd_free (NdIfd *ifd)
{
  if (ifd)
    g_array_unref (ifd->tags);
  g_free (ifd);
}

guint64
nd_load (const guint8 *data, int bytes, gboolean big_endian)
{
  guint64 value = 0;

  for (int i = 0; i < bytes; i++)
    value = value << 8 | data[big_endian ? i : bytes - 1 - i];
  return value;
}

int
nd_type_size (guint type)
{
  static const guint8 sizes[] = { 0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8 };

  return type < G_N_ELEMENTS (sizes) ? sizes[type] : 0;
}

void
nd_ifd_remove (NdIfd *ifd, guint id)
{
  for (guint i = ifd->tags->len; i-- > 0;)
    if (g_array_index (ifd->tags, NdTag, i).id == id)
      g_array_remove_index (ifd->tags, i);
}
