/* SPDX-License-Identifier: GPL-3.0-or-later */
/* An open Vulkan device: its queues, and the one layout that all shaders have. */

#pragma once

#include "gpu/vulkan/adapter.h"

/* As the shaders number them. All but the last are storage buffers. */
typedef enum
{
  ND_VK_TENSORS,
  ND_VK_WEIGHTS,
  ND_VK_SAMPLES,
  ND_VK_GUIDE,
  ND_VK_PIXELS,
  ND_VK_MOVES,
  ND_VK_PASS,
  ND_VK_N_BINDINGS,
} NdVkBinding;

/* The bytes of push constants that every device has. */
#define ND_VK_ARGUMENTS 128

typedef struct
{
  VkQueue handle;
  guint32 family;
  GMutex mutex;
} NdVkQueue;

typedef struct
{
  NdVkAdapter adapter;
  VkDevice handle;
  NdVkQueue queues[2];
  NdVkQueue *compute, *copy; /* one and the same on a device without a copy engine */
  VkDescriptorSetLayout bindings;
  VkPipelineLayout layout;
  double rate; /* floating-point operations a second, or 0 while that is unknown */

  GMutex mutex; /* for the rest */
  VkPipelineCache cache;
  gsize cached;          /* the bytes that the cache had on disk */
  GHashTable *pipelines; /* from the GBytes of a recipe to a VkPipeline * */
  GHashTable *lent;      /* from host memory to its NdVkBuffer */
  gsize held;            /* bytes of the device's memory */
} NdVkDevice;

NdVkDevice *nd_vk_device_open (const NdVkAdapter *adapter, GError **error);
void nd_vk_device_close (NdVkDevice *device);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdVkDevice, nd_vk_device_close)

static inline VkDescriptorType
nd_vk_binding_type (NdVkBinding binding)
{
  return binding == ND_VK_PASS ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
                               : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}
