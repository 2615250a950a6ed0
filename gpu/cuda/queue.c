/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Runs a program on a tile: places its tensors and launches its kernels. */

#include "gpu/arena.h"
#include "gpu/cuda/program.h"
#include "gpu/nvidia/lane.h"

gsize
nd_program_lay_out (const NdCudaProgram *program, const NdRect *wanted, NdGpuTensor *tensors)
{
  NdRect rects[ND_MAX_LAYERS + 1];
  NdArenaItem items[ND_MAX_LAYERS + 1] = { 0 };

  nd_model_plan (program->model, program->tensor, wanted, rects);
  for (int t = 0; t <= program->tensor; t++)
    tensors[t] = nd_gpu_tensor (0, &rects[t], program->channels[t]);

  for (int i = 0; i < program->n_steps; i++)
    {
      const NdCudaStep *step = &program->steps[i];
      const gboolean stored = step->kernel->family != ND_FAMILY_TAIL;

      items[step->output] =
          (NdArenaItem) { stored ? nd_gpu_tensor_size (&tensors[step->output]) : 0, i, i };
      items[step->input].dies = i;
      if (step->residual != ND_NO_TENSOR)
        items[step->residual].dies = i;
    }

  const gsize size = nd_arena_place (items, program->tensor + 1);
  for (int t = 0; t <= program->tensor; t++)
    tensors[t].data = items[t].offset;
  return size;
}

gboolean
nd_program_queue (const NdCudaProgram *program, const NdGpuTensor *tensors, const NdGpuTile *tile,
                  CUstream stream, GError **error)
{
  const CUdeviceptr weights = program->weights.data;

  for (int i = 0; i < program->n_steps; i++)
    {
      const NdCudaStep *step = &program->steps[i];
      NdLayerArguments arguments = {
        .input = tensors[step->input],
        .output = tensors[step->output],
        .weights = weights + step->weights,
        .bias = step->bias < 0 ? 0 : weights + step->bias,
        .slopes = step->slopes < 0 ? 0 : weights + step->slopes,
      };

      if (arguments.output.width == 0)
        continue;
      if (step->residual != ND_NO_TENSOR)
        arguments.residual = tensors[step->residual];
      if (tile)
        arguments.tile = *tile;

      if (!nd_kernel_queue (step->kernel, step->function, program->card, stream, &arguments, error))
        return FALSE;
    }
  return TRUE;
}
