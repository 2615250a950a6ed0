/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What is kept on disk about a device and its driver.
 *
 * A file starts with the digest of the rest, since drivers trust a pipeline cache blindly.
 */

#include "config.h"

#include "gpu/vulkan/store.h"

#define DIGEST_SIZE 32 /* MD5, in hexadecimal */

static char *
store_path (const NdVkAdapter *adapter, const char *name)
{
  const VkPhysicalDeviceProperties *p = &adapter->properties;
  g_autofree char *uuid =
      g_compute_checksum_for_data (G_CHECKSUM_MD5, p->pipelineCacheUUID, VK_UUID_SIZE);
  g_autofree char *file =
      g_strdup_printf ("%s-%04x-%04x-%x-%.8s-%d.%s", ND_VERSION, p->vendorID, p->deviceID,
                       p->driverVersion, uuid, adapter->path, name);

  return g_build_filename (g_get_user_cache_dir (), "neural-demosaic", "vulkan", file, NULL);
}

GBytes *
nd_vk_store_read (const NdVkAdapter *adapter, const char *name)
{
  g_autofree char *path = store_path (adapter, name);
  g_autofree char *contents = NULL;
  gsize size;

  if (!g_file_get_contents (path, &contents, &size, NULL) || size <= DIGEST_SIZE)
    return NULL;

  g_autoptr (GBytes) data = g_bytes_new (contents + DIGEST_SIZE, size - DIGEST_SIZE);
  g_autofree char *digest = g_compute_checksum_for_bytes (G_CHECKSUM_MD5, data);
  return memcmp (digest, contents, DIGEST_SIZE) == 0 ? g_steal_pointer (&data) : NULL;
}

void
nd_vk_store_write (const NdVkAdapter *adapter, const char *name, const void *data, gsize size)
{
  g_autofree char *path = store_path (adapter, name);
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *digest = g_compute_checksum_for_data (G_CHECKSUM_MD5, data, size);
  g_autoptr (GString) contents = g_string_append_len (g_string_new (digest), data, (gssize) size);

  g_mkdir_with_parents (folder, 0700);
  g_file_set_contents_full (path, contents->str, (gssize) contents->len,
                            G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
}
