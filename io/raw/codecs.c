/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Refuses by name the raw files that LibRaw would turn into noise. */

#include "io/raw/codecs.h"

#include "base/i18n.h"
#include "io/tiff/ifd.h"

#include <string.h>

#define TAG_PANASONIC_FORMAT 0x2d
#define COMPRESSION_SONY_HQ 32766

static gboolean
libraw_reaches (int minor)
{
  return libraw_versionNumber () >= LIBRAW_MAKE_VERSION (0, minor, 0);
}

static gboolean
refuse (const char *format, GError **error)
{
  g_set_error (error, ND_ERROR, ND_ERROR_UNSUPPORTED,
               _ ("LibRaw %s cannot decode %s. Use a build with a newer LibRaw, or convert the "
                  "file with Adobe DNG Converter."),
               libraw_version (), format);
  return FALSE;
}

/* LibRaw runs its oldest decoder on a format whose number it does not know. */
static gboolean
check_panasonic (const NdInput *input, GError **error)
{
  const gsize entry_size = 12;

  if (input->size < 8 || memcmp (input->data, "IIU\0", 4) != 0)
    return TRUE;

  const guint64 start = nd_load (input->data + 4, 4, FALSE) + 2;
  const guint64 count = start <= input->size ? nd_load (input->data + start - 2, 2, FALSE) : 0;
  for (guint64 i = 0; i < count && start + (i + 1) * entry_size <= input->size; i++)
    {
      const guint8 *entry = input->data + start + i * entry_size;
      const int format = (int) nd_load (entry + 8, 2, FALSE);

      if (nd_load (entry, 2, FALSE) == TAG_PANASONIC_FORMAT
          && format > (libraw_reaches (22) ? 8 : 7))
        {
          g_autofree char *name = g_strdup_printf (_ ("Panasonic's raw format %d"), format);
          return refuse (name, error);
        }
    }
  return TRUE;
}

static gboolean
check_directory (const NdInput *input, const NdIfd *ifd, GError **error)
{
  const gsize start = nd_ifd_get_int (ifd, ND_TAG_STRIP_OFFSETS, 0);
  const int compression = nd_ifd_get_int (ifd, ND_TAG_COMPRESSION, ND_COMPRESSION_NONE);

  /* The start of a JPEG XS stream. */
  if (compression == ND_COMPRESSION_NIKON && start + 4 <= input->size
      && memcmp (input->data + start, "\xff\x10\xff\x50", 4) == 0)
    {
      g_set_error_literal (
          error, ND_ERROR, ND_ERROR_UNSUPPORTED,
          _ ("LibRaw cannot decode Nikon's High Efficiency files. Convert them with Adobe DNG "
             "Converter, or set the camera to lossless compression."));
      return FALSE;
    }
  if (compression == COMPRESSION_SONY_HQ && !libraw_reaches (23))
    return refuse (_ ("the compression of Sony's ARW 6"), error);

  /* Not every decoder notices the end of the file. A compressed strip that claims the uncompressed
   * size says nothing, though. */
  const double whole = (double) nd_ifd_get_int (ifd, ND_TAG_WIDTH, 0)
                       * nd_ifd_get_int (ifd, ND_TAG_HEIGHT, 0)
                       * nd_ifd_get_int (ifd, ND_TAG_BITS, 0) / 8;
  if ((compression == ND_COMPRESSION_NONE || nd_ifd_get_int (ifd, ND_TAG_STRIP_SIZES, 0) < whole)
      && !nd_ifd_pixels_fit (ifd, input->size))
    {
      nd_set_damaged (error, NULL);
      return FALSE;
    }
  return TRUE;
}

gboolean
nd_raw_check_file (const NdInput *input, const GPtrArray *ifds, GError **error)
{
  for (guint i = 0; i < ifds->len; i++)
    if (nd_ifd_get_int (ifds->pdata[i], ND_TAG_PHOTOMETRIC, 0) == ND_PHOTOMETRIC_CFA
        && !check_directory (input, ifds->pdata[i], error))
      return FALSE;
  return check_panasonic (input, error);
}

gboolean
nd_raw_check_decoder (libraw_data_t *raw, GError **error)
{
  if (raw->makernotes.olympus.ValidBits > 12 && !libraw_reaches (22))
    return refuse (_ ("OM System's files of 14 bits"), error);
  return TRUE;
}
