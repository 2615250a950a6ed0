/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Every engine's graph, layer by layer: against PyTorch, and on random shapes against the CPU. */

#include "base/rect.h"
#include "core/engine/device.h"
#include "core/engine/registry.h"
#include "net/model-parts.h"
#include "tests/engines/random.h"
#include "tests/support/support.h"

typedef struct
{
  const NdEngineKind *kind;
  const char *name;
} Case;

static NdDevice *
device_with (const NdEngineKind *kind, const NdModel *model)
{
  g_autoptr (GError) error = NULL;
  NdDevice *device = nd_device_open (nd_backend_get (kind, NULL), 0, 2, &error);

  g_assert_no_error (error);
  nd_device_prepare (device, model, &error);
  g_assert_no_error (error);
  return device;
}

static gsize
plane_count (const NdPlane *plane)
{
  return (gsize) plane->rect.width * plane->rect.height * plane->channels;
}

static NdPlane
probed (const NdDevice *device, const NdPlane *input, int tensor, NdRect rect)
{
  NdPlane output = { rect, nd_model_channels (device->model, tensor), NULL };
  g_autoptr (GError) error = NULL;

  output.values = g_new (float, plane_count (&output));
  memset (output.values, 0xff, plane_count (&output) * sizeof (float));
  device->backend->probe (device->network, input, tensor, &output, &error);
  g_assert_no_error (error);
  return output;
}

/* `expected` may be larger. The tolerance is relative to its largest value. */
static void
assert_matches (const NdPlane *actual, const NdPlane *expected, const NdEngineKind *kind,
                const char *name)
{
  const gsize row = (gsize) actual->rect.width * actual->channels;
  double error = 0;
  double largest = 0;

  for (gsize i = 0; i < plane_count (expected); i++)
    largest = MAX (largest, fabsf (expected->values[i]));
  for (int y = 0; y < actual->rect.height; y++)
    {
      const gsize start = (gsize) (y + actual->rect.y - expected->rect.y) * expected->rect.width
                          + (actual->rect.x - expected->rect.x);
      const double here = largest_difference (actual->values + y * row,
                                              expected->values + start * expected->channels, row);
      error = MAX (error, here);
    }
  g_assert_cmpfloat (largest, >, 1e-3);
  if (error > largest * (kind->built_in ? 1e-4 : 4e-3))
    g_test_fail_printf ("%s is off by %g in values of up to %g", name, error, largest);
}

/* The part of a tensor that the input alone determines. */
static NdRect
interior (const NdModel *model, int tensor, const NdRect *input)
{
  const int scale = nd_model_scale (model, tensor);
  NdRect rect = { 0, 0, input->width / scale, input->height / scale };
  NdRect needed[ND_MAX_LAYERS + 1];

  for (;; rect = nd_rect_grow (&rect, -1))
    {
      g_assert_cmpint (MIN (rect.width, rect.height), >, 0);
      nd_model_plan (model, tensor, &rect, needed);
      const NdRect both = nd_rect_union (input, &needed[0]);
      if (both.width == input->width && both.height == input->height)
        return rect;
    }
}

static void
test_pytorch (gconstpointer data)
{
  const Case *c = data;
  const gboolean classic = g_str_equal (c->name, "classic");
  const char *saved = classic ? "classic-layers.safetensors" : "unet-layers.safetensors";

  if (!need_device (c->kind->name))
    return;

  g_autoptr (NdModel) model =
      nd_model_load (fixture_path (classic ? "classic.cnn" : "unet.safetensors"), NULL);
  g_autoptr (NdDevice) device = device_with (c->kind, model);
  const NdPlane input = fixture_plane (saved, "input");

  for (int tensor = 1; tensor <= model->n_layers; tensor++)
    {
      const char *name = model->layers[tensor - 1].name;
      NdPlane expected = fixture_plane (saved, name);
      const NdPlane actual = probed (device, &input, tensor, interior (model, tensor, &input.rect));

      /* The classic layers were saved without padding. */
      if (classic)
        expected.rect.x = expected.rect.y = (input.rect.width - expected.rect.width) / 2;
      assert_matches (&actual, &expected, c->kind, name);
      g_free (actual.values);
      g_free (expected.values);
    }
  g_free (input.values);
}

static void
add_block (NdModel *model, GRand *random)
{
  const int input = model->n_layers;
  const int channels = nd_model_channels (model, input);

  add_layer (model, random, ND_OP_CONV, 3, channels)->activation = ND_ACTIVATION_RELU;
  add_layer (model, random, ND_OP_CONV, 3, channels)->residual = input;
}

static void
add_bias_and_prelu (NdLayer *layer, GRand *random)
{
  layer->activation = ND_ACTIVATION_PRELU;
  layer->bias = random_values (random, layer->out_channels, 0.5);
  layer->slopes = random_values (random, layer->out_channels, 1.5);
}

/* A U-Net of two levels. The decorated kind has what the shipped models lack. */
static NdModel *
random_model (GRand *random, NdTransformKind transform, int top, int bottom, gboolean decorated)
{
  NdModel *model = g_new0 (NdModel, 1);

  model->transform.kind = transform;
  model->layers = g_new0 (NdLayer, 16);
  add_layer (model, random, ND_OP_CONV, 3, top);
  add_block (model, random);
  const int skip = model->n_layers;
  NdLayer *down = add_layer (model, random, ND_OP_CONV, 2, bottom);
  add_block (model, random);
  NdLayer *up = add_layer (model, random, ND_OP_DECONV, 2, top);
  up->residual = skip;
  if (decorated)
    {
      add_bias_and_prelu (down, random);
      add_bias_and_prelu (up, random);
      add_bias_and_prelu (add_layer (model, random, ND_OP_CONV, 5, bottom), random);
      add_bias_and_prelu (add_layer (model, random, ND_OP_CONV, 3, top), random);
    }
  add_layer (model, random, ND_OP_CONV, 3, 12);
  g_assert_true (nd_model_measure (model, NULL));
  return model;
}

static void
test_random (gconstpointer data)
{
  static const int widths[][3] = {
    { 32, 64 }, { 64, 128 }, { 128, 128 }, { 24, 40, TRUE }, { 96, 128, TRUE }
  };
  static const NdTransformKind transforms[] = { ND_TRANSFORM_PACKED, ND_TRANSFORM_SHIFTED,
                                                ND_TRANSFORM_MASKED };
  const Case *c = data;
  g_autoptr (GRand) random = g_rand_new_with_seed (5);

  if (!need_device (c->kind->name))
    return;

  for (gsize i = 0; i < G_N_ELEMENTS (widths); i++)
    {
      g_autoptr (NdModel) model = random_model (random, transforms[i % G_N_ELEMENTS (transforms)],
                                                widths[i][0], widths[i][1], widths[i][2]);
      g_autoptr (NdDevice) reference =
          device_with (nd_backend_parse ("cpu", &(int) { 0 }, NULL), model);
      g_autoptr (NdDevice) device = device_with (c->kind, model);
      /* Large enough that a block of threads gets rows from two strips. */
      const int most = g_test_quick () ? 80 : 400;

      for (int tensor = 1; tensor <= model->n_layers; tensor++)
        {
          const NdRect rect = { g_rand_int_range (random, -9, 9), g_rand_int_range (random, -9, 9),
                                g_rand_int_range (random, 1, most),
                                g_rand_int_range (random, 1, most / 2) };
          NdRect needed[ND_MAX_LAYERS + 1];

          nd_model_plan (model, tensor, &rect, needed);
          NdPlane input = { nd_rect_align (&needed[0], model->align / model->cell),
                            nd_model_channels (model, 0), NULL };
          input.values = random_values (random, plane_count (&input), 1);

          const NdPlane expected = probed (reference, &input, tensor, rect);
          const NdPlane actual = probed (device, &input, tensor, rect);
          assert_matches (&actual, &expected, c->kind, model->layers[tensor - 1].name);
          g_free (input.values);
          g_free (expected.values);
          g_free (actual.values);
        }
    }
}

static void
add (const NdEngineKind *kind, const char *name, GTestDataFunc test)
{
  const Case c = { kind, name };
  g_autofree char *path = g_strdup_printf ("/%s/layers/%s", kind->name, name);

  g_test_add_data_func_full (path, g_memdup2 (&c, sizeof c), test, g_free);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_set_nonfatal_assertions ();
  g_setenv ("ND_CPU", "fp32", FALSE); /* it is the reference */
  for (const NdEngineKind *kind = nd_engine_kinds; kind->name; kind++)
    {
      add (kind, "unet", test_pytorch);
      add (kind, "classic", test_pytorch);
      if (!kind->built_in)
        add (kind, "random", test_random);
    }
  return g_test_run ();
}
