/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A file's content, mapped into memory. */

#pragma once

#include <glib.h>

/* Takes only an ordinary file. The error is ND_ERROR_INPUT, and does not name it. What
 * the file loses meanwhile reads as zeros, so check it after reading. */
GBytes *nd_map_file (const char *path, GError **error);
/* The same, but the bytes may be changed. The file stays as it is. */
GBytes *nd_map_file_copy (const char *path, GError **error);
/* Fails if the file has shrunk, been rewritten or become unreadable since it was mapped. That error
 * replaces any that the reader has set. */
gboolean nd_map_check (GBytes *content, GError **error);
/* Fails in the same way unless the file is still there, with so many bytes. */
gboolean nd_file_check_size (const char *path, gsize least, GError **error);
