/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Decodes cameras' own raw formats with LibRaw. */

#pragma once

#include "io/raw/frame.h"

/* Returns NULL without an error if LibRaw does not recognise the file. */
NdSource *nd_read_raw (const NdInput *input, GError **error);

/* Has LibRaw decode the file, for its samples alone. */
gboolean nd_frame_decode_with_libraw (NdFrame *frame, const NdInput *input, GError **error);
