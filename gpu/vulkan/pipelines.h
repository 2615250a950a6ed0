/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Shaders, specialised and compiled once, with the driver's cache of them on disk. */

#pragma once

#include "gpu/vulkan/device.h"

#define ND_VK_MOST_CONSTANTS 15

/* It is hashed as bytes, so it has no padding. */
typedef struct
{
  const guint32 *code;
  gsize size;
  gint32 subgroup; /* the size that its subgroups must have, or 0 */
  gint32 constants[ND_VK_MOST_CONSTANTS];
} NdVkRecipe;

gboolean nd_vk_pipelines_init (NdVkDevice *device, GError **error);
void nd_vk_pipelines_clear (NdVkDevice *device);

/* The device owns the result. Any number of threads may compile at once. */
gboolean nd_vk_compile (NdVkDevice *device, const NdVkRecipe *recipe, VkPipeline *pipeline,
                        GError **error);
/* Writes the cache if it has grown. */
void nd_vk_pipelines_save (NdVkDevice *device);
