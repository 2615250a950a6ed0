/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Random graphs, with any operation, kernel, stride and wiring, against the formulas in
 * net/model.h. */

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
    values[i] = (float) g_rand_double_range (random, -size, size);
  return values;
}

static void
choose_geometry (NdLayer *layer, GRand *random)
{
  NdPadding *padding = &layer->padding;

  layer->kernel = g_rand_int_range (random, 1, 6);
  layer->stride = layer->scale < 3 && g_rand_boolean (random) ? g_rand_int_range (random, 1, 4) : 1;
  *padding = (NdPadding) { .top = g_rand_int_range (random, 0, layer->kernel),
                           .left = g_rand_int_range (random, 0, layer->kernel) };
  if (layer->scale > 1 && g_rand_boolean (random))
    {
      layer->op = ND_OP_DECONV;
      layer->stride = layer->scale;
      if (g_rand_boolean (random))
        {
          layer->kernel = layer->stride;
          *padding = nd_padding_all (0);
        }
    }
  layer->scale = layer->op == ND_OP_DECONV ? 1 : layer->scale * layer->stride;
}

static void
make_unusual (NdLayer *layer, GRand *random)
{
  const int places = layer->stride * layer->stride;

  if (g_rand_boolean (random))
    {
      layer->dilation = g_rand_int_range (random, 1, 4);
      layer->groups = layer->in_channels;
      while (layer->in_channels % layer->groups != 0 || layer->out_channels % layer->groups != 0)
        layer->groups--;
    }
  else if (layer->op == ND_OP_CONV)
    {
      layer->op = g_rand_boolean (random) ? ND_OP_MAX_POOL : ND_OP_AVERAGE_POOL;
      layer->out_channels = layer->in_channels;
    }
  else if (layer->in_channels % places == 0)
    {
      layer->op = ND_OP_SHUFFLE;
      layer->out_channels = layer->in_channels / places;
      layer->kernel = layer->stride;
      layer->padding = nd_padding_all (0);
    }
}

static float
to_bf16 (float value)
{
  int exponent;
  const float fraction = frexpf (value, &exponent);

  return ldexpf (roundf (fraction * 256), exponent - 8);
}

/* With `bf16`, only such layers as its kernels take, and weights that need no rounding. */
static void
add_layer (NdModel *model, GRand *random, gboolean bf16)
{
  const int made = model->n_layers++;
  const int other = g_rand_int_range (random, ND_NO_TENSOR, made + 1);
  NdLayer *layer = &model->layers[made];

  layer->input = MAX (made - g_rand_int_range (random, 0, 5) / 4, 0);
  layer->in_channels = nd_model_channels (model, layer->input);
  layer->scale = nd_model_scale (model, layer->input);
  layer->dilation = layer->groups = 1;
  choose_geometry (layer, random);

  const gboolean adds =
      other > (bf16 ? 0 : ND_NO_TENSOR) && nd_model_scale (model, other) == layer->scale;
  layer->out_channels = adds ? nd_model_channels (model, other) : g_rand_int_range (random, 1, 40);
  if (bf16 && made < LAYERS - 1)
    layer->out_channels = nd_round_up (layer->out_channels, 32);
  if (bf16 && layer->op == ND_OP_DECONV)
    {
      layer->kernel = layer->stride;
      layer->padding = nd_padding_all (0);
    }
  if (!bf16 && g_rand_int_range (random, 0, 3) == 0)
    make_unusual (layer, random);
  layer->residual =
      adds && layer->out_channels == nd_model_channels (model, other) ? other : ND_NO_TENSOR;

  const int count = (int) nd_layer_weight_count (layer);
  if (count > 0)
    {
      layer->weights =
          random_floats (random, count, 1.5 * sqrt ((double) layer->out_channels / count));
      layer->bias = g_rand_boolean (random) ? random_floats (random, layer->out_channels, 1) : NULL;
    }
  for (int i = 0; i < count && bf16; i++)
    layer->weights[i] = to_bf16 (layer->weights[i]);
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

/* The input pixel that a tap of the kernel carries to x, y, or NULL. */
static const float *
under_tap (const NdLayer *layer, const NdPlane *input, int x, int y, int tap)
{
  const int stride = layer->stride;
  const int dx = tap % layer->kernel * layer->dilation - layer->padding.left;
  const int dy = tap / layer->kernel * layer->dilation - layer->padding.top;

  if (!nd_layer_enlarges (layer))
    return at (input, x * stride + dx, y * stride + dy);
  if ((x - dx) % stride != 0 || (y - dy) % stride != 0)
    return NULL;
  return at (input, (x - dx) / stride, (y - dy) / stride);
}

static float
expected_value (const NdLayer *layer, const NdPlane *planes, int x, int y, int channel)
{
  const int taps = layer->kernel * layer->kernel;
  const int ins = layer->in_channels / layer->groups;
  const int first = channel * layer->groups / layer->out_channels * ins;
  double sum = layer->op == ND_OP_MAX_POOL ? -INFINITY : layer->bias ? layer->bias[channel] : 0;

  for (int tap = 0; tap < taps; tap++)
    {
      const float *in = under_tap (layer, &planes[layer->input], x, y, tap);

      for (int c = 0; in && layer->weights && c < ins; c++)
        sum += layer->weights[(channel * taps + tap) * ins + c] * in[first + c];
      if (layer->op == ND_OP_MAX_POOL)
        sum = MAX (sum, in[channel]);
      else if (layer->op == ND_OP_AVERAGE_POOL)
        sum += in[channel] / (double) taps;
      else if (layer->op == ND_OP_SHUFFLE && in)
        sum = in[channel * taps + tap];
    }
  if (sum < 0 && layer->activation != ND_ACTIVATION_NONE)
    sum *= layer->slopes ? layer->slopes[channel] : 0;
  if (layer->residual != ND_NO_TENSOR)
    sum += at (&planes[layer->residual], x, y)[channel];
  return (float) sum;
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

      planes[t] = (NdPlane) { *r, nd_model_channels (model, t) };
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

static NdRect
random_rect (GRand *random, int round)
{
  return (NdRect) { g_rand_int_range (random, -9, 9), g_rand_int_range (random, -9, 9),
                    g_rand_int_range (random, 1, round % 4 ? 12 : 220),
                    g_rand_int_range (random, 1, 12) };
}

static void
test_graphs (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (11);

  for (int round = 0; round < (g_test_quick () ? 60 : 2000); round++)
    {
      g_autoptr (NdModel) model = g_new0 (NdModel, 1);
      const NdRect wanted = random_rect (random, round);
      NdPlane planes[LAYERS + 1];

      model->transform.kind = round % 3 ? ND_TRANSFORM_PACKED : ND_TRANSFORM_CLASSIC;
      model->cell = 1;
      model->layers = g_new0 (NdLayer, LAYERS);
      while (model->n_layers < LAYERS)
        add_layer (model, random, FALSE);

      evaluate (model, &wanted, random, planes);
      for (int k = 0; nd_cpu_kernels (k); k++)
        {
          g_setenv ("ND_CPU", nd_cpu_kernels (k)->name, TRUE);
          check_engine (model, planes, round % 8 ? 1 + round % 5 : 33);
        }
      for (int t = 0; t <= LAYERS; t++)
        g_free (planes[t].values);
    }
}

static gboolean
is_split (const NdModel *model, int tensor)
{
  for (int i = 0; i < LAYERS; i++)
    if (model->layers[i].residual == tensor)
      return TRUE;
  return tensor == LAYERS;
}

/* It starts from the engine's own earlier tensors, so that roundings need not fall the same way. */
static void
check_bf16_layer (const NdModel *model, const NdPlane *planes, const NdPlane *rounded, int tensor)
{
  NdLayer layer = model->layers[tensor - 1];
  const NdRect *r = &planes[tensor].rect;
  const NdPlane read[2] = { layer.input == 0 ? planes[0] : rounded[layer.input],
                            planes[MAX (layer.residual, 0)] };
  const double share = is_split (model, tensor) ? 4e-5 : 1.0 / 256;

  layer.input = 0;
  layer.residual = layer.residual == ND_NO_TENSOR ? ND_NO_TENSOR : 1;
  for (int y = r->y; y < r->y + r->height; y++)
    for (int x = r->x; x < r->x + r->width; x++)
      for (int c = (x + y) & 3; c < layer.out_channels; c += 4)
        {
          const double expected = expected_value (&layer, read, x, y, c);
          g_assert_cmpfloat_with_epsilon (at (&planes[tensor], x, y)[c], expected,
                                          1e-4 + share * fabs (expected));
        }
}

static void
check_bf16 (const NdModel *model, const NdRect *wanted, GRand *random, int threads)
{
  const NdBackend *cpu = nd_cpu_backend ();
  gpointer device = cpu->open (0, threads, NULL);
  gpointer network = cpu->network_new (device, model, NULL);
  NdPlane planes[LAYERS + 1], rounded[LAYERS + 1];
  NdRect rects[LAYERS + 1];

  nd_model_plan (model, LAYERS, wanted, rects);
  for (int t = 0; t <= LAYERS; t++)
    {
      planes[t] = rounded[t] = (NdPlane) { rects[t], nd_model_channels (model, t) };
      planes[t].values = random_floats (random, value_count (&planes[t]), 1);
      if (t > 0 && rects[t].width > 0)
        {
          g_assert_true (cpu->probe (network, &planes[0], t, &planes[t], NULL));
          check_bf16_layer (model, planes, rounded, t);
        }
      rounded[t].values = g_new (float, value_count (&planes[t]));
      for (int i = 0; i < value_count (&planes[t]); i++)
        rounded[t].values[i] = to_bf16 (planes[t].values[i]);
    }
  for (int t = 0; t <= LAYERS; t++)
    {
      g_free (planes[t].values);
      g_free (rounded[t].values);
    }
  cpu->network_free (network);
  cpu->close (device);
}

static void
test_bf16 (gconstpointer kernels)
{
  static const NdTransformKind kinds[] = { ND_TRANSFORM_PACKED, ND_TRANSFORM_SHIFTED,
                                           ND_TRANSFORM_MASKED };
  g_autoptr (GRand) random = g_rand_new_with_seed (12);

  g_setenv ("ND_CPU", kernels, TRUE);
  for (int round = 0; round < (g_test_quick () ? 30 : 600); round++)
    {
      g_autoptr (NdModel) model = g_new0 (NdModel, 1);
      const NdRect wanted = random_rect (random, round);

      model->transform.kind = kinds[round % G_N_ELEMENTS (kinds)];
      model->cell = 1;
      model->layers = g_new0 (NdLayer, LAYERS);
      while (model->n_layers < LAYERS)
        add_layer (model, random, TRUE);
      check_bf16 (model, &wanted, random, round % 8 ? 1 + round % 5 : 33);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/cpu/graphs", test_graphs);
  for (int k = 0; nd_cpu_kernels (k); k++)
    if (nd_cpu_kernels (k)->bf16)
      g_test_add_data_func ("/cpu/bf16-graphs", nd_cpu_kernels (k)->name, test_bf16);
  return g_test_run ();
}
