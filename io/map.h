/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A file's content, mapped into memory. */

#pragma once

#include <glib.h>

/* Takes only an ordinary file. The error is ND_ERROR_INPUT, and does not name it. */
GBytes *nd_map_file (const char *path, GError **error);
/* The same, but the bytes may be changed. The file stays as it is. */
GBytes *nd_map_file_copy (const char *path, GError **error);
