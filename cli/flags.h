/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The command line's flags and their help. */

#pragma once

#include <glib.h>

/* Returns a table from each given flag's name to its text, which is empty for a switch, and sets
 * `arguments` to the rest. For --help it prints and exits. */
GHashTable *nd_flags_parse (char **argv, GStrv *arguments, GError **error);
