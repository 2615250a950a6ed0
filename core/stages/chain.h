/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The stages that a recipe asks for, and the finish around them. */

#pragma once

#include "core/stages/stage.h"
#include "net/tile.h"

#define ND_MAX_STAGES 8

typedef struct
{
  const NdRecipe *recipe;
  const NdTransform *transform; /* of the model, or NULL without one */
  guint passes;                 /* NdPass bits */
  const NdStage *stages[ND_MAX_STAGES];
  int count;
  int x, y; /* from the picture to the last stage's output: a crop that needs no stage */
  gboolean dither;
  /* What an engine does to the network's result. Unless staged it is the whole finish; else
   * it gives the stages' input, and `last` does the rest. */
  NdFinish first, last;
} NdChain;

/* No engine's own finish runs stages or dithers. */
static inline gboolean
nd_chain_is_staged (const NdChain *chain)
{
  return chain->count > 0 || chain->dither;
}

/* The most pixels that any chain reads on each side of a pixel's place in the mosaic. */
int nd_chain_reach (void);
NdChain nd_chain_new (const NdRecipe *recipe, const NdTransform *transform);
/* The part of the mosaic that an area of the picture depends on. */
NdRect nd_chain_needs (const NdChain *chain, const NdRect *area);
/* The same with every stage turned on. */
NdRect nd_chain_could_need (const NdChain *chain, const NdRect *area);
/* Whether an engine that takes stages can run these. */
gboolean nd_chain_suits_engines (const NdChain *chain);
/* Such a chain over an area of the picture, but for the place of the engine's tile. */
NdTileStages nd_chain_describe (const NdChain *chain, const NdRect *area);
/* Runs a staged chain, and finishes `area` of the picture into
 * `pixels`. `input` covers what that needs. */
gboolean nd_chain_run (const NdChain *chain, const NdImage *input, const NdRect *area, int threads,
                       void *pixels, gsize stride, GError **error);
