/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Rendered pixels as Cairo surfaces. */

#include "ui/paint.h"

#include "ui/preview.h"
#include "ui/stretch.h"

#define TRANSFORM_KEY "nd-monitor-transform"
/* What would be 254 or more, and 1 or less, of 255. */
#define NEARLY_WHITE (253.5f / 255)
#define NEARLY_BLACK (1.5f / 255)

/* NULL for an sRGB monitor, or without colour management. Finding out is slow, so it is kept. */
static GimpColorTransform *
get_monitor_transform (GtkWidget *widget)
{
  GtkWidget *window = gtk_widget_get_toplevel (widget);
  GObject *holder = G_OBJECT (window);

  if (!g_object_get_data (holder, TRANSFORM_KEY "-known"))
    {
      g_autoptr (GimpColorConfig) config = gimp_get_color_configuration ();
      g_autoptr (GimpColorProfile) srgb = gimp_color_profile_new_rgb_srgb ();
      GimpColorTransform *transform = gimp_widget_get_color_transform (
          window, config, srgb, babl_format ("R'G'B' float"), babl_format ("cairo-RGB24"), NULL,
          GIMP_COLOR_RENDERING_INTENT_RELATIVE_COLORIMETRIC, FALSE);

      g_object_set_data_full (holder, TRANSFORM_KEY, transform, transform ? g_object_unref : NULL);
      g_object_set_data (holder, TRANSFORM_KEY "-known", holder);
    }
  return g_object_get_data (holder, TRANSFORM_KEY);
}

static guint32
to_byte (float v)
{
  return (guint32) (CLAMP (v, 0, 1) * 255 + 0.5f);
}

/* Red where any colour is lost in white, and blue where all are lost in black. */
static void
mark_clipping (float *pixels, gsize count)
{
  for (gsize i = 0; i < count; i++, pixels += 3)
    {
      const float top = MAX (MAX (pixels[0], pixels[1]), pixels[2]);

      if (top >= NEARLY_WHITE || top <= NEARLY_BLACK)
        memcpy (pixels, (float[3]) { top > 0.5f, 0, top <= 0.5f }, 3 * sizeof *pixels);
    }
}

/* `measured` is the recipe whose `area` sets the stretch. The pixels are spoilt. */
static cairo_surface_t *
to_surface (NdSession *session, GtkWidget *widget, float *pixels, int width, int height,
            const NdRecipe *measured, const NdRect *area)
{
  const Babl *srgb = babl_format ("R'G'B' float");
  const gsize count = (gsize) width * height;
  g_autofree float *converted = NULL;

  if (session->stretch)
    {
      const NdStretch stretch = nd_stretch_measure (measured, area);
      nd_stretch_apply (&stretch, pixels, count);
    }
  else if (session->format != srgb)
    {
      converted = g_new (float, 3 * count);
      babl_process (babl_fish (session->format, srgb), pixels, converted, (long) count);
      pixels = converted;
    }

  if (ND_IS_PREVIEW (widget) && ND_PREVIEW (widget)->clipping)
    mark_clipping (pixels, count);

  /* Rows of 32-bit pixels have no padding. */
  cairo_surface_t *surface = cairo_image_surface_create (CAIRO_FORMAT_RGB24, width, height);
  guint32 *out = (guint32 *) cairo_image_surface_get_data (surface);
  GimpColorTransform *transform = get_monitor_transform (widget);

  if (out && transform)
    gimp_color_transform_process_pixels (transform, srgb, pixels, babl_format ("cairo-RGB24"), out,
                                         count);
  for (gsize i = 0; out && !transform && i < count; i++, pixels += 3)
    out[i] = to_byte (pixels[0]) << 16 | to_byte (pixels[1]) << 8 | to_byte (pixels[2]);
  cairo_surface_mark_dirty (surface);
  return surface;
}

cairo_surface_t *
nd_paint_result (NdSession *session, GtkWidget *widget, NdRect *area)
{
  g_autofree float *pixels =
      session->recipe ? nd_renderer_develop (session->renderer, &session->request, area) : NULL;

  return pixels ? to_surface (session, widget, pixels, area->width, area->height, session->recipe,
                              &session->subject.crop)
                : NULL;
}

static cairo_surface_t *
paint_plain (NdSession *session, GtkWidget *widget, const NdRecipe *recipe, const NdRect *area,
             int reduction, gboolean own_stretch)
{
  const int width = (area->width + reduction - 1) / reduction;
  const int height = (area->height + reduction - 1) / reduction;
  const gsize stride = width * nd_pixel_size (ND_DEPTH_FLOAT);
  g_autofree float *pixels = g_malloc_n (height, stride);

  if (!recipe || !pixels || !nd_render_plain (recipe, area, reduction, pixels, stride, NULL))
    return NULL;
  return to_surface (session, widget, pixels, width, height, own_stretch ? recipe : session->recipe,
                     own_stretch ? area : &session->subject.crop);
}

cairo_surface_t *
nd_paint_plain (NdSession *session, GtkWidget *widget, const NdRect *area)
{
  return paint_plain (session, widget, session->recipe, area, 1, FALSE);
}

/* Reduces a proxy as far as still fills the widget. */
static cairo_surface_t *
paint_proxy (NdSession *session, GtkWidget *widget, const NdRecipe *recipe, gboolean own_stretch)
{
  if (!recipe)
    return NULL;

  const NdMosaic *proxy = nd_recipe_get_mosaic (recipe);
  const NdRect whole = { 0, 0, nd_mosaic_get_width (proxy), nd_mosaic_get_height (proxy) };
  const double shown = nd_paint_fit (session, widget).width * gtk_widget_get_scale_factor (widget);
  const double excess = whole.width / MAX (shown, 1);

  return paint_plain (session, widget, recipe, &whole,
                      excess < 1.2 ? 1 : MAX ((int) excess & ~1, 2), own_stretch);
}

cairo_surface_t *
nd_paint_overview (NdSession *session, GtkWidget *widget, NdProxySize size)
{
  if (!session->recipe || !session->analysis->overviews[size])
    return NULL;

  g_autoptr (NdRecipe) recipe = nd_recipe_adjust (
      session->analysis->overviews[size], &nd_recipe_get_settings (session->recipe)->develop, NULL);
  return paint_proxy (session, widget, recipe, FALSE);
}

cairo_surface_t *
nd_paint_candidate (NdSession *session, GtkWidget *widget, int index)
{
  if (!session->recipe || !session->analysis->candidates[index])
    return NULL;

  g_autoptr (NdRecipe) recipe = nd_recipe_adjust (session->analysis->candidates[index],
                                                  &session->request.settings.develop, NULL);
  return paint_proxy (session, widget, recipe, TRUE);
}

cairo_rectangle_t
nd_paint_fit (NdSession *session, GtkWidget *widget)
{
  const double picture_width = session->subject.crop.width * session->subject.zoom_x;
  const double picture_height = session->subject.crop.height * session->subject.zoom_y;
  const int width = gtk_widget_get_allocated_width (widget);
  const int height = gtk_widget_get_allocated_height (widget);
  const double scale = MIN (width / picture_width, height / picture_height);
  const int shown_width = MAX ((int) (picture_width * scale + 0.5), 1);
  const int shown_height = MAX ((int) (picture_height * scale + 0.5), 1);
  const int x = (width - shown_width) / 2;
  const int y = (height - shown_height) / 2;

  return (cairo_rectangle_t) { x, y, shown_width, shown_height };
}

void
nd_paint_into (cairo_t *cr, cairo_surface_t *surface, const cairo_rectangle_t *place,
               gboolean smooth)
{
  if (!surface)
    return;

  cairo_save (cr);
  cairo_rectangle (cr, place->x, place->y, place->width, place->height);
  cairo_translate (cr, place->x, place->y);
  cairo_scale (cr, place->width / cairo_image_surface_get_width (surface),
               place->height / cairo_image_surface_get_height (surface));
  cairo_set_source_surface (cr, surface, 0, 0);
  cairo_pattern_set_filter (cairo_get_source (cr),
                            smooth ? CAIRO_FILTER_BILINEAR : CAIRO_FILTER_NEAREST);
  cairo_pattern_set_extend (cairo_get_source (cr), CAIRO_EXTEND_PAD);
  cairo_fill (cr);
  cairo_restore (cr);
  cairo_surface_destroy (surface);
}
