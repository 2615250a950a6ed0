/* SPDX-License-Identifier: GPL-3.0-or-later */
/* An open device, with its network and its lanes. */

#include "core/engine/device.h"

#include "base/memory.h"

NdDevice *
nd_device_open (const NdBackend *backend, int index, int threads, GError **error)
{
  gpointer handle = backend->open (index, threads, error);

  if (!handle)
    return NULL;

  NdDevice *device = g_new0 (NdDevice, 1);
  device->backend = backend;
  device->device = handle;
  device->threads = threads;
  device->lanes = g_array_new (FALSE, FALSE, sizeof (NdLane));
  return device;
}

void
nd_device_drop_network (NdDevice *device)
{
  nd_device_drop_lanes (device);
  if (device->network)
    device->backend->network_free (g_steal_pointer (&device->network));
  device->model = NULL;
}

void
nd_device_close (NdDevice *device)
{
  nd_device_drop_network (device);
  device->backend->close (device->device);
  g_array_unref (device->lanes);
  g_free (device);
}

gboolean
nd_device_prepare (NdDevice *device, const NdModel *model, GError **error)
{
  if (device->model == model)
    return TRUE;

  nd_device_drop_network (device);
  device->network = device->backend->network_new (device->device, model, error);
  if (device->network)
    device->model = model;
  return device->network != NULL;
}

gboolean
nd_device_add_lanes (NdDevice *device, int count, GError **error)
{
  while ((int) device->lanes->len < count)
    {
      const NdLane lane = { .lane = device->backend->lane_new (device->network, error) };
      if (!lane.lane)
        return FALSE;
      g_array_append_val (device->lanes, lane);
    }
  return TRUE;
}

static void
free_buffer (const NdDevice *device, NdLane *lane, NdBufferKind kind)
{
  gpointer buffer = g_steal_pointer (&lane->buffers[kind]);

  lane->sizes[kind] = 0;
  if (buffer && device->backend->host_free)
    device->backend->host_free (device->device, buffer);
  else
    g_free (buffer);
}

void
nd_device_drop_lanes (NdDevice *device)
{
  for (guint i = 0; i < device->lanes->len; i++)
    {
      NdLane *lane = &g_array_index (device->lanes, NdLane, i);
      device->backend->lane_free (lane->lane);
      for (NdBufferKind kind = 0; kind < ND_N_BUFFERS; kind++)
        free_buffer (device, lane, kind);
    }
  g_array_set_size (device->lanes, 0);
}

gpointer
nd_device_buffer (const NdDevice *device, NdLane *lane, NdBufferKind kind, gsize size,
                  GError **error)
{
  if (lane->sizes[kind] < size)
    {
      free_buffer (device, lane, kind);
      lane->buffers[kind] = device->backend->host_alloc
                                ? device->backend->host_alloc (device->device, size, error)
                                : nd_try_alloc (size, error);
      if (lane->buffers[kind])
        lane->sizes[kind] = size;
    }
  return lane->buffers[kind];
}
