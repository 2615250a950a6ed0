/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A drawable's pixels as plain numbers, band by band. */

#include "plugin/gimp/pixels.h"

const Babl *
nd_pixels_format (GimpDrawable *drawable, const char *type, gboolean alpha)
{
  const Babl *own = gimp_drawable_get_format (drawable);
  const char *encoding = babl_format_get_encoding (own);
  g_autofree char *name = g_strdup_printf ("%.*s%s %s", (int) strcspn (encoding, "A "), encoding,
                                           alpha ? "A" : "", type);

  return babl_format_with_space (name, babl_format_get_space (own));
}

void
nd_pixels_get (GimpDrawable *drawable, const GeglRectangle *area, const Babl *format, void *pixels)
{
  GeglBuffer *buffer = gimp_drawable_get_buffer (drawable);

  gegl_buffer_get (buffer, area, 1.0, format, pixels, GEGL_AUTO_ROWSTRIDE, GEGL_ABYSS_NONE);
  g_object_unref (buffer);
}

void
nd_pixels_set (GimpDrawable *drawable, const GeglRectangle *area, const Babl *format,
               const void *pixels)
{
  GeglBuffer *buffer = gimp_drawable_get_buffer (drawable);

  gegl_buffer_set (buffer, area, 0, format, pixels, GEGL_AUTO_ROWSTRIDE);
  gegl_buffer_flush (buffer);
  g_object_unref (buffer);
}
