/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The frame stage on a reduced picture, for thumbnails. */

#pragma once

#include "core/stages/stage.h"

/* Fills `rgb` with `count` pixels of the picture, `reduction` apart, from the square whose corner
 * is at x, y. A pixel of `input` stands for a square of that side of the mosaic, and they start at
 * the corner of its rect. */
void nd_frame_sample_row (const NdRecipe *recipe, const NdImage *input, int reduction, int x, int y,
                          int count, float *rgb);
