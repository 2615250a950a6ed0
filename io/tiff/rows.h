/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The rows that libtiff decodes, and the samples in them. */

#pragma once

#include "io/format.h"

#include <tiffio.h>

typedef struct
{
  guint32 width, height;
  guint32 block_width, block_height; /* of what is decoded at a time */
  gboolean by_rows;                  /* a block is a row, and no whole strip or tile */
  guint16 bits, format, channels, photometric, planar, compression;
  guint16 *palette[3];
  guint16 predictor; /* one that libtiff has left undone, or 0 */
  gboolean swapped;  /* libtiff has reversed each sample's bytes */
} NdTiffLayout;

/* Whether it is one of the predictors that DNG adds, which reach over 2 or 4 pixels. */
gboolean nd_tiff_is_dng_predictor (const NdTiffLayout *layout, guint predictor);
/* Undoes the layout's predictor on a row of `size` bytes. `scratch` has as many. */
void nd_tiff_undo_predictor (const NdTiffLayout *layout, guint8 *row, gsize size, guint8 *scratch);
/* Copies `count` pixels of a row to pixel `start` of the picture. */
void nd_tiff_store_row (const NdTiffLayout *layout, const guint8 *row, int plane, gsize count,
                        NdSamples *samples, gsize start);
