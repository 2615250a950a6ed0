/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Moves a mosaic's exact numbers out of a layer, and into one. */

#pragma once

#include "plugin/gimp/memo.h"

/* `memo` receives what must be attached to the layer before the image's precision changes. */
NdSource *nd_mosaic_layer_read (GimpLayer *layer, NdMemo *memo, GError **error);

/* Adds a hidden layer to an image of 16 bits or floats, with the crop at the image's corner. `memo`
 * receives what is attached to it. */
GimpLayer *nd_mosaic_layer_add (GimpImage *image, const NdSource *source, NdMemo *memo);
