/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Tells a TIFF's pictures from its previews. */

#pragma once

#include "io/format.h"
#include "io/tiff/ifd.h"

/* The first picture among the directories of nd_ifd_parse_all (), or NULL if there are none. */
const NdIfd *nd_tiff_find_picture (const GPtrArray *ifds);
/* That one and those after it. */
gint64 nd_tiff_count_pictures (const NdInput *input, const NdIfd *picture);
/* The same if all have its size and a directory of their own, and else 1. */
gint64 nd_tiff_count_stack (const NdInput *input, const NdIfd *picture);
/* The offset of the directory that the input's options ask for, or 0 if there is none. */
guint64 nd_tiff_locate (const NdInput *input, const NdIfd *picture);
