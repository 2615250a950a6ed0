/* SPDX-License-Identifier: GPL-3.0-or-later */
/* How a layer is cut up among threads. shaders/layer.glsl explains the numbers. */

#pragma once

#include "gpu/vulkan/pipelines.h"

/* Channels to a plane of a tensor. */
#define ND_VK_PLANE 16

typedef enum
{
  ND_VK_CONV, /* up to 3×3 */
  ND_VK_DOWN,
  ND_VK_UP,
  ND_VK_BLOCK, /* two 3×3 layers with a ReLU between them and a residual around */
  ND_VK_WIDE,  /* a larger convolution */
  ND_VK_N_FAMILIES,
} NdVkFamily;

extern const char *const nd_vk_family_names[ND_VK_N_FAMILIES];

enum
{
  ND_VK_SHARES_WEIGHTS = 1 << 0, /* they too go through shared memory */
  ND_VK_FETCHES_AHEAD = 1 << 1,  /* the next stage waits in registers */
  ND_VK_UNROLLS = 1 << 2,        /* the filter's columns are no loop */
};

/* A layer as the shaders see it. */
typedef struct
{
  NdVkFamily family;
  int kernel;
  int planes, outputs;
} NdVkWork;

typedef struct
{
  NdVkFamily family;
  int outputs; /* the only number that it is for, or 0 */
  int rows, outs, across, down, deep, depth;
  int habits;
} NdVkShape;

gboolean nd_vk_shape_fits (const NdVkAdapter *adapter, const NdVkShape *shape,
                           const NdVkWork *work);
/* The first that fits: of those in ND_VULKAN_SHAPES, and then of the device's own. */
gboolean nd_vk_choose_shape (const NdVkAdapter *adapter, const NdVkWork *work, NdVkShape *shape);
/* As ND_VULKAN_SHAPES lists them, with spaces between. */
char *nd_vk_format_shape (const NdVkShape *shape);

NdVkRecipe nd_vk_shape_recipe (const NdVkAdapter *adapter, const NdVkShape *shape, int kernel);
/* The pixels that one workgroup writes. */
void nd_vk_shape_extent (const NdVkAdapter *adapter, const NdVkShape *shape, int *width,
                         int *height);
