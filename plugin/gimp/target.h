/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Decides how a result is rendered and stored, and makes an image ready for it. */

#pragma once

#include "develop/request.h"

#include <libgimp/gimp.h>

#define ND_AUTO (-1)

typedef struct
{
  NdSpace space; /* to render in */
  NdDepth depth;
  GimpPrecision precision; /* that the image needs */
  const Babl *format;      /* what the rendered numbers mean */
  const Babl *as_float;    /* the same, had they been rendered as floats */
  gboolean grey;           /* the image is grey, and stays so */
  gboolean converts;       /* an opened raw changes to another colour space */
} NdTarget;

/* `image` is NULL for a file that is being opened. */
NdTarget nd_target_choose (GimpImage *image, const NdSource *source, const NdRequest *request);

/* Raises the precision, turns grey into RGB or changes the space, and keeps every mosaic's numbers.
 */
gboolean nd_target_prepare (const NdTarget *target, GimpImage *image, GError **error);
GimpImage *nd_target_new_image (const NdTarget *target, int width, int height);
