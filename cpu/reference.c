/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Every operation of net/model.h, one pixel at a time. */

#include "cpu/reference.h"

#include <string.h>

static const float *
pixel (const NdRows *input, int x, int y)
{
  return input->rows[y - input->top] + input->offset + (gsize) (x - input->left) * input->channels;
}

/* The input row that output row y reads at tap k, if it reads one. It serves for columns too. */
static gboolean
locate (const NdLayer *layer, int y, int k, int padding, int *row)
{
  const int shift = k * layer->dilation - padding;

  if (!nd_layer_enlarges (layer))
    {
      *row = y * layer->stride + shift;
      return TRUE;
    }
  *row = (y - shift) / layer->stride;
  return (y - shift) % layer->stride == 0;
}

static void
multiply (const NdLayer *layer, int tap, const float *in, float *out)
{
  const int ins = layer->in_channels / layer->groups;
  const int outs = layer->out_channels / layer->groups;
  const gsize step = (gsize) layer->kernel * layer->kernel * ins;
  const float *weights = layer->weights + tap * ins;

  for (int group = 0; group < layer->groups; group++, in += ins, out += outs)
    for (int c = 0; c < outs; c++, weights += step)
      {
        float sum = 0;
        for (int i = 0; i < ins; i++)
          sum += weights[i] * in[i];
        out[c] += sum;
      }
}

static void
add_tap (const NdLayer *layer, int tap, const float *in, float *out)
{
  const int taps = layer->kernel * layer->kernel;

  if (nd_layer_convolves (layer))
    multiply (layer, tap, in, out);
  else
    for (int c = 0; c < layer->out_channels; c++)
      if (layer->op == ND_OP_MAX_POOL)
        out[c] = tap == 0 ? in[c] : MAX (out[c], in[c]);
      else if (layer->op == ND_OP_SHUFFLE)
        out[c] = in[c * taps + tap];
      else
        out[c] += in[c] / (float) taps; /* the identity is the mean of one */
}

void
nd_reference_pixel (const NdLayer *layer, const NdRows *input, int x, int y, const float *residual,
                    float *out)
{
  int row, column;

  memset (out, 0, layer->out_channels * sizeof (float));
  for (int j = 0; j < layer->kernel; j++)
    if (locate (layer, y, j, layer->padding.top, &row))
      for (int i = 0; i < layer->kernel; i++)
        if (locate (layer, x, i, layer->padding.left, &column))
          add_tap (layer, j * layer->kernel + i, pixel (input, column, row), out);

  for (int c = 0; c < layer->out_channels; c++)
    {
      float value = layer->bias ? out[c] + layer->bias[c] : out[c];
      if (value < 0 && layer->activation != ND_ACTIVATION_NONE)
        value *= layer->slopes ? layer->slopes[c] : 0;
      out[c] = residual ? value + residual[c] : value;
    }
}
