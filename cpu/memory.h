/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Memory in large pages, so that rows and weights need few address translations. Unlike with
 * g_aligned_alloc (), running out is no abort. */

#pragma once

#include <glib.h>

#define ND_LARGE_PAGE ((gsize) 2 << 20)

/* Zeroed, or NULL. It takes whole large pages, so small arrays should share one block. */
float *nd_floats_new (gsize count);
void nd_floats_free (gpointer floats);
/* Sets ND_ERROR_MEMORY and returns FALSE. */
gboolean nd_cpu_out_of_memory (GError **error);

/* Rows of one size, kept from one run to the next. Start from zeros. */
typedef struct
{
  gsize size; /* floats in each */
  gpointer unused;
  GSList *blocks;
} NdRowStore;

/* Makes the rows hold at least `size` floats. None may be in use. */
void nd_row_store_fit (NdRowStore *store, gsize size);
void nd_row_store_clear (NdRowStore *store);
/* The row that came back last, and so is likeliest to be in the cache; NULL without memory. */
float *nd_row_store_take (NdRowStore *store);
void nd_row_store_give (NdRowStore *store, float *row);
