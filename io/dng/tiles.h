/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Renders a DNG's tiles and compresses them on every core. */

#pragma once

#include "io/format.h"
#include "io/tiff/ifd.h"

/* Adds the tiles to the output, and their layout and levels to `ifd`. */
gboolean nd_dng_write_tiles (const NdWriteJob *job, NdIfd *ifd, GError **error);
