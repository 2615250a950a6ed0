/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The engines that exist, and their names. */

#pragma once

#include "net/backend.h"

/* In the order that "auto" tries them. */
typedef enum
{
  ND_BACKEND_CUDA,
  ND_BACKEND_CUDNN,
  ND_BACKEND_CPU,
} NdBackendKind;

const char *nd_backend_name (NdBackendKind kind);
/* Reads "cpu", "cuda" or "cudnn:1". */
gboolean nd_backend_parse (const char *device, NdBackendKind *kind, int *index, GError **error);
/* The other way round. */
char *nd_backend_format (NdBackendKind kind, int index);
/* Loads the engine's module if it has one. Modules stay loaded. */
const NdBackend *nd_backend_get (NdBackendKind kind, GError **error);
