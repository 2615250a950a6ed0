/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What GLib does not cover. A port to another system replaces posix.c. */

#pragma once

#include <glib.h>

/* The processors' worth of time that the process's cgroup allows, or 0 without a limit. */
int nd_platform_cpu_quota (void);

/* The bytes that the process can take without swapping or passing its cgroup's limit, or 0 if that
 * is unknown. */
guint64 nd_platform_free_memory (void);

/* The folder of the library or program that holds this code, or NULL. */
char *nd_platform_own_folder (void);

/* A hint that this memory, which starts on a page, is better kept in large pages. */
void nd_platform_prefer_large_pages (void *memory, gsize size);
