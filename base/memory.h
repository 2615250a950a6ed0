/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Allocations that may fail, since their size comes from a picture. */

#pragma once

#include <glib.h>

/* Sets ND_ERROR_MEMORY. */
void nd_set_no_memory (GError **error, gsize size);
/* Like g_try_malloc (), with that error. */
void *nd_try_alloc (gsize size, GError **error);
/* Like g_bytes_new (), but NULL if there is no room. */
GBytes *nd_try_copy (const void *data, gsize size);
