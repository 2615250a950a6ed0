/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The classic .cnn file: three layers of little-endian floats, and no header. */

#include "net/model-parts.h"

#define FILE_SIZE 492044

static const struct
{
  int in, out, kernel;
} shapes[] = { { 3, 64, 9 }, { 64, 64, 5 }, { 64, 3, 5 } };

gboolean
nd_cnn_recognise (GBytes *bytes)
{
  return g_bytes_get_size (bytes) == FILE_SIZE;
}

static float *
take (const float **cursor, int count)
{
  *cursor += count;
  return g_memdup2 (*cursor - count, count * sizeof (float));
}

gboolean
nd_cnn_read (NdModel *model, GBytes *bytes, GError **error)
{
  g_autofree float *values =
      nd_read_weights (g_bytes_get_data (bytes, NULL), FALSE, FILE_SIZE / sizeof (float), error);
  const float *cursor = values;

  if (!values)
    return FALSE;

  model->transform.kind = ND_TRANSFORM_CLASSIC;
  model->n_layers = G_N_ELEMENTS (shapes);
  model->layers = g_new0 (NdLayer, model->n_layers);
  for (int i = 0; i < model->n_layers; i++)
    {
      const gboolean last = i == model->n_layers - 1;
      NdLayer *layer = &model->layers[i];

      *layer = (NdLayer){
        .name = g_strdup_printf ("layer%d", i + 1),
        .op = ND_OP_CONV,
        .activation = last ? ND_ACTIVATION_NONE : ND_ACTIVATION_PRELU,
        .input = i,
        .residual = ND_NO_TENSOR,
        .in_channels = shapes[i].in,
        .out_channels = shapes[i].out,
        .kernel = shapes[i].kernel,
        .stride = 1,
        .dilation = 1,
        .groups = 1,
        .padding = nd_padding_all (shapes[i].kernel / 2),
        .scale = 1,
      };
      /* The file holds true convolutions, and engines compute correlations. */
      nd_layer_set_weights (layer, cursor, FALSE, TRUE);
      cursor += (gsize)layer->out_channels * layer->in_channels * layer->kernel * layer->kernel;
      layer->bias = take (&cursor, layer->out_channels);
      if (!last)
        layer->slopes = take (&cursor, layer->out_channels);
    }
  return TRUE;
}
