/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Divides samples by the gains of a sensor's rows, columns and cell. */

#pragma once

#include "core/recipe.h"

static inline guint16
nd_whole_sample (float sample)
{
  const float above = MAX (sample, 0.0f);

  return (guint16) (int) (MIN (above, 65535.0f) + 0.5f);
}

/* Makes ND_MAP_COLUMNS of a map that is laid out for columns as ND_MAP_ROWS is for rows. */
NdMap nd_map_turn_columns (const NdMap *lines, const NdCfa *cfa);
/* Makes ND_MAP_STRIPES of the same. */
NdMap nd_map_list_stripes (const NdMap *lines);
/* Whether the row's only gains, if any, are those of ND_MAP_STRIPES. */
gboolean nd_row_has_only_stripes (const NdRecipe *recipe, int y);
/* For such a row of whole numbers, a quicker way to the same result. */
void nd_divide_stripes (const NdRecipe *recipe, int period, int left, int y, int count,
                        guint16 *samples);
/* The samples are those of a row from `left` on, all inside the mosaic. */
void nd_divide_by_gains (const NdRecipe *recipe, const NdCfa *cfa, int left, int y, int count,
                         float *samples);
