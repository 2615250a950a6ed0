/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the engines with kernels of their own ask about a graph. */

#pragma once

#include "net/backend.h"

static inline gboolean
nd_is_conv3 (const NdLayer *layer)
{
  return nd_layer_is_plain (layer) && layer->op == ND_OP_CONV && layer->kernel == 3
         && layer->stride == 1;
}

static inline gboolean
nd_is_bare (const NdLayer *layer)
{
  return !layer->bias && layer->activation == ND_ACTIVATION_NONE;
}

/* Whether layer `index` and the next are a residual block whose middle nothing else reads. */
gboolean nd_starts_block (const NdModel *model, int index);

/* Of the ways to cut an area into tiles of at most `pixels` with their halo, the one that computes
 * the least halo. The lanes are left to the caller. */
NdTiling nd_least_halo (const NdModel *model, int align, int pixels, int width, int height);
