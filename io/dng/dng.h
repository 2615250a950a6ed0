/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The parts of reading a DNG. `ifds` are all the file's directories, `first` and `raw` two of them.
 */

#pragma once

#include "io/raw/frame.h"

NdSource *nd_read_dng (const NdInput *input, const GPtrArray *ifds, GError **error);
/* Sets the sensor's colour filter, or refuses the file by what it is. */
gboolean nd_dng_read_filter (NdSensor *sensor, const NdIfd *first, const NdIfd *raw,
                             GError **error);
/* The same from the pattern's tags alone. */
gboolean nd_dng_read_cell (NdSensor *sensor, const NdIfd *raw, GError **error);
/* Decodes the samples, runs the first list of opcodes, and linearises them. */
gboolean nd_dng_decode (NdFrame *frame, const NdInput *input, const NdIfd *raw, GError **error);
/* Sets the sensor's matrix and white balance, and fills `kept` with the sound colour tags. */
void nd_dng_read_colour (NdSensor *sensor, const NdIfd *first, const NdIfd *raw, NdIfd *kept);
/* Applies the list with that tag. `map` is for the second, and its gains stay NULL without one. */
void nd_dng_apply_opcodes (NdFrame *frame, const NdIfd *raw, guint id, NdGainMap *map);
