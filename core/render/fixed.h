/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Takes a sensor's fixed patterns out of its samples, for rendering and for the analysis. */

#pragma once

#include "core/recipe.h"
#include "core/sensor/cfa.h"

/* The side of the square in which both colours and sites repeat. */
static inline int
nd_fixed_period (const NdCfa *cfa)
{
  return MAX (cfa->width, 2);
}

gboolean nd_recipe_has_fixed (const NdRecipe *recipe);
/* Writes `count` corrected samples of a row, all inside the mosaic, in the samples' units. */
void nd_fixed_read (const NdRecipe *recipe, int left, int y, int count, float *samples);
/* The same for whole numbers, rounded, if few of the row's need a correction. Else FALSE. */
gboolean nd_fixed_read_quickly (const NdRecipe *recipe, int period, int left, int y, int count,
                                guint16 *samples);
/* The four samples that lie a period from a pixel, lowest first. */
void nd_fixed_around (const NdMosaic *mosaic, int period, int x, int y, float around[4]);
