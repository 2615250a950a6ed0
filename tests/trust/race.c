/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Two threads count. ThreadSanitizer must accept that under GLib's lock, and only then. */

#include "base/parallel.h"

#include <stdatomic.h>

static GMutex mutex;
static int count;

static void
add (int index, int worker, gpointer locked)
{
  static atomic_int turn;

  /* This keeps both threads alive and in order, and tells the sanitizer of no order. */
  atomic_fetch_add_explicit (&turn, 1, memory_order_relaxed);
  while (atomic_load_explicit (&turn, memory_order_relaxed) < 2 + index)
    g_thread_yield ();
  if (locked)
    g_mutex_lock (&mutex);
  count++;
  if (locked)
    g_mutex_unlock (&mutex);
  atomic_fetch_add_explicit (&turn, 1, memory_order_relaxed);
}

int
main (int argc, char **argv)
{
  nd_parallel_for (2, 2, add, argv[1]);
  return count != 2;
}
