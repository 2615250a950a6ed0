/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A drawable's pixels as plain numbers, band by band. */

#pragma once

#include <libgimp/gimp.h>

/* A multiple of the side of GIMP's tiles, so that each crosses the wire once. */
#define ND_BAND 128

/* The drawable's own curve and primaries with another type ("u16"), with or without alpha. To and
 * from it babl only rescales; any other format would bend the sensor's numbers. */
const Babl *nd_pixels_format (GimpDrawable *drawable, const char *type, gboolean alpha);

/* Each call has a buffer of its own, so that GEGL's cache does not come to hold the whole layer. */
void nd_pixels_get (GimpDrawable *drawable, const GeglRectangle *area, const Babl *format,
                    void *pixels);
void nd_pixels_set (GimpDrawable *drawable, const GeglRectangle *area, const Babl *format,
                    const void *pixels);

/* Of its size and its numbers. */
guint64 nd_pixels_hash (GimpDrawable *drawable);

/* What a new layer of the image must be. */
GimpImageType nd_pixels_layer_type (GimpImage *image, gboolean alpha);
