/* SPDX-License-Identifier: GPL-3.0-or-later */
/* For the GIMP plug-in: hands what its analysis found to the non-destructive filter. */

#pragma once

#include "neural-demosaic.h"

#include <libgimp/gimp.h>

/* Whether GIMP has loaded the operation. */
gboolean nd_gegl_check (GError **error);

/* Appends the filter to a mosaic layer of an RGB image. `scale` is the number that a white pixel of
 * the layer stands for. */
gboolean nd_gegl_attach (GimpLayer *layer, const NdSettings *resolved, double scale,
                         const char *model, GError **error);
