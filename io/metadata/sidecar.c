/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What a photographer has said of a picture in its XMP sidecar. */

#include "io/map.h"
#include "io/metadata/exiv2.h"
#include "io/metadata/metadata.h"

#include <string.h>

#define TAG_RATING 18246
#define TAG_RATING_PERCENT 18249
#define RATING "Xmp.xmp.Rating"
#define KEYWORDS "Xmp.dc.subject"
#define PATHS "Xmp.lr.hierarchicalSubject"
#define EMPTY_PACKET                                                                               \
  "<?xpacket begin=''?><x:xmpmeta xmlns:x='adobe:ns:meta/'>"                                       \
  "<rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#'/></x:xmpmeta>"

/* Edits stay behind: they were made for the source. */
static const char *const carried[] = {
  RATING,
  "Xmp.xmp.Label",
  "Xmp.digiKam.ColorLabel",
  "Xmp.digiKam.PickLabel",
  "Xmp.dc.title",
  "Xmp.dc.description",
  "Xmp.dc.rights",
  "Xmp.dc.creator",
  KEYWORDS,
  PATHS,
  "Xmp.digiKam.TagsList",
  "Xmp.darktable.colorlabels",
};

static GExiv2Metadata *
open_text (const char *packet)
{
  return nd_exiv2_open ((const guint8 *) packet, strlen (packet));
}

/* darktable keeps its books in keywords such as "darktable|format|cr2", and lists each of their
 * words too. A word stays if a path of the user's has it as well. */
static gboolean
is_bookkeeping (const char *keyword, char **paths)
{
  gboolean found = FALSE;

  for (char **path = paths; path && *path; path++)
    {
      g_auto (GStrv) words = g_strsplit (*path, "|", -1);

      if (!g_str_equal (*path, keyword) && !g_strv_contains ((const char **) words, keyword))
        continue;
      if (!g_str_has_prefix (*path, "darktable|"))
        return FALSE;
      found = TRUE;
    }
  return found;
}

static void
copy_tag (GExiv2Metadata *to, GExiv2Metadata *from, const char *tag)
{
  g_auto (GStrv) values = gexiv2_metadata_try_get_tag_multiple (from, tag, NULL);
  g_auto (GStrv) paths = g_str_equal (tag, KEYWORDS) || g_str_equal (tag, PATHS)
                             ? gexiv2_metadata_try_get_tag_multiple (from, PATHS, NULL)
                             : NULL;
  /* Exiv2 adds to the lists that it knows. darktable's takes its items by number. */
  const gboolean numbered = g_str_has_prefix (tag, "Xmp.darktable.");

  gexiv2_metadata_try_clear_tag (to, tag, NULL);
  if (numbered)
    gexiv2_metadata_try_set_xmp_tag_struct (to, tag, GEXIV2_STRUCTURE_XA_SEQ, NULL);
  for (int i = 0; values && values[i]; i++)
    {
      g_autofree char *item = g_strdup_printf ("%s[%d]", tag, i + 1);

      if (!is_bookkeeping (values[i], paths))
        gexiv2_metadata_try_set_tag_string (to, numbered ? item : tag, values[i], NULL);
    }
}

static void
add_file (NdMetadata *metadata, const char *path)
{
  g_autoptr (GBytes) file =
      g_file_test (path, G_FILE_TEST_IS_REGULAR) ? nd_map_file (path, NULL) : NULL;
  if (!file)
    return;

  g_autoptr (GMutexLocker) locker = nd_exiv2_lock ();
  g_autoptr (GExiv2Metadata) sidecar =
      nd_exiv2_open (g_bytes_get_data (file, NULL), g_bytes_get_size (file));
  g_autoptr (GExiv2Metadata) own = open_text (metadata->xmp ? metadata->xmp : EMPTY_PACKET);
  if (!sidecar || !own)
    return;

  for (gsize i = 0; i < G_N_ELEMENTS (carried); i++)
    if (gexiv2_metadata_try_has_tag (sidecar, carried[i], NULL))
      copy_tag (own, sidecar, carried[i]);
  /* Exif's own rating is the camera's, and some programs look there first. */
  if (gexiv2_metadata_try_has_tag (sidecar, RATING, NULL))
    {
      nd_ifd_remove (metadata->ifd, TAG_RATING);
      nd_ifd_remove (metadata->ifd, TAG_RATING_PERCENT);
    }

  char *packet = gexiv2_metadata_try_generate_xmp_packet (own, GEXIV2_USE_COMPACT_FORMAT, 0, NULL);
  if (packet)
    {
      g_free (metadata->xmp);
      metadata->xmp = packet;
    }
}

void
nd_metadata_add_sidecars (NdMetadata *metadata, const char *source)
{
  static const char *const endings[] = { ".XMP", ".xmp" };
  const char *dot = strrchr (source, '.');
  const gboolean has_ending = dot && !strpbrk (dot, "/" G_DIR_SEPARATOR_S);
  g_autofree char *stem = has_ending ? g_strndup (source, dot - source) : NULL;

  /* Adobe's IMG.xmp, and over it the IMG.CR2.xmp of darktable and digiKam. */
  for (int i = stem ? 0 : 2; i < 4; i++)
    {
      g_autofree char *path = g_strconcat (i < 2 ? stem : source, endings[i % 2], NULL);
      add_file (metadata, path);
    }
}
