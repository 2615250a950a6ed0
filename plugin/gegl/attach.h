/* SPDX-License-Identifier: GPL-3.0-or-later */
/* For the GIMP plug-in: hands what its analysis found to the non-destructive filter. */

#pragma once

#include "neural-demosaic.h"

#include <libgimp/gimp.h>

/* Whether GIMP has loaded the operation. */
gboolean nd_gegl_check (GError **error);

typedef struct
{
  NdSettings resolved;
  NdFraming framing;
  char *findings; /* from nd_findings_format () */
  double scale;   /* the number that a white pixel of the layer stands for */
  const char *model;
} NdEditable;

/* Appends the filter to a mosaic layer. */
gboolean nd_gegl_attach (GimpLayer *layer, const NdEditable *editable, GError **error);
