/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Has Exiv2 read the source's metadata, and encode anew what stays true of the output. */

#include "io/metadata/exiv2.h"

#include "io/dng/data.h"
#include "io/map.h"
#include "io/metadata/lens.h"
#include "io/metadata/metadata.h"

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
  static const char *const layouts[] = { "{*", "shape=*", "ImageJ=*", "<?xml*", "*<OME*", NULL };
  const char *tag = "Exif.Image.ImageDescription";
  g_autofree char *text = gexiv2_metadata_try_get_tag_string (exiv, tag, NULL);

  if (text && matches (text, layouts))
    gexiv2_metadata_try_clear_tag (exiv, tag, NULL);
}

/* Exiv2 takes DNGPrivateData for a second maker note, and then reads the real one in that one's
 * byte order. So it gets a private mapping in which that tag has another number. Given a path, it
 * would also take a name such as "http://..." or "-" for something else. */
static GBytes *
map_for_exiv2 (const char *path)
{
  GBytes *file = nd_map_file_copy (path, NULL);
  gsize size = 0;
  guint8 *data = file ? (guint8 *) g_bytes_get_data (file, &size) : NULL;
  g_autoptr (GPtrArray) ifds = nd_ifd_parse_all (data, size);
  const NdTag *tag = ifds->len > 0 ? nd_ifd_find (ifds->pdata[0], ND_TAG_PRIVATE_DATA) : NULL;
  if (tag)
    memset (data + tag->entry, 0xfe, sizeof tag->id);
  return file;
}

/* Some makers keep these only in their notes, where not every program looks. */
static void
add_standard_tags (GExiv2Metadata *exiv, const NdSource *source)
{
  const char *iso = "Exif.Photo.ISOSpeedRatings";
  const char *lens = "Exif.Photo.LensModel";
  /* As text: gexiv2 would store a number as a signed long, and darktable refuse the file. */
  g_autofree char *speed = g_strdup_printf ("%d", (int) MIN (source->iso, G_MAXUINT16));
  g_autofree char *name =
      source->dng ? nd_ifd_get_text (source->dng->exif, ND_TAG_LENS_MODEL) : NULL;

  if (source->iso > 0 && !gexiv2_metadata_try_has_tag (exiv, iso, NULL))
    gexiv2_metadata_try_set_tag_string (exiv, iso, speed, NULL);
  if (name && !gexiv2_metadata_try_has_tag (exiv, lens, NULL))
    gexiv2_metadata_try_set_tag_string (exiv, lens, name, NULL);
}

/* Fujifilm's tag keeps its radii, without which darktable would drop the other corrections too. */
static void
drop_fringes (GExiv2Metadata *exiv)
{
  g_autofree char *fuji = gexiv2_metadata_try_get_tag_string (exiv, ND_FUJIFILM_FRINGES, NULL);
  g_auto (GStrv) numbers = g_strsplit (fuji ? fuji : "", " ", -1);
  const guint count = g_strv_length (numbers) / 3;

  for (guint i = count + 1; i <= 3 * count && numbers[i]; i++)
    {
      g_free (numbers[i]);
      numbers[i] = g_strdup ("0/1");
    }
  g_autofree char *zeroed = g_strjoinv (" ", numbers);
  if (count > 0)
    gexiv2_metadata_try_set_tag_string (exiv, ND_FUJIFILM_FRINGES, zeroed, NULL);
  gexiv2_metadata_try_clear_tag (exiv, ND_OLYMPUS_FRINGES, NULL);
  gexiv2_metadata_try_clear_tag (exiv, "Xmp.crs.ChromaticAberrationR", NULL);
  gexiv2_metadata_try_clear_tag (exiv, "Xmp.crs.ChromaticAberrationB", NULL);
}

GMutexLocker *
nd_exiv2_lock (void)
{
  static GMutex lock;
  static gboolean started;
  GMutexLocker *locker = g_mutex_locker_new (&lock);

  if (!started)
    {
      gexiv2_log_set_level (GEXIV2_LOG_LEVEL_MUTE);
      started = gexiv2_initialize ();
    }
  return locker;
}

GExiv2Metadata *
nd_exiv2_open (const guint8 *file, gsize size)
{
  g_autoptr (GExiv2Metadata) exiv = gexiv2_metadata_new ();

  return size > 0 && gexiv2_metadata_open_buf (exiv, file, (glong) size, NULL)
             ? g_steal_pointer (&exiv)
             : NULL;
}

void
nd_metadata_read_source (NdMetadata *metadata, const NdWriteJob *job, NdFormat format,
                         gboolean maker_notes)
{
  const gboolean aligned = nd_job_aligns_colours (job);
  g_autoptr (GMutexLocker) locker = nd_exiv2_lock ();
  g_autoptr (GBytes) file = map_for_exiv2 (job->source->path);
  g_autoptr (GExiv2Metadata) exiv =
      file ? nd_exiv2_open (g_bytes_get_data (file, NULL), g_bytes_get_size (file)) : NULL;

  if (!exiv)
    return;

  if (aligned)
    drop_fringes (exiv);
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
