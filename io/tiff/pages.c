/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Tells a TIFF's pictures from its previews. */

#include "io/tiff/pages.h"

#include <string.h>

#define TAG_DESCRIPTION 270
#define PREVIEW_OR_MASK 5
/* A preview that is not marked as one has under this share of the picture's pixels. */
#define PREVIEW_SHARE 0.5

static double
count_pixels (const NdIfd *ifd)
{
  if (nd_ifd_get_int (ifd, ND_TAG_SUBFILE_TYPE, 0) & PREVIEW_OR_MASK)
    return 0;
  return (double) nd_ifd_get_int (ifd, ND_TAG_WIDTH, 0) * nd_ifd_get_int (ifd, ND_TAG_HEIGHT, 0);
}

const NdIfd *
nd_tiff_find_picture (const GPtrArray *ifds)
{
  double most = 0;

  for (guint i = 0; i < ifds->len; i++)
    most = MAX (most, count_pixels (ifds->pdata[i]));
  for (guint i = 0; i < ifds->len; i++)
    if (count_pixels (ifds->pdata[i]) >= PREVIEW_SHARE * most)
      return ifds->pdata[i];
  return NULL;
}

/* ImageJ gives a large stack a single directory. */
static gint64
count_imagej (const NdIfd *picture)
{
  g_autofree char *text = nd_ifd_get_text (picture, TAG_DESCRIPTION);
  const char *word = text && g_str_has_prefix (text, "ImageJ=") ? strstr (text, " images=") : NULL;

  return word ? g_ascii_strtoll (word + strlen (" images="), NULL, 10) : 1;
}

typedef struct
{
  gint64 count;
  gboolean mixed; /* their sizes differ */
  guint64 last;   /* its offset */
} Pages;

static Pages
walk (const NdInput *input, const NdIfd *picture, gint64 most)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  Pages pages = { 0 };
  /* Directories that overlap could take time without bound. */
  gint64 bytes = (gint64) input->size;
  guint64 at = picture->offset;

  while (pages.count < most && bytes > 0 && g_hash_table_add (seen, GSIZE_TO_POINTER (at)))
    {
      g_autoptr (NdIfd) ifd = nd_ifd_parse (input->data, input->size, at);
      if (!ifd)
        break;
      if (count_pixels (ifd) > 0)
        {
          pages.count++;
          pages.mixed |= count_pixels (ifd) != count_pixels (picture);
          pages.last = at;
        }
      bytes -= 12 * (gint64) ifd->tags->len + 6;
      at = ifd->next;
    }
  return pages;
}

gint64
nd_tiff_count_pictures (const NdInput *input, const NdIfd *picture)
{
  const gint64 found = walk (input, picture, G_MAXINT64).count;
  const gint64 stated = count_imagej (picture);

  return MAX (found, stated);
}

gint64
nd_tiff_count_stack (const NdInput *input, const NdIfd *picture)
{
  const Pages pages = walk (input, picture, G_MAXINT64);

  return pages.mixed || pages.count < count_imagej (picture) ? 1 : MAX (pages.count, 1);
}

guint64
nd_tiff_locate (const NdInput *input, const NdIfd *picture)
{
  if (input->options.picture <= 1)
    return picture->offset;

  const Pages pages = walk (input, picture, input->options.picture);
  return pages.count == input->options.picture ? pages.last : 0;
}
