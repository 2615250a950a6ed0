/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From a recipe to the numbers that an engine's tiles carry. */

#pragma once

#include "net/model.h"
#include "net/tile.h"

/* What repairs clipped highlights. */
typedef enum
{
  ND_REPAIRER_NONE,
  ND_REPAIRER_FINISH,
  ND_REPAIRER_DETAIL, /* which knows by how much vignetting's gain has lifted white */
} NdRepairer;

/* `transform` may be NULL where no network runs. */
NdPack nd_recipe_pack (const NdRecipe *recipe, const NdTransform *transform);
/* The NdPass bits that the strength needs. */
guint nd_recipe_passes (const NdRecipe *recipe);
NdFinish nd_recipe_finish (const NdRecipe *recipe, guint passes);
/* For a picture that goes through neither a network nor the detail stage. */
NdFinish nd_recipe_plain_finish (const NdRecipe *recipe);
NdRepairer nd_recipe_repairer (const NdRecipe *recipe);
/* What the told sigma is multiplied by: 1, or more above strength 100. */
double nd_recipe_told (const NdRecipe *recipe);
