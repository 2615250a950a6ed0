/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Memory in large pages. */

#include "cpu/memory.h"

#include "base/i18n.h"
#include "base/platform.h"
#include "neural-demosaic.h"

float *
nd_floats_new (gsize count)
{
  const gsize size = (count * sizeof (float) + ND_LARGE_PAGE - 1) / ND_LARGE_PAGE * ND_LARGE_PAGE;
  guint8 *block = g_try_malloc0 (size + ND_LARGE_PAGE);
  if (!block)
    return NULL;

  gpointer *start = (gpointer *) (block + ND_LARGE_PAGE - (guintptr) block % ND_LARGE_PAGE);
  start[-1] = block;
  nd_platform_prefer_large_pages (start, size);
  return (float *) start;
}

void
nd_floats_free (gpointer floats)
{
  if (floats)
    g_free (((gpointer *) floats)[-1]);
}

gboolean
nd_cpu_out_of_memory (GError **error)
{
  g_set_error_literal (error, ND_ERROR, ND_ERROR_MEMORY,
                       _ ("There is not enough memory to run the network. Close other programs."));
  return FALSE;
}

void
nd_row_store_fit (NdRowStore *store, gsize size)
{
  if (size <= store->size)
    return;
  nd_row_store_clear (store);
  /* An odd number of cache lines, so that the rows of a band fall into different sets. */
  store->size = (size + 15) / 32 * 32 + 16;
}

void
nd_row_store_clear (NdRowStore *store)
{
  g_slist_free_full (store->blocks, nd_floats_free);
  *store = (NdRowStore) { 0 };
}

float *
nd_row_store_take (NdRowStore *store)
{
  if (!store->unused)
    {
      const gsize rows = MAX (2 * ND_LARGE_PAGE / sizeof (float) / store->size, 1);
      float *block = nd_floats_new (rows * store->size);
      if (!block)
        return NULL;
      store->blocks = g_slist_prepend (store->blocks, block);
      for (gsize i = rows; i > 0; i--)
        nd_row_store_give (store, block + (i - 1) * store->size);
    }

  float *row = store->unused;
  memcpy (&store->unused, row, sizeof store->unused);
  return row;
}

void
nd_row_store_give (NdRowStore *store, float *row)
{
  memcpy (row, &store->unused, sizeof store->unused);
  store->unused = row;
}
