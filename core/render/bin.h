/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reduces a Bayer mosaic to the means of squares. */

#pragma once

#include "net/pack.h"
#include "neural-demosaic.h"

/* The floats of scratch space for a row of squares that is so many samples wide. */
gsize nd_bin_scratch_size (const NdRecipe *recipe, int width, int side);
/* `squares` is a row of them on the grid, with an even side. The scratch space starts as zeros. */
void nd_bin_bayer (const NdRecipe *recipe, const NdPack *pack, const NdRect *squares,
                   float *scratch, float *rgb);
