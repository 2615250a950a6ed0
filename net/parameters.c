/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A model's weights, biases and slopes as one list. */

#include "net/model.h"

#include <string.h>

/* Copies out of the model or into it, or only counts. */
static gsize
transfer (const NdModel *model, float *to, const float *from)
{
  gsize done = 0;

  for (const NdLayer *layer = model->layers; layer < model->layers + model->n_layers; layer++)
    {
      float *const parts[] = { layer->weights, layer->bias, layer->slopes };

      for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
        {
          const gsize count = i == 0 ? nd_layer_weight_count (layer) : (gsize) layer->out_channels;

          if (!parts[i])
            continue;
          if (to)
            memcpy (to + done, parts[i], count * sizeof (float));
          if (from)
            memcpy (parts[i], from + done, count * sizeof (float));
          done += count;
        }
    }
  return done;
}

gsize
nd_model_count_parameters (const NdModel *model)
{
  return transfer (model, NULL, NULL);
}

float *
nd_model_get_parameters (const NdModel *model)
{
  float *values = g_new (float, nd_model_count_parameters (model));

  transfer (model, values, NULL);
  return values;
}

void
nd_model_set_parameters (NdModel *model, const float *values)
{
  transfer (model, NULL, values);
}
