/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The machine's Vulkan devices, and what each can do. */

#pragma once

#include "gpu/vulkan/loader.h"

typedef enum
{
  ND_VK_FLOAT,
  ND_VK_HALF,
  ND_VK_MATRIX,
} NdVkPath;

typedef struct
{
  VkPhysicalDevice handle;
  VkPhysicalDeviceProperties properties;
  gsize largest_buffer;
  gboolean reports_budget;
  gboolean shares_memory; /* with the CPU */
  NdVkPath path;          /* the best that it has */
  int m, n, k;            /* of its matrices */
  int subgroup;           /* the size that works on them */
  gboolean fuses;         /* residual blocks, where it has a shape for them */
} NdVkAdapter;

/* Best first, and software last. 0 comes with ND_ERROR_DEVICE. */
int nd_vk_count_adapters (GError **error);
/* Fails for one that is missing or too old. What ND_VULKAN_WITHOUT names is left out. */
gboolean nd_vk_get_adapter (int index, NdVkAdapter *adapter, GError **error);

static inline gboolean
nd_vk_is_software (const NdVkAdapter *adapter)
{
  return adapter->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
}
