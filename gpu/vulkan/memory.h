/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Buffers in the device's memory and in the host's. */

#pragma once

#include "gpu/vulkan/device.h"

/* It starts as zeros. */
typedef struct
{
  VkBuffer handle;
  VkDeviceMemory memory;
  gsize size;
  gpointer host; /* NULL in the device's memory */
} NdVkBuffer;

/* The bytes that the device can still give without taking them from other programs. */
gsize nd_vk_free_memory (NdVkDevice *device);

/* These make sure of at least `size` bytes, and keep no contents. The buffer must be idle. Shaders
 * may go on to the next multiple of 16 bytes. */
gboolean nd_vk_reserve (NdVkDevice *device, NdVkBuffer *buffer, gsize size, GError **error);
gboolean nd_vk_reserve_on_host (NdVkDevice *device, NdVkBuffer *buffer, gsize size, GError **error);
void nd_vk_release (NdVkDevice *device, NdVkBuffer *buffer);

/* Host memory that the device can reach, for core to fill. */
gpointer nd_vk_lend (gpointer device, gsize size, GError **error);
void nd_vk_take_back (gpointer device, gpointer memory);
/* The buffer that starts at `memory`, or NULL. */
const NdVkBuffer *nd_vk_find_lent (NdVkDevice *device, gconstpointer memory);
