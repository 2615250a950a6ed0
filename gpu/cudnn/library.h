/* SPDX-License-Identifier: GPL-3.0-or-later */
/* cuDNN, loaded at run time, and its status codes as errors. */

#pragma once

#include "neural-demosaic.h"

#include <cudnn_graph.h>

#define ND_CUDNN_FUNCTIONS(X)                                                                      \
  X (cudnnBackendCreateDescriptor)                                                                 \
  X (cudnnBackendDestroyDescriptor)                                                                \
  X (cudnnBackendExecute)                                                                          \
  X (cudnnBackendFinalize)                                                                         \
  X (cudnnBackendGetAttribute)                                                                     \
  X (cudnnBackendSetAttribute)                                                                     \
  X (cudnnCreate)                                                                                  \
  X (cudnnDestroy)                                                                                 \
  X (cudnnGetErrorString)                                                                          \
  X (cudnnSetStream)

typedef struct
{
#define ND_CUDNN_FIELD(name) __typeof__ (name) *(name);
  ND_CUDNN_FUNCTIONS (ND_CUDNN_FIELD)
#undef ND_CUDNN_FIELD
} NdCudnnLibrary;

/* Filled once nd_cudnn_load () has succeeded. */
extern NdCudnnLibrary nd_cudnn;

gboolean nd_cudnn_load (GError **error);

/* Whether `status` is success. If not, the error names `call` and has the code ND_ERROR_MEMORY,
 * ND_ERROR_UNSUPPORTED or ND_ERROR_DEVICE. */
gboolean nd_cudnn_check (cudnnStatus_t status, const char *call, GError **error);

#define ND_CUDNN_CALL(error, name, ...) nd_cudnn_check (nd_cudnn.name (__VA_ARGS__), #name, error)
