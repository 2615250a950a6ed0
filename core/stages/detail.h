/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The detail stage's numbers, for engines that run it themselves. */

#pragma once

#include "net/stages/detail.h"
#include "net/transform/transform.h"

NdDetail nd_recipe_detail (const NdRecipe *recipe, const NdTransform *transform);
