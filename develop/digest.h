/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Short digests, by which a result is known to be up to date. */

#pragma once

#include <glib.h>

#define ND_DIGEST_LENGTH 16

/* A short digest in hexadecimal. */
char *nd_digest (const void *data, gssize size);
/* A digest that changes when a file is written, or NULL if there is no such file. */
char *nd_file_state (const char *path);
