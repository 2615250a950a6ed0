/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The preview's canvas: its properties, and which part of the mosaic it shows. */

#include "ui/preview.h"

#include "ui/paint.h"

#include <math.h>

/* The network waits until the view has rested this long. */
#define SETTLE_MS 60
/* Pixels along a side, of which 100 % shows less than half. */
#define LARGE 1600

G_DEFINE_FINAL_TYPE (NdPreview, nd_preview, GTK_TYPE_DRAWING_AREA)

enum
{
  PROP_ZOOM = 1,
  PROP_SPLIT,
  PROP_PICKING,
  PROP_CLIPPING,
};

/* Along one axis. At 100 % a pixel of the picture is a pixel of the screen, whatever its scale. */
static void
frame (int start, int length, double centre, int room, double scale, int *first, int *count,
       double *offset)
{
  *count = MIN (length, (int) ceil (room / scale));
  *first = CLAMP ((int) lround (centre - *count / 2.0), start, start + length - *count);
  *offset = MAX (floor ((room - *count * scale) / 2), 0);
}

NdRect
nd_preview_get_view (NdPreview *self, cairo_rectangle_t *place)
{
  GtkWidget *widget = GTK_WIDGET (self);
  const NdRect *crop = &self->session->subject.crop;
  const double scale = (double) self->zoom / gtk_widget_get_scale_factor (widget);
  const double across = scale * self->session->subject.zoom_x;
  const double down = scale * self->session->subject.zoom_y;
  NdRect view = *crop;

  *place = nd_paint_fit (self->session, widget);
  if (self->zoom != ND_ZOOM_FIT)
    {
      frame (crop->x, crop->width, self->centre_x, gtk_widget_get_allocated_width (widget), across,
             &view.x, &view.width, &place->x);
      frame (crop->y, crop->height, self->centre_y, gtk_widget_get_allocated_height (widget), down,
             &view.y, &view.height, &place->y);
      place->width = view.width * across;
      place->height = view.height * down;
    }
  return view;
}

static gboolean
settle (gpointer data)
{
  NdPreview *self = data;
  cairo_rectangle_t place;
  const NdRect view = nd_preview_get_view (self, &place);

  self->settle = 0;
  nd_session_set_area (self->session, self->zoom == ND_ZOOM_FIT ? &(NdRect) { 0 } : &view);
  return G_SOURCE_REMOVE;
}

static void
view_changed (NdPreview *self)
{
  g_clear_handle_id (&self->settle, g_source_remove);
  self->settle = g_timeout_add (SETTLE_MS, settle, self);
  gtk_widget_queue_draw (GTK_WIDGET (self));
  g_signal_emit_by_name (self, "moved");
}

void
nd_preview_centre_on (NdPreview *self, double x, double y)
{
  const NdRect *crop = &self->session->subject.crop;

  self->centre_x = CLAMP (x, crop->x, crop->x + crop->width);
  self->centre_y = CLAMP (y, crop->y, crop->y + crop->height);
  view_changed (self);
}

static gboolean *
find_switch (NdPreview *self, guint id)
{
  return id == PROP_SPLIT ? &self->split : id == PROP_PICKING ? &self->picking : &self->clipping;
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  NdPreview *self = ND_PREVIEW (object);

  if (id == PROP_ZOOM)
    self->zoom = g_value_get_int (value);
  else
    *find_switch (self, id) = g_value_get_boolean (value);
  view_changed (self);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  NdPreview *self = ND_PREVIEW (object);

  if (id == PROP_ZOOM)
    g_value_set_int (value, self->zoom);
  else
    g_value_set_boolean (value, *find_switch (self, id));
}

static void
dispose (GObject *object)
{
  g_clear_handle_id (&ND_PREVIEW (object)->settle, g_source_remove);
  G_OBJECT_CLASS (nd_preview_parent_class)->dispose (object);
}

static void
nd_preview_class_init (NdPreviewClass *klass)
{
  GObjectClass *object = G_OBJECT_CLASS (klass);

  object->set_property = set_property;
  object->get_property = get_property;
  object->dispose = dispose;
  GTK_WIDGET_CLASS (klass)->draw = nd_preview_draw;

  g_object_class_install_property (object, PROP_ZOOM,
                                   g_param_spec_int ("zoom", NULL, NULL, ND_ZOOM_FIT, ND_ZOOM_200,
                                                     ND_ZOOM_100, G_PARAM_READWRITE));
  g_object_class_install_property (
      object, PROP_SPLIT, g_param_spec_boolean ("split", NULL, NULL, FALSE, G_PARAM_READWRITE));
  g_object_class_install_property (
      object, PROP_PICKING, g_param_spec_boolean ("picking", NULL, NULL, FALSE, G_PARAM_READWRITE));
  g_object_class_install_property (
      object, PROP_CLIPPING,
      g_param_spec_boolean ("clipping", NULL, NULL, FALSE, G_PARAM_READWRITE));
  g_signal_new ("moved", ND_TYPE_PREVIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  g_signal_new ("picked", ND_TYPE_PREVIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                G_TYPE_POINTER);
}

static void
nd_preview_init (NdPreview *self)
{
  self->zoom = ND_ZOOM_100;
  self->divider = 0.5;
}

GtkWidget *
nd_preview_new (NdSession *session)
{
  NdPreview *self = g_object_new (ND_TYPE_PREVIEW, "expand", TRUE, "can-focus", TRUE,
                                  "width-request", 360, "height-request", 240, NULL);
  const NdRect *crop = &session->subject.crop;

  self->session = session;
  /* Of a photograph, the first thing to judge is the light. */
  if (session->subject.opened && MAX (crop->width, crop->height) > LARGE)
    self->zoom = ND_ZOOM_FIT;
  self->centre_x = crop->x + crop->width / 2.0;
  self->centre_y = crop->y + crop->height / 2.0;
  g_signal_connect (self, "size-allocate", G_CALLBACK (view_changed), NULL);
  nd_session_redraw (session, GTK_WIDGET (self));
  return GTK_WIDGET (self);
}
