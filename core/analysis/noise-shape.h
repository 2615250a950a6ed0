/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The ways in which noise departs from one line: by scale, by place and by brightness. */

#pragma once

#include "core/analysis/measure.h"
#include "core/analysis/spectrum.h"
#include "core/map.h"

/* Where the noise has been smoothed, gives the readings the bands that it had before. Returns
 * whether it has. */
gboolean nd_undo_smoothing (NdReading *readings, int count);

/* These take `line->blocks` readings. They make a map if the picture shows the need or if it is
 * `known`, and the first then takes it out of the readings. */
gboolean nd_map_noise_by_place (const NdMosaic *mosaic, NdReading *readings, const NdNoise *line,
                                gboolean known, NdMap *map);
void nd_map_noise_by_brightness (const NdReading *readings, const NdNoise *line, gboolean known,
                                 NdMap *map);
