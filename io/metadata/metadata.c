/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The source's Exif, GPS, maker notes and XMP, made fit for the output. */

#include "io/metadata/metadata.h"

#include "base/i18n.h"
#include "io/dng/data.h"

#include <string.h>

/* Fills in what Exiv2 has not found. */
static void
add_from_source (NdMetadata *metadata, const NdSource *source)
{
  GByteArray *head = metadata->head;

  if (!nd_ifd_find (metadata->ifd, ND_TAG_MAKE))
    nd_ifd_set_text (metadata->ifd, ND_TAG_MAKE, source->make);
  if (!nd_ifd_find (metadata->ifd, ND_TAG_MODEL))
    nd_ifd_set_text (metadata->ifd, ND_TAG_MODEL, source->model);
  if (!source->dng || source->dng->exif->tags->len == 0
      || nd_ifd_find (metadata->ifd, ND_TAG_EXIF_IFD))
    return;

  nd_ifd_set_number (metadata->ifd, ND_TAG_EXIF_IFD, ND_TYPE_LONG,
                     (double) nd_ifd_append (source->dng->exif, head, 0, FALSE));
}

static void
collect (NdMetadata *metadata, const NdWriteJob *job, NdFormat format, int level)
{

  const NdSource *source = job->source;
  const guint8 header[16] = { 0 };

  *metadata = (NdMetadata) { g_byte_array_new (), nd_ifd_new () };
  if (level > 0 && source->path
      && (source->kind == ND_SOURCE_RAW || source->kind == ND_SOURCE_PICTURE))
    nd_metadata_read_source (metadata, job, format, level > 1);
  if (source->path)
    nd_metadata_add_sidecars (metadata, source->path);
  if (metadata->head->len == 0)
    g_byte_array_append (metadata->head, header, sizeof header);
  add_from_source (metadata, source);

  nd_ifd_set_number (metadata->ifd, ND_TAG_ORIENTATION, ND_TYPE_SHORT, source->orientation);
  nd_ifd_set_text (metadata->ifd, ND_TAG_SOFTWARE, ND_SOFTWARE " " ND_VERSION);
  nd_ifd_set_text (metadata->ifd, ND_TAG_IMAGE_HISTORY, job->options.provenance);
  if (format != ND_FORMAT_DNG)
    {
      nd_ifd_set_number (metadata->ifd, ND_TAG_X_RESOLUTION, ND_TYPE_RATIONAL, 300);
      nd_ifd_set_number (metadata->ifd, ND_TAG_Y_RESOLUTION, ND_TYPE_RATIONAL, 300);
      nd_ifd_set_number (metadata->ifd, ND_TAG_RESOLUTION_UNIT, ND_TYPE_SHORT, 2);
    }
}

void
nd_metadata_collect (NdMetadata *metadata, const NdWriteJob *job, NdFormat format, gsize limit)
{
  /* Everything, then without the maker notes, then only our own tags. */
  for (int level = 2;; level--)
    {
      collect (metadata, job, format, level);

      g_autoptr (GByteArray) exif = nd_metadata_to_exif (metadata);
      if (limit == 0 || exif->len <= limit || level == 0)
        return;
      nd_metadata_clear (metadata);
    }
}

void
nd_metadata_clear (NdMetadata *metadata)
{
  g_clear_pointer (&metadata->head, g_byte_array_unref);
  g_clear_pointer (&metadata->ifd, nd_ifd_free);
  g_clear_pointer (&metadata->xmp, g_free);
}

GByteArray *
nd_metadata_to_exif (const NdMetadata *metadata)
{
  GByteArray *exif =
      g_byte_array_append (g_byte_array_new (), metadata->head->data, metadata->head->len);
  const guint64 offset = nd_ifd_append (metadata->ifd, exif, 0, FALSE);

  nd_tiff_header (exif->data, offset, FALSE);
  return exif;
}

gboolean
nd_metadata_begin_tiff (const NdMetadata *metadata, NdOutput *output, GError **error)
{
  if (!nd_output_write (output, metadata->head->data, metadata->head->len, error))
    return FALSE;
  nd_output_reserve (output, -metadata->head->len & 15);
  return TRUE;
}

gboolean
nd_metadata_end_tiff (NdMetadata *metadata, const NdIfd *sub, gboolean wide, NdOutput *output,
                      GError **error)
{
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  const guint64 base = nd_output_reserve (output, 0);
  NdIfd *ifd = metadata->ifd;
  guint8 header[16];

  if (wide)
    {
      nd_ifd_remove (ifd, ND_TAG_EXIF_IFD);
      nd_ifd_remove (ifd, ND_TAG_GPS_IFD);
    }
  if (metadata->xmp && *metadata->xmp)
    nd_ifd_set (ifd, ND_TAG_XMP, ND_TYPE_BYTE, strlen (metadata->xmp), metadata->xmp);
  if (sub)
    nd_ifd_set_number (ifd, ND_TAG_SUB_IFDS, ND_TYPE_LONG,
                       (double) nd_ifd_append (sub, bytes, base, wide));

  const gsize header_size = nd_tiff_header (header, nd_ifd_append (ifd, bytes, base, wide), wide);
  if (!wide && base + bytes->len > G_MAXUINT32)
    {
      g_set_error_literal (
          error, ND_ERROR, ND_ERROR_OUTPUT,
          _ ("the picture does not fit into the 4 GB that a DNG can hold. Write a TIFF."));
      return FALSE;
    }
  return nd_output_write (output, bytes->data, bytes->len, error)
         && nd_output_write_at (output, 0, header, header_size, error);
}
