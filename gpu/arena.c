/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Places tensors in one buffer. */

#include "gpu/arena.h"

#define ALIGNMENT 256

static gsize
end_of (const NdArenaItem *item)
{
  return (item->offset + item->size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static gboolean
collide (const NdArenaItem *a, const NdArenaItem *b)
{
  return a->born <= b->dies && b->born <= a->dies && a->offset < end_of (b)
         && b->offset < end_of (a);
}

gsize
nd_arena_place (NdArenaItem *items, int count)
{
  gsize total = 0;

  for (int i = 0; i < count; i++)
    {
      items[i].offset = 0;
      for (int other = 0; other < i; other++)
        if (items[other].size > 0 && collide (&items[i], &items[other]))
          {
            items[i].offset = end_of (&items[other]);
            other = -1;
          }
      total = MAX (total, end_of (&items[i]));
    }
  return total;
}
