/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The system's Vulkan loader, found at run time, so that a machine without it lacks only this
 * engine. */

#pragma once

#include "neural-demosaic.h"

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

/* clang-format off */
#define ND_VK_FUNCTIONS(X)                                                                         \
  X (AllocateCommandBuffers) X (AllocateDescriptorSets) X (AllocateMemory) X (BeginCommandBuffer)  \
  X (BindBufferMemory) X (CmdBindDescriptorSets) X (CmdBindPipeline) X (CmdCopyBuffer)             \
  X (CmdDispatch) X (CmdPipelineBarrier) X (CmdPushConstants) X (CmdUpdateBuffer) X (CreateBuffer) \
  X (CreateCommandPool) X (CreateComputePipelines) X (CreateDescriptorPool)                        \
  X (CreateDescriptorSetLayout) X (CreateDevice) X (CreateFence) X (CreatePipelineCache)           \
  X (CreatePipelineLayout) X (CreateShaderModule) X (DestroyBuffer) X (DestroyCommandPool)         \
  X (DestroyDescriptorPool) X (DestroyDescriptorSetLayout) X (DestroyDevice) X (DestroyFence)      \
  X (DestroyPipeline) X (DestroyPipelineCache) X (DestroyPipelineLayout) X (DestroyShaderModule)   \
  X (EndCommandBuffer) X (EnumerateDeviceExtensionProperties) X (EnumeratePhysicalDevices)         \
  X (FreeMemory) X (GetBufferMemoryRequirements) X (GetDeviceQueue) X (GetPhysicalDeviceFeatures2) \
  X (GetPhysicalDeviceMemoryProperties2) X (GetPhysicalDeviceProperties)                           \
  X (GetPhysicalDeviceProperties2) X (GetPhysicalDeviceQueueFamilyProperties)                      \
  X (GetPipelineCacheData) X (MapMemory) X (QueueSubmit) X (QueueWaitIdle) X (ResetCommandPool)    \
  X (ResetFences) X (UpdateDescriptorSets) X (WaitForFences)
/* clang-format on */

typedef struct
{
  VkInstance instance;
#define X(name) PFN_vk##name name;
  ND_VK_FUNCTIONS (X)
  X (GetPhysicalDeviceCooperativeMatrixPropertiesKHR) /* or NULL */
#undef X
} NdVulkan;

extern NdVulkan nd_vk;

/* Fills nd_vk for the rest of the process. Call it once. */
gboolean nd_vk_load (GError **error);

/* A lack of memory is ND_ERROR_MEMORY, and all else ND_ERROR_DEVICE. */
gboolean nd_vk_check (VkResult result, const char *call, GError **error);
#define ND_VK(error, name, ...) nd_vk_check (nd_vk.name (__VA_ARGS__), "vk" #name, error)
