/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The classic .cnn file: three layers of little-endian floats, and no header. */

#include "net/model-parts.h"

#include <math.h>

#define FILE_SIZE 492044
#define FIRST_SLOPE 0.1f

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

      *layer = (NdLayer) {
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
      nd_layer_set_weights (layer, cursor, TRUE);
      cursor += nd_layer_weight_count (layer);
      layer->bias = take (&cursor, layer->out_channels);
      if (!last)
        layer->slopes = take (&cursor, layer->out_channels);
    }
  return TRUE;
}

NdModel *
nd_model_new_classic (guint32 seed)
{
  g_autoptr (GBytes) zeros = g_bytes_new_take (g_malloc0 (FILE_SIZE), FILE_SIZE);
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  NdModel *model = nd_model_from_bytes (zeros, "classic", NULL);

  for (NdLayer *layer = model->layers; layer < model->layers + model->n_layers; layer++)
    {
      const double bound = 1 / (layer->kernel * sqrt (layer->in_channels));

      for (gsize i = 0; i < nd_layer_weight_count (layer); i++)
        layer->weights[i] = (float) g_rand_double_range (random, -bound, bound);
      for (int c = 0; layer->slopes && c < layer->out_channels; c++)
        layer->slopes[c] = FIRST_SLOPE;
    }
  return model;
}

gboolean
nd_model_fits_cnn (const NdModel *model)
{
  gboolean fits =
      model->transform.kind == ND_TRANSFORM_CLASSIC && model->n_layers == G_N_ELEMENTS (shapes);

  for (int i = 0; fits && i < model->n_layers; i++)
    {
      const NdLayer *layer = &model->layers[i];
      const gboolean last = i == model->n_layers - 1;

      fits = nd_layer_is_plain (layer) && layer->op == ND_OP_CONV && layer->stride == 1
             && layer->input == i && layer->residual == ND_NO_TENSOR && layer->bias
             && layer->activation == (last ? ND_ACTIVATION_NONE : ND_ACTIVATION_PRELU)
             && layer->out_channels == shapes[i].out && layer->kernel == shapes[i].kernel;
    }
  return fits;
}

GBytes *
nd_model_to_cnn (const NdModel *model)
{
  g_return_val_if_fail (nd_model_fits_cnn (model), NULL);

  GByteArray *bytes = g_byte_array_sized_new (FILE_SIZE);
  for (const NdLayer *layer = model->layers; layer < model->layers + model->n_layers; layer++)
    {
      g_autofree float *weights = nd_layer_get_weights (layer, TRUE);

      nd_append_weights (bytes, weights, FALSE, nd_layer_weight_count (layer));
      nd_append_weights (bytes, layer->bias, FALSE, layer->out_channels);
      if (layer->slopes)
        nd_append_weights (bytes, layer->slopes, FALSE, layer->out_channels);
    }
  return g_byte_array_free_to_bytes (bytes);
}
