/* SPDX-License-Identifier: GPL-3.0-or-later */
/* cuDNN, loaded at run time, and its status codes as errors. */

#include "gpu/cudnn/library.h"

#include "base/i18n.h"
#include "base/platform.h"

#include <gmodule.h>

NdCudnnLibrary nd_cudnn;

/* Returns the GError, or NULL. cuDNN stays loaded, since it has exit handlers. */
static gpointer
load (gpointer unused)
{
  GModule *module =
      g_module_open (nd_platform_names ()->cudnn, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
  gboolean found = module != NULL;

#define RESOLVE(name) found = found && g_module_symbol (module, #name, (gpointer *) &nd_cudnn.name);
  ND_CUDNN_FUNCTIONS (RESOLVE)
#undef RESOLVE

  if (found)
    return NULL;
  g_debug ("%s", g_module_error ());
  return g_error_new (ND_ERROR, ND_ERROR_DEVICE,
                      _ ("%s cannot be loaded. Install cuDNN 9, or add its folder to "
                         "LD_LIBRARY_PATH."),
                      nd_platform_names ()->cudnn);
}

gboolean
nd_cudnn_load (GError **error)
{
  static GOnce once = G_ONCE_INIT;
  const GError *failure = g_once (&once, load, NULL);

  if (failure)
    g_propagate_error (error, g_error_copy (failure));
  return !failure;
}

static NdError
code_of (cudnnStatus_t status)
{
  if (status == CUDNN_STATUS_INTERNAL_ERROR_HOST_ALLOCATION_FAILED
      || status == CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED)
    return ND_ERROR_MEMORY;
  return CUDNN_STATUS_CATEGORY (status) == CUDNN_STATUS_NOT_SUPPORTED ? ND_ERROR_UNSUPPORTED
                                                                      : ND_ERROR_DEVICE;
}

gboolean
nd_cudnn_check (cudnnStatus_t status, const char *call, GError **error)
{
  if (status == CUDNN_STATUS_SUCCESS)
    return TRUE;
  g_set_error (error, ND_ERROR, code_of (status), _ ("%s failed with %s"), call,
               nd_cudnn.cudnnGetErrorString (status));
  return FALSE;
}
