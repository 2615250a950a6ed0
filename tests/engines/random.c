/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Random tensors and layers. */

#include "tests/engines/random.h"

#include "net/half.h"

float *
random_values (GRand *random, gsize count, double size)
{
  float *values = g_new (float, count);

  for (gsize i = 0; i < count; i++)
    values[i] =
        nd_half_to_float (nd_float_to_half ((float) g_rand_double_range (random, -size, size)));
  return values;
}

NdLayer *
add_layer (NdModel *model, GRand *random, NdOp op, int kernel, int channels)
{
  const int input = model->n_layers++;
  const int stride = kernel == 2 ? 2 : 1;
  const int scale = nd_model_scale (model, input);
  const int ins = nd_model_channels (model, input);
  const int taps = op == ND_OP_DECONV ? 1 : kernel * kernel;

  model->layers[input] = (NdLayer) {
    .name = g_strdup_printf ("layer %d (%d×%d, %d to %d)", input, kernel, kernel, ins, channels),
    .op = op,
    .input = input,
    .residual = ND_NO_TENSOR,
    .in_channels = ins,
    .out_channels = channels,
    .kernel = kernel,
    .stride = stride,
    .dilation = 1,
    .groups = 1,
    .padding = nd_padding_all ((kernel - 1) / 2),
    .scale = op == ND_OP_DECONV ? scale / stride : scale * stride,
    .weights =
        random_values (random, (gsize) channels * kernel * kernel * ins, sqrt (3.0 / ins / taps)),
  };
  return &model->layers[input];
}
