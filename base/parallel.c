/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Loops that run on several threads. */

#include "base/parallel.h"

#include "base/platform.h"

typedef struct
{
  NdParallelFunc func;
  gpointer data;
  int count;
  int next_index;
  int next_worker;
} Loop;

int
nd_thread_count (int asked)
{
  static gsize available;

  if (asked > 0)
    return asked;
  if (g_once_init_enter (&available))
    {
      const int quota = nd_platform_cpu_quota ();
      const int processors = (int) g_get_num_processors ();
      g_once_init_leave (&available, quota > 0 ? MIN (quota, processors) : processors);
    }
  return (int) available;
}

static gpointer
work (gpointer data)
{
  Loop *loop = data;
  const int worker = g_atomic_int_add (&loop->next_worker, 1);

  for (int index; (index = g_atomic_int_add (&loop->next_index, 1)) < loop->count;)
    loop->func (index, worker, loop->data);
  return NULL;
}

void
nd_parallel_for (int count, int threads, NdParallelFunc func, gpointer data)
{
  Loop loop = { .func = func, .data = data, .count = count };
  g_autoptr (GPtrArray) started = g_ptr_array_new ();

  /* A thread that cannot be started only makes the loop slower. */
  for (int i = 1; i < MIN (nd_thread_count (threads), count); i++)
    {
      GThread *thread = g_thread_try_new ("nd-worker", work, &loop, NULL);
      if (thread)
        g_ptr_array_add (started, thread);
    }
  work (&loop);
  for (guint i = 0; i < started->len; i++)
    g_thread_join (started->pdata[i]);
}
