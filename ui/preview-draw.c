/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Draws the preview's canvas. */

#include "ui/preview.h"

#include "base/i18n.h"
#include "ui/paint.h"

#include <math.h>

#define MARGIN 8
#define PADDING 4

/* `align` is 0 to begin at x, and 1 to end there. */
static void
draw_caption (GtkWidget *widget, cairo_t *cr, const char *text, double x, double y, int align)
{
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (widget, text);
  int width = 0;
  int height = 0;

  pango_layout_get_pixel_size (layout, &width, &height);
  x += align ? -MARGIN - width - 4 * PADDING : MARGIN;
  cairo_set_source_rgba (cr, 0, 0, 0, 0.6);
  cairo_rectangle (cr, x, y + MARGIN, width + 4 * PADDING, height + 2 * PADDING);
  cairo_fill (cr);
  cairo_set_source_rgb (cr, 1, 1, 1);
  cairo_move_to (cr, x + 2 * PADDING, y + MARGIN + PADDING);
  pango_cairo_show_layout (cr, layout);
  cairo_new_path (cr);
}

static void
draw_divider (GtkWidget *widget, cairo_t *cr, double x, const cairo_rectangle_t *place)
{
  const double middle = place->y + place->height / 2;

  cairo_rectangle (cr, x - 1, place->y, 2, place->height);
  cairo_new_sub_path (cr);
  cairo_arc (cr, x, middle, 7, 0, 2 * G_PI);
  cairo_set_source_rgba (cr, 0, 0, 0, 0.5);
  cairo_stroke_preserve (cr);
  cairo_set_source_rgb (cr, 1, 1, 1);
  cairo_fill (cr);
  draw_caption (widget, cr, _ ("Plain"), x, place->y, 1);
  draw_caption (widget, cr, _ ("Neural"), x, place->y, 0);
}

/* Plain demosaicing fills in wherever the network has not been yet. */
static void
draw_detail (NdPreview *self, cairo_t *cr, const NdRect *view, const cairo_rectangle_t *place)
{
  GtkWidget *widget = GTK_WIDGET (self);
  const double across = place->width / view->width, down = place->height / view->height;
  const double divider = self->split ? round (place->x + self->divider * place->width) : place->x;
  NdRect area = { 0 };
  cairo_surface_t *result = nd_paint_result (self->session, widget, &area);

  if (self->split || !result || memcmp (&area, view, sizeof area) != 0)
    nd_paint_into (cr, nd_paint_plain (self->session, widget, view), place, FALSE);

  cairo_save (cr);
  cairo_rectangle (cr, divider, place->y, place->x + place->width - divider, place->height);
  cairo_clip (cr);
  nd_paint_into (cr, result,
                 &(cairo_rectangle_t) { place->x + (area.x - view->x) * across,
                                        place->y + (area.y - view->y) * down, area.width * across,
                                        area.height * down },
                 FALSE);
  cairo_restore (cr);

  if (self->split)
    draw_divider (widget, cr, divider, place);
}

gboolean
nd_preview_draw (GtkWidget *widget, cairo_t *cr)
{
  NdPreview *self = ND_PREVIEW (widget);
  cairo_rectangle_t place;
  const NdRect view = nd_preview_get_view (self, &place);

  /* A neutral surround in every theme, so that colour can be judged. */
  cairo_set_source_rgb (cr, 0.2, 0.2, 0.2);
  cairo_paint (cr);

  if (!self->session->recipe)
    return TRUE;
  if (self->zoom != ND_ZOOM_FIT)
    draw_detail (self, cr, &view, &place);
  else
    {
      nd_paint_into (cr, nd_paint_overview (self->session, widget, ND_PROXY_LARGE), &place, TRUE);
      draw_caption (widget, cr, _ ("Zoom in to see the network's result"), place.x, place.y, 0);
    }
  return TRUE;
}
