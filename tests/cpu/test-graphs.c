/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Random graphs, with any kernel, stride and wiring, against the formulas in net/model.h. */

#include "base/rect.h"
#include "cpu/cpu.h"
#include "cpu/kernels/kernels.h"
#include "tests/support/support.h"

#define LAYERS 6

static float *
random_floats (GRand *random, int count, double size)
{
  float *values = g_new (float, count);

  for (int i = 0; i < count; i++)
    values[i] = (float)g_rand_double_range (random, -size, size);
  return values;
}

static void
add_layer (NdModel *model, GRand *random)
{
  const int made = model->n_layers++;
  NdLayer *layer = &model->layers[made];

  layer->input = MAX (made - g_rand_int_range (random, 0, 5) / 4, 0);
  layer->in_channels = nd_model_channels (model, layer->input);
  layer->out_channels = g_rand_int_range (random, 1, 40);
  layer->kernel = g_rand_int_range (random, 1, 6);
  layer->dilation = layer->groups = 1;
  layer->padding = nd_padding_all (g_rand_int_range (random, 0, layer->kernel));
  layer->scale = nd_model_scale (model, layer->input);
  layer->stride = layer->scale < 3 && g_rand_boolean (random) ? g_rand_int_range (random, 1, 4) : 1;
  if (layer->scale > 1 && g_rand_boolean (random))
    {
      layer->op = ND_OP_DECONV;
      layer->kernel = layer->stride = layer->scale;
      layer->padding = nd_padding_all (0);
    }
  layer->scale = layer->op == ND_OP_DECONV ? 1 : layer->scale * layer->stride;

  layer->residual = g_rand_int_range (random, ND_NO_TENSOR, made + 1);
  if (layer->residual != ND_NO_TENSOR && nd_model_scale (model, layer->residual) == layer->scale)
    layer->out_channels = nd_model_channels (model, layer->residual);
  else
    layer->residual = ND_NO_TENSOR;

  const int depth = layer->kernel * layer->kernel * layer->in_channels;
  layer->weights = random_floats (random, depth * layer->out_channels, 1.5 / sqrt (depth));
  layer->bias = g_rand_boolean (random) ? random_floats (random, layer->out_channels, 1) : NULL;
  layer->activation = g_rand_int_range (random, 0, ND_ACTIVATION_PRELU + 1);
  if (layer->activation == ND_ACTIVATION_PRELU)
    layer->slopes = random_floats (random, layer->out_channels, 1);
}

static float *
at (const NdPlane *plane, int x, int y)
{
  return plane->values
         + ((y - plane->rect.y) * plane->rect.width + x - plane->rect.x) * plane->channels;
}

static float
expected_value (const NdLayer *layer, const NdPlane *planes, int x, int y, int channel)
{
  const int stride = layer->stride;
  const int sign = layer->op == ND_OP_DECONV ? -1 : 1;
  const float *w = layer->weights + channel * layer->kernel * layer->kernel * layer->in_channels;
  double sum = layer->bias ? layer->bias[channel] : 0;

  for (int j = 0; j < layer->kernel; j++)
    for (int i = 0; i < layer->kernel; i++, w += layer->in_channels)
      {
        if (sign < 0 && ((x - i) % stride != 0 || (y - j) % stride != 0))
          continue;
        const float *in = sign < 0
                              ? at (&planes[layer->input], (x - i) / stride, (y - j) / stride)
                              : at (&planes[layer->input], x * stride + i - layer->padding.left,
                                    y * stride + j - layer->padding.top);
        for (int c = 0; c < layer->in_channels; c++)
          sum += w[c] * in[c];
      }
  if (sum < 0 && layer->activation != ND_ACTIVATION_NONE)
    sum *= layer->slopes ? layer->slopes[channel] : 0;
  if (layer->residual != ND_NO_TENSOR)
    sum += at (&planes[layer->residual], x, y)[channel];
  return (float)sum;
}

static int
value_count (const NdPlane *plane)
{
  return plane->rect.width * plane->rect.height * plane->channels;
}

static void
evaluate (const NdModel *model, const NdRect *wanted, GRand *random, NdPlane *planes)
{
  NdRect rects[LAYERS + 1];

  nd_model_plan (model, LAYERS, wanted, rects);
  for (int t = 0; t <= LAYERS; t++)
    {
      const NdRect *r = &rects[t];

      planes[t] = (NdPlane){ *r, nd_model_channels (model, t) };
      planes[t].values = random_floats (random, value_count (&planes[t]), 1);
      for (int y = r->y; y < r->y + r->height && t > 0; y++)
        for (int x = r->x; x < r->x + r->width; x++)
          for (int c = 0; c < planes[t].channels; c++)
            at (&planes[t], x, y)[c] = expected_value (&model->layers[t - 1], planes, x, y, c);
    }
}

static void
check_engine (const NdModel *model, const NdPlane *planes, int threads)
{
  const NdBackend *cpu = nd_cpu_backend ();
  gpointer device = cpu->open (0, threads, NULL);
  gpointer network = cpu->network_new (device, model, NULL);
  NdPlane actual = planes[LAYERS];

  actual.values = g_new0 (float, value_count (&actual));
  g_assert_true (cpu->probe (network, &planes[0], LAYERS, &actual, NULL));
  assert_close (actual.values, planes[LAYERS].values, value_count (&actual), 1e-4);
  g_free (actual.values);
  cpu->network_free (network);
  cpu->close (device);
}

static void
test_graphs (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (11);

  for (int round = 0; round < (g_test_quick () ? 60 : 2000); round++)
    {
      g_autoptr (NdModel) model = g_new0 (NdModel, 1);
      const NdRect wanted = { g_rand_int_range (random, -9, 9), g_rand_int_range (random, -9, 9),
                              g_rand_int_range (random, 1, round % 4 ? 12 : 220),
                              g_rand_int_range (random, 1, 12) };
      NdPlane planes[LAYERS + 1];

      model->transform.kind = round % 3 ? ND_TRANSFORM_PACKED : ND_TRANSFORM_CLASSIC;
      model->cell = 1;
      model->layers = g_new0 (NdLayer, LAYERS);
      while (model->n_layers < LAYERS)
        add_layer (model, random);

      evaluate (model, &wanted, random, planes);
      for (int k = 0; nd_kernels_get (k); k++)
        {
          g_setenv ("ND_CPU", nd_kernels_get (k)->name, TRUE);
          check_engine (model, planes, round % 8 ? 1 + round % 5 : 33);
        }
      for (int t = 0; t <= LAYERS; t++)
        g_free (planes[t].values);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/cpu/graphs", test_graphs);
  return g_test_run ();
}
