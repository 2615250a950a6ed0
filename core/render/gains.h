/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Divides samples by the gains of a sensor's rows, columns and cell. */

#pragma once

#include "core/recipe.h"

/* Makes ND_MAP_COLUMNS of a map that is laid out for columns as ND_MAP_ROWS is for rows. */
NdMap nd_map_turn_columns (const NdMap *lines, const NdCfa *cfa);
/* The samples are those of a row from `left` on, all inside the mosaic. */
void nd_divide_by_gains (const NdRecipe *recipe, const NdCfa *cfa, int left, int y, int count,
                         float *samples);
