/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Buffers in the device's memory and in the host's. */

#include "gpu/vulkan/memory.h"

#define MAPPED (VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)

/* The first of the `allowed` types that has these flags, or -1. */
static int
find_type (const VkPhysicalDeviceMemoryProperties *memory, guint32 allowed,
           VkMemoryPropertyFlags flags)
{
  for (guint32 i = 0; i < memory->memoryTypeCount; i++)
    if ((allowed >> i & 1) && (memory->memoryTypes[i].propertyFlags & flags) == flags)
      return (int) i;
  return -1;
}

static gsize
add_held (NdVkDevice *device, gssize bytes)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&device->mutex);

  return device->held += bytes;
}

gsize
nd_vk_free_memory (NdVkDevice *device)
{
  VkPhysicalDeviceMemoryBudgetPropertiesEXT budget = {
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT
  };
  VkPhysicalDeviceMemoryProperties2 properties = {
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2,
    device->adapter.reports_budget ? &budget : NULL
  };
  const VkPhysicalDeviceMemoryProperties *memory = &properties.memoryProperties;
  const char *megabytes = g_getenv ("ND_VULKAN_MEMORY");
  const gint64 held = (gint64) add_held (device, 0);

  nd_vk.GetPhysicalDeviceMemoryProperties2 (device->adapter.handle, &properties);
  const int type = find_type (memory, G_MAXUINT32, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  const guint32 heap = memory->memoryTypes[MAX (type, 0)].heapIndex;
  gint64 left = device->adapter.reports_budget
                    ? (gint64) budget.heapBudget[heap] - (gint64) budget.heapUsage[heap]
                    : (gint64) memory->memoryHeaps[heap].size / 2 - held;

  if (megabytes)
    left =
        MIN (left, CLAMP (g_ascii_strtoll (megabytes, NULL, 10), 0, G_MAXINT) * (1 << 20) - held);
  return MAX (left, 0);
}

static gboolean
allocate (NdVkDevice *device, NdVkBuffer *buffer, gboolean on_host, GError **error)
{
  VkPhysicalDeviceMemoryProperties2 properties = {
    VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2
  };
  VkMemoryRequirements needs;

  nd_vk.GetPhysicalDeviceMemoryProperties2 (device->adapter.handle, &properties);
  nd_vk.GetBufferMemoryRequirements (device->handle, buffer->handle, &needs);

  /* Vulkan promises a type that is local and one that is mapped. The CPU reads the pixels, which
   * is slow without its caches. */
  int type = find_type (&properties.memoryProperties, needs.memoryTypeBits,
                        on_host ? MAPPED | VK_MEMORY_PROPERTY_HOST_CACHED_BIT
                                : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  if (type < 0)
    type = find_type (&properties.memoryProperties, needs.memoryTypeBits, MAPPED);

  const VkMemoryAllocateInfo info = { VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size,
                                      type };
  VkDeviceMemory memory;
  if (!ND_VK (error, AllocateMemory, device->handle, &info, NULL, &memory))
    return FALSE;
  buffer->memory = memory;
  return ND_VK (error, BindBufferMemory, device->handle, buffer->handle, memory, 0)
         && (!on_host
             || ND_VK (error, MapMemory, device->handle, memory, 0, VK_WHOLE_SIZE, 0,
                       &buffer->host));
}

static gboolean
reserve (NdVkDevice *device, NdVkBuffer *buffer, gsize size, gboolean on_host, GError **error)
{
  const guint32 families[] = { device->compute->family, device->copy->family };
  const VkBufferCreateInfo info = {
    VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
    .size = (size + 15) / 16 * 16,
    .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT
             | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
    .sharingMode =
        device->copy == device->compute ? VK_SHARING_MODE_EXCLUSIVE : VK_SHARING_MODE_CONCURRENT,
    .queueFamilyIndexCount = G_N_ELEMENTS (families),
    .pQueueFamilyIndices = families,
  };
  VkBuffer handle;

  if (buffer->size >= size)
    return TRUE;
  nd_vk_release (device, buffer);

  /* Most drivers would rather swap the desktop's memory out than refuse. */
  if (info.size > device->adapter.largest_buffer || (!on_host && size > nd_vk_free_memory (device)))
    return nd_vk_check (VK_ERROR_OUT_OF_DEVICE_MEMORY, "", error);
  if (!ND_VK (error, CreateBuffer, device->handle, &info, NULL, &handle))
    return FALSE;
  buffer->handle = handle;
  if (!allocate (device, buffer, on_host, error))
    {
      nd_vk_release (device, buffer);
      return FALSE;
    }
  buffer->size = size;
  if (!on_host)
    add_held (device, (gssize) size);
  return TRUE;
}

gboolean
nd_vk_reserve (NdVkDevice *device, NdVkBuffer *buffer, gsize size, GError **error)
{
  return reserve (device, buffer, size, FALSE, error);
}

gboolean
nd_vk_reserve_on_host (NdVkDevice *device, NdVkBuffer *buffer, gsize size, GError **error)
{
  return reserve (device, buffer, size, TRUE, error);
}

void
nd_vk_release (NdVkDevice *device, NdVkBuffer *buffer)
{
  nd_vk.DestroyBuffer (device->handle, buffer->handle, NULL);
  nd_vk.FreeMemory (device->handle, buffer->memory, NULL);
  if (!buffer->host)
    add_held (device, -(gssize) buffer->size);
  *buffer = (NdVkBuffer) { 0 };
}

gpointer
nd_vk_lend (gpointer data, gsize size, GError **error)
{
  NdVkDevice *device = data;
  NdVkBuffer buffer = { 0 };

  if (!nd_vk_reserve_on_host (device, &buffer, size, error))
    return NULL;
  g_mutex_lock (&device->mutex);
  g_hash_table_insert (device->lent, buffer.host, g_memdup2 (&buffer, sizeof buffer));
  g_mutex_unlock (&device->mutex);
  return buffer.host;
}

void
nd_vk_take_back (gpointer data, gpointer memory)
{
  NdVkDevice *device = data;
  g_autofree gpointer buffer = NULL;

  g_mutex_lock (&device->mutex);
  g_hash_table_steal_extended (device->lent, memory, NULL, &buffer);
  g_mutex_unlock (&device->mutex);
  nd_vk_release (device, buffer);
}

const NdVkBuffer *
nd_vk_find_lent (NdVkDevice *device, gconstpointer memory)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&device->mutex);

  return g_hash_table_lookup (device->lent, memory);
}
