/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Chooses each layer's algorithm and arranges its weights for it. */

#include "cpu/network.h"

#include "base/parallel.h"
#include "base/rect.h"
#include "cpu/memory.h"

static gboolean
is_residual (const NdModel *model, int tensor)
{
  for (int i = 0; i < model->n_layers; i++)
    if (model->layers[i].residual == tensor)
      return TRUE;
  return FALSE;
}

static gboolean
needs_reference (const NdLayer *layer)
{
  return layer->op == ND_OP_CONV ? layer->dilation > 1 || layer->groups > 1
                                 : !nd_layer_is_plain (layer);
}

int
nd_cpu_network_channels (const NdCpuNetwork *network, int tensor)
{
  const NdModel *model = network->model;
  const int channels = nd_model_channels (model, tensor);

  /* Half-empty panels still pay, as they allow Winograd. A residual is laid out like the output
   * that it is added to. */
  const gboolean panels = tensor > 0 || channels >= ND_PANEL / 2 || is_residual (model, tensor);
  return panels ? nd_round_up (channels, ND_PANEL) : channels;
}

int
nd_cpu_network_stored (const NdCpuNetwork *network, int tensor)
{
  return network->bf16 ? nd_bf16_floats (network->pixels[tensor])
                       : nd_cpu_network_channels (network, tensor);
}

/* Eight bits are enough for a network that only corrects its input, and the tiles need whole
 * groups of channels. */
static gboolean
suits_bf16 (const NdModel *model)
{
  for (int i = 0; i < model->n_layers; i++)
    if (needs_reference (&model->layers[i])
        || (i > 0 && nd_model_channels (model, i) % ND_BF16_GROUP != 0))
      return FALSE;
  return nd_transform_form (&model->transform)->roots && !is_residual (model, 0)
         && nd_model_channels (model, 0) >= ND_PANEL / 2;
}

/* Rounding must not add up along the residuals, nor touch the input and the output. */
static NdBf16Pixel
plan_pixel (const NdModel *model, int tensor)
{
  return (NdBf16Pixel) { nd_round_up (nd_model_channels (model, tensor),
                                      tensor > 0 ? ND_BF16_GROUP : ND_PANEL),
                         tensor == 0 || tensor == model->n_layers || is_residual (model, tensor) };
}

static void
arrange_weights (const NdCpuNetwork *network, int index, float *arranged)
{
  const NdLayer *layer = &network->model->layers[index];
  const NdCpuLayer *ready = &network->layers[index];
  const NdFilter *filter = &ready->filter;
  const int taps = layer->kernel * layer->kernel;
  NdWeights weights = { layer->weights, layer->in_channels, layer->out_channels,
                        (ptrdiff_t) taps * layer->in_channels };

  for (int i = 0; i < (layer->op == ND_OP_CONV ? 1 : taps); i++)
    {
      if (network->bf16)
        nd_arrange_bf16 (&weights, filter, network->pixels[layer->input].channels, arranged);
      else if (ready->winograd)
        nd_arrange_winograd (&weights, filter, arranged);
      else
        nd_arrange_direct (&weights, filter, arranged);
      weights.values += layer->in_channels;
      arranged += ready->tap_size;
    }
}

/* Returns the floats that the layer takes. */
static gsize
plan_layer (NdCpuNetwork *network, int index)
{
  const NdKernels *kernels = network->device->kernels;
  const NdLayer *layer = &network->model->layers[index];
  NdCpuLayer *ready = &network->layers[index];
  NdFilter *filter = &ready->filter;

  ready->reference = needs_reference (layer);
  if (ready->reference)
    return 0;

  filter->inputs = nd_cpu_network_stored (network, layer->input);
  filter->outputs = nd_cpu_network_channels (network, index + 1);
  filter->kernel = layer->op == ND_OP_CONV ? layer->kernel : 1;
  if (network->bf16)
    {
      const int channels = network->pixels[layer->input].channels;

      /* With rounded weights, the input's large values would leave a pattern in even areas. */
      filter->depth = layer->input == 0 ? nd_round_up (3 * channels, ND_BF16_GROUP) : channels;
      filter->outputs = network->pixels[index + 1].channels;
    }
  else
    ready->winograd = kernels->winograd && (filter->kernel == 3 || filter->kernel == 5)
                      && layer->stride == 1 && filter->inputs % ND_PANEL == 0;
  ready->tap_size = (gsize) (network->bf16 ? filter->depth / 2 : filter->inputs) * filter->outputs;

  const gsize taps = ready->winograd ? ND_WINOGRAD_POINTS : layer->kernel * layer->kernel;
  return taps * ready->tap_size + (gsize) 2 * filter->outputs;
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
  arrange_weights (network, index, weights);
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
  network->bf16 = suits_bf16 (model) ? device->bf16 : NULL;
  for (int i = 0; i <= model->n_layers && network->bf16; i++)
    network->pixels[i] = plan_pixel (model, i);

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
