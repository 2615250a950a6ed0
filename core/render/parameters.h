/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From a recipe to the numbers that an engine's tiles carry. */

#pragma once

#include "net/model.h"
#include "net/tile.h"

/* How a strength comes about. */
typedef struct
{
  guint passes;  /* NdPass bits */
  double kept;   /* the share of ND_PASS_KEEP in their mix */
  double spread; /* the share of what that mix lacks of the samples that net/stages/noise.h adds */
} NdBlend;

/* What repairs clipped highlights. */
typedef enum
{
  ND_REPAIRER_NONE,
  ND_REPAIRER_FINISH,
  ND_REPAIRER_DETAIL, /* which knows by how much vignetting's gain has lifted white */
} NdRepairer;

/* `transform` may be NULL where no network runs. */
NdPack nd_recipe_pack (const NdRecipe *recipe, const NdTransform *transform);
NdBlend nd_recipe_blend (const NdRecipe *recipe, const NdTransform *transform);
/* With both passes, `keep` is left to the caller. */
NdFinish nd_recipe_finish (const NdRecipe *recipe, guint passes);
/* For a picture that goes through neither a network nor the detail stage. */
NdFinish nd_recipe_plain_finish (const NdRecipe *recipe);
NdRepairer nd_recipe_repairer (const NdRecipe *recipe);
/* What the told sigma is multiplied by: 1, or more above strength 100. */
double nd_recipe_told (const NdRecipe *recipe);
