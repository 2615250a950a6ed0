/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Demosaicing without a network. */

#pragma once

#include "net/finish.h"
#include "neural-demosaic.h"

/* nd_render_plain () for an area of the mosaic, with this finish and no stage. */
gboolean nd_plain_render (const NdRecipe *recipe, const NdRect *area, int reduction,
                          const NdFinish *finish, void *pixels, gsize stride, GError **error);
