/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Rendered pixels as Cairo surfaces, in the colours of the widget's monitor. Each function returns
 * NULL while there is nothing to show. */

#pragma once

#include "ui/session.h"

/* The network's result, which lies at `area`. */
cairo_surface_t *nd_paint_result (NdSession *session, GtkWidget *widget, NdRect *area);
/* Plain demosaicing at full size. */
cairo_surface_t *nd_paint_plain (NdSession *session, GtkWidget *widget, const NdRect *area);
/* The whole crop, reduced. */
cairo_surface_t *nd_paint_overview (NdSession *session, GtkWidget *widget, NdProxySize size);
cairo_surface_t *nd_paint_candidate (NdSession *session, GtkWidget *widget, int index);

/* Where the crop lies in a widget that shows all of it. */
cairo_rectangle_t nd_paint_fit (NdSession *session, GtkWidget *widget);
/* Scales a surface into `place`, and destroys it. Enlarged pixels stay square unless `smooth`. */
void nd_paint_into (cairo_t *cr, cairo_surface_t *surface, const cairo_rectangle_t *place,
                    gboolean smooth);
