/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Tells a TIFF's pictures from its previews. */

#include "io/tiff/pages.h"

#include <string.h>

#define TAG_DESCRIPTION 270
#define TAG_EXTRA_SAMPLES 338
#define TAG_DEPTH 32997
#define TAG_METAMORPH_PLANES 33629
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

/* How likely it is the mosaic, among pictures of about one size. */
static int
rank (const NdIfd *ifd)
{
  const int photometric = nd_ifd_get_int (ifd, ND_TAG_PHOTOMETRIC, ND_PHOTOMETRIC_GREY);

  if (photometric == ND_PHOTOMETRIC_CFA)
    return 2;
  return nd_ifd_get_int (ifd, ND_TAG_BITS, 1) > 8;
}

const NdIfd *
nd_tiff_find_picture (const GPtrArray *ifds)
{
  const NdIfd *best = NULL;
  double most = 0;

  for (guint i = 0; i < ifds->len; i++)
    most = MAX (most, count_pixels (ifds->pdata[i]));
  for (guint i = 0; i < ifds->len; i++)
    if (count_pixels (ifds->pdata[i]) >= PREVIEW_SHARE * most
        && (!best || rank (ifds->pdata[i]) > rank (best)))
      best = ifds->pdata[i];
  return best;
}

static gboolean
agree (const NdIfd *a, const NdIfd *b, guint id)
{
  return nd_ifd_get_int (a, id, 1) == nd_ifd_get_int (b, id, 1);
}

/* Planes of a volume, and samples beside a grey one that are no alpha. */
static gint64
count_hidden (const NdIfd *ifd)
{
  const gboolean grey = nd_ifd_get_int (ifd, ND_TAG_PHOTOMETRIC, 0) <= ND_PHOTOMETRIC_GREY;
  const int alpha = nd_ifd_get_int (ifd, TAG_EXTRA_SAMPLES, 1) != 0;
  const gint64 extra = grey ? nd_ifd_get_int (ifd, ND_TAG_SAMPLES, 1) - 1 - alpha : 0;

  return MAX (extra, 0) + MAX (nd_ifd_get_int (ifd, TAG_DEPTH, 1), 1) - 1;
}

static void
visit (NdTiffPages *pages, const NdIfd *ifd, const NdIfd *picture, int wanted)
{
  const double pixels = count_pixels (ifd);
  const gboolean kin = agree (ifd, picture, ND_TAG_BITS) && agree (ifd, picture, ND_TAG_SAMPLES);

  if (ifd->offset == picture->offset
      || (pixels > 0 && kin && agree (ifd, picture, ND_TAG_WIDTH)
          && agree (ifd, picture, ND_TAG_HEIGHT)))
    {
      pages->pictures.others += count_hidden (ifd);
      if (++pages->pictures.count == wanted)
        pages->offset = ifd->offset;
    }
  else if (pixels > 0 && (kin || pixels >= PREVIEW_SHARE * count_pixels (picture)))
    pages->pictures.others++;
}

/* Each directory is followed by its SubIFDs, and then by the next of its chain. */
static NdTiffPages
walk (const NdInput *input, const NdIfd *first, const NdIfd *picture, int wanted)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  g_autoptr (GArray) waiting = g_array_new (FALSE, FALSE, sizeof (guint64));
  NdTiffPages pages = { 0 };
  /* Directories that overlap could take time without bound. */
  gint64 bytes = (gint64) input->size;

  g_array_append_val (waiting, first->offset);
  while (waiting->len > 0 && bytes > 0 && !(pages.offset && wanted > 1))
    {
      const guint64 at = g_array_index (waiting, guint64, waiting->len - 1);

      g_array_set_size (waiting, waiting->len - 1);
      if (!at || !g_hash_table_add (seen, GSIZE_TO_POINTER (at)))
        continue;

      g_autoptr (NdIfd) ifd = nd_ifd_parse (input->data, input->size, at);
      pages.pictures.cut |= !ifd;
      if (!ifd)
        continue;
      visit (&pages, ifd, picture, wanted);
      bytes -= 12 * (gint64) ifd->tags->len + 6;
      g_array_append_val (waiting, ifd->next);

      const NdTag *subs = nd_ifd_find (ifd, ND_TAG_SUB_IFDS);
      for (guint32 i = subs ? subs->count : 0; i > 0 && bytes > 0; i--, bytes--)
        {
          const guint64 sub = (guint64) CLAMP (nd_tag_number (subs, i - 1), 0, 0x1p62);
          g_array_append_val (waiting, sub);
        }
    }
  return pages;
}

/* The product of the sides in a text such as {"shape": [5, 480, 640], "truncated": true}. */
static double
count_shaped (const char *text)
{
  const char *shape = strstr (text, "\"shape\"");
  const char *at = shape ? strchr (shape, '[') : NULL;
  double product = 1;

  for (char *end; at && (*at == '[' || *at == ','); at = end)
    product *= g_ascii_strtod (at + 1, &end);
  return product;
}

/* ImageJ, MetaMorph and tifffile can give a whole stack a single directory. */
static gint64
count_stated (const NdIfd *picture)
{
  g_autofree char *text = nd_ifd_get_text (picture, TAG_DESCRIPTION);
  const NdTag *planes = nd_ifd_find (picture, TAG_METAMORPH_PLANES);
  const char *word = text && g_str_has_prefix (text, "ImageJ=") ? strstr (text, " images=") : NULL;
  double count = planes ? planes->count : 1;

  if (word)
    count = g_ascii_strtod (word + strlen (" images="), NULL);
  else if (text && *text == '{' && strstr (text, "\"truncated\": true"))
    count =
        count_shaped (text) / count_pixels (picture) / nd_ifd_get_int (picture, ND_TAG_SAMPLES, 1);
  return count > 1 && count <= G_MAXINT ? (gint64) count : 1;
}

/* Their pixels then follow each other, uncompressed and with no directory among them. */
static void
find_contiguous (NdTiffPages *pages, const NdInput *input, const NdIfd *picture, gint64 stated,
                 int wanted)
{
  const double start = nd_tag_number (nd_ifd_find (picture, ND_TAG_STRIP_OFFSETS), 0);
  const int bits = nd_ifd_get_int (picture, ND_TAG_BITS, 1);
  const double step =
      count_pixels (picture) * nd_ifd_get_int (picture, ND_TAG_SAMPLES, 1) * bits / 8;
  const double end = start + step * (double) stated;
  const double own = (double) picture->offset, next = (double) picture->next;
  const gboolean contiguous =
      nd_ifd_get_int (picture, ND_TAG_COMPRESSION, ND_COMPRESSION_NONE) == ND_COMPRESSION_NONE
      && bits % 8 == 0 && start > 0 && step > 0 && (own < start || own >= end)
      && (next < start || next >= end);
  const double held = contiguous ? ((double) input->size - start) / step : 0;

  if (held >= (double) pages->pictures.count + 1)
    {
      pages->pictures.count = (gint64) MIN (held, (double) stated);
      pages->offset = wanted <= pages->pictures.count ? picture->offset : 0;
      pages->shift = pages->offset ? (guint64) step * (wanted - 1) : 0;
    }
  pages->pictures.cut = pages->pictures.count + pages->pictures.others < stated;
}

NdTiffPages
nd_tiff_find_pages (const NdInput *input, const GPtrArray *ifds)
{
  const NdIfd *picture = nd_tiff_find_picture (ifds);
  const int wanted = MAX (input->options.picture, 1);
  const gint64 stated = count_stated (picture);
  NdTiffPages pages = walk (input, ifds->pdata[0], picture, wanted);

  if (stated > MAX (pages.pictures.count, 1) && (wanted == 1 || !pages.offset))
    find_contiguous (&pages, input, picture, stated, wanted);
  return pages;
}
