/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Moves a mosaic's exact numbers out of a layer, and into one. */

#include "plugin/gimp/mosaic-layer.h"

#include "base/i18n.h"
#include "base/text.h"
#include "io/format.h"
#include "plugin/gimp/follow.h"
#include "plugin/gimp/pixels.h"

#include <math.h>

static void
read_samples (GimpDrawable *drawable, double scale, NdSamples *samples)
{
  const gsize row = (gsize) samples->width * samples->channels;
  const gboolean floats = samples->type == ND_SAMPLE_FLOAT;
  const gboolean direct =
      !floats && scale == G_MAXUINT16
      && babl_format_get_type (gimp_drawable_get_format (drawable), 0) == babl_type ("u16");
  const Babl *format = nd_pixels_format (drawable, direct ? "u16" : "float", FALSE);
  g_autofree float *band = direct ? NULL : g_new (float, row *ND_BAND);

  for (int y = 0; y < samples->height; y += ND_BAND)
    {
      const GeglRectangle area = { 0, y, samples->width, MIN (ND_BAND, samples->height - y) };
      guint16 *integers = (guint16 *) samples->data + y * row;
      float *reals = (float *) samples->data + (floats ? y * row : 0);

      nd_pixels_get (drawable, &area, format, direct ? (void *) integers : band);
      for (gsize i = 0; !direct && i < row * area.height; i++)
        if (floats)
          reals[i] = (float) (band[i] * scale);
        else
          integers[i] = (guint16) fmin (fmax (band[i] * scale + 0.5, 0), G_MAXUINT16);
    }
}

NdSource *
nd_mosaic_layer_read (GimpLayer *layer, NdMemo *memo, GError **error)
{
  GimpDrawable *drawable = GIMP_DRAWABLE (layer);
  g_auto (NdSamples) samples = { 0 };
  const NdInput input = { .path = "" };

  if (!nd_memo_read (memo, layer, error)
      || !nd_samples_init (&samples, memo->bits > 16 ? ND_SAMPLE_FLOAT : ND_SAMPLE_U16,
                           gimp_drawable_get_width (drawable), gimp_drawable_get_height (drawable),
                           gimp_drawable_is_gray (drawable) ? 1 : 3, error))
    return NULL;

  read_samples (drawable, memo->scale, &samples);
  g_autoptr (NdSource) bare =
      nd_samples_to_source (&samples, NULL, memo->kind, memo->bits, &input, error);
  if (!bare)
    return NULL;

  nd_memo_locate (memo, bare->mosaic);
  return nd_follow_source (memo, bare->mosaic, error);
}

/* Floats of any range are shown under a power of two, since dividing by that loses nothing. */
static double
choose_scale (const NdMosaic *mosaic)
{
  float top = 1;

  if (nd_mosaic_get_sample_type (mosaic) == ND_SAMPLE_U16)
    return G_MAXUINT16;

  for (int y = 0; y < nd_mosaic_get_height (mosaic); y++)
    {
      const float *row = nd_mosaic_get_row (mosaic, y);
      for (int x = 0; x < nd_mosaic_get_width (mosaic); x++)
        top = isfinite (row[x]) && row[x] > top ? row[x] : top;
    }
  return exp2 (ceil (log2 ((double) top)));
}

static void
write_samples (GimpDrawable *drawable, const NdMosaic *mosaic, double scale)
{
  const int width = nd_mosaic_get_width (mosaic);
  const int height = nd_mosaic_get_height (mosaic);
  const gboolean floats = nd_mosaic_get_sample_type (mosaic) == ND_SAMPLE_FLOAT;
  const Babl *format = nd_pixels_format (drawable, floats ? "float" : "u16", FALSE);
  const int channels = babl_format_get_n_components (format);
  g_autofree void *band = g_malloc_n ((gsize) width * ND_BAND, 3 * sizeof (float));

  for (int top = 0; top < height; top += ND_BAND)
    {
      const GeglRectangle area = { 0, top, width, MIN (ND_BAND, height - top) };
      float *reals = band;
      guint16 *integers = band;

      for (int y = top; y < top + area.height; y++)
        {
          const void *row = nd_mosaic_get_row (mosaic, y);
          for (int x = 0; x < width; x++)
            for (int c = 0; c < channels; c++)
              if (floats)
                *reals++ = (float) (((const float *) row)[x] / scale);
              else
                *integers++ = ((const guint16 *) row)[x];
        }
      nd_pixels_set (drawable, &area, format, band);
    }
}

GimpLayer *
nd_mosaic_layer_add (GimpImage *image, const NdSource *source, NdMemo *memo)
{
  GimpLayer *layer =
      gimp_layer_new (image, _ ("Mosaic"), nd_mosaic_get_width (source->mosaic),
                      nd_mosaic_get_height (source->mosaic), nd_pixels_layer_type (image, FALSE),
                      100, gimp_image_get_default_new_layer_mode (image));

  nd_memo_init (memo, source, choose_scale (source->mosaic));
  write_samples (GIMP_DRAWABLE (layer), source->mosaic, memo->scale);
  gimp_item_set_visible (GIMP_ITEM (layer), FALSE);
  gimp_layer_set_offsets (layer, -source->crop.x, -source->crop.y);
  gimp_image_insert_layer (image, layer, NULL, 0);
  nd_memo_attach (memo, layer);
  return layer;
}
