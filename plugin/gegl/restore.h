/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A layer that was cropped, flipped or turned under its filter is put back as it first lay. All
 * that was found of it then holds, and the result is moved as the layer was. */

#pragma once

#include "plugin/gegl/landmarks.h"

/* The first mosaic, from the layer's floats. What was cut off is filled with the nearest cells. */
NdMosaic *nd_restore_mosaic (const NdMosaic *layer, const NdPlacement *placement, GError **error);
/* The part of the first mosaic that an area of the layer shows. It is never empty. */
NdRect nd_restore_area (const NdPlacement *placement, const NdRect *area);
/* From the RGB floats of that part to those of the area. */
void nd_restore_pixels (const NdPlacement *placement, const NdRect *area, const float *first,
                        float *rgb);
