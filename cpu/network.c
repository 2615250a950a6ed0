/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Chooses each layer's algorithm and arranges its weights for it. */

#include "cpu/network.h"

#include "base/parallel.h"
#include "base/rect.h"
#include "cpu/memory.h"

int
nd_cpu_network_channels (const NdCpuNetwork *network, int tensor)
{
  const NdModel *model = network->model;
  const int channels = nd_model_channels (model, tensor);

  /* Half-empty panels still pay, as they allow Winograd. A residual is laid out like the output
   * that it is added to. */
  gboolean panels = tensor > 0 || channels >= ND_PANEL / 2;
  for (int i = 0; i < model->n_layers; i++)
    panels |= model->layers[i].residual == tensor;
  return panels ? nd_round_up (channels, ND_PANEL) : channels;
}

static void
arrange_weights (const NdLayer *layer, const NdCpuLayer *ready, float *arranged)
{
  const NdFilter *filter = &ready->filter;
  const int taps = layer->kernel * layer->kernel;
  NdWeights weights = { layer->weights, layer->in_channels, layer->out_channels,
                        (ptrdiff_t) taps * layer->in_channels };

  if (ready->winograd)
    nd_arrange_winograd (&weights, filter, arranged);
  else if (layer->op == ND_OP_CONV)
    nd_arrange_direct (&weights, filter, arranged);
  else
    for (gsize tap = 0; tap < (gsize) taps; tap++, weights.values += layer->in_channels)
      nd_arrange_direct (&weights, filter, arranged + tap * filter->inputs * filter->outputs);
}

/* Returns the floats that the layer takes. */
static gsize
plan_layer (NdCpuNetwork *network, int index)
{
  const NdKernels *kernels = network->device->kernels;
  const NdLayer *layer = &network->model->layers[index];
  NdCpuLayer *ready = &network->layers[index];
  NdFilter *filter = &ready->filter;

  ready->reference = layer->op == ND_OP_CONV ? layer->dilation > 1 || layer->groups > 1
                                             : !nd_layer_is_plain (layer);
  if (ready->reference)
    return 0;

  filter->inputs = nd_cpu_network_channels (network, layer->input);
  filter->outputs = nd_cpu_network_channels (network, index + 1);
  filter->kernel = layer->op == ND_OP_CONV ? layer->kernel : 1;
  ready->winograd = kernels->winograd && (filter->kernel == 3 || filter->kernel == 5)
                    && layer->stride == 1 && filter->inputs % ND_PANEL == 0;

  const gsize taps = ready->winograd ? ND_WINOGRAD_POINTS : layer->kernel * layer->kernel;
  return (taps * filter->inputs + 2) * filter->outputs;
}

static void
fill_layer (int index, int worker, gpointer data)
{
  NdCpuNetwork *network = data;
  const NdLayer *layer = &network->model->layers[index];
  NdCpuLayer *ready = &network->layers[index];
  NdFilter *filter = &ready->filter;
  float *bias = network->memory + ready->offset;
  float *slopes = bias + filter->outputs;
  float *weights = slopes + filter->outputs;

  if (ready->reference)
    return;
  if (layer->bias)
    memcpy (bias, layer->bias, layer->out_channels * sizeof (float));
  if (layer->activation == ND_ACTIVATION_PRELU)
    memcpy (slopes, layer->slopes, layer->out_channels * sizeof (float));
  arrange_weights (layer, ready, weights);
  filter->bias = bias;
  filter->slopes = layer->activation == ND_ACTIVATION_NONE ? NULL : slopes;
  filter->weights = weights;
}

NdCpuNetwork *
nd_cpu_network_new (const NdCpuDevice *device, const NdModel *model, GError **error)
{
  NdCpuNetwork *network = g_malloc0 (sizeof (NdCpuNetwork) + model->n_layers * sizeof (NdCpuLayer));

  network->device = device;
  network->model = model;

  gsize size = 0;
  for (int i = 0; i < model->n_layers; i++)
    {
      network->layers[i].offset = size;
      size += plan_layer (network, i);
    }
  network->memory = nd_floats_new (MAX (size, 1));
  if (!network->memory)
    {
      g_free (network);
      nd_cpu_out_of_memory (error);
      return NULL;
    }
  nd_parallel_for (model->n_layers, device->threads, fill_layer, network);
  return network;
}

void
nd_cpu_network_free (NdCpuNetwork *network)
{
  nd_floats_free (network->memory);
  g_free (network);
}
