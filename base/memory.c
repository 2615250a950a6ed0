/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Allocations that may fail. */

#include "base/memory.h"

#include "base/i18n.h"
#include "base/platform.h"
#include "neural-demosaic.h"

#define LARGE_PAGE ((gsize) 2 << 20)

void
nd_set_no_memory (GError **error, gsize size)
{
  g_autofree char *amount = g_format_size (size);

  g_set_error (error, ND_ERROR, ND_ERROR_MEMORY,
               _ ("there is no room for another %s in memory. Close other programs."), amount);
}

void *
nd_try_alloc (gsize size, GError **error)
{
  guint8 *memory = g_try_malloc (size);
  const gsize skip = -(guintptr) memory % LARGE_PAGE;

  if (!memory)
    nd_set_no_memory (error, size);
  else if (size >= 2 * LARGE_PAGE)
    nd_platform_prefer_large_pages (memory + skip, (size - skip) / LARGE_PAGE * LARGE_PAGE);
  return memory;
}
