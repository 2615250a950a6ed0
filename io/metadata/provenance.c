/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads back what nd_write () recorded. Every picture format keeps it in Exif's ImageHistory. */

#include "io/fits/fits.h"
#include "io/map.h"
#include "io/metadata/metadata.h"
#include "io/picture/jpeg.h"

#include <string.h>

static char *
from_tiff (const guint8 *data, gsize size)
{
  g_autoptr (GPtrArray) ifds = nd_ifd_parse_all (data, size);
  const NdIfd *first = ifds->len > 0 ? ifds->pdata[0] : NULL;
  g_autofree char *software = nd_ifd_get_text (first, ND_TAG_SOFTWARE);

  /* An editor that saves the file puts its own name here, and the file is no longer ours. */
  if (!software || !g_str_has_prefix (software, ND_SOFTWARE " ") || first->cut)
    return NULL;

  const NdTag *history = nd_ifd_find (first, ND_TAG_IMAGE_HISTORY);
  return history ? g_strndup ((const char *) history->data, history->count) : g_strdup ("");
}

static char *
from_png (const guint8 *data, gsize size)
{
  for (gsize at = 8; size - at >= 12;)
    {
      const gsize length = nd_load (data + at, 4, TRUE);
      if (length > size - at - 12 || memcmp (data + at + 4, "IDAT", 4) == 0)
        break;
      if (memcmp (data + at + 4, "eXIf", 4) == 0)
        return from_tiff (data + at + 8, length);
      at += length + 12;
    }
  return NULL;
}

static char *
from_jpeg (const guint8 *data, gsize size)
{
  const gsize skip = 2 + sizeof ND_JPEG_EXIF;

  /* The application segments come first. */
  for (gsize at = 2; size - at >= 4 && data[at] == 0xff && (data[at + 1] & 0xf0) == 0xe0;)
    {
      const gsize length = nd_load (data + at + 2, 2, TRUE);
      if (length > size - at - 2)
        break;
      if (length > skip && memcmp (data + at + 4, ND_JPEG_EXIF, sizeof ND_JPEG_EXIF) == 0)
        return from_tiff (data + at + 2 + skip, length - skip);
      at += length + 2;
    }
  return NULL;
}

char *
nd_read_provenance (const char *path)
{
  g_autoptr (GBytes) file =
      g_file_test (path, G_FILE_TEST_IS_REGULAR) ? nd_map_file (path, NULL) : NULL;
  gsize size = 0;
  const guint8 *data = file ? g_bytes_get_data (file, &size) : NULL;

  if (size < 16)
    return NULL;
  if (memcmp (data, ND_PNG_SIGNATURE, 8) == 0)
    return from_png (data, size);
  if (nd_is_fits (data, size))
    return nd_fits_read_provenance (data, size);
  if (data[0] == 0xff && data[1] == 0xd8)
    return from_jpeg (data, size);
  return from_tiff (data, size);
}
