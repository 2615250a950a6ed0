/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Settles a raw file's area, levels and colour. */

#pragma once

#include "io/raw/frame.h"
#include "io/raw/libraw-handle.h"

/* Makes the source from a frame that `raw` has unpacked, and whose pattern is set. */
NdSource *nd_describe_raw (NdFrame *frame, libraw_data_t *raw, const NdInput *input,
                           const GPtrArray *ifds, GError **error);
