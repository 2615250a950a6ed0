/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What `--model` names: one model, or a folder of classic networks to pick from by noise. */

#pragma once

#include "net/model.h"

typedef struct NdModels NdModels;

/* `spec` is a built-in name, a file or a folder. */
NdModels *nd_models_load (const char *spec, GError **error);
void nd_models_free (NdModels *models);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdModels, nd_models_free)

/* The built-in model that "auto" means. */
const char *nd_models_default (gboolean on_gpu);
/* With a NULL recipe, any of them: all have the same layers. */
const NdModel *nd_models_pick (const NdModels *models, const NdRecipe *recipe);
