/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Floats that start on a cache line. Unlike g_aligned_alloc (), running out is no abort. */

#pragma once

#include <glib.h>

/* Zeroed, or NULL. */
float *nd_floats_new (gsize count);
void nd_floats_free (gpointer floats);
/* Sets ND_ERROR_MEMORY and returns FALSE. */
gboolean nd_cpu_out_of_memory (GError **error);
