/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Puts into words what is wrong with a dump's layout. */

#pragma once

#include "io/dump/search.h"

/* "Try", and the flags that make a picture of the dump, or NULL if none are found. A `question`
 * before that says what they change. */
char *nd_dump_suggest (const NdDumpLayout *layout, GBytes *dump, NdDumpScope scope,
                       gboolean question);
/* NULL, or a line that says what seems wrong with a layout that is accepted. */
char *nd_dump_doubt (const NdDumpLayout *layout, GBytes *dump, NdDumpScope scope);
