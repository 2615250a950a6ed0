/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Tells DNGs, makers' raws and pictures apart, which all begin as a TIFF. */

#pragma once

#include "io/format.h"

NdSource *nd_read_tiff_family (const NdInput *input, GError **error);
/* The pictures of a stack; 1 for a raw file. */
gint64 nd_count_tiff_family (const NdInput *input);
