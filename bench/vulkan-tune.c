/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Times each layer on the first Vulkan device, and searches for faster shapes.
 *
 *   vulkan-tune SECONDS SIDE MODEL...
 *
 * The layers are those of a square tile. The search starts from the shapes that the engine chooses
 * and tries their neighbours, for the layers that take longest first, until its time is up. The
 * last line is the result, for ND_VULKAN_SHAPES. */

#include "base/parallel.h"
#include "core/engine/models.h"
#include "gpu/vulkan/probe.h"

#include <stdlib.h>

#define REPEATS 3
/* Less than this may be chance. */
#define LEAST_GAIN 1.015

static const guint32 peak_code[] = {
#include "bench/peak.spv.h"
};

/* The steps of all models that one shape can be wished for. */
typedef struct
{
  NdVkShape shape;
  int kernel;
  double seconds;
  gboolean settled;
} Class;

typedef struct
{
  NdVkDevice *device;
  GPtrArray *probes;
  GArray *classes;
  GArray *candidates; /* of Class */
} Tuner;

static GError *error;

static void
check (gboolean done)
{
  if (done)
    return;
  g_printerr ("vulkan-tune: %s\n", error->message);
  exit (1);
}

static void
print_peak (NdVkProbe *probe)
{
  const int chains = 16, unrolled = 16, threads = 128, turns = 64;
  const NdVkRecipe recipe = { peak_code, sizeof peak_code, 0, { chains, unrolled } };
  VkPipeline pipeline;
  double best = 0;
  double seconds = 0;

  check (nd_vk_compile (probe->program->device, &recipe, &pipeline, &error));
  for (int rows = 1; seconds < 0.05 && rows < 1 << 16; rows *= 2)
    {
      check (nd_vk_begin (&probe->stream, &error));
      nd_vk_dispatch (&probe->stream, pipeline, &turns, sizeof turns, 32, rows, 1);

      const gint64 start = g_get_monotonic_time ();
      check (nd_vk_submit (&probe->stream, &error) && nd_vk_wait (&probe->stream, &error));
      seconds = (double) (g_get_monotonic_time () - start) / 1e6;
      best = MAX (best, 4.0 * chains * unrolled * turns * threads * 32 * rows / seconds);
    }
  g_print ("packed halves: %.4g TFLOP/s\n", best / 1e12);
}

/* Zeros would run too fast, so the tensors get real values. */
static NdVkProbe *
load (NdVkDevice *device, const char *name, int side)
{
  NdModels *models = nd_models_load (name, &error);
  const NdModel *model = models ? nd_models_pick (models, NULL, &error) : NULL;
  NdVkProgram *program = model ? nd_vk_program_new (device, model, model->n_layers, &error) : NULL;

  check (program != NULL);
  const NdRect wanted = { 0, 0, side / model->cell, side / model->cell };
  NdVkProbe *probe = nd_vk_probe_new (program, &wanted, &error);
  check (probe != NULL);

  NdPlane input = { probe->tensors[0].rect, nd_model_channels (model, 0) };
  const gsize count = (gsize) input.rect.width * input.rect.height * input.channels;
  g_autofree float *values = input.values = g_new (float, count);
  for (gsize i = 0; i < count; i++)
    values[i] = (float) (i * 7919 % 1009) / 1009;
  check (nd_vk_probe_run (probe, &input, &(NdPlane) { 0 }, &error));
  return probe;
}

static gboolean
compile (const Tuner *tuner, const Class *class, VkPipeline *pipeline)
{
  const NdVkRecipe recipe =
      nd_vk_shape_recipe (&tuner->device->adapter, &class->shape, class->kernel);

  return nd_vk_compile (tuner->device, &recipe, pipeline, NULL);
}

static gboolean
belongs (const NdVkStep *step, const Class *class)
{
  return step->work.family == class->shape.family && step->work.outputs == class->shape.outputs
         && step->work.kernel == class->kernel;
}

/* With the class's shape where that fits. */
static double
time_step (const Tuner *tuner, NdVkProbe *probe, NdVkStep step, const Class *class)
{
  double seconds;

  if (nd_vk_shape_fits (&tuner->device->adapter, &class->shape, &step.work))
    {
      step.shape = class->shape;
      if (!compile (tuner, class, &step.pipeline))
        return INFINITY;
    }
  check (nd_vk_probe_time (probe, &step, REPEATS, &seconds, &error));
  return seconds;
}

static void
time_class (const Tuner *tuner, Class *class)
{
  class->seconds = 0;
  for (guint p = 0; p < tuner->probes->len; p++)
    {
      NdVkProbe *probe = tuner->probes->pdata[p];
      for (int i = 0; i < probe->program->n_steps; i++)
        if (belongs (&probe->program->steps[i], class))
          class->seconds += time_step (tuner, probe, probe->program->steps[i], class);
    }
}

static Class *
class_of (const Tuner *tuner, const NdVkStep *step)
{
  Class class = { step->shape, step->work.kernel };

  for (guint i = 0; i < tuner->classes->len; i++)
    if (belongs (step, &g_array_index (tuner->classes, Class, i)))
      return &g_array_index (tuner->classes, Class, i);
  class.shape.outputs = step->work.outputs;
  time_class (tuner, &class);
  g_array_append_val (tuner->classes, class);
  return &g_array_index (tuner->classes, Class, tuner->classes->len - 1);
}

static void
print_layers (const Tuner *tuner, NdVkProbe *probe)
{
  double total = 0;
  double cost = 0;

  for (int i = 0; i < probe->program->n_steps; i++)
    {
      const NdVkStep *step = &probe->program->steps[i];
      const double seconds = time_step (tuner, probe, *step, class_of (tuner, step));

      g_print ("  %-14s %-5s %3d to %3d %9.0f us %7.4g TFLOP/s\n", step->layer->name,
               nd_vk_family_names[step->work.family], step->layer->in_channels,
               step->layer->out_channels, seconds * 1e6,
               nd_vk_step_cost (step, probe->tensors) / seconds / 1e12);
      total += seconds;
      cost += nd_vk_step_cost (step, probe->tensors);
    }
  g_print ("%s: %.0f us, %.4g TFLOP/s\n", probe->program->model->name, total * 1e6,
           cost / total / 1e12);
}

static void
add_candidate (const Tuner *tuner, const Class *class)
{
  const NdVkShape *s = &class->shape;
  const NdVkWork work = { s->family, class->kernel, 4, s->outputs };

  /* More sums than that would spill, and take long to compile. */
  if (s->rows * s->outs * s->across * s->down * s->deep * s->depth > 0
      && s->rows * s->outs <= (s->outs == 8 ? 64 : 256)
      && nd_vk_shape_fits (&tuner->device->adapter, s, &work))
    g_array_append_val (tuner->candidates, *class);
}

/* One number doubles, one halves, or both; or one habit changes. */
static void
list_neighbours (const Tuner *tuner, const Class *class)
{
  Class next;
  int none = 0;
  int *const numbers[] = { &next.shape.rows,
                           &next.shape.outs,
                           &next.shape.across,
                           &next.shape.down,
                           &next.shape.deep,
                           &next.shape.depth,
                           &none };

  g_array_set_size (tuner->candidates, 0);
  for (gsize up = 0; up < G_N_ELEMENTS (numbers); up++)
    for (gsize down = 0; down < G_N_ELEMENTS (numbers); down++)
      if (up != down)
        {
          next = *class;
          *numbers[up] *= 2;
          *numbers[down] /= 2;
          add_candidate (tuner, &next);
        }
  for (int habit = 1; habit <= ND_VK_UNROLLS; habit *= 2)
    {
      next = *class;
      next.shape.habits ^= habit;
      add_candidate (tuner, &next);
    }
}

static void
compile_candidate (int index, int worker, gpointer data)
{
  const Tuner *tuner = data;
  VkPipeline pipeline;

  compile (tuner, &g_array_index (tuner->candidates, Class, index), &pipeline);
}

static void
improve (Tuner *tuner, Class *class)
{
  list_neighbours (tuner, class);
  nd_parallel_for ((int) tuner->candidates->len, 0, compile_candidate, tuner);
  time_class (tuner, class);

  Class best = *class;
  for (guint i = 0; i < tuner->candidates->len; i++)
    {
      Class *candidate = &g_array_index (tuner->candidates, Class, i);
      time_class (tuner, candidate);
      if (candidate->seconds < MIN (best.seconds, class->seconds / LEAST_GAIN))
        best = *candidate;
    }

  g_autofree char *text = nd_vk_format_shape (&best.shape);
  best.settled = best.seconds == class->seconds;
  g_print ("%s: %.0f us, from %.0f\n", text, best.seconds * 1e6, class->seconds * 1e6);
  *class = best;
}

static Class *
slowest_unsettled (const Tuner *tuner)
{
  Class *slowest = NULL;

  for (guint i = 0; i < tuner->classes->len; i++)
    {
      Class *class = &g_array_index (tuner->classes, Class, i);
      if (!class->settled && (!slowest || class->seconds > slowest->seconds))
        slowest = class;
    }
  return slowest;
}

int
main (int argc, char **argv)
{
  NdVkAdapter adapter;

  if (argc < 4)
    {
      g_printerr ("usage: vulkan-tune SECONDS SIDE MODEL...\n");
      return 2;
    }
  check (nd_vk_get_adapter (0, &adapter, &error));

  const gint64 end = g_get_monotonic_time () + (gint64) (g_ascii_strtod (argv[1], NULL) * 1e6);
  const int side = (int) CLAMP (g_ascii_strtoll (argv[2], NULL, 10), 16, 4096);
  Tuner tuner = { nd_vk_device_open (&adapter, &error), g_ptr_array_new (),
                  g_array_new (FALSE, FALSE, sizeof (Class)),
                  g_array_new (FALSE, FALSE, sizeof (Class)) };
  check (tuner.device != NULL);
  for (int i = 3; i < argc; i++)
    g_ptr_array_add (tuner.probes, load (tuner.device, argv[i], side));

  for (guint p = 0; p < tuner.probes->len; p++)
    {
      const NdVkProgram *program = ((NdVkProbe *) tuner.probes->pdata[p])->program;
      /* Backwards, since the first layer is too shallow for some shapes. */
      for (int i = program->n_steps - 1; i >= 0; i--)
        class_of (&tuner, &program->steps[i]);
    }
  while (g_get_monotonic_time () < end && slowest_unsettled (&tuner))
    improve (&tuner, slowest_unsettled (&tuner));
  for (guint p = 0; p < tuner.probes->len; p++)
    print_layers (&tuner, tuner.probes->pdata[p]);
  if (adapter.path != ND_VK_FLOAT)
    print_peak (tuner.probes->pdata[0]);

  for (guint i = 0; i < tuner.classes->len; i++)
    {
      g_autofree char *text = nd_vk_format_shape (&g_array_index (tuner.classes, Class, i).shape);
      g_print ("%s%s", text, i + 1 < tuner.classes->len ? " " : "\n");
    }
  return 0;
}
