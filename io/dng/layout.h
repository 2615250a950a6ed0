/* SPDX-License-Identifier: GPL-3.0-or-later */
/* How a DNG that is written stores its samples. */

#pragma once

#include "io/format.h"
#include "io/tiff/ifd.h"

typedef struct
{
  int width, height;
  int stored_height; /* with the masked rows */
  int planes;
  NdCfa filter;   /* of a single plane */
  int side;       /* of a tile */
  int components; /* of lossless JPEG: a sample is predicted from the one this far to its left */
  gboolean floats;
  int black, white;
} NdDngLayout;

NdDngLayout nd_dng_choose_layout (const NdWriteJob *job);
/* Gives the picture's directory all its tags but the tiles' places. */
void nd_dng_describe_layout (const NdDngLayout *layout, NdIfd *ifd);
