/* SPDX-License-Identifier: GPL-3.0-or-later */
/* An open device, with the one network that is ready on it and that network's lanes. */

#pragma once

#include "net/backend.h"

typedef enum
{
  ND_BUFFER_SAMPLES,
  ND_BUFFER_GUIDE,
  ND_BUFFER_PIXELS,
  ND_N_BUFFERS,
} NdBufferKind;

typedef struct
{
  gpointer lane; /* the backend's */
  gpointer buffers[ND_N_BUFFERS];
  gsize sizes[ND_N_BUFFERS];
} NdLane;

typedef struct
{
  const NdBackend *backend;
  gpointer device;
  int threads;
  const NdModel *model;
  gpointer network;
  GArray *lanes; /* of NdLane; they stay between renders */
} NdDevice;

NdDevice *nd_device_open (const NdBackend *backend, int index, int threads, GError **error);
void nd_device_close (NdDevice *device);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdDevice, nd_device_close)

/* Makes the model ready, unless it already is. */
gboolean nd_device_prepare (NdDevice *device, const NdModel *model, GError **error);
void nd_device_drop_network (NdDevice *device);
/* Makes sure of at least `count` lanes. */
gboolean nd_device_add_lanes (NdDevice *device, int count, GError **error);
void nd_device_drop_lanes (NdDevice *device);
/* A lane's host memory of at least `size` bytes. Its contents are not kept. */
gpointer nd_device_buffer (const NdDevice *device, NdLane *lane, NdBufferKind kind, gsize size,
                           GError **error);
