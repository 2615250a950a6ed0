/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The searches for a sensor's fixed patterns.
 *
 * A lens spreads all that it shows over neighbouring pixels and colours, and a scene's patterns end
 * somewhere. A sensor's do neither. Each search reads the mosaic as the earlier ones correct it,
 * fills its map of the recipe if the picture shows the fault, and says so in a note.
 */

#pragma once

#include "core/analysis/analysis.h"
#include "core/analysis/measure.h"
#include "core/render/fixed.h"

gboolean nd_find_lattice (const NdAnalysis *analysis, const NdNoise *noise, GError **error);
/* `kind` is ND_MAP_ROWS or ND_MAP_COLUMNS. */
gboolean nd_find_lines (const NdAnalysis *analysis, const NdNoise *noise, NdMapKind kind,
                        GError **error);
void nd_find_cell_gains (const NdAnalysis *analysis, const NdNoise *noise);
void nd_find_lossy_blocks (const NdAnalysis *analysis, const NdNoise *noise);

/* How much of a fault to correct: none up to `least`, and all from twice that. Without a jump, a
 * sequence does not flicker. */
static inline double
nd_fade_in (double size, double least)
{
  return fmin (fmax (size / least - 1, 0), 1);
}
