/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A network made ready for one size of tile. */

#include "gpu/cudnn/program.h"

#include "gpu/arena.h"
#include "gpu/cudnn/layers/frame.h"

static NdOperands
operands_of (const NdCudnnProgram *program, int index, CUdeviceptr arena)
{
  const NdLayer *layer = &program->network->model->layers[index];
  NdOperands operands = { program->tensors[layer->input], program->tensors[index + 1] };

  operands.input.data += arena;
  operands.raw = operands.output.data += arena;
  if (layer->residual != ND_NO_TENSOR)
    operands.residual = arena + program->tensors[layer->residual].data;
  if (nd_frame_is_needed (layer))
    operands.frame = arena + program->frames[index];
  return operands;
}

NdCudnnProgram *
nd_program_new (const NdCudnnNetwork *network, int width, int height, GError **error)
{
  const NdModel *model = network->model;
  g_autofree NdCudnnProgram *program = g_new0 (NdCudnnProgram, 1);
  NdArenaItem items[2 * ND_MAX_LAYERS + 1] = { 0 };
  NdArenaItem *frames = items + model->n_layers + 1;
  int owners[ND_MAX_LAYERS + 1];

  program->network = network;
  for (int t = 0; t <= model->n_layers; t++)
    {
      const NdCudnnLayer *layer = t > 0 ? &network->layers[t - 1] : NULL;

      program->tensors[t] = nd_cudnn_network_shape (network, t, 1, width, height);
      owners[t] = layer && layer->in_place ? owners[layer->source->residual] : t;
      if (owners[t] == t)
        items[t] = (NdArenaItem) { .size = nd_batch_size (&program->tensors[t]), .born = t };
      items[owners[t]].dies = MAX (t, nd_model_last_use (model, t) + 1);
    }
  for (int i = 0; i < model->n_layers; i++)
    {
      const NdOperands operands = operands_of (program, i, 0);
      const NdBatch frame = nd_frame_shape (&network->layers[i], &operands);
      frames[i] = (NdArenaItem) { nd_batch_size (&frame), i + 1, i + 1 };
    }
  /* To core, a tile beyond the limit is one too large. */
  for (int i = 0; i <= 2 * model->n_layers; i++)
    if (!nd_cudnn_size_fits (items[i].size, error))
      return NULL;

  program->arena_size = nd_arena_place (items, 2 * model->n_layers + 1);
  for (int t = 0; t <= model->n_layers; t++)
    program->tensors[t].data = items[owners[t]].offset;
  for (int i = 0; i < model->n_layers; i++)
    program->frames[i] = frames[i].offset;
  return g_steal_pointer (&program);
}

void
nd_program_free (NdCudnnProgram *program)
{
  for (int i = 0; i < ND_MAX_LAYERS; i++)
    nd_step_clear (&program->steps[i]);
  g_free (program);
}

gboolean
nd_program_prepare (NdCudnnProgram *program, int n_layers, const NdChoice *fastest,
                    NdChoice *timing, CUdeviceptr arena, const NdQueue *queue, GError **error)
{
  for (int i = 0; i < n_layers; i++)
    {
      if (program->steps[i].ready || program->network->twins[i] != i)
        continue;

      const NdOperands operands = operands_of (program, i, arena);
      const NdCudnnTask task = { &program->network->layers[i], &operands, queue };
      if (!nd_step_choose (&program->steps[i], task, fastest ? &fastest[i] : NULL, timing != NULL,
                           timing ? &timing[i] : NULL, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
nd_program_run (const NdCudnnProgram *program, int n_layers, CUdeviceptr arena,
                const NdQueue *queue, GError **error)
{
  for (int i = 0; i < n_layers; i++)
    {
      const NdOperands operands = operands_of (program, i, arena);
      const NdCudnnTask task = { &program->network->layers[i], &operands, queue };

      if (!nd_step_run (&program->steps[program->network->twins[i]], task, error))
        return FALSE;
    }
  return TRUE;
}
