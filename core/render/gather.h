/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Copies a tile out of the endless mosaic that engines see.
 *
 * That mosaic is the picture, mirrored about its edges and moved right and down by a pixel where
 * that brings the filter to an even phase, which for Bayer's is RGGB. Its coordinates are called
 * the grid's.
 */

#pragma once

#include "neural-demosaic.h"

NdRect nd_picture_to_grid (const NdRecipe *recipe, const NdRect *area);
NdRect nd_grid_to_picture (const NdRecipe *recipe, const NdRect *rect);

/* Each writes `rect`, in the grid's coordinates, in rows without gaps. */
void nd_gather_samples (const NdRecipe *recipe, const NdRect *rect, void *samples);
/* The mosaic must have a gain map. */
void nd_gather_flat (const NdRecipe *recipe, const NdRect *rect, float *flat);
