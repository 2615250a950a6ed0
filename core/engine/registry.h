/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The engines that exist, and their names. */

#pragma once

#include "net/backend.h"

typedef struct
{
  const char *name;                    /* its module is libnd-NAME */
  const NdBackend *(*built_in) (void); /* for the CPU's, which has no module and one device */
  const char *built_with;              /* what a build needs to have the module */
  gboolean trains;                     /* the module has an NdTrainer too */
  gboolean any_make;                   /* it serves cards that the engines before it do not know */
} NdEngineKind;

/* In the order that "auto" tries them. The last is built in, and one without a name follows it. */
extern const NdEngineKind nd_engine_kinds[];

/* Reads "cpu", "cuda" or "cudnn:1". */
const NdEngineKind *nd_backend_parse (const char *device, int *index, GError **error);
/* The other way round. */
char *nd_backend_format (const NdEngineKind *kind, int index);
/* Loads the engine's module if it has one. Modules stay loaded. */
const NdBackend *nd_backend_get (const NdEngineKind *kind, GError **error);

static inline gboolean
nd_backend_is_software (const NdBackend *backend, int index)
{
  return backend->is_software && backend->is_software (index);
}
