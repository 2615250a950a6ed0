/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Names and numbers as text, the same in every locale. */

#pragma once

#include <glib.h>

/* The index of `text` in `names`, whatever its case, or -1. */
int nd_find_name (const char *const *names, const char *text);
/* Whether what follows the path's last dot is one of `endings`, whatever its case. */
gboolean nd_has_ending (const char *path, const char *const *endings);

/* Reads finite numbers that commas, or else spaces, set apart. Returns how many, or -1 if the text
 * is no such list or has more than `most`. */
int nd_parse_numbers (const char *text, double *values, int most);
/* "N,N,N", with just the digits that nd_parse_numbers () needs to give the same values. */
char *nd_format_numbers (const double *values, int count);
