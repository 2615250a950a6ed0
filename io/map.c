/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A file's content, mapped into memory. */

#include "io/map.h"

#include "base/i18n.h"
#include "base/platform.h"
#include "neural-demosaic.h"

#include <errno.h>

static GBytes *
map (const char *path, gboolean writable, GError **error)
{
  const int fd = nd_platform_open_to_read (path);
  if (fd < 0)
    {
      g_set_error (error, ND_ERROR, ND_ERROR_INPUT, _ ("cannot open the file: %s"),
                   g_strerror (errno));
      return NULL;
    }

  const gboolean regular = g_file_test (path, G_FILE_TEST_IS_REGULAR);
  g_autoptr (GError) problem = NULL;
  g_autoptr (GMappedFile) file =
      regular ? g_mapped_file_new_from_fd (fd, writable, &problem) : NULL;
  nd_platform_close (fd);

  if (file)
    return g_mapped_file_get_bytes (file);
  if (regular)
    g_set_error (error, ND_ERROR, ND_ERROR_INPUT, _ ("cannot open the file: %s"), problem->message);
  else
    g_set_error_literal (error, ND_ERROR, ND_ERROR_INPUT,
                         _ ("this is a folder, pipe or device, not a file"));
  return NULL;
}

GBytes *
nd_map_file (const char *path, GError **error)
{
  return map (path, FALSE, error);
}

GBytes *
nd_map_file_copy (const char *path, GError **error)
{
  return map (path, TRUE, error);
}
