/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Short digests, by which a result is known to be up to date. */

#include "develop/digest.h"

#include <gio/gio.h>
#include <string.h>

char *
nd_digest (const void *data, gssize size)
{
  g_autofree char *whole =
      g_compute_checksum_for_data (G_CHECKSUM_MD5, data, size < 0 ? strlen (data) : (gsize) size);

  return g_strndup (whole, ND_DIGEST_LENGTH);
}

char *
nd_file_state (const char *path)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFileInfo) info =
      g_file_query_info (file, "standard::size,etag::value", G_FILE_QUERY_INFO_NONE, NULL, NULL);

  if (!info)
    return NULL;

  g_autofree char *text = g_strdup_printf ("%lld %s", (long long) g_file_info_get_size (info),
                                           g_file_info_get_etag (info));
  return nd_digest (text, -1);
}
