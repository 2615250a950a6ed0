/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Baseline JPEG, for pictures and for a DNG's preview. */

#pragma once

#include "io/format.h"

/* What starts the APP1 segment that holds Exif, its zero bytes included. */
#define ND_JPEG_EXIF "Exif\0"

/* Adds a JPEG of 8-bit RGB pixels, without subsampling, to the end of the output. */
gboolean nd_jpeg_append (NdOutput *output, const guint8 *pixels, int width, int height,
                         GError **error);
