/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A program's tensors for one tile, and the commands that compute them. */

#pragma once

#include "gpu/vulkan/program.h"

/* Halves, as [plane][row][column] of 16 channels. Places and strides count 16 bytes. */
typedef struct
{
  NdRect rect; /* a width of 0 plays no part */
  int origin;  /* of the pixel at the rect's corner */
  int row, plane;
  int planes;
} NdVkTensor;

/* Fills tensors[0 .. program->tensor], from byte `start` of a buffer on. Returns where they end. */
gsize nd_vk_lay_out (const NdVkProgram *program, const NdRect *wanted, gsize start,
                     NdVkTensor *tensors);

static inline int
nd_vk_tensor_at (const NdVkTensor *tensor, int x, int y)
{
  return tensor->origin + (y - tensor->rect.y) * tensor->row + 2 * (x - tensor->rect.x);
}

void nd_vk_record_step (NdVkStream *stream, const NdVkStep *step, const NdVkTensor *tensors);
/* The floating-point operations that the step stands for. */
double nd_vk_step_cost (const NdVkStep *step, const NdVkTensor *tensors);
