/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A network made ready for one size of input. */

#include "gpu/cudnn/program.h"

#include "base/i18n.h"
#include "gpu/common/arena.h"

NdProgram *
nd_program_new (const NdCudnnNetwork *network, int width, int height, GError **error)
{
  const NdModel *model = network->model;
  g_autofree NdProgram *program = g_new0 (NdProgram, 1);
  NdArenaItem items[ND_MAX_LAYERS + 1] = { 0 };
  int owners[ND_MAX_LAYERS + 1];

  for (int t = 0; t <= model->n_layers; t++)
    {
      const NdCudnnLayer *layer = t > 0 ? &network->layers[t - 1] : NULL;
      const int scale = nd_model_scale (model, t);
      const NdRect rect = { 0, 0, width / scale, height / scale };

      program->tensors[t] = nd_gpu_tensor (0, &rect, layer ? layer->out_channels : 8);
      const gsize size = nd_gpu_tensor_size (&program->tensors[t]);
      /* Most of cuDNN's kernels count in 32 bits. To core, a tile beyond that is one too large. */
      if (size > G_MAXINT && !nd_driver_check (CUDA_ERROR_OUT_OF_MEMORY, "", error))
        return NULL;

      owners[t] = layer && layer->in_place ? owners[layer->source->residual] : t;
      if (owners[t] == t)
        items[t] = (NdArenaItem){ .size = size, .born = t };
      items[owners[t]].dies = MAX (t, nd_model_last_use (model, t) + 1);
    }

  program->arena_size = nd_arena_place (items, model->n_layers + 1);
  for (int t = 0; t <= model->n_layers; t++)
    program->tensors[t].data = items[owners[t]].offset;
  return g_steal_pointer (&program);
}

void
nd_program_free (NdProgram *program)
{
  for (int i = 0; i < ND_MAX_LAYERS; i++)
    g_clear_pointer (&program->steps[i].plan, nd_plan_free);
  g_free (program);
}

static NdOperands
operands_of (const NdProgram *program, const NdModel *model, int index, CUdeviceptr arena)
{
  const NdLayer *layer = &model->layers[index];
  NdOperands operands = { program->tensors[layer->input], program->tensors[index + 1] };

  operands.input.data += arena;
  operands.output.data += arena;
  if (layer->residual != ND_NO_TENSOR)
    operands.residual = arena + program->tensors[layer->residual].data;
  return operands;
}

static gboolean
blame (const NdModel *model, int index, GError **error)
{
  g_prefix_error (error, _("layer %s: "), model->layers[index].name);
  return FALSE;
}

gboolean
nd_program_prepare (NdProgram *program, const NdCudnnNetwork *network, int n_layers,
                    NdChoice *timing, CUdeviceptr arena, const NdQueue *queue, GError **error)
{
  for (int i = 0; i < n_layers; i++)
    {
      NdStep *step = &program->steps[i];
      if (step->plan || network->twins[i] != i)
        continue;

      const NdCudnnLayer *layer = &network->layers[i];
      const NdOperands operands = operands_of (program, network->model, i, arena);
      NdChoice choice;
      if (network->fastest)
        {
          choice = network->fastest[i];
          step->plan = nd_choice_try (&choice, layer, &operands, queue, NULL);
        }
      if (!step->plan)
        step->plan = nd_choose (&choice, timing != NULL, layer, &operands, queue, error);
      if (!step->plan)
        return blame (network->model, i, error);
      step->route = choice.route;
      if (timing)
        timing[i] = choice;
    }
  return TRUE;
}

gboolean
nd_program_run (const NdProgram *program, const NdCudnnNetwork *network, int n_layers,
                CUdeviceptr arena, const NdQueue *queue, GError **error)
{
  for (int i = 0; i < n_layers; i++)
    {
      const NdStep *step = &program->steps[network->twins[i]];
      const NdOperands operands = operands_of (program, network->model, i, arena);

      if (!nd_cudnn_layer_forward (&network->layers[i], step->route, step->plan, &operands, queue,
                                   error))
        return blame (network->model, i, error);
    }
  return TRUE;
}
