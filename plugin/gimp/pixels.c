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

guint64
nd_pixels_hash (GimpDrawable *drawable)
{
  const Babl *format = gimp_drawable_get_format (drawable);
  const int width = gimp_drawable_get_width (drawable),
            height = gimp_drawable_get_height (drawable);
  const gsize words =
      (gsize) width * babl_format_get_bytes_per_pixel (format) * (ND_BAND / sizeof (guint64));
  g_autofree guint64 *band = g_new0 (guint64, words);
  guint64 hash = (guint64) width << 32 | (guint) height;

  for (int y = 0; y < height; y += ND_BAND)
    {
      nd_pixels_get (drawable, GEGL_RECTANGLE (0, y, width, MIN (ND_BAND, height - y)), format,
                     band);
      for (gsize i = 0; i < words; i++)
        hash = (hash ^ hash >> 32 ^ band[i]) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
    }
  return hash;
}

GimpImageType
nd_pixels_layer_type (GimpImage *image, gboolean alpha)
{
  if (gimp_image_get_base_type (image) == GIMP_GRAY)
    return alpha ? GIMP_GRAYA_IMAGE : GIMP_GRAY_IMAGE;
  return alpha ? GIMP_RGBA_IMAGE : GIMP_RGB_IMAGE;
}
