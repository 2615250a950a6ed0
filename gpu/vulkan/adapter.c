/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The machine's Vulkan devices, and what each can do. */

#include "gpu/vulkan/adapter.h"

#include "base/i18n.h"

#define MOST_ADAPTERS 32
/* Shaders count floats in signed words. */
#define LARGEST_BUFFER ((gsize) G_MAXINT)
/* The subgroup that suits a matrix gives each thread about this many of its sums. */
#define SUMS_A_THREAD 8

static NdVkAdapter adapters[MOST_ADAPTERS];
static int n_adapters;
static GError *failure;

static gboolean
has_extension (VkPhysicalDevice handle, const char *name)
{
  guint32 count = 0;

  nd_vk.EnumerateDeviceExtensionProperties (handle, NULL, &count, NULL);
  g_autofree VkExtensionProperties *list = g_new0 (VkExtensionProperties, count);
  nd_vk.EnumerateDeviceExtensionProperties (handle, NULL, &count, list);
  for (guint32 i = 0; i < count; i++)
    if (g_str_equal (list[i].extensionName, name))
      return TRUE;
  return FALSE;
}

/* Whether it multiplies halves into `sums`, in pieces that divide a plane's 16 channels. */
static gboolean
suits (const VkCooperativeMatrixPropertiesKHR *p, VkComponentTypeKHR sums)
{
  return p->scope == VK_SCOPE_SUBGROUP_KHR && p->AType == VK_COMPONENT_TYPE_FLOAT16_KHR
         && p->BType == p->AType && p->CType == sums && p->ResultType == sums
         && (p->MSize == 8 || p->MSize == 16) && (p->NSize == 8 || p->NSize == 16)
         && (p->KSize == 8 || p->KSize == 16);
}

/* The largest shape that sums in floats, and whose results can be stored as halves. */
static gboolean
choose_matrices (NdVkAdapter *adapter)
{
  guint32 count = 0;

  nd_vk.GetPhysicalDeviceCooperativeMatrixPropertiesKHR (adapter->handle, &count, NULL);
  g_autofree VkCooperativeMatrixPropertiesKHR *list =
      g_new0 (VkCooperativeMatrixPropertiesKHR, count);
  for (guint32 i = 0; i < count; i++)
    list[i].sType = VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR;
  nd_vk.GetPhysicalDeviceCooperativeMatrixPropertiesKHR (adapter->handle, &count, list);

  for (const VkCooperativeMatrixPropertiesKHR *p = list; p < list + count; p++)
    for (const VkCooperativeMatrixPropertiesKHR *q = list; q < list + count; q++)
      if (suits (p, VK_COMPONENT_TYPE_FLOAT32_KHR) && suits (q, VK_COMPONENT_TYPE_FLOAT16_KHR)
          && p->MSize == q->MSize && p->NSize == q->NSize
          && (int) (p->MSize * p->NSize * p->KSize) > adapter->m * adapter->n * adapter->k)
        {
          adapter->m = (int) p->MSize;
          adapter->n = (int) p->NSize;
          adapter->k = (int) p->KSize;
        }
  return adapter->m > 0;
}

static gboolean
find_matrices (NdVkAdapter *adapter)
{
  VkPhysicalDeviceCooperativeMatrixFeaturesKHR matrices = {
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR
  };
  VkPhysicalDeviceFeatures2 features = { VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &matrices };
  VkPhysicalDeviceVulkan13Properties sizes = {
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES
  };
  VkPhysicalDeviceProperties2 properties = { VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                             &sizes };

  /* Version 1.3 also promises the memory model and control over subgroups. */
  if (adapter->properties.apiVersion < VK_API_VERSION_1_3
      || !has_extension (adapter->handle, VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME))
    return FALSE;
  nd_vk.GetPhysicalDeviceFeatures2 (adapter->handle, &features);
  nd_vk.GetPhysicalDeviceProperties2 (adapter->handle, &properties);
  if (!matrices.cooperativeMatrix
      || !(sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT)
      || !choose_matrices (adapter))
    return FALSE;
  adapter->subgroup = CLAMP (adapter->m * adapter->n / SUMS_A_THREAD, (int) sizes.minSubgroupSize,
                             (int) sizes.maxSubgroupSize);
  return TRUE;
}

static void
inspect (NdVkAdapter *adapter)
{
  VkPhysicalDeviceVulkan12Features halves = {
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES
  };
  VkPhysicalDeviceFeatures2 features = { VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &halves };
  VkPhysicalDeviceVulkan11Properties sizes = {
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES
  };
  VkPhysicalDeviceProperties2 properties = { VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                             &sizes };

  nd_vk.GetPhysicalDeviceFeatures2 (adapter->handle, &features);
  nd_vk.GetPhysicalDeviceProperties2 (adapter->handle, &properties);
  adapter->largest_buffer = MIN (MIN (sizes.maxMemoryAllocationSize, LARGEST_BUFFER),
                                 adapter->properties.limits.maxStorageBufferRange);
  adapter->reports_budget = has_extension (adapter->handle, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);
  adapter->shares_memory =
      nd_vk_is_software (adapter)
      || adapter->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
  if (halves.shaderFloat16)
    adapter->path = find_matrices (adapter) ? ND_VK_MATRIX : ND_VK_HALF;
}

static gboolean
is_too_old (const NdVkAdapter *adapter)
{
  return adapter->properties.apiVersion < VK_API_VERSION_1_2;
}

static int
merit (const NdVkAdapter *adapter)
{
  if (nd_vk_is_software (adapter))
    return -2;
  if (is_too_old (adapter))
    return -1;
  return (adapter->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? 4 : 0)
         + (int) adapter->path;
}

static void
list_adapters (GError **error)
{
  VkPhysicalDevice handles[MOST_ADAPTERS];
  guint32 count = MOST_ADAPTERS;

  if (!nd_vk_load (error))
    return;
  /* A loader whose drivers find nothing calls that a failure. */
  if (!ND_VK (NULL, EnumeratePhysicalDevices, nd_vk.instance, &count, handles) || count == 0)
    {
      g_set_error (error, ND_ERROR, ND_ERROR_DEVICE, _ ("no Vulkan driver finds a device"));
      return;
    }

  for (guint32 i = 0; i < count; i++)
    {
      NdVkAdapter adapter = { handles[i] };
      int place = n_adapters++;

      nd_vk.GetPhysicalDeviceProperties (adapter.handle, &adapter.properties);
      if (!is_too_old (&adapter))
        inspect (&adapter);
      for (; place > 0 && merit (&adapters[place - 1]) < merit (&adapter); place--)
        adapters[place] = adapters[place - 1];
      adapters[place] = adapter;
    }
}

int
nd_vk_count_adapters (GError **error)
{
  static gsize listed;

  if (g_once_init_enter (&listed))
    {
      list_adapters (&failure);
      g_once_init_leave (&listed, TRUE);
    }
  if (failure)
    g_set_error_literal (error, ND_ERROR, ND_ERROR_DEVICE, failure->message);
  return n_adapters;
}

static gboolean
is_unwanted (const char *feature)
{
  const char *list = g_getenv ("ND_VULKAN_WITHOUT");

  return list && strstr (list, feature);
}

gboolean
nd_vk_get_adapter (int index, NdVkAdapter *adapter, GError **error)
{
  const int count = nd_vk_count_adapters (error);

  if (count == 0)
    return FALSE;
  if (index >= count)
    {
      g_set_error (error, ND_ERROR, ND_ERROR_DEVICE,
                   _ ("there is no device %d: the Vulkan devices are numbered 0 to %d"), index,
                   count - 1);
      return FALSE;
    }

  *adapter = adapters[index];
  if (is_too_old (adapter))
    {
      g_set_error (error, ND_ERROR, ND_ERROR_DEVICE,
                   _ ("the %s or its driver is too old: Vulkan 1.2 is needed"),
                   adapter->properties.deviceName);
      return FALSE;
    }
  if (is_unwanted ("matrices"))
    adapter->path = MIN (adapter->path, ND_VK_HALF);
  if (is_unwanted ("halves"))
    adapter->path = ND_VK_FLOAT;
  adapter->fuses = adapter->path == ND_VK_MATRIX && !is_unwanted ("blocks");
  if (is_unwanted ("sharing"))
    adapter->shares_memory = FALSE;
  return TRUE;
}
