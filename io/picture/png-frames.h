/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The pictures of an animated PNG, or of several PNGs in a row. */

#pragma once

#include "io/format.h"

NdPictures nd_count_png (const NdInput *input);
/* A PNG of the picture that the input's options ask for. */
GBytes *nd_extract_png (const NdInput *input, GError **error);
