/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Opens a Vulkan device. */

#include "gpu/vulkan/device.h"

#include "base/i18n.h"
#include "gpu/vulkan/pipelines.h"

#define MOST_FAMILIES 16

/* The first family that has `wanted` and none of `unwanted`, or -1. */
static int
find_family (const NdVkAdapter *adapter, VkQueueFlags wanted, VkQueueFlags unwanted)
{
  VkQueueFamilyProperties families[MOST_FAMILIES];
  guint32 count = MOST_FAMILIES;

  nd_vk.GetPhysicalDeviceQueueFamilyProperties (adapter->handle, &count, families);
  for (guint32 i = 0; i < count; i++)
    if ((families[i].queueFlags & (wanted | unwanted)) == wanted)
      return (int) i;
  return -1;
}

/* A queue that cannot draw leaves the desktop's own free. Returns how many there are. */
static int
choose_queues (NdVkDevice *device)
{
  const VkQueueFlags others = ~(VK_QUEUE_TRANSFER_BIT | VK_QUEUE_SPARSE_BINDING_BIT);
  const int copy = find_family (&device->adapter, VK_QUEUE_TRANSFER_BIT, others);
  int compute = find_family (&device->adapter, VK_QUEUE_COMPUTE_BIT, VK_QUEUE_GRAPHICS_BIT);
  const int count = copy < 0 || device->adapter.shares_memory ? 1 : 2;

  if (compute < 0)
    compute = find_family (&device->adapter, VK_QUEUE_COMPUTE_BIT, 0);
  device->queues[0].family = compute;
  device->queues[1].family = copy;
  device->compute = &device->queues[0];
  device->copy = &device->queues[count - 1];
  return compute < 0 ? 0 : count;
}

static gboolean
create_device (NdVkDevice *device, GError **error)
{
  const NdVkAdapter *adapter = &device->adapter;
  const gboolean matrices = adapter->path == ND_VK_MATRIX;
  const int n_queues = choose_queues (device);
  const float priority = 0;
  VkDeviceQueueCreateInfo queues[2];
  const char *extensions[2];
  guint32 n_extensions = 0;

  if (n_queues == 0)
    {
      g_set_error (error, ND_ERROR, ND_ERROR_DEVICE, _ ("the %s cannot compute"),
                   adapter->properties.deviceName);
      return FALSE;
    }
  for (int i = 0; i < n_queues; i++)
    queues[i] = (VkDeviceQueueCreateInfo) { VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                            .queueFamilyIndex = device->queues[i].family,
                                            .queueCount = 1, .pQueuePriorities = &priority };
  if (matrices)
    extensions[n_extensions++] = VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME;
  if (adapter->reports_budget)
    extensions[n_extensions++] = VK_EXT_MEMORY_BUDGET_EXTENSION_NAME;

  VkPhysicalDeviceCooperativeMatrixFeaturesKHR cooperative = {
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR, .cooperativeMatrix = TRUE
  };
  VkPhysicalDeviceVulkan13Features subgroups = {
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, &cooperative,
    .subgroupSizeControl = TRUE, .computeFullSubgroups = TRUE
  };
  const VkPhysicalDeviceVulkan12Features features = {
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, matrices ? &subgroups : NULL,
    .shaderFloat16 = adapter->path != ND_VK_FLOAT, .uniformBufferStandardLayout = TRUE,
    .vulkanMemoryModel = matrices
  };
  const VkDeviceCreateInfo info = {
    VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,  &features,
    .queueCreateInfoCount = n_queues,      .pQueueCreateInfos = queues,
    .enabledExtensionCount = n_extensions, .ppEnabledExtensionNames = extensions
  };
  VkDevice handle;
  if (!ND_VK (error, CreateDevice, adapter->handle, &info, NULL, &handle))
    return FALSE;

  device->handle = handle;
  for (int i = 0; i < n_queues; i++)
    nd_vk.GetDeviceQueue (handle, device->queues[i].family, 0, &device->queues[i].handle);
  return TRUE;
}

static gboolean
create_layout (NdVkDevice *device, GError **error)
{
  VkDescriptorSetLayoutBinding bindings[ND_VK_N_BINDINGS];

  for (NdVkBinding i = 0; i < ND_VK_N_BINDINGS; i++)
    bindings[i] = (VkDescriptorSetLayoutBinding) { i, nd_vk_binding_type (i), 1,
                                                   VK_SHADER_STAGE_COMPUTE_BIT };

  const VkDescriptorSetLayoutCreateInfo set = { VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                .bindingCount = ND_VK_N_BINDINGS,
                                                .pBindings = bindings };
  const VkPushConstantRange arguments = { VK_SHADER_STAGE_COMPUTE_BIT, 0, ND_VK_ARGUMENTS };
  const VkPipelineLayoutCreateInfo layout = { VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                              .setLayoutCount = 1, .pSetLayouts = &device->bindings,
                                              .pushConstantRangeCount = 1,
                                              .pPushConstantRanges = &arguments };
  return ND_VK (error, CreateDescriptorSetLayout, device->handle, &set, NULL, &device->bindings)
         && ND_VK (error, CreatePipelineLayout, device->handle, &layout, NULL, &device->layout);
}

NdVkDevice *
nd_vk_device_open (const NdVkAdapter *adapter, GError **error)
{
  g_autoptr (NdVkDevice) device = g_new0 (NdVkDevice, 1);

  device->adapter = *adapter;
  device->lent = g_hash_table_new (NULL, NULL);
  g_mutex_init (&device->mutex);
  g_mutex_init (&device->queues[0].mutex);
  g_mutex_init (&device->queues[1].mutex);
  return create_device (device, error) && create_layout (device, error)
                 && nd_vk_pipelines_init (device, error)
             ? g_steal_pointer (&device)
             : NULL;
}

void
nd_vk_device_close (NdVkDevice *device)
{
  if (device->handle)
    {
      nd_vk_pipelines_clear (device);
      nd_vk.DestroyPipelineLayout (device->handle, device->layout, NULL);
      nd_vk.DestroyDescriptorSetLayout (device->handle, device->bindings, NULL);
      nd_vk.DestroyDevice (device->handle, NULL);
    }
  g_hash_table_unref (device->lent);
  g_mutex_clear (&device->mutex);
  g_mutex_clear (&device->queues[0].mutex);
  g_mutex_clear (&device->queues[1].mutex);
  g_free (device);
}
