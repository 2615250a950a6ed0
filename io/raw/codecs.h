/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Refuses by name the raw files that LibRaw would turn into noise. */

#pragma once

#include "io/format.h"
#include "io/raw/libraw-handle.h"

/* Before LibRaw opens the file. `ifds` are its TIFF directories, if it has any. */
gboolean nd_raw_check_file (const NdInput *input, const GPtrArray *ifds, GError **error);
/* Once it has. */
gboolean nd_raw_check_decoder (libraw_data_t *raw, GError **error);
