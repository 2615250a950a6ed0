/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The source's Exif, GPS, maker notes and XMP, made fit for the output. */

#include "io/metadata.h"

#include "base/i18n.h"
#include "io/dng-data.h"

#include <gexiv2/gexiv2.h>
#include <string.h>

/* The tags of the first directory that describe the photograph and not its pixels. */
static const char *const descriptive[] = {
  "Make",
  "Model",
  "ImageDescription",
  "DocumentName",
  "DateTime",
  "Artist",
  "Copyright",
  "Rating",
  "RatingPercent",
  "XPTitle",
  "XPComment",
  "XPAuthor",
  "XPKeywords",
  "XPSubject",
  "IPTCNAA",
  "ExposureTime",
  "FNumber",
  "ISOSpeedRatings",
  "DateTimeOriginal",
  "FocalLength",
  "TimeZoneOffset",
  "ImageNumber",
  "CameraSerialNumber",
  "LensInfo",
  "ExifTag",
  "GPSTag",
  NULL,
};

/* Patterns for what is untrue of any output: old previews, the mosaic's layout, and an edit
 * history that starts from the mosaic's levels. */
static const char *const stale[] = {
  "Exif.Image*",
  "Exif.SubImage*",
  "Exif.SubThumb*",
  "Exif.PanasonicRaw.*",
  "Exif.PentaxDng.*",
  "*Preview*",
  "*Thumbnail*",
  "Exif.Photo.CFAPattern",
  "Exif.Photo.Pixel?Dimension",
  "Exif.Iop.*",
  "Exif.Photo.InteroperabilityTag",
  "Xmp.tiff.Orientation",
  "Xmp.tiff.ImageWidth",
  "Xmp.tiff.ImageLength",
  "Xmp.exif.Pixel?Dimension",
  "Xmp.darktable.*",
  NULL,
};

/* Adobe's develop settings still suit a DNG, but would be applied twice to a picture. */
static const char *const raw_only[] = { "Xmp.crs.*", "Xmp.crss.*", NULL };

/* tifffile, ImageJ and OME keep the array's shape here, and would misread a result by it. */
#define DESCRIPTION "Exif.Image.ImageDescription"
static const char *const array_descriptions[] = { "{*\"shape\"*", "shape=*", "ImageJ=*", "*<OME*",
                                                  NULL };

static gboolean
matches (const char *tag, const char *const *patterns)
{
  for (; *patterns; patterns++)
    if (g_pattern_match_simple (*patterns, tag))
      return TRUE;
  return FALSE;
}

static gboolean
is_maker_note (const char *tag)
{
  static const char *const standard[] = { "Exif.Image.*", "Exif.Photo.*", "Exif.GPSInfo.*", "Xmp.*",
                                          NULL };

  return g_str_equal (tag, "Exif.Photo.MakerNote") || !matches (tag, standard);
}

static void
remove_tags (GExiv2Metadata *exiv, char **tags, NdFormat format, gboolean maker_notes)
{
  for (char **tag = tags; tag && *tag; tag++)
    {
      const gboolean described = g_str_has_prefix (*tag, "Exif.Image.")
                                 && g_strv_contains (descriptive, *tag + strlen ("Exif.Image."));
      if ((!described && matches (*tag, stale)) || (!maker_notes && is_maker_note (*tag))
          || (format != ND_FORMAT_DNG && matches (*tag, raw_only)))
        gexiv2_metadata_try_clear_tag (exiv, *tag, NULL);
    }
  g_strfreev (tags);
}

/* tifffile, ImageJ and OME describe the layout of their file here. */
static void
remove_layout_description (GExiv2Metadata *exiv)
{
  static const char *const layouts[] = { "{*", "shape=*", "ImageJ=*", "<?xml*", "<OME*", NULL };
  const char *tag = "Exif.Image.ImageDescription";
  g_autofree char *text = gexiv2_metadata_try_get_tag_string (exiv, tag, NULL);

  if (text && matches (text, layouts))
    gexiv2_metadata_try_clear_tag (exiv, tag, NULL);
}

/* Some makers keep these only in their notes, where not every program looks. */
static void
add_standard_tags (GExiv2Metadata *exiv, const NdSource *source)
{
  const char *iso = "Exif.Photo.ISOSpeedRatings";
  const char *lens = "Exif.Photo.LensModel";
  /* As text: gexiv2 would store a number as a signed long, and darktable refuse the file. */
  g_autofree char *speed = g_strdup_printf ("%d", (int)MIN (source->iso, G_MAXUINT16));
  g_autofree char *name =
      source->dng ? nd_ifd_get_text (source->dng->exif, ND_TAG_LENS_MODEL) : NULL;

  if (source->iso > 0 && !gexiv2_metadata_try_has_tag (exiv, iso, NULL))
    gexiv2_metadata_try_set_tag_string (exiv, iso, speed, NULL);
  if (name && !gexiv2_metadata_try_has_tag (exiv, lens, NULL))
    gexiv2_metadata_try_set_tag_string (exiv, lens, name, NULL);
}

static void
read_with_exiv2 (NdMetadata *metadata, const NdWriteJob *job, NdFormat format, gboolean maker_notes)
{
  static gboolean started;
  if (!started)
    {
      gexiv2_log_set_level (GEXIV2_LOG_LEVEL_MUTE);
      started = gexiv2_initialize ();
    }

  /* Mapped, because Exiv2 would take a name such as "http://..." or "-" for something else. */
  g_autoptr (GMappedFile) file = g_mapped_file_new (job->source->path, FALSE, NULL);
  g_autoptr (GExiv2Metadata) exiv = gexiv2_metadata_new ();
  if (!file || g_mapped_file_get_length (file) == 0
      || !gexiv2_metadata_open_buf (exiv, (const guint8 *)g_mapped_file_get_contents (file),
                                    (glong)g_mapped_file_get_length (file), NULL))
    return;

  remove_tags (exiv, gexiv2_metadata_get_exif_tags (exiv), format, maker_notes);
  remove_tags (exiv, gexiv2_metadata_get_xmp_tags (exiv), format, maker_notes);
  remove_layout_description (exiv);
  if (gexiv2_metadata_try_has_tag (exiv, "Exif.Photo.ExposureTime", NULL))
    add_standard_tags (exiv, job->source);
  if (format != ND_FORMAT_DNG && gexiv2_metadata_try_has_tag (exiv, "Exif.Photo.ColorSpace", NULL))
    {
      const gboolean srgb = nd_recipe_get_settings (job->recipe)->develop.space == ND_SPACE_SRGB;
      gexiv2_metadata_try_set_tag_string (exiv, "Exif.Photo.ColorSpace", srgb ? "1" : "65535",
                                          NULL);
    }

  g_autofree char *description = gexiv2_metadata_try_get_tag_string (exiv, DESCRIPTION, NULL);
  if (description && matches (description, array_descriptions))
    gexiv2_metadata_try_clear_tag (exiv, DESCRIPTION, NULL);

  if (gexiv2_metadata_has_xmp (exiv))
    metadata->xmp =
        gexiv2_metadata_try_generate_xmp_packet (exiv, GEXIV2_USE_COMPACT_FORMAT, 0, NULL);

  g_autoptr (GBytes) exif = gexiv2_metadata_get_exif_data (exiv, GEXIV2_BYTE_ORDER_LITTLE, NULL);
  gsize size = 0;
  const guint8 *data = exif ? g_bytes_get_data (exif, &size) : NULL;
  g_autoptr (GPtrArray) ifds = nd_ifd_parse_all (data, size);
  if (ifds->len > 0 && data[0] == 'I')
    {
      g_byte_array_append (metadata->head, data, size);
      nd_ifd_copy_all (metadata->ifd, ifds->pdata[0]);
    }
}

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
                     (double)nd_ifd_append (source->dng->exif, head, 0, FALSE));
}

static void
collect (NdMetadata *metadata, const NdWriteJob *job, NdFormat format, int level)
{
  /* Exiv2's XMP toolkit is not safe on several threads. */
  static GMutex lock;
  const NdSource *source = job->source;
  const guint8 header[16] = { 0 };

  *metadata = (NdMetadata){ g_byte_array_new (), nd_ifd_new () };
  if (level > 0 && source->path
      && (source->kind == ND_SOURCE_RAW || source->kind == ND_SOURCE_PICTURE))
    {
      g_mutex_lock (&lock);
      read_with_exiv2 (metadata, job, format, level > 1);
      g_mutex_unlock (&lock);
    }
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

  for (guint i = ifd->tags->len; wide && i-- > 0;)
    {
      const guint id = g_array_index (ifd->tags, NdTag, i).id;
      if (id == ND_TAG_EXIF_IFD || id == ND_TAG_GPS_IFD)
        g_array_remove_index (ifd->tags, i);
    }
  if (metadata->xmp && *metadata->xmp)
    nd_ifd_set (ifd, ND_TAG_XMP, ND_TYPE_BYTE, strlen (metadata->xmp), metadata->xmp);
  if (sub)
    nd_ifd_set_number (ifd, ND_TAG_SUB_IFDS, ND_TYPE_LONG,
                       (double)nd_ifd_append (sub, bytes, base, wide));

  const gsize header_size = nd_tiff_header (header, nd_ifd_append (ifd, bytes, base, wide), wide);
  if (!wide && base + bytes->len > G_MAXUINT32)
    {
      g_set_error_literal (
          error, ND_ERROR, ND_ERROR_OUTPUT,
          _("the picture does not fit into the 4 GB that a DNG can hold. Write a TIFF."));
      return FALSE;
    }
  return nd_output_write (output, bytes->data, bytes->len, error)
         && nd_output_write_at (output, 0, header, header_size, error);
}
