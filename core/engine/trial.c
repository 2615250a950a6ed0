/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Tries a device of unknown make against the CPU, before it is given a picture.
 *
 * The network is a small one with random weights and each kind of layer. A real one's halo would
 * take the CPU longer than the device needs for a whole picture.
 */

#include "core/engine/trial.h"

#include "base/i18n.h"
#include "base/rect.h"
#include "cpu/cpu.h"
#include "net/model-parts.h"

#define CHECKED_SIDE 80
#define TIMED_SIDE 384
/* Of the pixels, which lie between 0 and 1. Rounding to halves moves them by a tenth of it. */
#define TOLERANCE 0.01
/* Operations a second that no desktop processor reaches with one thread. */
#define THREAD_RATE 400e9

static const struct
{
  NdOp op;
  int kernel, channels, scale;
  NdActivation activation;
  int residual;
} layers[] = {
  { ND_OP_CONV, 3, 32, 1, ND_ACTIVATION_NONE, ND_NO_TENSOR },
  { ND_OP_CONV, 3, 32, 1, ND_ACTIVATION_RELU, ND_NO_TENSOR },
  { ND_OP_CONV, 3, 32, 1, ND_ACTIVATION_NONE, 1 },
  { ND_OP_CONV, 2, 64, 2, ND_ACTIVATION_NONE, ND_NO_TENSOR },
  { ND_OP_CONV, 3, 64, 2, ND_ACTIVATION_RELU, ND_NO_TENSOR },
  { ND_OP_CONV, 3, 64, 2, ND_ACTIVATION_NONE, 4 },
  { ND_OP_DECONV, 2, 32, 1, ND_ACTIVATION_NONE, 3 },
  { ND_OP_CONV, 3, 12, 1, ND_ACTIVATION_NONE, ND_NO_TENSOR },
};

static NdModel *
make_model (void)
{
  NdModel *model = g_new0 (NdModel, 1);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  model->name = g_strdup ("trial");
  model->transform.kind = ND_TRANSFORM_SHIFTED;
  model->n_layers = G_N_ELEMENTS (layers);
  model->layers = g_new (NdLayer, model->n_layers);
  for (int i = 0; i < model->n_layers; i++)
    {
      NdLayer *layer = &model->layers[i];

      *layer = (NdLayer) { g_strdup_printf ("%d", i),
                           layers[i].op,
                           layers[i].activation,
                           .input = i,
                           .residual = layers[i].residual,
                           .in_channels = nd_model_channels (model, i),
                           .out_channels = layers[i].channels,
                           .kernel = layers[i].kernel,
                           .stride = 4 - layers[i].kernel,
                           .dilation = 1,
                           .groups = 1,
                           .padding = nd_padding_all (layers[i].kernel - 2),
                           .scale = layers[i].scale };

      const gsize count = nd_layer_weight_count (layer);
      const double size = sqrt (3.0 * layer->out_channels / (double) count);
      layer->weights = g_new (float, count);
      for (gsize w = 0; w < count; w++)
        layer->weights[w] = (float) g_rand_double_range (random, -size, size);
    }
  nd_model_measure (model, NULL);
  return model;
}

/* Returns the pixels of a square of random samples. */
static float *
render (NdDevice *device, const NdModel *model, int side, GError **error)
{
  const gsize count = (gsize) (side + 2 * model->halo) * (side + 2 * model->halo);
  g_autofree guint16 *samples = g_new (guint16, count);
  g_autofree float *pixels = g_new (float, (gsize) 3 * side * side);
  const NdTile tile = {
    .area = { 0, 0, side, side },
    .type = ND_SAMPLE_U16,
    .samples = samples,
    .passes = ND_PASS_DENOISE,
    .pack = { .scale = { 1e-5f, 1e-5f, 1e-5f, 1e-5f },
              .gain = { 1, 1, 1, 1 },
              .ceiling = 1,
              .shot = 1e-3f,
              .input_scale = 1,
              .output_scale = 0.25f,
              .sigma_scale = 10 },
    .finish = nd_finish_untouched (),
    .pixels = pixels,
  };

  for (gsize i = 0; i < count; i++)
    samples[i] = (guint16) (i * i * 2654435761U >> 12);
  return nd_device_prepare (device, model, error) && nd_device_add_lanes (device, 1, error)
                 && device->backend->run (g_array_index (device->lanes, NdLane, 0).lane, &tile,
                                          error)
             ? g_steal_pointer (&pixels)
             : NULL;
}

static gboolean
check_tile (NdDevice *device, const NdModel *model, const char *name, GError **error)
{
  g_autoptr (NdDevice) cpu = nd_device_open (nd_cpu_fp32_backend (), 0, 1, error);
  g_autofree float *expected = cpu ? render (cpu, model, CHECKED_SIDE, error) : NULL;
  g_autofree float *actual = expected ? render (device, model, CHECKED_SIDE, error) : NULL;

  nd_device_drop_network (device);
  if (!actual)
    return FALSE;
  for (int i = 0; i < 3 * CHECKED_SIDE * CHECKED_SIDE; i++)
    if (!(fabsf (actual[i] - expected[i]) < TOLERANCE))
      {
        g_set_error (error, ND_ERROR, ND_ERROR_DEVICE,
                     _ ("the %s computes a test picture wrongly. Update its driver."), name);
        return FALSE;
      }
  return TRUE;
}

/* The second run finds its memory and its threads ready. */
static gboolean
check_speed (const NdDevice *device, const NdModel *model, const char *name, GError **error)
{
  const double rate = device->backend->rate (device->device);
  const NdRect work = { 0, 0, TIMED_SIDE / model->cell, TIMED_SIDE / model->cell };

  if (rate > THREAD_RATE * device->threads)
    return TRUE;

  g_autoptr (NdDevice) cpu = nd_device_open (nd_cpu_backend (), 0, device->threads, error);
  g_autofree float *first = cpu ? render (cpu, model, TIMED_SIDE, error) : NULL;
  const gint64 start = g_get_monotonic_time ();
  g_autofree float *second = first ? render (cpu, model, TIMED_SIDE, error) : NULL;
  const double seconds = (double) (g_get_monotonic_time () - start) / 1e6;

  if (!second)
    return FALSE;
  if (nd_model_cost (model, &work) / rate < seconds)
    return TRUE;
  g_set_error (error, ND_ERROR, ND_ERROR_DEVICE, _ ("the %s is slower than the CPU"), name);
  return FALSE;
}

gboolean
nd_device_try (NdDevice *device, const char *name, gboolean must_be_faster, GError **error)
{
  g_autoptr (NdModel) model = make_model ();

  return (!must_be_faster || check_speed (device, model, name, error))
         && check_tile (device, model, name, error);
}
