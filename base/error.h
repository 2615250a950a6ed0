/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Wrong usage, as an error. */

#pragma once

#include "neural-demosaic.h"

/* Sets ND_ERROR_SETTINGS, and returns FALSE. */
gboolean nd_usage_error (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* Puts a file's name in front of an error's message. */
void nd_name_error (GError **error, const char *path);
