/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Where work is queued. */

#include "gpu/cudnn/queue.h"

#include "gpu/cudnn/batch.h"

gboolean
nd_queue_launch (const NdQueue *queue, const char *name, gsize threads, int rows,
                 const void *arguments, GError **error)
{
  const NdLaunch launch = { (threads + ND_KERNEL_THREADS - 1) / ND_KERNEL_THREADS, rows, 1,
                            ND_KERNEL_THREADS, 0 };
  CUfunction kernel;

  return ND_CU (error, cuModuleGetFunction, &kernel, queue->kernels, name)
         && nd_card_launch (kernel, launch, queue->stream, arguments, error);
}

gboolean
nd_queue_fetch (const NdQueue *queue, gpointer to, CUdeviceptr from, gsize size, GError **error)
{
  return ND_CU (error, cuMemcpyDtoHAsync, to, from, size, queue->stream)
         && ND_CU (error, cuStreamSynchronize, queue->stream);
}

gboolean
nd_queue_zeros (const NdQueue *queue, NdCardBuffer *buffer, gsize size, GError **error)
{
  return nd_card_reserve (buffer, size, error)
         && ND_CU (error, cuMemsetD8Async, buffer->data, 0, buffer->size, queue->stream);
}
