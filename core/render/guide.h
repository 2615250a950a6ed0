/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Lays out what engines need to evaluate a recipe's filter and maps over a tile. */

#pragma once

#include "net/guide.h"
#include "net/transform/transform.h"

/* The guide to `rect` of the grid, in `memory`. With NULL for that, it only gives the size, which
 * is 0 if no guide is needed. Without a transform it has no map but the gains. */
NdGuide nd_recipe_guide (const NdRecipe *recipe, const NdTransform *transform, const NdRect *rect,
                         void *memory);
