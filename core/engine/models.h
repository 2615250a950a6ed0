/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What `--model` names: a built-in family with a model for each sensor, one model, or a folder of
 * classic networks to pick from by noise. */

#pragma once

#include "net/model.h"

typedef struct NdModels NdModels;

/* `spec` is a built-in name, a file or a folder. */
NdModels *nd_models_load (const char *spec, GError **error);
void nd_models_free (NdModels *models);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdModels, nd_models_free)

/* The built-in model that "auto" means. */
const char *nd_models_default (gboolean on_gpu);

/* The model for the recipe, or an error if none suits its sensor. A NULL recipe gives any of them:
 * all have the same halo and strides. Any thread may call it. */
const NdModel *nd_models_pick (NdModels *models, const NdRecipe *recipe, GError **error);
/* Any of the user's models. NULL for a family, which loads nothing until it knows the sensor. */
const NdModel *nd_models_peek (const NdModels *models);
/* What chooses that model again. It loads nothing, and the recipe may be NULL. */
const char *nd_models_name (const NdModels *models, const NdRecipe *recipe);
