/* SPDX-License-Identifier: GPL-3.0-or-later */
/* NVIDIA's driver API, loaded at run time so that nothing links against it. */

#pragma once

#include "neural-demosaic.h"

#include <cuda.h>

/* cuda.h renames some of these to their current versions, and the fields follow. */
#define ND_DRIVER_FUNCTIONS(X)                                                                     \
  X (cuInit)                                                                                       \
  X (cuDriverGetVersion)                                                                           \
  X (cuGetErrorString)                                                                             \
  X (cuDeviceGetCount)                                                                             \
  X (cuDeviceGet)                                                                                  \
  X (cuDeviceGetName)                                                                              \
  X (cuDeviceGetAttribute)                                                                         \
  X (cuDevicePrimaryCtxRetain)                                                                     \
  X (cuDevicePrimaryCtxRelease)                                                                    \
  X (cuCtxSetCurrent)                                                                              \
  X (cuCtxSynchronize)                                                                             \
  X (cuModuleLoadData)                                                                             \
  X (cuModuleUnload)                                                                               \
  X (cuModuleGetFunction)                                                                          \
  X (cuFuncSetAttribute)                                                                           \
  X (cuLaunchKernel)                                                                               \
  X (cuTensorMapEncodeTiled)                                                                       \
  X (cuMemGetInfo)                                                                                 \
  X (cuMemAlloc)                                                                                   \
  X (cuMemFree)                                                                                    \
  X (cuMemHostAlloc)                                                                               \
  X (cuMemFreeHost)                                                                                \
  X (cuMemcpyHtoDAsync)                                                                            \
  X (cuMemcpyDtoHAsync)                                                                            \
  X (cuMemcpyDtoDAsync)                                                                            \
  X (cuMemcpy2DAsync)                                                                              \
  X (cuMemsetD8Async)                                                                              \
  X (cuStreamCreate)                                                                               \
  X (cuStreamDestroy)                                                                              \
  X (cuStreamSynchronize)                                                                          \
  X (cuStreamWaitEvent)                                                                            \
  X (cuEventCreate)                                                                                \
  X (cuEventDestroy)                                                                               \
  X (cuEventRecord)                                                                                \
  X (cuEventSynchronize)

typedef struct
{
#define ND_DECLARE(name) __typeof__ (name) *(name);
  ND_DRIVER_FUNCTIONS (ND_DECLARE)
#undef ND_DECLARE
  /* By its first name: drivers before 570 lack the second version, which cuda.h asks for. */
  __typeof__ (cuEventElapsedTime) *cuEventElapsedTime;
} NdDriver;

/* Valid once nd_driver_load () has succeeded. */
extern NdDriver nd_driver;

gboolean nd_driver_load (GError **error);

/* A failure becomes ND_ERROR_MEMORY or ND_ERROR_DEVICE, and names the call. */
gboolean nd_driver_check (CUresult result, const char *call, GError **error);
#define ND_CU(error, function, ...)                                                                \
  nd_driver_check (nd_driver.function (__VA_ARGS__), #function, error)
