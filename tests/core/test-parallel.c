/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Loops that overlap, and share their threads. */

#include "base/parallel.h"

#define COUNT 40
#define THREADS 4

typedef struct
{
  int threads;
  int calls[COUNT];
  int busy[THREADS];
} Tally;

static void
count_call (int index, int worker, gpointer data)
{
  Tally *tally = data;

  g_assert_cmpint (worker, <, tally->threads);
  g_assert_cmpint (g_atomic_int_add (&tally->busy[worker], 1), ==, 0);
  if (index % 8 == 0)
    g_usleep (20);
  tally->calls[index]++;
  g_atomic_int_add (&tally->busy[worker], -1);
}

static void
run_loops (int index, int worker, gpointer data)
{
  for (int count = 0; count <= COUNT; count++)
    {
      Tally tally = { 1 + (index + count) % THREADS };

      nd_parallel_for (count, tally.threads, count_call, &tally);
      for (int i = 0; i < COUNT; i++)
        g_assert_cmpint (tally.calls[i], ==, i < count);
    }
}

static void
test_each_index_once (void)
{
  run_loops (0, 0, NULL);
  nd_parallel_for (8, THREADS, run_loops, NULL);
}

/* It returns only once every thread is here. */
static void
meet (int index, int worker, gpointer data)
{
  const gint64 until = g_get_monotonic_time () + 60 * G_TIME_SPAN_SECOND;

  g_atomic_int_inc ((int *) data);
  while (g_atomic_int_get ((int *) data) < THREADS)
    {
      g_assert_cmpint (g_get_monotonic_time (), <, until);
      g_usleep (100);
    }
}

static void
test_held_helpers_come_again (void)
{
  G_GNUC_UNUSED g_autoptr (NdHelpers) helpers = nd_helpers_hold ();

  for (int round = 0; round < 5; round++)
    {
      int present = 0;

      run_loops (round, 0, NULL);
      nd_parallel_for (THREADS, THREADS, meet, &present);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/core/parallel/each-index-once", test_each_index_once);
  g_test_add_func ("/core/parallel/held-helpers-come-again", test_held_helpers_come_again);
  return g_test_run ();
}
