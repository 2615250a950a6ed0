/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The system's Vulkan loader, and its errors. */

#include "gpu/vulkan/loader.h"

#include "base/i18n.h"
#include "base/platform.h"

#include <gmodule.h>

NdVulkan nd_vk;

gboolean
nd_vk_check (VkResult result, const char *call, GError **error)
{
  switch (result)
    {
    case VK_SUCCESS:
    case VK_INCOMPLETE:
      return TRUE;
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    case VK_ERROR_OUT_OF_HOST_MEMORY:
      g_set_error (error, ND_ERROR, ND_ERROR_MEMORY,
                   _ ("too little memory is free for the GPU. Close other programs."));
      return FALSE;
    case VK_ERROR_DEVICE_LOST:
      g_set_error (error, ND_ERROR, ND_ERROR_DEVICE,
                   _ ("the Vulkan device was reset or has stopped answering"));
      return FALSE;
    case VK_ERROR_INCOMPATIBLE_DRIVER:
      g_set_error (error, ND_ERROR, ND_ERROR_DEVICE, _ ("no Vulkan driver is installed"));
      return FALSE;
    default:
      g_set_error (error, ND_ERROR, ND_ERROR_DEVICE,
                   _ ("the Vulkan driver failed in %s, with error %d"), call, result);
      return FALSE;
    }
}

gboolean
nd_vk_load (GError **error)
{
  GModule *loader =
      g_module_open (nd_platform_names ()->vulkan_loader, G_MODULE_BIND_LOCAL | G_MODULE_BIND_LAZY);
  PFN_vkGetInstanceProcAddr find;

  if (!loader || !g_module_symbol (loader, "vkGetInstanceProcAddr", (gpointer *) &find))
    {
      g_set_error (error, ND_ERROR, ND_ERROR_DEVICE, _ ("Vulkan is not installed: %s is missing"),
                   nd_platform_names ()->vulkan_loader);
      return FALSE;
    }
  g_module_make_resident (loader);

  const VkApplicationInfo application = { VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                          .pApplicationName = "neural-demosaic",
                                          .apiVersion = VK_API_VERSION_1_3 };
  const VkInstanceCreateInfo info = { VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                      .pApplicationInfo = &application };
  const PFN_vkCreateInstance create = (PFN_vkCreateInstance) find (NULL, "vkCreateInstance");
  if (!nd_vk_check (create (&info, NULL, &nd_vk.instance), "vkCreateInstance", error))
    return FALSE;

#define X(name) nd_vk.name = (PFN_vk##name) find (nd_vk.instance, "vk" #name);
  ND_VK_FUNCTIONS (X)
  X (GetPhysicalDeviceCooperativeMatrixPropertiesKHR)
#undef X
  return TRUE;
}
