/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Mouse, touch and keys on the preview's canvas. */

#include "ui/preview.h"

#include <math.h>

#define DIVIDER_REACH 10 /* pixels on the screen, as are the next two */
#define SPOT 12
#define STEP 64

/* Mosaic pixels for each pixel of the widget, and the mosaic's point under a point of the widget.
 */
static double
locate (NdPreview *self, double *x, double *y)
{
  cairo_rectangle_t place;
  const NdRect view = nd_preview_get_view (self, &place);
  const double ratio = view.width / place.width;

  *x = view.x + (*x - place.x) * ratio;
  *y = view.y + (*y - place.y) * view.height / place.height;
  return ratio;
}

/* The middle of what is shown, which near an edge is not the centre that was asked for. */
static double
get_middle (NdPreview *self, double *x, double *y)
{
  *x = gtk_widget_get_allocated_width (GTK_WIDGET (self)) / 2.0;
  *y = gtk_widget_get_allocated_height (GTK_WIDGET (self)) / 2.0;
  return locate (self, x, y);
}

static void
pan (NdPreview *self, double steps_x, double steps_y)
{
  double x = 0;
  double y = 0;
  const double ratio = get_middle (self, &x, &y);

  nd_preview_centre_on (self, x + steps_x * STEP * ratio, y + steps_y * STEP * ratio);
}

static void
zoom_to (NdPreview *self, int zoom, double x, double y)
{
  locate (self, &x, &y);
  g_object_set (self, "zoom", CLAMP (zoom, ND_ZOOM_FIT, ND_ZOOM_200), NULL);
  nd_preview_centre_on (self, x, y);
}

static gboolean
is_on_divider (NdPreview *self, double x)
{
  cairo_rectangle_t place;

  nd_preview_get_view (self, &place);
  return self->split && self->zoom != ND_ZOOM_FIT
         && fabs (place.x + self->divider * place.width - x) <= DIVIDER_REACH;
}

static void
pick (NdPreview *self, double x, double y)
{
  const int side = (int) ceil (SPOT * locate (self, &x, &y));
  const NdRect spot = { (int) x - side / 2, (int) y - side / 2, side, side };

  g_signal_emit_by_name (self, "picked", &spot);
}

static void
drag_begin (GtkGestureDrag *gesture, double x, double y, NdPreview *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (self));
  self->dragging_divider = is_on_divider (self, x);
  get_middle (self, &self->grab_x, &self->grab_y);
}

static void
drag_update (GtkGestureDrag *gesture, double moved_x, double moved_y, NdPreview *self)
{
  cairo_rectangle_t place;
  const NdRect view = nd_preview_get_view (self, &place);
  const double ratio = view.width / place.width;
  double start = 0;

  gtk_gesture_drag_get_start_point (gesture, &start, NULL);
  if (self->dragging_divider)
    {
      self->divider = CLAMP ((start + moved_x - place.x) / place.width, 0, 1);
      gtk_widget_queue_draw (GTK_WIDGET (self));
    }
  else if (self->zoom != ND_ZOOM_FIT)
    nd_preview_centre_on (self, self->grab_x - moved_x * ratio,
                          self->grab_y - moved_y * view.height / place.height);
}

static void
drag_end (GtkGestureDrag *gesture, double moved_x, double moved_y, NdPreview *self)
{
  double x = 0;
  double y = 0;

  gtk_gesture_drag_get_start_point (gesture, &x, &y);
  if (self->picking && hypot (moved_x, moved_y) < 4)
    pick (self, x, y);
}

static gboolean
button_press (NdPreview *self, GdkEventButton *event)
{
  if (event->type != GDK_2BUTTON_PRESS || self->picking)
    return GDK_EVENT_PROPAGATE;

  zoom_to (self, self->zoom == ND_ZOOM_FIT ? ND_ZOOM_100 : ND_ZOOM_FIT, event->x, event->y);
  return GDK_EVENT_STOP;
}

static gboolean
motion (NdPreview *self, GdkEventMotion *event)
{
  const char *name = self->picking                    ? "crosshair"
                     : is_on_divider (self, event->x) ? "col-resize"
                     : self->zoom == ND_ZOOM_FIT      ? "zoom-in"
                                                      : "grab";
  g_autoptr (GdkCursor) cursor =
      gdk_cursor_new_from_name (gtk_widget_get_display (GTK_WIDGET (self)), name);

  gdk_window_set_cursor (event->window, cursor);
  return GDK_EVENT_PROPAGATE;
}

/* As on GIMP's canvas: the wheel pans, with Shift sideways, and with Ctrl it zooms. */
static gboolean
scroll (NdPreview *self, GdkEventScroll *event)
{
  const int sign =
      event->direction == GDK_SCROLL_UP || event->direction == GDK_SCROLL_LEFT ? -1 : 1;
  const gboolean sideways = event->direction == GDK_SCROLL_LEFT
                            || event->direction == GDK_SCROLL_RIGHT
                            || event->state & GDK_SHIFT_MASK;

  if (event->state & GDK_CONTROL_MASK)
    zoom_to (self, (int) self->zoom - sign, event->x, event->y);
  else
    pan (self, sideways ? sign : 0, sideways ? 0 : sign);
  return GDK_EVENT_STOP;
}

static gboolean
key_press (NdPreview *self, GdkEventKey *event)
{
  const int x = (event->keyval == GDK_KEY_Right) - (event->keyval == GDK_KEY_Left);
  const int y = (event->keyval == GDK_KEY_Down) - (event->keyval == GDK_KEY_Up);

  if (x || y)
    pan (self, x, y);
  return x || y;
}

void
nd_preview_connect_input (NdPreview *self)
{
  GtkGesture *drag = gtk_gesture_drag_new (GTK_WIDGET (self));

  gtk_widget_add_events (GTK_WIDGET (self), GDK_BUTTON_PRESS_MASK | GDK_BUTTON_RELEASE_MASK
                                                | GDK_POINTER_MOTION_MASK | GDK_SCROLL_MASK);
  g_object_set_data_full (G_OBJECT (self), "nd-drag", drag, g_object_unref);
  g_signal_connect (drag, "drag-begin", G_CALLBACK (drag_begin), self);
  g_signal_connect (drag, "drag-update", G_CALLBACK (drag_update), self);
  g_signal_connect (drag, "drag-end", G_CALLBACK (drag_end), self);
  g_signal_connect (self, "button-press-event", G_CALLBACK (button_press), NULL);
  g_signal_connect (self, "motion-notify-event", G_CALLBACK (motion), NULL);
  g_signal_connect (self, "scroll-event", G_CALLBACK (scroll), NULL);
  g_signal_connect (self, "key-press-event", G_CALLBACK (key_press), NULL);
}
