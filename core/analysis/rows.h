/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A mosaic's rows as floats, for the passes that read every sample. */

#pragma once

#include "core/sensor/mosaic.h"

/* Loops over this many floats have a fixed length, which lets the compiler vectorise them. */
#define ND_LANES 64

/* The length of a row, rounded up to whole runs of ND_LANES. */
static inline int
nd_padded_width (const NdMosaic *mosaic)
{
  return (mosaic->width + ND_LANES - 1) / ND_LANES * ND_LANES;
}

void nd_load_row (const NdMosaic *mosaic, int y, float *restrict row);
