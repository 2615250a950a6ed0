/* SPDX-License-Identifier: GPL-3.0-or-later */
/* One thread's commands for a queue. */

#include "gpu/vulkan/stream.h"

#define ANY_ACCESS (VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT)
#define ANY_STAGE VK_PIPELINE_STAGE_ALL_COMMANDS_BIT
#define SHADERS VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT

static gboolean
create_set (NdVkStream *stream, GError **error)
{
  const VkDescriptorPoolSize sizes[] = { { VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, ND_VK_PASS },
                                         { VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1 } };
  const VkDescriptorPoolCreateInfo pool = { VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                            .maxSets = 1, .poolSizeCount = G_N_ELEMENTS (sizes),
                                            .pPoolSizes = sizes };
  const NdVkDevice *device = stream->device;

  if (!ND_VK (error, CreateDescriptorPool, device->handle, &pool, NULL, &stream->descriptors))
    return FALSE;

  const VkDescriptorSetAllocateInfo set = { VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                            stream->descriptors, 1, &device->bindings };
  return ND_VK (error, AllocateDescriptorSets, device->handle, &set, &stream->set);
}

gboolean
nd_vk_stream_init (NdVkStream *stream, NdVkDevice *device, NdVkQueue *queue, GError **error)
{
  const VkCommandPoolCreateInfo pool = { VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                         VK_COMMAND_POOL_CREATE_TRANSIENT_BIT, queue->family };
  const VkFenceCreateInfo fence = { VK_STRUCTURE_TYPE_FENCE_CREATE_INFO };

  stream->device = device;
  stream->queue = queue;
  if (!ND_VK (error, CreateCommandPool, device->handle, &pool, NULL, &stream->pool))
    return FALSE;

  const VkCommandBufferAllocateInfo commands = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                 NULL, stream->pool,
                                                 VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1 };
  return ND_VK (error, AllocateCommandBuffers, device->handle, &commands, &stream->commands)
         && ND_VK (error, CreateFence, device->handle, &fence, NULL, &stream->fence)
         && create_set (stream, error);
}

void
nd_vk_stream_clear (NdVkStream *stream)
{
  if (!stream->device)
    return;
  nd_vk.DestroyDescriptorPool (stream->device->handle, stream->descriptors, NULL);
  nd_vk.DestroyFence (stream->device->handle, stream->fence, NULL);
  nd_vk.DestroyCommandPool (stream->device->handle, stream->pool, NULL);
}

void
nd_vk_bind (NdVkStream *stream, NdVkBinding binding, const NdVkBuffer *buffer)
{
  const VkDescriptorBufferInfo whole = { buffer->handle, 0, VK_WHOLE_SIZE };
  const VkWriteDescriptorSet write = { VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                       .dstSet = stream->set,
                                       .dstBinding = binding,
                                       .descriptorCount = 1,
                                       .descriptorType = nd_vk_binding_type (binding),
                                       .pBufferInfo = &whole };

  nd_vk.UpdateDescriptorSets (stream->device->handle, 1, &write, 0, NULL);
}

static void
add_barrier (const NdVkStream *stream, VkPipelineStageFlags before, VkPipelineStageFlags after,
             VkAccessFlags access)
{
  const VkMemoryBarrier barrier = { VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL,
                                    VK_ACCESS_MEMORY_WRITE_BIT, access };

  nd_vk.CmdPipelineBarrier (stream->commands, before, after, 0, 1, &barrier, 0, NULL, 0, NULL);
}

gboolean
nd_vk_begin (NdVkStream *stream, GError **error)
{
  const VkCommandBufferBeginInfo info = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL,
                                          VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT };

  if (!ND_VK (error, ResetCommandPool, stream->device->handle, stream->pool, 0)
      || !ND_VK (error, BeginCommandBuffer, stream->commands, &info))
    return FALSE;
  add_barrier (stream, ANY_STAGE, ANY_STAGE, ANY_ACCESS);
  return TRUE;
}

void
nd_vk_dispatch (NdVkStream *stream, VkPipeline pipeline, const void *arguments, gsize size, int x,
                int y, int z)
{
  VkPipelineLayout layout = stream->device->layout;

  nd_vk.CmdBindPipeline (stream->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  nd_vk.CmdBindDescriptorSets (stream->commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1,
                               &stream->set, 0, NULL);
  nd_vk.CmdPushConstants (stream->commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, size,
                          arguments);
  nd_vk.CmdDispatch (stream->commands, x, y, z);
  add_barrier (stream, SHADERS, SHADERS, VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT);
}

void
nd_vk_update (NdVkStream *stream, const NdVkBuffer *buffer, const void *data, gsize size)
{
  add_barrier (stream, ANY_STAGE, ANY_STAGE, ANY_ACCESS);
  nd_vk.CmdUpdateBuffer (stream->commands, buffer->handle, 0, size, data);
  add_barrier (stream, ANY_STAGE, ANY_STAGE, ANY_ACCESS);
}

gboolean
nd_vk_submit (NdVkStream *stream, GError **error)
{
  const VkSubmitInfo info = { VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                              .pCommandBuffers = &stream->commands };

  add_barrier (stream, ANY_STAGE, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
  if (!ND_VK (error, EndCommandBuffer, stream->commands)
      || !ND_VK (error, ResetFences, stream->device->handle, 1, &stream->fence))
    return FALSE;

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&stream->queue->mutex);
  return ND_VK (error, QueueSubmit, stream->queue->handle, 1, &info, stream->fence);
}

gboolean
nd_vk_wait (NdVkStream *stream, GError **error)
{
  return ND_VK (error, WaitForFences, stream->device->handle, 1, &stream->fence, TRUE, G_MAXUINT64);
}

static gboolean
copy (NdVkStream *stream, const NdVkBuffer *from, const NdVkBuffer *to, VkBufferCopy part,
      GError **error)
{
  if (!nd_vk_begin (stream, error))
    return FALSE;
  nd_vk.CmdCopyBuffer (stream->commands, from->handle, to->handle, 1, &part);
  return nd_vk_submit (stream, error) && nd_vk_wait (stream, error);
}

gboolean
nd_vk_upload (NdVkStream *stream, NdVkBuffer *staging, const void *data, gsize size,
              const NdVkBuffer *to, gsize offset, GError **error)
{
  const NdVkBuffer *lent = nd_vk_find_lent (stream->device, data);

  if (!lent && !nd_vk_reserve_on_host (stream->device, staging, size, error))
    return FALSE;
  if (!lent)
    memcpy (staging->host, data, size);
  return copy (stream, lent ? lent : staging, to, (VkBufferCopy) { 0, offset, size }, error);
}

gboolean
nd_vk_download (NdVkStream *stream, NdVkBuffer *staging, const NdVkBuffer *from, gsize offset,
                void *data, gsize size, GError **error)
{
  const NdVkBuffer *lent = nd_vk_find_lent (stream->device, data);

  if ((!lent && !nd_vk_reserve_on_host (stream->device, staging, size, error))
      || !copy (stream, from, lent ? lent : staging, (VkBufferCopy) { offset, 0, size }, error))
    return FALSE;
  if (!lent)
    memcpy (data, staging->host, size);
  return TRUE;
}
