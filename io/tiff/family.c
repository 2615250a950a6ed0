/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Tells DNGs, makers' raws and pictures apart, which all begin as a TIFF. */

#include "io/tiff/family.h"

#include "base/i18n.h"
#include "io/dng/dng.h"
#include "io/raw/raw.h"
#include "io/tiff/pages.h"

#include <tiff.h>

static int
get_photometric (const NdIfd *ifd, int absent)
{
  return nd_ifd_get_int (ifd, ND_TAG_PHOTOMETRIC, absent);
}

static const NdIfd *
find_cfa (const GPtrArray *ifds)
{
  for (guint i = 0; i < ifds->len; i++)
    if (get_photometric (ifds->pdata[i], 0) == ND_PHOTOMETRIC_CFA)
      return ifds->pdata[i];
  return NULL;
}

/* A DNG, Canon's CR2 or Phase One's IIQ. */
static gboolean
is_branded (const NdInput *input, const NdIfd *first)
{
  return nd_ifd_find (first, ND_TAG_DNG_VERSION) || nd_input_has (input, 8, "CR\2")
         || nd_input_has (input, 8, "IIII") || nd_input_has (input, 8, "MMMM");
}

/* Whether the first directory is a picture, and of no kind that raw files have. */
static gboolean
is_plain (const NdInput *input, const GPtrArray *ifds)
{
  const NdIfd *first = ifds->pdata[0];

  return !is_branded (input, first) && nd_ifd_find (first, ND_TAG_WIDTH)
         && (nd_ifd_get_int (first, ND_TAG_SUBFILE_TYPE, 0) & 1) == 0 && !find_cfa (ifds)
         && get_photometric (first, 0) != ND_PHOTOMETRIC_LINEAR_RAW;
}

static gboolean
has_plain_codec (const NdIfd *ifd)
{
  const int codec = nd_ifd_get_int (ifd, ND_TAG_COMPRESSION, COMPRESSION_NONE);

  return codec == COMPRESSION_NONE || codec == COMPRESSION_LZW || codec == COMPRESSION_PACKBITS
         || codec == COMPRESSION_ADOBE_DEFLATE || codec == COMPRESSION_DEFLATE
         || codec == COMPRESSION_LZMA || codec == COMPRESSION_ZSTD;
}

static gboolean
is_from_camera (const NdIfd *first)
{
  return nd_ifd_find (first, ND_TAG_MAKE) && nd_ifd_find (first, ND_TAG_EXIF_IFD);
}

/* LibRaw would take a grey TIFF that names a camera for that camera's raw, and apply the wrong
 * levels to it. Of a stack it would read one page. */
static gboolean
is_no_raw (const NdInput *input, const GPtrArray *ifds)
{
  const NdIfd *first = ifds->pdata[0];
  const NdIfd *picture = nd_tiff_find_picture (ifds);
  const NdInput whole = { .data = input->data, .size = input->size };

  if (is_plain (input, ifds) && get_photometric (first, 0) <= ND_PHOTOMETRIC_GREY
      && nd_ifd_get_int (first, ND_TAG_SAMPLES, 1) <= 2)
    return TRUE;
  if (is_branded (input, first) || !has_plain_codec (picture))
    return FALSE;
  if (!find_cfa (ifds) && get_photometric (picture, G_MAXINT) <= ND_PHOTOMETRIC_GREY)
    return !is_from_camera (first) || !nd_ifd_find (first, ND_TAG_SUB_IFDS);
  return !is_from_camera (first) && nd_tiff_find_pages (&whole, ifds).pictures.count > 1;
}

/* Asks LibRaw first. What it leaves may still be a picture. */
static NdSource *
read_doubtful (const NdInput *input, const GPtrArray *ifds, GError **error)
{
  g_autoptr (GError) refusal = NULL;
  NdSource *source = nd_read_raw (input, &refusal);
  if (source)
    return source;

  const NdIfd *first = ifds->pdata[0];
  const NdIfd *cfa = find_cfa (ifds);
  const gboolean plain = is_plain (input, ifds);
  const gboolean open = cfa && has_plain_codec (cfa) && !is_branded (input, first)
                        && nd_ifd_get_int (cfa, ND_TAG_BITS, 1) % 8 == 0;
  g_autofree char *model = nd_ifd_get_text (first, ND_TAG_MODEL);

  if (refusal && !(plain && refusal->code == ND_ERROR_UNSUPPORTED)
      && !(open && !is_from_camera (first)))
    g_propagate_error (error, g_steal_pointer (&refusal));
  else if (model && !plain && !open && cfa != first)
    g_set_error (error, ND_ERROR, ND_ERROR_UNSUPPORTED,
                 _ ("LibRaw %s cannot read this raw file of the %s. It is cut off or too new: "
                    "convert it with Adobe DNG Converter or dnglab."),
                 nd_libraw_version (), model);
  else
    return nd_read_tiff (input, error);
  return NULL;
}

NdSource *
nd_read_tiff_family (const NdInput *input, GError **error)
{
  g_autoptr (GPtrArray) ifds = nd_ifd_parse_all (input->data, input->size);

  if (ifds->len == 0)
    {
      nd_set_damaged (error, NULL);
      return NULL;
    }
  if (nd_ifd_find (ifds->pdata[0], ND_TAG_DNG_VERSION))
    return nd_read_dng (input, ifds, error);
  return is_no_raw (input, ifds) ? nd_read_tiff (input, error) : read_doubtful (input, ifds, error);
}

gint64
nd_count_tiff_family (const NdInput *input)
{
  g_autoptr (GPtrArray) ifds = nd_ifd_parse_all (input->data, input->size);

  return ifds->len > 0 && is_no_raw (input, ifds) ? nd_tiff_find_pages (input, ifds).pictures.count
                                                  : 1;
}
