/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Looks for the layout that a dump really has. */

#pragma once

#include "io/dump/survey.h"

typedef enum
{
  ND_SEARCH_STREAM, /* the bytes are the start of a pipe */
  ND_SEARCH_FILE,   /* a layout must fit their length */
} NdDumpScope;

/* Gives a layout that is accepted and shows a picture, which may be the `told` one. Without
 * `shapes` it only tries other kinds of samples, which is quick. */
gboolean nd_dump_search (const NdDumpLayout *told, GBytes *dump, NdDumpScope scope, gboolean shapes,
                         NdDumpLayout *found, NdDumpLook *look);
