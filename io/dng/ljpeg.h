/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Lossless JPEG (ITU-T T.81, process 14), the compression of DNG tiles. LibRaw decodes one tile
 * after another and has no encoder, and libjpeg has this process only from version 3 of its turbo
 * fork. */

#pragma once

#include <glib.h>

enum
{
  ND_JPEG_SOF3 = 0xc3,
  ND_JPEG_DHT = 0xc4,
  ND_JPEG_SOI = 0xd8,
  ND_JPEG_EOI = 0xd9,
  ND_JPEG_SOS = 0xda,
  ND_JPEG_DRI = 0xdd,
};

/* Where a tile's samples go. The stream's rows are simply joined and cut anew at `tile_width`. */
typedef struct
{
  guint16 *samples;
  gsize stride; /* in samples */
  int tile_width;
  int width, height; /* the part of the tile that lies within the picture */
} NdLjpegTarget;

typedef enum
{
  ND_LJPEG_DONE,
  ND_LJPEG_OTHER, /* another kind of JPEG */
  ND_LJPEG_DAMAGED,
} NdLjpegResult;

NdLjpegResult nd_ljpeg_decode (const guint8 *data, gsize size, const NdLjpegTarget *target);

/* The bytes of `scratch` that encoding a tile with this many samples needs. */
gsize nd_ljpeg_scratch_size (int samples);
/* Encodes pixels of 1 to 4 components with 16 bits, and overwrites them. The result lies in
 * `scratch`. */
const guint8 *nd_ljpeg_encode (guint16 *pixels, int width, int height, int components,
                               guint8 *scratch, gsize *coded_size);
