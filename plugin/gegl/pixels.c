/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Between GEGL's buffers and the library's samples and pixels. */

#include "plugin/gegl/pixels.h"

#include "base/memory.h"

#include <math.h>

#define BAND 64

static const Babl *
with_curve_of (const Babl *source, gboolean grey)
{
  static const char *const names[][2] = {
    { "RGBA float", "YA float" },
    { "R'G'B'A float", "Y'A float" },
    { "R~G~B~A float", "Y~A float" },
  };
  const BablModelFlag flags = babl_get_model_flags (source);
  const int curve = flags & BABL_MODEL_FLAG_PERCEPTUAL  ? 2
                    : flags & BABL_MODEL_FLAG_NONLINEAR ? 1
                                                        : 0;

  return babl_format_with_space (names[curve][grey], source);
}

const Babl *
nd_format_of_numbers (const Babl *source)
{
  return with_curve_of (source, (babl_get_model_flags (source) & BABL_MODEL_FLAG_GRAY) != 0);
}

const Babl *
nd_format_of_result (const Babl *source, NdSpace space)
{
  const NdColourimetry *c = nd_space_describe (space);
  const Babl *linear = babl_trc ("linear");

  if (!c)
    return with_curve_of (source, FALSE);
  if (space == ND_SPACE_SRGB || space == ND_SPACE_LINEAR_SRGB)
    return babl_format (space == ND_SPACE_SRGB ? "R'G'B'A float" : "RGBA float");
  return babl_format_with_space (
      "RGBA float", babl_space_from_chromaticities (NULL, c->white[0], c->white[1], c->red[0],
                                                    c->red[1], c->green[0], c->green[1], c->blue[0],
                                                    c->blue[1], linear, linear, linear, 0));
}

static float *
read_numbers (GeglBuffer *input, const GeglRectangle *rect, int *channels)
{
  const Babl *format = nd_format_of_numbers (gegl_buffer_get_format (input));

  *channels = babl_format_get_n_components (format);
  float *numbers = g_new (float, (gsize) rect->width * rect->height * *channels);
  gegl_buffer_get (input, rect, 1.0, format, numbers, GEGL_AUTO_ROWSTRIDE, GEGL_ABYSS_NONE);
  return numbers;
}

GBytes *
nd_read_samples (GeglBuffer *input, const GeglRectangle *rect, const NdCfa *cfa, double scale,
                 GError **error)
{
  const gsize size = sizeof (float) * rect->width * rect->height;
  const gboolean whole = scale == G_MAXUINT8 || scale == G_MAXUINT16;
  float *samples = nd_try_alloc (size, error);
  float *next = samples;

  for (int top = 0; samples && top < rect->height; top += BAND)
    {
      const GeglRectangle band = { rect->x, rect->y + top, rect->width,
                                   MIN (BAND, rect->height - top) };
      int channels;
      g_autofree float *numbers = read_numbers (input, &band, &channels);
      const float *pixel = numbers;

      /* The site's own channel is right both for a grey mosaic and for a coloured one. */
      for (int y = top; y < top + band.height; y++)
        for (int x = 0; x < band.width; x++, pixel += channels)
          {
            const int colour = channels == 4 ? cfa->colours[y % cfa->height][x % cfa->width] : 0;
            *next++ = (float) (whole ? rint (pixel[colour] * scale) : pixel[colour] * scale);
          }
    }
  return samples ? g_bytes_new_take (samples, size) : NULL;
}

/* Babl's public interface cannot make the curves of the wide spaces. */
static float
to_light (const NdColourimetry *c, float v)
{
  return (float) (v < c->knee || v <= 0 ? v / c->slope
                                        : pow ((v + c->offset) / (1 + c->offset), c->gamma));
}

void
nd_write_pixels (const float *rgb, NdSpace space, gboolean opaque, GeglBuffer *input,
                 GeglBuffer *output, const GeglRectangle *rect)
{
  const gsize count = (gsize) rect->width * rect->height;
  const NdColourimetry *wide = space > ND_SPACE_LINEAR_SRGB ? nd_space_describe (space) : NULL;
  int channels;
  g_autofree float *numbers = read_numbers (input, rect, &channels);
  g_autofree float *rgba = g_new (float, count * 4);

  for (gsize i = 0; i < count; i++)
    {
      for (int c = 0; c < 3; c++)
        rgba[4 * i + c] = wide ? to_light (wide, rgb[3 * i + c]) : rgb[3 * i + c];
      rgba[4 * i + 3] = opaque ? 1 : numbers[channels * i + channels - 1];
    }
  gegl_buffer_set (output, rect, 0, nd_format_of_result (gegl_buffer_get_format (input), space),
                   rgba, GEGL_AUTO_ROWSTRIDE);
}
