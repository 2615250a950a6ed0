/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Sony's lossy raws store every other sample of 32 in a row as 7 bits above the least of them.
 * Beside a bright one, dark samples collapse onto that least, which lies under their mean. */

#pragma once

#include "core/sensor/mosaic.h"

#define ND_LOSSY_LENGTH 32

typedef struct
{
  int along_x, along_y;    /* one of them is 1, or both are 0 for a mosaic without such blocks */
  int offset;              /* of the first block */
  float black, shot, read; /* in the samples' units */
} NdLossy;

/* The likeliest value of a sample of 16 bits, within the step that it was rounded to. */
float nd_lossy_restore (const NdLossy *lossy, const NdMosaic *mosaic, int x, int y);
