/* SPDX-License-Identifier: GPL-3.0-or-later */
/* An engine with a memory of the blocks that it rendered last.
 *
 * Blocks are known by their samples, so nothing needs to be invalidated, and the copies that GIMP
 * makes of a filter share them. Any thread may call.
 */

#pragma once

#include "neural-demosaic.h"

typedef struct NdBlocks NdBlocks;

/* Callers that name the same device and model get the same object. */
NdBlocks *nd_blocks_get (const char *device, const char *model, GError **error);
NdBlocks *nd_blocks_ref (NdBlocks *blocks);
void nd_blocks_unref (NdBlocks *blocks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdBlocks, nd_blocks_unref)

/* The samples that a block needs on each side; a multiple of ND_GRID. */
int nd_blocks_get_margin (const NdBlocks *blocks);

/* Renders `area` of a piece of a mosaic: floats, `width` to a row. The settings are resolved. */
gboolean nd_blocks_render (NdBlocks *blocks, GBytes *samples, int width, const NdRect *area,
                           const NdSettings *settings, void *pixels, GError **error);
