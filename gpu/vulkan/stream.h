/* SPDX-License-Identifier: GPL-3.0-or-later */
/* One thread's commands for a queue. They run one after another, and each sees all before it. */

#pragma once

#include "gpu/vulkan/memory.h"

/* It starts as zeros, and may be cleared after a failure. */
typedef struct
{
  NdVkDevice *device;
  NdVkQueue *queue;
  VkCommandPool pool;
  VkCommandBuffer commands;
  VkFence fence;
  VkDescriptorPool descriptors;
  VkDescriptorSet set;
} NdVkStream;

gboolean nd_vk_stream_init (NdVkStream *stream, NdVkDevice *device, NdVkQueue *queue,
                            GError **error);
void nd_vk_stream_clear (NdVkStream *stream);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (NdVkStream, nd_vk_stream_clear)

/* Gives the shaders a buffer, while the stream is idle. */
void nd_vk_bind (NdVkStream *stream, NdVkBinding binding, const NdVkBuffer *buffer);

gboolean nd_vk_begin (NdVkStream *stream, GError **error);
void nd_vk_dispatch (NdVkStream *stream, VkPipeline pipeline, const void *arguments, gsize size,
                     int x, int y, int z);
void nd_vk_update (NdVkStream *stream, const NdVkBuffer *buffer, const void *data, gsize size);
gboolean nd_vk_submit (NdVkStream *stream, GError **error);
/* It must follow each submission that succeeded. */
gboolean nd_vk_wait (NdVkStream *stream, GError **error);

/* Whole submissions, waited for. They go by way of `staging` unless the host's memory is lent. */
gboolean nd_vk_upload (NdVkStream *stream, NdVkBuffer *staging, const void *data, gsize size,
                       const NdVkBuffer *to, gsize offset, GError **error);
gboolean nd_vk_download (NdVkStream *stream, NdVkBuffer *staging, const NdVkBuffer *from,
                         gsize offset, void *data, gsize size, GError **error);
