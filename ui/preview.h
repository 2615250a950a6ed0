/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The preview's canvas.
 *
 * Properties: "zoom" (an NdZoom), "split", "picking" and "clipping" (booleans).
 * Signals: "moved", and "picked" (const NdRect *), with the part of the mosaic that was clicked. */

#pragma once

#include "ui/session.h"

typedef enum
{
  ND_ZOOM_FIT,
  ND_ZOOM_100,
  ND_ZOOM_200,
} NdZoom;

#define ND_TYPE_PREVIEW (nd_preview_get_type ())
G_DECLARE_FINAL_TYPE (NdPreview, nd_preview, ND, PREVIEW, GtkDrawingArea)

struct _NdPreview
{
  GtkDrawingArea parent;

  NdSession *session;
  NdZoom zoom;
  gboolean split, picking, clipping;
  double centre_x, centre_y; /* the point of the mosaic that is in the middle */
  double divider;            /* as a share of the width */

  gboolean dragging_divider;
  double grab_x, grab_y; /* the centre when the drag began */
  guint settle;
};

GtkWidget *nd_preview_new (NdSession *session);

/* The part of the mosaic that is in view, and where in the widget it lies. */
NdRect nd_preview_get_view (NdPreview *preview, cairo_rectangle_t *place);
void nd_preview_centre_on (NdPreview *preview, double x, double y);

/* preview-draw.c and preview-input.c hold the rest of the widget. */
gboolean nd_preview_draw (GtkWidget *widget, cairo_t *cr);
void nd_preview_connect_input (NdPreview *preview);
