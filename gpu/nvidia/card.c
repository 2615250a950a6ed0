/* SPDX-License-Identifier: GPL-3.0-or-later */
/* An NVIDIA card, and memory and kernels on it. */

#include "gpu/nvidia/card.h"

#include "base/i18n.h"

#include "gpu/ends-image.h"

#define OLDEST_CAPABILITY 75

int
nd_card_count (GError **error)
{
  int count = 0;

  if (nd_driver_load (error) && ND_CU (error, cuDeviceGetCount, &count) && count == 0)
    g_set_error (error, ND_ERROR, ND_ERROR_DEVICE, _ ("the NVIDIA driver finds no card"));
  return count;
}

NdSpeed
nd_card_speed (gpointer device)
{
  return ND_SPEED_FAST;
}

static gboolean
inspect (int index, NdCard *card, GError **error)
{
  const int count = nd_card_count (error);
  int major;
  int minor;

  if (count == 0)
    return FALSE;
  if (index >= count)
    {
      g_set_error (error, ND_ERROR, ND_ERROR_DEVICE,
                   _ ("there is no card %d: the NVIDIA cards are numbered 0 to %d"), index,
                   count - 1);
      return FALSE;
    }
  if (!ND_CU (error, cuDeviceGet, &card->device, index)
      || !ND_CU (error, cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                 card->device)
      || !ND_CU (error, cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
                 card->device)
      || !ND_CU (error, cuDeviceGetAttribute, &card->processors,
                 CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, card->device))
    return FALSE;
  card->capability = major * 10 + minor;
  return TRUE;
}

char *
nd_card_describe (int index, GError **error)
{
  NdCard card;
  char name[256];

  if (!inspect (index, &card, error)
      || !ND_CU (error, cuDeviceGetName, name, sizeof name, card.device))
    return NULL;
  if (card.capability >= OLDEST_CAPABILITY)
    return g_strdup (name);
  g_set_error (error, ND_ERROR, ND_ERROR_DEVICE,
               _ ("the %s is too old: compute capability %d.%d, where 7.5 (GeForce 16 or RTX 20) "
                  "is needed"),
               name, card.capability / 10, card.capability % 10);
  return NULL;
}

gpointer
nd_card_open (int index, int threads, GError **error)
{
  g_autofree NdCard *card = g_new0 (NdCard, 1);

  if (!inspect (index, card, error)
      || !ND_CU (error, cuDevicePrimaryCtxRetain, &card->context, card->device))
    return NULL;
  if (nd_card_enter (card, error) && ND_CU (error, cuModuleLoadData, &card->ends, nd_ends_image))
    return g_steal_pointer (&card);
  nd_driver.cuDevicePrimaryCtxRelease (card->device);
  return NULL;
}

void
nd_card_close (gpointer device)
{
  NdCard *card = device;

  nd_card_enter (card, NULL);
  nd_driver.cuModuleUnload (card->ends);
  nd_driver.cuDevicePrimaryCtxRelease (card->device);
  g_free (card);
}

gboolean
nd_card_enter (const NdCard *card, GError **error)
{
  return ND_CU (error, cuCtxSetCurrent, card->context);
}

gpointer
nd_card_host_alloc (gpointer device, gsize size, GError **error)
{
  gpointer memory;

  if (!nd_card_enter (device, error))
    return NULL;

  const CUresult result = nd_driver.cuMemHostAlloc (&memory, size, 0);
  if (result != CUDA_ERROR_OUT_OF_MEMORY)
    return nd_driver_check (result, "cuMemHostAlloc", error) ? memory : NULL;
  g_set_error (error, ND_ERROR, ND_ERROR_MEMORY,
               _ ("too little of the computer's memory is free for copies to the GPU. Close other "
                  "programs."));
  return NULL;
}

void
nd_card_host_free (gpointer device, gpointer memory)
{
  nd_card_enter (device, NULL);
  nd_driver.cuMemFreeHost (memory);
}

gboolean
nd_card_reserve (NdCardBuffer *buffer, gsize size, GError **error)
{
  CUdeviceptr data;

  if (buffer->size >= size)
    return TRUE;
  nd_card_release (buffer);
  if (!ND_CU (error, cuMemAlloc, &data, size))
    return FALSE;
  *buffer = (NdCardBuffer) { data, size };
  return TRUE;
}

gboolean
nd_card_upload (NdCardBuffer *buffer, const void *data, gsize size, GError **error)
{
  /* Even the synchronous copy may return before pageable data has reached the card. */
  return nd_card_reserve (buffer, size, error)
         && ND_CU (error, cuMemcpyHtoDAsync, buffer->data, data, size, NULL)
         && ND_CU (error, cuStreamSynchronize, NULL);
}

void
nd_card_release (NdCardBuffer *buffer)
{
  if (buffer->data)
    nd_driver.cuMemFree (buffer->data);
  *buffer = (NdCardBuffer) { 0 };
}

gboolean
nd_card_launch (CUfunction kernel, NdLaunch launch, CUstream stream, const void *arguments,
                GError **error)
{
  void *list[] = { (void *) arguments };

  return ND_CU (error, cuLaunchKernel, kernel, launch.x, launch.y, launch.z, launch.threads, 1, 1,
                launch.shared, stream, list, NULL);
}
