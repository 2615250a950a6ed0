/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Allocations that may fail. */

#include "base/memory.h"

#include "base/i18n.h"
#include "neural-demosaic.h"

#include <string.h>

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
  void *memory = g_try_malloc (size);

  if (!memory)
    nd_set_no_memory (error, size);
  return memory;
}

GBytes *
nd_try_copy (const void *data, gsize size)
{
  void *copy = g_try_malloc (size);

  return copy ? g_bytes_new_take (memcpy (copy, data, size), size) : NULL;
}
