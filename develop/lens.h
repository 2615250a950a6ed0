/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Chooses the data by which a source's lens is corrected: the file's own, or Lensfun's. */

#pragma once

#include "develop/request.h"

/* The last step before nd_analyse (), on the source as it is turned and before its crop is
 * narrowed. It gives the source's mosaic the data that the settings need, writes Lensfun's name for
 * the lens into them, and adds to the source's notes. It fails if the user named a lens that cannot
 * be used. */
gboolean nd_source_choose_lens (NdSource *source, const NdRequest *request, NdSettings *settings,
                                GError **error);

/* A note if the recipe has fringes that the engine's model leaves, or NULL. */
const char *nd_lens_check_model (NdEngine *engine, const NdRecipe *recipe);

/* Fills `lens` from Lensfun, and gives the name there, interned. With a NULL `name` it looks for
 * the source's own lens, and any doubt is a failure. */
const char *nd_lensfun_find (const NdSource *source, const char *name, NdLens *lens,
                             GError **error);
