/* SPDX-License-Identifier: GPL-3.0-or-later */
/* An NVIDIA card, and memory and kernels on it. */

#pragma once

#include "gpu/nvidia/driver.h"
#include "net/backend.h"

typedef struct
{
  CUdevice device;
  CUcontext context; /* the primary one, which cuDNN uses too */
  int capability;    /* 86 for compute capability 8.6 */
  int processors;
  CUmodule ends; /* the kernels of ends.cu */
} NdCard;

/* These seven fit NdBackend, and their device is an NdCard. */
int nd_card_count (GError **error);
NdSpeed nd_card_speed (gpointer device);
char *nd_card_describe (int index, GError **error);
gpointer nd_card_open (int index, int threads, GError **error);
void nd_card_close (gpointer device);
gpointer nd_card_host_alloc (gpointer device, gsize size, GError **error);
void nd_card_host_free (gpointer device, gpointer memory);

/* Makes the card the calling thread's. Every other backend function starts with it. */
gboolean nd_card_enter (const NdCard *card, GError **error);

typedef struct
{
  CUdeviceptr data;
  gsize size;
} NdCardBuffer;

/* Grows a buffer, which starts as zeros, to at least `size` bytes. Its contents are not kept. */
gboolean nd_card_reserve (NdCardBuffer *buffer, gsize size, GError **error);
/* Reserves and fills it, and returns when every stream can read the data. */
gboolean nd_card_upload (NdCardBuffer *buffer, const void *data, gsize size, GError **error);
void nd_card_release (NdCardBuffer *buffer);

typedef struct
{
  guint x, y, z; /* blocks */
  guint threads;
  guint shared; /* bytes */
} NdLaunch;

/* Each of our kernels takes one struct. */
gboolean nd_card_launch (CUfunction kernel, NdLaunch launch, CUstream stream, const void *arguments,
                         GError **error);
