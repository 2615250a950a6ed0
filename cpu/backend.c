/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The CPU engine's table of functions. */

#include "cpu/cpu.h"

#include "base/i18n.h"
#include "base/parallel.h"
#include "base/platform.h"
#include "config.h"
#include "cpu/network.h"

typedef struct
{
  const NdPlane *input;
  NdPlane *output;
  int in_channels, out_channels; /* as stored */
} Probe;

const NdKernels *
nd_cpu_kernels (int index)
{
  const NdKernels *kernels = nd_kernels_get (index);

  return kernels && kernels->bf16 && !nd_platform_allow_tiles () ? NULL : kernels;
}

static gboolean
answers_to (const NdKernels *kernels, const char *name)
{
  return !name || !*name || g_str_equal (name, kernels->name)
         || (g_str_equal (name, "fp32") && !kernels->bf16);
}

/* The fastest table that ND_CPU allows. */
static const NdKernels *
choose_kernels (GError **error)
{
  const char *name = g_getenv ("ND_CPU");
  const NdKernels *chosen = NULL;

  for (int i = 0; nd_cpu_kernels (i); i++)
    if (answers_to (nd_cpu_kernels (i), name))
      chosen = nd_cpu_kernels (i);
  if (!chosen)
    g_set_error (error, ND_ERROR, ND_ERROR_DEVICE,
                 _ ("ND_CPU asks for \"%s\" kernels, which this processor cannot run. Unset it."),
                 name);
  return chosen;
}

static char *
cpu_describe (int index, GError **error)
{
  if (index != 0)
    {
      g_set_error (error, ND_ERROR, ND_ERROR_DEVICE, _ ("There is no cpu:%d. Use \"cpu\"."), index);
      return NULL;
    }

  const NdKernels *kernels = choose_kernels (error);
  if (!kernels)
    return NULL;
  g_autofree char *name = g_ascii_strup (kernels->name, -1);
  return g_strdup_printf ("CPU (%s)", name);
}

static int
cpu_count (GError **error)
{
  return choose_kernels (error) ? 1 : 0;
}

static NdSpeed
cpu_speed (gpointer device)
{
  return ND_SPEED_MODEST;
}

static gpointer
cpu_open (int index, int threads, GError **error)
{
  g_autofree char *name = cpu_describe (index, error);
  if (!name)
    return NULL;

  const NdKernels *kernels = choose_kernels (NULL);
  NdCpuDevice device = { kernels, kernels->bf16, NULL, nd_thread_count (threads) };
  device.team = nd_team_new (device.threads, error);
  return device.team ? g_memdup2 (&device, sizeof device) : NULL;
}

static gpointer
cpu_open_fp32 (int index, int threads, GError **error)
{
  NdCpuDevice *device = cpu_open (index, threads, error);

  if (device)
    device->bf16 = NULL;
  return device;
}

static void
cpu_close (gpointer device)
{
  nd_team_free (((NdCpuDevice *) device)->team);
  g_free (device);
}

static gpointer
cpu_network_new (gpointer device, const NdModel *model, GError **error)
{
  return nd_cpu_network_new (device, model, error);
}

static void
cpu_network_free (gpointer network)
{
  nd_cpu_network_free (network);
}

/* Winograd's rounding depends on where a tile starts, so the tiles must not depend on the number
 * of threads. All threads work on one tile; the second lane has the next one ready. */
static NdTiling
cpu_tiling (gpointer network, int width, int height)
{
  const NdModel *model = ((NdCpuNetwork *) network)->model;
  /* Long rows compute less halo, but a wide network's would dwarf a small picture's memory. */
  const gboolean modest = nd_model_channels (model, 1) > 32 && (gint64) width * height < 8000000;

  return (NdTiling) { modest ? 1024 : 1536, 1536, model->align, 2 };
}

/* A lane has no memory of its own: the team's rows serve them all. */
static gpointer
cpu_lane_new (gpointer network, GError **error)
{
  return network;
}

static void
cpu_lane_free (gpointer lane)
{
}

static gboolean
cpu_run (gpointer lane, const NdTile *tile, GError **error)
{
  return nd_cpu_run_tile (lane, tile, error);
}

static float *
plane_pixel (const NdPlane *plane, int x, int y)
{
  return plane->values
         + ((gsize) (y - plane->rect.y) * plane->rect.width + x - plane->rect.x) * plane->channels;
}

static void
probe_source (gpointer data, int pass, int x, int y, int count, float *input)
{
  const Probe *probe = data;

  memset (input, 0, sizeof (float) * count * probe->in_channels);
  for (int i = 0; i < count; i++, input += probe->in_channels)
    memcpy (input, plane_pixel (probe->input, x + i, y), probe->input->channels * sizeof (float));
}

static void
probe_sink (gpointer data, int x, int y, int count, const float *const outputs[2])
{
  const Probe *probe = data;

  for (int i = 0; i < count; i++)
    memcpy (plane_pixel (probe->output, x + i, y), outputs[0] + (gsize) i * probe->out_channels,
            probe->output->channels * sizeof (float));
}

static gboolean
cpu_probe (gpointer data, const NdPlane *input, int tensor, NdPlane *output, GError **error)
{
  const NdCpuNetwork *network = data;
  Probe probe = { input, output, nd_cpu_network_channels (network, 0),
                  nd_cpu_network_channels (network, tensor) };
  const NdCpuRun run = { tensor, output->rect, 1, probe_source, probe_sink, &probe };

  return nd_cpu_network_run (network, &run, error);
}

#define BACKEND(open_function)                                                                     \
  { .version = ND_VERSION,                                                                         \
    .describe = cpu_describe,                                                                      \
    .count = cpu_count,                                                                            \
    .speed = cpu_speed,                                                                            \
    .open = (open_function),                                                                       \
    .close = cpu_close,                                                                            \
    .network_new = cpu_network_new,                                                                \
    .network_free = cpu_network_free,                                                              \
    .tiling = cpu_tiling,                                                                          \
    .lane_new = cpu_lane_new,                                                                      \
    .lane_free = cpu_lane_free,                                                                    \
    .run = cpu_run,                                                                                \
    .probe = cpu_probe }

const NdBackend *
nd_cpu_backend (void)
{
  static const NdBackend backend = BACKEND (cpu_open);
  return &backend;
}

const NdBackend *
nd_cpu_fp32_backend (void)
{
  static const NdBackend backend = BACKEND (cpu_open_fp32);
  return &backend;
}

/* These also serve other engines, which a wrong ND_CPU does not stop. */
static const NdKernels *
host_kernels (void)
{
  const NdKernels *kernels = choose_kernels (NULL);

  return kernels ? kernels : &nd_kernels_c;
}

void
nd_cpu_finish (const NdFinish *finish, const float *result, const float *kept, int count,
               void *pixels)
{
  const uint64_t mode = nd_float_mode_flush ();

  host_kernels ()->finish (finish, result, kept, count, nd_cpu_value_size (finish), pixels);
  nd_float_mode_restore (mode);
}

void
nd_cpu_detail (const NdDetail *detail, const NdCursor *at, const NdView *input,
               const NdView *output, float *scratch)
{
  const uint64_t mode = nd_float_mode_flush ();

  host_kernels ()->detail (detail, at, input, output, scratch);
  nd_float_mode_restore (mode);
}
