/* SPDX-License-Identifier: GPL-3.0-or-later */
/* NVIDIA's driver API, loaded at run time. */

#include "gpu/nvidia/driver.h"

#include "base/i18n.h"
#include "base/platform.h"

#include <gmodule.h>

/* A driver loads the machine code of every toolkit with its own major version or an older one. */
#define CUDA_MAJOR (CUDA_VERSION / 1000)
#define OLDEST_DRIVER (CUDA_MAJOR >= 13 ? 580 : 525)

NdDriver nd_driver;

static gpointer
load (gpointer unused)
{
  GModule *module = g_module_open (nd_platform_names ()->cuda_driver, G_MODULE_BIND_LOCAL);
  gboolean complete = TRUE;
  int version = 0;

  if (!module)
    return g_strdup (_ ("no NVIDIA driver is installed"));
  g_module_make_resident (module);

#define LOOK_UP(name)                                                                              \
  complete &= g_module_symbol (module, G_STRINGIFY (name), (gpointer *) &nd_driver.name);
  ND_DRIVER_FUNCTIONS (LOOK_UP)
  complete &=
      g_module_symbol (module, "cuEventElapsedTime", (gpointer *) &nd_driver.cuEventElapsedTime);

  if (nd_driver.cuDriverGetVersion)
    nd_driver.cuDriverGetVersion (&version);
  if (!complete || version / 1000 < CUDA_MAJOR)
    return g_strdup_printf (_ ("the NVIDIA driver supports CUDA %d.%d and this build needs %d. "
                               "Install driver %d or newer."),
                            version / 1000, version % 1000 / 10, CUDA_MAJOR, OLDEST_DRIVER);

  g_autoptr (GError) error = NULL;
  const CUresult result = nd_driver.cuInit (0);
  if (result == CUDA_ERROR_NO_DEVICE)
    return g_strdup (_ ("the NVIDIA driver finds no card"));
  return nd_driver_check (result, "cuInit", &error) ? NULL : g_strdup (error->message);
}

gboolean
nd_driver_load (GError **error)
{
  static GOnce once = G_ONCE_INIT;
  const char *problem = g_once (&once, load, NULL);

  if (problem)
    g_set_error_literal (error, ND_ERROR, ND_ERROR_DEVICE, problem);
  return !problem;
}

static const char *
remedy (CUresult result)
{
  switch (result)
    {
    case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
      return _ ("The driver was updated: restart the computer.");
    case CUDA_ERROR_STUB_LIBRARY:
      return _ ("Take the CUDA toolkit's stubs folder off the library path.");
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
      return _ ("Install a newer NVIDIA driver.");
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
      return _ ("Build with this card in the option gpu_targets.");
    case CUDA_ERROR_LAUNCH_TIMEOUT:
      return _ ("Start again with a smaller tile.");
    default:
      return NULL;
    }
}

gboolean
nd_driver_check (CUresult result, const char *call, GError **error)
{
  const char *text = NULL;

  if (result == CUDA_SUCCESS)
    return TRUE;
  if (result == CUDA_ERROR_OUT_OF_MEMORY)
    {
      g_set_error (error, ND_ERROR, ND_ERROR_MEMORY,
                   _ ("the GPU's memory is full. Close other programs that use it."));
      return FALSE;
    }
  nd_driver.cuGetErrorString (result, &text);
  g_autofree char *cause = g_strdup_printf (_ ("the GPU failed in %s: %s (error %d)"), call,
                                            text ? text : "?", (int) result);
  const char *advice = remedy (result);
  g_set_error (error, ND_ERROR, ND_ERROR_DEVICE, "%s%s%s", cause, advice ? ". " : "",
               advice ? advice : "");
  return FALSE;
}
