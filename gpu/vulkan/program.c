/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Chooses a pipeline for each layer or block of a graph, and arranges its weights. */

#include "gpu/vulkan/program.h"

#include "base/i18n.h"
#include "base/parallel.h"
#include "base/rect.h"
#include "gpu/graph.h"
#include "net/half.h"

#define LARGEST_KERNEL 9
/* A matrix is loaded from this many copies of a bias at most. */
#define VECTOR_ROWS 16

static gboolean
describe_layer (const NdLayer *layer, NdVkWork *work)
{
  *work = (NdVkWork) { layer->kernel > 3 ? ND_VK_WIDE : ND_VK_CONV, layer->kernel,
                       nd_divide_up (layer->in_channels, ND_VK_PLANE),
                       nd_round_up (layer->out_channels, ND_VK_PLANE) };

  if (!nd_layer_is_plain (layer))
    return FALSE;
  if (layer->stride == 1)
    return layer->op == ND_OP_CONV && layer->kernel <= LARGEST_KERNEL;
  if (layer->op == ND_OP_CONV)
    *work = (NdVkWork) { ND_VK_DOWN, 1, 4 * work->planes, work->outputs };
  else
    *work = (NdVkWork) { ND_VK_UP, 1, work->planes, 4 * work->outputs };
  return layer->stride == 2 && layer->kernel == 2;
}

static gboolean
plan_step (const NdVkProgram *program, int index, NdVkStep *step, GError **error)
{
  const NdVkAdapter *adapter = &program->device->adapter;
  const NdLayer *layer = &program->model->layers[index];

  *step = (NdVkStep) { layer, .residual = layer->residual, .output = index + 1 };
  const gboolean known = describe_layer (layer, &step->work);
  const NdVkWork block = { ND_VK_BLOCK, 3, step->work.planes, step->work.outputs };

  if (index + 2 <= program->tensor && nd_starts_block (program->model, index)
      && block.planes * ND_VK_PLANE == block.outputs && layer->padding.top == 1
      && layer[1].padding.top == 1 && nd_vk_choose_shape (adapter, &block, &step->shape))
    {
      step->work = block;
      step->residual = layer->input;
      step->output++;
      return TRUE;
    }
  if (known && nd_vk_choose_shape (adapter, &step->work, &step->shape))
    return TRUE;
  g_set_error (error, ND_ERROR, ND_ERROR_UNSUPPORTED,
               _ ("the vulkan engine has no shader for layer “%s” of %s"), layer->name,
               program->model->name);
  return FALSE;
}

typedef struct
{
  NdVkDevice *device;
  NdVkRecipe recipes[ND_MAX_LAYERS];
  int count;
} Batch;

static void
compile_ahead (int index, int worker, gpointer data)
{
  const Batch *batch = data;
  VkPipeline pipeline;

  nd_vk_compile (batch->device, &batch->recipes[index], &pipeline, NULL);
}

static NdVkRecipe
recipe_of (const NdVkProgram *program, const NdVkStep *step)
{
  return nd_vk_shape_recipe (&program->device->adapter, &step->shape, step->work.kernel);
}

/* Without a cache this is most of the start, so the different ones are compiled side by side. */
static gboolean
compile_steps (NdVkProgram *program, GError **error)
{
  g_autofree Batch *batch = g_new0 (Batch, 1);

  batch->device = program->device;
  for (int i = 0; i < program->n_steps; i++)
    {
      const NdVkRecipe recipe = recipe_of (program, &program->steps[i]);
      int same = 0;

      while (same < batch->count && memcmp (&batch->recipes[same], &recipe, sizeof recipe) != 0)
        same++;
      if (same == batch->count)
        batch->recipes[batch->count++] = recipe;
    }
  nd_parallel_for (batch->count, 0, compile_ahead, batch);

  for (int i = 0; i < program->n_steps; i++)
    {
      const NdVkRecipe recipe = recipe_of (program, &program->steps[i]);
      if (!nd_vk_compile (program->device, &recipe, &program->steps[i].pipeline, error))
        return FALSE;
    }
  return TRUE;
}

NdVkProgram *
nd_vk_program_compile (NdVkDevice *device, const NdModel *model, int tensor, GError **error)
{
  g_autoptr (NdVkProgram) program = g_new0 (NdVkProgram, 1);

  program->device = device;
  program->model = model;
  program->tensor = tensor;
  for (int index = 0; index < tensor; index = program->steps[program->n_steps++].output)
    if (!plan_step (program, index, &program->steps[program->n_steps], error))
      return NULL;
  return compile_steps (program, error) ? g_steal_pointer (&program) : NULL;
}

/* Appends zeros, and gives their place in 16 bytes. */
static gpointer
append (GArray *bytes, gsize size, int *place)
{
  const guint start = bytes->len;

  *place = (int) (start / 16);
  return g_array_set_size (bytes, start + size)->data + start;
}

/* Going up, the shaders' outputs are [plane][tap] of 16 channels. */
static int
channel_of (const NdVkWork *work, int output)
{
  return work->family == ND_VK_UP ? output / (4 * ND_VK_PLANE) * ND_VK_PLANE + output % ND_VK_PLANE
                                  : output;
}

/* As [plane][tap][output] of 16 inputs, which also suits the four planes of a step down or up. */
static int
append_weights (GArray *bytes, const NdVkWork *work, const NdLayer *layer)
{
  const gboolean up = work->family == ND_VK_UP;
  const int taps = layer->kernel * layer->kernel;
  const gsize slots = (gsize) work->planes * work->kernel * work->kernel;
  int place;
  guint16 *halves = append (bytes, slots * work->outputs * ND_VK_PLANE * sizeof (guint16), &place);

  for (gsize slot = 0; slot < slots; slot++)
    for (int output = 0; output < work->outputs; output++, halves += ND_VK_PLANE)
      {
        const int channel = channel_of (work, output);
        const gsize tap = up ? (gsize) output / ND_VK_PLANE % 4 : slot % taps;
        const int first = (int) (up ? slot : slot / taps) * ND_VK_PLANE;
        const gsize row = ((gsize) channel * taps + tap) * layer->in_channels + first;
        const int count = channel < layer->out_channels ? layer->in_channels - first : 0;

        for (int i = 0; i < MIN (count, ND_VK_PLANE); i++)
          halves[i] = nd_float_to_half (layer->weights[row + i]);
      }
  return place;
}

static int
append_vector (GArray *bytes, const NdVkStep *step, const float *values)
{
  const int count = VECTOR_ROWS * step->work.outputs;
  int place;

  if (!values)
    return -1;

  float *floats = append (bytes, count * sizeof (float), &place);
  for (int i = 0; i < count; i++)
    {
      const int channel = channel_of (&step->work, i % step->work.outputs);
      if (channel < step->layer->out_channels)
        floats[i] = values[channel];
    }
  return place;
}

static gboolean
upload_weights (NdVkProgram *program, GError **error)
{
  NdVkDevice *device = program->device;
  g_autoptr (GArray) bytes = g_array_new (FALSE, TRUE, 1);
  g_auto (NdVkStream) stream = { 0 };
  NdVkBuffer staging = { 0 };

  for (NdVkStep *step = program->steps; step < program->steps + program->n_steps; step++)
    {
      step->weights = append_weights (bytes, &step->work, step->layer);
      if (step->work.family == ND_VK_BLOCK)
        append_weights (bytes, &step->work, step->layer + 1);
      step->bias = append_vector (bytes, step, step->layer->bias);
      step->slopes = append_vector (bytes, step, step->layer->slopes);
    }

  const gboolean done =
      nd_vk_stream_init (&stream, device, device->copy, error)
      && nd_vk_reserve (device, &program->weights, bytes->len, error)
      && nd_vk_upload (&stream, &staging, bytes->data, bytes->len, &program->weights, 0, error);
  nd_vk_release (device, &staging);
  return done;
}

NdVkProgram *
nd_vk_program_new (NdVkDevice *device, const NdModel *model, int tensor, GError **error)
{
  g_autoptr (NdVkProgram) program = nd_vk_program_compile (device, model, tensor, error);

  return program && upload_weights (program, error) ? g_steal_pointer (&program) : NULL;
}

void
nd_vk_program_free (NdVkProgram *program)
{
  nd_vk_release (program->device, &program->weights);
  g_free (program);
}
