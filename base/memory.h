/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Allocations that may fail, since their size comes from a picture. */

#pragma once

#include <glib.h>

/* Sets ND_ERROR_MEMORY. */
void nd_set_no_memory (GError **error, gsize size);
/* Like g_try_malloc (), with that error. A large block is kept in large pages where the system has
 * them, since small ones take longer to come by than to fill. */
void *nd_try_alloc (gsize size, GError **error);
