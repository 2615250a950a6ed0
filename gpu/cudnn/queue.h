/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Where work is queued. */

#pragma once

#include "gpu/cudnn/library.h"
#include "gpu/nvidia/card.h"

typedef struct
{
  cudnnHandle_t handle; /* set to the stream */
  CUmodule kernels;
  CUstream stream;
  NdCardBuffer *workspace; /* grows as plans need it */
  gsize workspace_limit;
} NdQueue;

/* Launches a kernel of kernels.cu with `rows` rows of at least `threads` threads. */
gboolean nd_queue_launch (const NdQueue *queue, const char *name, gsize threads, int rows,
                          const void *arguments, GError **error);
/* Copies to the host, and waits for it. */
gboolean nd_queue_fetch (const NdQueue *queue, gpointer to, CUdeviceptr from, gsize size,
                         GError **error);
/* Grows a buffer and queues zeros for all of it. */
gboolean nd_queue_zeros (const NdQueue *queue, NdCardBuffer *buffer, gsize size, GError **error);
