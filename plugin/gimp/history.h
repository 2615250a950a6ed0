/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What a developed layer remembers: its mosaic, its settings, and how it was left. */

#pragma once

#include "plugin/gimp/memo.h"

/* The last step in making a result. `texts` is from nd_arguments_get_texts (). */
void nd_history_record (GimpLayer *result, GimpLayer *mosaic, const NdMemo *memo,
                        GHashTable *texts);
/* The texts that made a result, for the mosaic as it lies today; or NULL. */
GHashTable *nd_history_recall (GimpLayer *result, const NdMemo *memo);
/* Whether removing it would lose none of the user's work. */
gboolean nd_history_is_untouched (GimpLayer *result, GimpLayer *mosaic);

/* The mosaic of a developed layer, or else the layer itself. */
GimpLayer *nd_history_find_mosaic (GimpLayer *layer);
/* The selected layer if it is a result of the mosaic, or else the topmost result, or NULL. */
GimpLayer *nd_history_find_result (GimpLayer *selected, GimpLayer *mosaic);
/* The topmost of the mosaic and its results. */
GimpLayer *nd_history_find_top (GimpLayer *mosaic);
