/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Places tensors in one buffer, so that those whose lives do not overlap share memory. */

#pragma once

#include <glib.h>

typedef struct
{
  gsize size;     /* 0 takes no place */
  int born, dies; /* the first and the last step that touch it */
  gsize offset;   /* the result; a multiple of 256 */
} NdArenaItem;

/* Returns the buffer's size. */
gsize nd_arena_place (NdArenaItem *items, int count);
