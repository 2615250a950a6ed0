/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Floats that start on a cache line. */

#include "cpu/memory.h"

#include "base/i18n.h"
#include "neural-demosaic.h"

#define LINE 64

float *
nd_floats_new (gsize count)
{
  guint8 *block = g_try_malloc0 (count * sizeof (float) + LINE);
  if (!block)
    return NULL;

  const guint8 shift = LINE - (guintptr)block % LINE;
  block[shift - 1] = shift;
  return (float *)(block + shift);
}

void
nd_floats_free (gpointer floats)
{
  guint8 *start = floats;

  if (start)
    g_free (start - start[-1]);
}

gboolean
nd_cpu_out_of_memory (GError **error)
{
  g_set_error_literal (error, ND_ERROR, ND_ERROR_MEMORY,
                       _("There is not enough memory to run the network. Close other programs."));
  return FALSE;
}
