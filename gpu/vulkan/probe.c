/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Runs a program alone, without a tile: to check it, and to time it. */

#include "gpu/vulkan/probe.h"

#include "gpu/vulkan/store.h"
#include "net/half.h"

#define RATE_NAME "rate"
#define RATE_CHANNELS 64
/* A timing is long enough to hide the submission, and they go on until the clocks have risen. */
#define RATE_SECONDS 0.01
#define RATE_TIMINGS 8
#define RATE_SIDE 512

NdVkProbe *
nd_vk_probe_new (const NdVkProgram *program, const NdRect *wanted, GError **error)
{
  g_autoptr (NdVkProbe) probe = g_new0 (NdVkProbe, 1);
  NdVkDevice *device = program->device;
  const gsize size = nd_vk_lay_out (program, wanted, 0, probe->tensors);

  probe->program = program;
  if (!nd_vk_stream_init (&probe->stream, device, device->compute, error)
      || !nd_vk_reserve (device, &probe->memory, size, error))
    return NULL;
  nd_vk_bind (&probe->stream, ND_VK_TENSORS, &probe->memory);
  nd_vk_bind (&probe->stream, ND_VK_WEIGHTS, &program->weights);
  return g_steal_pointer (&probe);
}

void
nd_vk_probe_free (NdVkProbe *probe)
{
  nd_vk_stream_clear (&probe->stream);
  nd_vk_release (probe->program->device, &probe->memory);
  nd_vk_release (probe->program->device, &probe->staging);
  g_free (probe);
}

static gsize
tensor_size (const NdVkTensor *tensor)
{
  return (gsize) tensor->planes * tensor->plane * 16;
}

/* Copies the values in `rect`, one way or the other. */
static void
convert (const NdVkTensor *tensor, guint16 *halves, const NdPlane *plane, const NdRect *rect,
         gboolean to_halves)
{
  for (int y = rect->y; y < rect->y + rect->height; y++)
    for (int x = rect->x; x < rect->x + rect->width; x++)
      {
        const gsize pixel = (gsize) (y - plane->rect.y) * plane->rect.width + (x - plane->rect.x);
        const gsize at = nd_vk_tensor_at (tensor, x, y) - tensor->origin;
        float *values = plane->values + pixel * plane->channels;

        for (int c = 0; c < plane->channels; c++)
          {
            guint16 *half =
                halves + 8 * (at + (gsize) (c / ND_VK_PLANE) * tensor->plane) + c % ND_VK_PLANE;
            if (to_halves)
              *half = nd_float_to_half (values[c]);
            else
              values[c] = nd_half_to_float (*half);
          }
      }
}

gboolean
nd_vk_probe_run (NdVkProbe *probe, const NdPlane *input, NdPlane *output, GError **error)
{
  const NdVkProgram *program = probe->program;
  const NdVkTensor *first = &probe->tensors[0];
  const NdVkTensor *last = &probe->tensors[program->tensor];
  g_autofree guint16 *halves = g_malloc0 (MAX (tensor_size (first), tensor_size (last)));

  convert (first, halves, input, &first->rect, TRUE);
  if (!nd_vk_upload (&probe->stream, &probe->staging, halves, tensor_size (first), &probe->memory,
                     (gsize) first->origin * 16, error)
      || !nd_vk_begin (&probe->stream, error))
    return FALSE;
  for (int i = 0; i < program->n_steps; i++)
    nd_vk_record_step (&probe->stream, &program->steps[i], probe->tensors);
  if (!nd_vk_submit (&probe->stream, error) || !nd_vk_wait (&probe->stream, error)
      || !nd_vk_download (&probe->stream, &probe->staging, &probe->memory,
                          (gsize) last->origin * 16, halves, tensor_size (last), error))
    return FALSE;
  convert (last, halves, output, &output->rect, FALSE);
  return TRUE;
}

gboolean
nd_vk_probe_time (NdVkProbe *probe, const NdVkStep *step, int repeats, double *seconds,
                  GError **error)
{
  if (!nd_vk_begin (&probe->stream, error))
    return FALSE;
  for (int i = 0; i < repeats; i++)
    nd_vk_record_step (&probe->stream, step, probe->tensors);

  const gint64 start = g_get_monotonic_time ();
  if (!nd_vk_submit (&probe->stream, error) || !nd_vk_wait (&probe->stream, error))
    return FALSE;
  *seconds = (double) MAX (g_get_monotonic_time () - start, 1) / 1e6 / repeats;
  return TRUE;
}

/* The work grows, first in area and then in repeats, so that a slow device is never held long. */
static gboolean
time_last_step (const NdVkProgram *program, double *rate, GError **error)
{
  const NdVkStep *step = &program->steps[program->n_steps - 1];
  g_autoptr (NdVkProbe) probe = NULL;
  int side = 16;
  int repeats = 1;

  for (int timings = 0; timings < RATE_TIMINGS;)
    {
      double seconds;

      if (!probe)
        probe = nd_vk_probe_new (program, &(NdRect) { 0, 0, side, side }, error);
      if (!probe || !nd_vk_probe_time (probe, step, repeats, &seconds, error))
        return FALSE;
      *rate = MAX (*rate, nd_vk_step_cost (step, probe->tensors) / seconds);

      if (seconds * repeats >= RATE_SECONDS)
        timings++;
      else if (side == RATE_SIDE)
        repeats *= 2;
      else
        {
          side *= 2;
          g_clear_pointer (&probe, nd_vk_probe_free);
        }
    }
  return TRUE;
}

static gboolean
measure_rate (NdVkDevice *device, GError **error)
{
  g_autofree float *zeros = g_new0 (float, (gsize) 9 * RATE_CHANNELS * RATE_CHANNELS);
  NdLayer layers[2];
  const NdModel model = { .name = "", .layers = layers, .n_layers = G_N_ELEMENTS (layers) };

  for (int i = 0; i < model.n_layers; i++)
    layers[i] = (NdLayer) { .name = "",
                            .input = i,
                            .residual = ND_NO_TENSOR,
                            .in_channels = nd_model_channels (&model, i),
                            .out_channels = RATE_CHANNELS,
                            .kernel = 3,
                            .stride = 1,
                            .dilation = 1,
                            .groups = 1,
                            .weights = zeros };

  g_autoptr (NdVkProgram) program = nd_vk_program_new (device, &model, model.n_layers, error);
  return program && time_last_step (program, &device->rate, error);
}

gboolean
nd_vk_find_rate (NdVkDevice *device, GError **error)
{
  g_autoptr (GBytes) stored = nd_vk_store_read (&device->adapter, RATE_NAME);

  if (stored && g_bytes_get_size (stored) == sizeof device->rate)
    memcpy (&device->rate, g_bytes_get_data (stored, NULL), sizeof device->rate);
  else if (measure_rate (device, error))
    nd_vk_store_write (&device->adapter, RATE_NAME, &device->rate, sizeof device->rate);
  else
    return FALSE;
  return TRUE;
}
