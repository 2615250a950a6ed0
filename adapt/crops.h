/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Squares cut from photographs and dark frames. Only these stay in memory. */

#pragma once

#include "neural-demosaic.h"

#define ND_CROP 192

/* The corners of at most `most` crops, spread evenly over a picture, as NdRects. They are even. */
GArray *nd_crops_place (int width, int height, guint most, GError **error);
