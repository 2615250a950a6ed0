/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A model's layers, parameters and kernels on the card. */

#include "gpu/cudnn/network.h"

#include "base/rect.h"
#include "net/half.h"

#include "gpu/kernels-image.h"

#define PARAMETER_ALIGNMENT 128 /* values */

/* The host's copy of the parameters. */
typedef struct
{
  gpointer values;
  gboolean half;
} Image;

static gsize
value_size (const NdCudnnNetwork *network)
{
  return network->half ? sizeof (guint16) : sizeof (float);
}

static gsize
index_of (const NdCudnnNetwork *network, CUdeviceptr address)
{
  return (address - network->parameters.data) / value_size (network);
}

/* Gives the layers their addresses from `start` on, and returns the end. */
static CUdeviceptr
lay_out (NdCudnnNetwork *network, CUdeviceptr start)
{
  for (int i = 0; i < network->model->n_layers; i++)
    {
      NdCudnnLayer *layer = &network->layers[i];
      const int taps = layer->source->weights ? layer->source->kernel * layer->source->kernel : 0;
      const int weights = layer->out_channels * taps * (layer->in_channels / layer->groups);
      const gsize vector = nd_round_up (layer->out_channels, PARAMETER_ALIGNMENT);

      layer->bias = start;
      layer->slopes = layer->bias + vector * value_size (network);
      layer->weights = layer->slopes + vector * value_size (network);
      start = layer->weights + nd_round_up (weights, PARAMETER_ALIGNMENT) * value_size (network);
    }
  return start;
}

static void
visit_weights (const NdCudnnLayer *layer, gsize first, NdParameterVisit visit, gpointer data)
{
  const NdLayer *source = layer->source;
  const int ins = source->in_channels / source->groups;
  const int outs = source->out_channels / source->groups;
  const float *weight = source->weights;

  for (int out = 0; out < source->out_channels; out++)
    for (int tap = 0; tap < source->kernel * source->kernel; tap++)
      for (int in = out / outs * ins; in < (out / outs + 1) * ins; in++)
        visit (*weight++, first + layer->kind->weight_index (layer, out, tap, in), data);
}

void
nd_cudnn_network_visit (const NdCudnnNetwork *network, NdParameterVisit visit, gpointer data)
{
  for (int i = 0; i < network->model->n_layers; i++)
    {
      const NdCudnnLayer *layer = &network->layers[i];
      const NdLayer *source = layer->source;

      if (source->weights)
        visit_weights (layer, index_of (network, layer->weights), visit, data);
      for (int c = 0; source->bias && c < source->out_channels; c++)
        visit (source->bias[c], index_of (network, layer->bias) + c, data);
      for (int c = 0; source->activation == ND_ACTIVATION_PRELU && c < source->out_channels; c++)
        visit (source->slopes[c], index_of (network, layer->slopes) + c, data);
    }
}

static void
put (float value, gsize index, gpointer data)
{
  const Image *image = data;

  if (image->half)
    ((guint16 *) image->values)[index] = nd_float_to_half (value);
  else
    ((float *) image->values)[index] = value;
}

static gboolean
upload (NdCudnnNetwork *network, GError **error)
{
  const gsize size = lay_out (network, 0);

  if (!nd_cudnn_size_fits (size, error) || !nd_card_reserve (&network->parameters, size, error))
    return FALSE;
  lay_out (network, network->parameters.data);

  g_autofree gpointer values = g_try_malloc0 (size);
  Image image = { values, network->half };
  if (!values)
    return nd_cudnn_check (CUDNN_STATUS_INTERNAL_ERROR_HOST_ALLOCATION_FAILED, "malloc", error);
  for (int i = 0; i < network->model->n_layers; i++)
    {
      const NdCudnnLayer *layer = &network->layers[i];
      if (layer->source->activation == ND_ACTIVATION_NONE)
        for (int c = 0; c < layer->out_channels; c++)
          put (1, index_of (network, layer->slopes) + c, &image);
    }
  nd_cudnn_network_visit (network, put, &image);
  return nd_card_upload (&network->parameters, values, size, error);
}

gboolean
nd_cudnn_network_init (NdCudnnNetwork *network, const NdModel *model, gboolean half,
                       gboolean training, GError **error)
{
  network->model = model;
  network->half = half;
  network->layers = g_new0 (NdCudnnLayer, model->n_layers);
  network->twins = g_new0 (int, model->n_layers);
  for (int i = 0; i < model->n_layers; i++)
    {
      nd_cudnn_layer_init (&network->layers[i], model, i, half, training);
      while (!nd_cudnn_layer_alike (&network->layers[network->twins[i]], &network->layers[i]))
        network->twins[i]++;
    }
  return ND_CU (error, cuModuleLoadData, &network->kernels, nd_kernels_image)
         && upload (network, error);
}

void
nd_cudnn_network_clear (NdCudnnNetwork *network)
{
  if (network->kernels)
    nd_driver.cuModuleUnload (network->kernels);
  nd_card_release (&network->parameters);
  g_free (network->layers);
  g_free (network->twins);
}

NdBatch
nd_cudnn_network_shape (const NdCudnnNetwork *network, int tensor, int count, int width, int height)
{
  const int scale = nd_model_scale (network->model, tensor);
  const int channels = nd_round_up (nd_model_channels (network->model, tensor), 8);

  return (NdBatch) { 0, count, height / scale, width / scale, channels, network->half };
}

gboolean
nd_cudnn_size_fits (gsize size, GError **error)
{
  return size <= G_MAXINT || nd_driver_check (CUDA_ERROR_OUT_OF_MEMORY, "", error);
}
