/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The frame stage's parameters, and the stage on a reduced picture, for thumbnails. */

#pragma once

#include "core/stages/stage.h"
#include "net/stages/warp.h"

/* Whether the stage applies. */
gboolean nd_recipe_is_framed (const NdRecipe *recipe);
/* `moves` gets the points for nd_warp_locate (), which the recipe owns. */
NdWarp nd_recipe_warp (const NdRecipe *recipe, const float **moves);

/* Fills `rgb` with `count` pixels of the picture, `reduction` apart, from the square whose corner
 * is at x, y. A pixel of `input` stands for a square of that side of the mosaic, and they start at
 * the corner of its rect. */
void nd_frame_sample_row (const NdRecipe *recipe, const NdImage *input, int reduction, int x, int y,
                          int count, float *rgb);
