/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Chooses a kernel for each layer or block of a graph. */

#include "gpu/cuda/program.h"

#include "base/i18n.h"
#include "base/rect.h"
#include "gpu/cuda/weights.h"
#include "gpu/graph.h"
#include "gpu/nvidia/lane.h"

static gboolean
can_fuse_ends (const NdModel *model)
{
  const NdLayer *last = &model->layers[model->n_layers - 1];

  return model->transform.kind != ND_TRANSFORM_CLASSIC && model->n_layers > 1
         && nd_model_last_use (model, 0) == 0 && nd_is_conv3 (&model->layers[0])
         && nd_is_conv3 (last) && nd_is_bare (last) && last->residual == ND_NO_TENSOR
         && last->in_channels <= ND_TAIL_MOST_CHANNELS;
}

static gboolean
fits_tiled (const NdCudaProgram *program, const NdKernel *kernel, int index)
{
  const NdLayer *layer = &program->model->layers[index];
  const gboolean last = index + 1 == program->tensor;
  const int outputs = nd_kernel_outputs (kernel);
  const int narrow = layer->input == 0 ? program->channels[0] / 8 : 0;

  if (layer->op != ND_OP_CONV || layer->stride != 1 || layer->kernel != kernel->shape.kernel
      || kernel->shape.narrow != narrow)
    return FALSE;
  /* A tensor narrower than the step suits no kernel that would read it. */
  if (outputs < ND_CHANNEL_STEP)
    return last && layer->out_channels <= outputs && layer->residual == ND_NO_TENSOR;
  return program->channels[index + 1] % outputs == 0;
}

static gboolean
goes_down (const NdLayer *layer)
{
  return layer->op == ND_OP_CONV && layer->kernel == 2 && layer->stride == 2 && layer->input > 0
         && layer->residual == ND_NO_TENSOR;
}

static gboolean
goes_up (const NdLayer *layer)
{
  return layer->op == ND_OP_DECONV && layer->stride == 2;
}

static gboolean
opens_block (const NdLayer *layer)
{
  return nd_is_conv3 (layer) && !layer->bias && layer->activation == ND_ACTIVATION_RELU
         && layer->residual == ND_NO_TENSOR;
}

static gboolean
closes_block (const NdLayer *layer)
{
  return nd_is_conv3 (layer) && nd_is_bare (layer) && layer->residual != ND_NO_TENSOR;
}

static gboolean
fits (const NdCudaProgram *program, const NdKernel *kernel, int index)
{
  const NdLayer *layer = &program->model->layers[index];
  const int inputs = program->channels[layer->input];
  const int outputs = program->channels[index + 1];
  const gboolean square = inputs == kernel->channels && outputs == kernel->channels;

  if (!nd_layer_is_plain (layer) || layer->residual == 0)
    return FALSE;
  switch (kernel->family)
    {
    case ND_FAMILY_HEAD:
      return program->whole_pass && index == 0
             && kernel->transform == program->model->transform.kind;
    case ND_FAMILY_TAIL:
      return program->whole_pass && index + 1 == program->tensor && inputs == kernel->channels;
    case ND_FAMILY_CONV:
      return fits_tiled (program, kernel, index);
    case ND_FAMILY_DOWN:
      return goes_down (layer);
    case ND_FAMILY_UP:
      return goes_up (layer);
    case ND_FAMILY_WIDE_DOWN:
      return goes_down (layer) && nd_is_bare (layer) && inputs == kernel->channels
             && outputs == ND_WIDE_CHANNELS;
    case ND_FAMILY_WIDE_UP:
      return goes_up (layer) && nd_is_bare (layer) && layer->residual != ND_NO_TENSOR
             && inputs == ND_WIDE_CHANNELS && outputs == kernel->channels;
    case ND_FAMILY_SPLIT_RELU:
      return square && opens_block (layer);
    case ND_FAMILY_SPLIT_RESIDUAL:
      return square && closes_block (layer);
    default:
      return square && index + 2 <= program->tensor && nd_starts_block (program->model, index);
    }
}

static void
add_weights (const NdCudaProgram *program, NdCudaStep *step, int index, GByteArray *bytes)
{
  const NdLayer *layer = &program->model->layers[index];
  const int outputs = program->channels[step->output];

  step->weights = bytes->len;
  for (int i = index; i < step->output; i++)
    nd_weights_append (bytes, step->kernel, &program->model->layers[i],
                       program->channels[step->input], outputs);

  step->bias = layer->bias ? (gssize) bytes->len : -1;
  if (layer->bias)
    nd_vector_append (bytes, layer, layer->bias, outputs);
  step->slopes = layer->activation != ND_ACTIVATION_NONE ? (gssize) bytes->len : -1;
  if (layer->activation != ND_ACTIVATION_NONE)
    nd_vector_append (bytes, layer, layer->slopes, outputs);

  /* A warp's loads of weights should not straddle cache lines. */
  nd_vector_append (bytes, layer, NULL, (int) (-bytes->len % 128 / sizeof (float)));
}

static NdCudaStep *
add_step (NdCudaProgram *program, const NdKernelSet *kernels, int index, GError **error)
{
  const NdLayer *layer = &program->model->layers[index];
  const NdKernel *kernel = nd_kernels;

  while (kernel->name && ((kernel->hopper && !kernels->hopper) || !fits (program, kernel, index)))
    kernel++;
  if (!kernel->name)
    {
      g_set_error (error, ND_ERROR, ND_ERROR_UNSUPPORTED,
                   _ ("the cuda engine has no kernel for layer “%s” of %s"), layer->name,
                   program->model->name);
      return NULL;
    }

  const gboolean block =
      kernel->family == ND_FAMILY_BLOCK || kernel->family == ND_FAMILY_NARROW_BLOCK;
  NdCudaStep *step = &program->steps[program->n_steps++];
  *step = (NdCudaStep) {
    .kernel = kernel,
    .function = nd_kernel_load (kernels, kernel, error),
    .input = layer->input,
    .residual = layer->residual,
    .output = index + (block ? 2 : 1),
  };
  if (kernel->family == ND_FAMILY_CONV && nd_kernel_outputs (kernel) < ND_CHANNEL_STEP)
    program->channels[step->output] = nd_kernel_outputs (kernel);
  return step->function ? step : NULL;
}

NdCudaProgram *
nd_program_new (const NdKernelSet *kernels, const NdModel *model, int tensor, gboolean fuse_ends,
                GError **error)
{
  g_autoptr (NdCudaProgram) program = g_new0 (NdCudaProgram, 1);
  g_autoptr (GByteArray) bytes = g_byte_array_new ();

  program->card = kernels->card;
  program->model = model;
  program->tensor = tensor;
  program->whole_pass = fuse_ends && tensor == model->n_layers && can_fuse_ends (model);
  for (int t = 0; t <= tensor; t++)
    program->channels[t] = t == 0 ? nd_gpu_input_channels (model)
                                  : nd_round_up (nd_model_channels (model, t), ND_CHANNEL_STEP);

  for (int index = 0; index < tensor;)
    {
      NdCudaStep *step = add_step (program, kernels, index, error);
      if (!step)
        return NULL;
      add_weights (program, step, index, bytes);
      index = step->output;
    }
  return nd_card_upload (&program->weights, bytes->data, bytes->len, error)
             ? g_steal_pointer (&program)
             : NULL;
}

void
nd_program_free (NdCudaProgram *program)
{
  nd_card_release (&program->weights);
  g_free (program);
}
