/* SPDX-License-Identifier: GPL-3.0-or-later */
/* An engine with a memory of the blocks that it rendered last.
 *
 * Mosaics are known by their samples, so the copies that GIMP makes of a filter share their
 * analysis and their blocks. Any thread may call.
 */

#pragma once

#include "plugin/gegl/landmarks.h"

typedef struct NdBlocks NdBlocks;

/* Callers that name the same device and model get the same object. */
NdBlocks *nd_blocks_get (const char *device, const char *model, GError **error);
NdBlocks *nd_blocks_ref (NdBlocks *blocks);
void nd_blocks_unref (NdBlocks *blocks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdBlocks, nd_blocks_unref)

/* A whole mosaic, analysed. It never changes. */
typedef struct
{
  GBytes *samples; /* floats */
  int width;
  GBytes *findings; /* the text of plugin/gegl/findings.h */
  NdSettings settings;
  NdRecipe *recipe;
  NdPlacement placement; /* of the layer in the recipe's picture */
} NdStudy;

/* Whether the study's recipe can be adjusted to these settings. */
gboolean nd_study_serves (const NdStudy *study, GBytes *findings, const NdSettings *settings);
void nd_study_unref (NdStudy *study);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdStudy, nd_study_unref)

/* `wanted` has all but the last two. */
NdStudy *nd_blocks_study (NdBlocks *blocks, const NdStudy *wanted, GError **error);
/* Renders `area` of the study's picture. */
gboolean nd_blocks_render (NdBlocks *blocks, NdStudy *study, const NdRect *area,
                           const NdDevelop *wanted, void *pixels, GError **error);
