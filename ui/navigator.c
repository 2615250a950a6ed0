/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The whole picture in small, with a frame around what the preview shows. */

#include "ui/panels.h"

#include "base/i18n.h"
#include "ui/paint.h"

#include <math.h>

#define HEIGHT 104

static gboolean
draw (GtkWidget *widget, cairo_t *cr, NdPreview *preview)
{
  NdSession *session = preview->session;
  const NdRect *crop = &session->subject.crop;
  const cairo_rectangle_t place = nd_paint_fit (session, widget);
  const double across = place.width / crop->width, down = place.height / crop->height;
  cairo_rectangle_t ignored;
  const NdRect view = nd_preview_get_view (preview, &ignored);

  nd_paint_into (cr, nd_paint_overview (session, widget, ND_PROXY_SMALL), &place, TRUE);
  if (!session->recipe || preview->zoom == ND_ZOOM_FIT)
    return TRUE;

  /* White within black shows on any picture. */
  cairo_rectangle (cr, floor (place.x + (view.x - crop->x) * across) + 0.5,
                   floor (place.y + (view.y - crop->y) * down) + 0.5,
                   MAX (round (view.width * across) - 1, 2),
                   MAX (round (view.height * down) - 1, 2));
  cairo_set_source_rgba (cr, 0, 0, 0, 0.6);
  cairo_set_line_width (cr, 3);
  cairo_stroke_preserve (cr);
  cairo_set_source_rgb (cr, 1, 1, 1);
  cairo_set_line_width (cr, 1);
  cairo_stroke (cr);
  return TRUE;
}

/* For a press and for motion with the button down. */
static gboolean
point (GtkWidget *widget, GdkEvent *event, NdPreview *preview)
{
  const NdRect *crop = &preview->session->subject.crop;
  const cairo_rectangle_t place = nd_paint_fit (preview->session, widget);
  double x = 0;
  double y = 0;

  gdk_event_get_coords (event, &x, &y);
  if (preview->zoom == ND_ZOOM_FIT)
    g_object_set (preview, "zoom", ND_ZOOM_100, NULL);
  nd_preview_centre_on (preview, crop->x + (x - place.x) / place.width * crop->width,
                        crop->y + (y - place.y) / place.height * crop->height);
  return GDK_EVENT_STOP;
}

GtkWidget *
nd_navigator_new (NdPreview *preview)
{
  GtkWidget *area = g_object_new (GTK_TYPE_DRAWING_AREA, "height-request", HEIGHT, "tooltip-text",
                                  _ ("Click or drag to choose what the preview shows"), NULL);

  gtk_widget_add_events (area, GDK_BUTTON_PRESS_MASK | GDK_BUTTON1_MOTION_MASK);
  g_signal_connect (area, "draw", G_CALLBACK (draw), preview);
  g_signal_connect (area, "button-press-event", G_CALLBACK (point), preview);
  g_signal_connect (area, "motion-notify-event", G_CALLBACK (point), preview);
  g_signal_connect_object (preview, "moved", G_CALLBACK (gtk_widget_queue_draw), area,
                           G_CONNECT_SWAPPED);
  nd_session_redraw (preview->session, area);
  return area;
}
