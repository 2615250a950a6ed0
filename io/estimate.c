/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A file's pixel count without decoding it, for planning disk space, memory and time. */

#include "io/fits/fits.h"
#include "io/picture/ser.h"
#include "io/raw/libraw-handle.h"
#include "io/tiff/ifd.h"

#include <string.h>

static double
area (double width, double height)
{
  return width > 0 && height > 0 ? width * height : 0;
}

/* A raw's other directories hold smaller previews. */
static double
from_tiff (const guint8 *data, gsize size)
{
  g_autoptr (GPtrArray) ifds = nd_ifd_parse_all (data, size);
  double most = 0;

  for (guint i = 0; i < ifds->len; i++)
    most = MAX (most, area ((double) nd_ifd_get_int (ifds->pdata[i], ND_TAG_WIDTH, 0),
                            (double) nd_ifd_get_int (ifds->pdata[i], ND_TAG_HEIGHT, 0)));
  return most;
}

static double
from_fits (GBytes *file)
{
  g_autofree char *width = nd_fits_get_value (file, "NAXIS1");
  g_autofree char *height = nd_fits_get_value (file, "NAXIS2");

  return width && height ? area (g_ascii_strtod (width, NULL), g_ascii_strtod (height, NULL)) : 0;
}

static double
from_raw (const guint8 *data, gsize size)
{
  g_autoptr (libraw_data_t) raw = nd_libraw_new ();

  if (!raw || libraw_open_buffer (raw, data, size) != LIBRAW_SUCCESS)
    return 0;
  return area (raw->sizes.width, raw->sizes.height);
}

gint64
nd_estimate_pixels (GBytes *file)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (file, &size);
  g_autoptr (GBytes) cards = nd_fits_peek (data, size);
  double pixels = 0;

  if (size < 24)
    return 0;
  if (memcmp (data, ND_PNG_SIGNATURE, 8) == 0)
    pixels = area ((double) nd_load (data + 16, 4, TRUE), (double) nd_load (data + 20, 4, TRUE));
  else if (cards)
    pixels = from_fits (cards);
  else if (nd_is_ser (data, size))
    pixels = nd_ser_get_pixels (data);
  else if (nd_is_pnm (data, size))
    pixels = nd_pnm_get_pixels (data, size);
  else
    {
      /* Some raws state the size of their thumbnail alone. */
      pixels = nd_is_tiff (data, size) ? from_tiff (data, size) : 0;
      if (pixels < (double) size / 4 && nd_count_pictures (file) == 1)
        {
          const double stated = from_raw (data, size);
          pixels = MAX (pixels, stated);
        }
    }
  if (pixels > 0 && pixels <= ND_MAX_PIXELS)
    return (gint64) pixels;
  return (gint64) size / 2 / nd_count_pictures (file);
}
