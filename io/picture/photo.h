/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Ordinary photographs, which have full colour at every pixel. */

#pragma once

#include "io/format.h"

#define ND_JPEG_SIGNATURE "\xff\xd8\xff"

typedef struct
{
  NdSamples samples; /* three channels: integers are sRGB-encoded, and floats are linear */
  guint top;         /* white, for integers */
  gboolean halved;
} NdPhoto;

/* Reads a colour PNG or TIFF, or a JPEG at half size, which undoes its blocks and its half-size
 * colour. Any other file gives FALSE and no error. */
gboolean nd_photo_read (GBytes *file, NdPhoto *photo, GError **error);
