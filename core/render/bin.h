/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reduces a Bayer mosaic to the means of squares. */

#pragma once

#include "net/finish.h"
#include "neural-demosaic.h"

/* `grid` is an area on the grid, and `side` is even. */
gboolean nd_bin_bayer (const NdRecipe *recipe, const NdRect *grid, int side, const NdFinish *finish,
                       guint8 *pixels, gsize stride, GError **error);
