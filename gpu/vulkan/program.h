/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A graph as a list of pipelines, with their weights on the device. */

#pragma once

#include "gpu/vulkan/shapes.h"
#include "gpu/vulkan/stream.h"
#include "net/model.h"

typedef struct
{
  const NdLayer *layer; /* the first, in a block */
  NdVkWork work;
  NdVkShape shape;
  VkPipeline pipeline;
  int residual, output;      /* tensors */
  int weights, bias, slopes; /* into NdVkProgram.weights, in 16 bytes; no bias is -1 */
} NdVkStep;

typedef struct
{
  NdVkDevice *device;
  const NdModel *model;
  int tensor; /* the last */
  NdVkStep steps[ND_MAX_LAYERS];
  int n_steps;
  NdVkBuffer weights;
} NdVkProgram;

/* Runs the graph as far as `tensor`. */
NdVkProgram *nd_vk_program_new (NdVkDevice *device, const NdModel *model, int tensor,
                                GError **error);
void nd_vk_program_free (NdVkProgram *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdVkProgram, nd_vk_program_free)

/* The same with its steps and pipelines alone, which gives the device nothing to do. */
NdVkProgram *nd_vk_program_compile (NdVkDevice *device, const NdModel *model, int tensor,
                                    GError **error);
