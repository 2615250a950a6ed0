/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Lets trainer.py load a model as the trainer takes it, which the public library does not offer. */

#include "net/model.h"

ND_API NdModel *bridge_load (const char *path, GError **error);
ND_API void bridge_free (NdModel *model);
/* NULL beyond the last layer. */
ND_API const char *bridge_layer_name (const NdModel *model, int layer);

NdModel *
bridge_load (const char *path, GError **error)
{
  return nd_model_load (path, error);
}

void
bridge_free (NdModel *model)
{
  nd_model_free (model);
}

const char *
bridge_layer_name (const NdModel *model, int layer)
{
  return layer < model->n_layers ? model->layers[layer].name : NULL;
}
