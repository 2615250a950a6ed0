/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Shaders, specialised and compiled once, with the driver's cache of them on disk. */

#include "gpu/vulkan/pipelines.h"

#include "gpu/vulkan/store.h"

#define CACHE_NAME "pipelines"

gboolean
nd_vk_pipelines_init (NdVkDevice *device, GError **error)
{
  g_autoptr (GBytes) stored = nd_vk_store_read (&device->adapter, CACHE_NAME);
  VkPipelineCacheCreateInfo info = { VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO };

  if (stored)
    info.pInitialData = g_bytes_get_data (stored, &info.initialDataSize);
  device->cached = info.initialDataSize;
  device->pipelines =
      g_hash_table_new_full (g_bytes_hash, g_bytes_equal, (GDestroyNotify) g_bytes_unref, g_free);
  return ND_VK (error, CreatePipelineCache, device->handle, &info, NULL, &device->cache);
}

static void
destroy_pipeline (gpointer recipe, gpointer pipeline, gpointer device)
{
  nd_vk.DestroyPipeline (((NdVkDevice *) device)->handle, *(VkPipeline *) pipeline, NULL);
}

void
nd_vk_pipelines_clear (NdVkDevice *device)
{
  if (!device->pipelines)
    return;
  g_hash_table_foreach (device->pipelines, destroy_pipeline, device);
  g_hash_table_unref (device->pipelines);
  nd_vk.DestroyPipelineCache (device->handle, device->cache, NULL);
}

void
nd_vk_pipelines_save (NdVkDevice *device)
{
  gsize size;

  if (nd_vk.GetPipelineCacheData (device->handle, device->cache, &size, NULL) != VK_SUCCESS
      || size <= device->cached)
    return;

  g_autofree void *data = g_malloc (size);
  if (nd_vk.GetPipelineCacheData (device->handle, device->cache, &size, data) == VK_SUCCESS)
    nd_vk_store_write (&device->adapter, CACHE_NAME, data, size);
  device->cached = size;
}

static gboolean
create_pipeline (const NdVkDevice *device, const NdVkRecipe *recipe, VkPipeline *pipeline,
                 GError **error)
{
  const VkShaderModuleCreateInfo code = { VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                          .codeSize = recipe->size, .pCode = recipe->code };
  VkSpecializationMapEntry entries[ND_VK_MOST_CONSTANTS];
  VkShaderModule shader;

  if (!ND_VK (error, CreateShaderModule, device->handle, &code, NULL, &shader))
    return FALSE;
  for (guint32 i = 0; i < ND_VK_MOST_CONSTANTS; i++)
    entries[i] = (VkSpecializationMapEntry) { i, i * sizeof (gint32), sizeof (gint32) };

  const VkSpecializationInfo constants = { ND_VK_MOST_CONSTANTS, entries, sizeof recipe->constants,
                                           recipe->constants };
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroup = {
    VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, NULL,
    recipe->subgroup
  };
  const VkComputePipelineCreateInfo info = {
    VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
    .stage = { VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
               recipe->subgroup ? &subgroup : NULL,
               recipe->subgroup ? VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT : 0,
               VK_SHADER_STAGE_COMPUTE_BIT, shader, "main", &constants },
    .layout = device->layout,
  };
  const gboolean created = ND_VK (error, CreateComputePipelines, device->handle, device->cache, 1,
                                  &info, NULL, pipeline);
  nd_vk.DestroyShaderModule (device->handle, shader, NULL);
  return created;
}

gboolean
nd_vk_compile (NdVkDevice *device, const NdVkRecipe *recipe, VkPipeline *pipeline, GError **error)
{
  g_autoptr (GBytes) key = g_bytes_new (recipe, sizeof *recipe);
  VkPipeline created = VK_NULL_HANDLE;

  g_mutex_lock (&device->mutex);
  const gboolean known = g_hash_table_contains (device->pipelines, key);
  g_mutex_unlock (&device->mutex);
  if (!known && !create_pipeline (device, recipe, &created, error))
    return FALSE;

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&device->mutex);
  if (g_hash_table_contains (device->pipelines, key))
    nd_vk.DestroyPipeline (device->handle, created, NULL);
  else
    g_hash_table_insert (device->pipelines, g_bytes_ref (key),
                         g_memdup2 (&created, sizeof (VkPipeline)));
  *pipeline = *(VkPipeline *) g_hash_table_lookup (device->pipelines, key);
  return TRUE;
}
