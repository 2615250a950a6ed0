/* SPDX-License-Identifier: GPL-3.0-or-later */
/* How the whole picture's red, green and blue are spread between black and white. */

#include "ui/panels.h"

#include "base/i18n.h"
#include "ui/paint.h"

#include <math.h>

#define BINS 64

/* Returns the largest count but for the ends, where clipping would flatten all the rest. */
static int
count (cairo_surface_t *picture, int counts[3][BINS])
{
  const guint32 *pixels = (const guint32 *) cairo_image_surface_get_data (picture);
  const int total =
      cairo_image_surface_get_width (picture) * cairo_image_surface_get_height (picture);
  int top = 1;

  for (int c = 0; c < 3; c++)
    {
      for (int i = 0; pixels && i < total; i++)
        counts[c][(pixels[i] >> (16 - 8 * c) & 255) * BINS / 256]++;
      for (int bin = 1; bin < BINS - 1; bin++)
        top = MAX (top, counts[c][bin]);
    }
  return top;
}

static gboolean
draw (GtkWidget *widget, cairo_t *cr, NdSession *session)
{
  static const double inks[3][3] = { { 0.5, 0.05, 0.05 },
                                     { 0.03, 0.42, 0.03 },
                                     { 0.05, 0.11, 0.5 } };
  const double width = gtk_widget_get_allocated_width (widget);
  const double height = gtk_widget_get_allocated_height (widget);
  cairo_surface_t *picture = nd_paint_overview (session, widget, ND_PROXY_SMALL);
  int counts[3][BINS] = { { 0 } };

  cairo_set_source_rgb (cr, 0.14, 0.14, 0.14);
  cairo_paint (cr);
  if (!picture)
    return TRUE;

  const double top = count (picture, counts);
  cairo_surface_destroy (picture);
  cairo_set_operator (cr, CAIRO_OPERATOR_ADD);
  for (int c = 0; c < 3; c++)
    {
      cairo_move_to (cr, 0, height);
      for (int bin = 0; bin < BINS; bin++)
        cairo_line_to (cr, width * bin / (BINS - 1),
                       height * (1 - 0.95 * sqrt (counts[c][bin] / top)));
      cairo_line_to (cr, width, height);
      cairo_set_source_rgb (cr, inks[c][0], inks[c][1], inks[c][2]);
      cairo_fill (cr);
    }
  return TRUE;
}

GtkWidget *
nd_histogram_new (NdSession *session)
{
  GtkWidget *area = g_object_new (GTK_TYPE_DRAWING_AREA, "tooltip-text",
                                  _ ("The whole picture's histogram, from black to white"), NULL);

  g_signal_connect (area, "draw", G_CALLBACK (draw), session);
  nd_session_redraw (session, area);
  return area;
}
