/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Loops that run on several threads.
 *
 * Loops that overlap share their helpers. On a busy machine a helper may be long in coming, so a
 * loop waits only for those that have begun on it. The last to leave ends all threads, so none is
 * left over when a program forks or unloads the library, as GLib's pools would be. */

#include "base/parallel.h"

#include "base/platform.h"

typedef struct
{
  NdParallelFunc func;
  gpointer data;
  int count;
  int next_index;              /* atomic */
  int wanted, joined, working; /* helpers */
  GCond left;
} Loop;

struct NdHelpers
{
  int holders;
  GPtrArray *threads;
  GQueue loops; /* that want more of them */
  int spare;    /* those without a loop, less those that are wanted */
  GCond called;
};

static GMutex mutex;
static NdHelpers *shared;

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

static void
work (Loop *loop, int worker)
{
  for (int index; (index = g_atomic_int_add (&loop->next_index, 1)) < loop->count;)
    loop->func (index, worker, loop->data);
}

static gpointer
help (gpointer data)
{
  NdHelpers *helpers = data;

  g_mutex_lock (&mutex);
  while (helpers->holders > 0)
    {
      Loop *loop = g_queue_peek_head (&helpers->loops);
      if (!loop)
        {
          g_cond_wait (&helpers->called, &mutex);
          continue;
        }

      const int worker = ++loop->joined;
      if (loop->joined == loop->wanted)
        g_queue_pop_head (&helpers->loops);
      loop->working++;
      g_mutex_unlock (&mutex);
      work (loop, worker);
      g_mutex_lock (&mutex);
      helpers->spare++;
      if (--loop->working == 0)
        g_cond_signal (&loop->left);
    }
  g_mutex_unlock (&mutex);
  return NULL;
}

NdHelpers *
nd_helpers_hold (void)
{
  g_mutex_lock (&mutex);
  if (!shared)
    {
      shared = g_new0 (NdHelpers, 1);
      shared->threads = g_ptr_array_new ();
      g_cond_init (&shared->called);
    }

  NdHelpers *helpers = shared;
  helpers->holders++;
  g_mutex_unlock (&mutex);
  return helpers;
}

void
nd_helpers_release (NdHelpers *helpers)
{
  g_mutex_lock (&mutex);
  const gboolean last = --helpers->holders == 0;
  if (last)
    shared = NULL;
  g_mutex_unlock (&mutex);
  if (!last)
    return;

  g_cond_broadcast (&helpers->called);
  for (guint i = 0; i < helpers->threads->len; i++)
    g_thread_join (helpers->threads->pdata[i]);
  g_ptr_array_unref (helpers->threads);
  g_cond_clear (&helpers->called);
  g_free (helpers);
}

/* A thread that cannot be started only makes the loop slower. */
static void
call_helpers (NdHelpers *helpers, Loop *loop)
{
  g_mutex_lock (&mutex);
  const int missing = loop->wanted - CLAMP (helpers->spare, 0, loop->wanted);
  helpers->spare += missing - loop->wanted;
  g_queue_push_tail (&helpers->loops, loop);
  g_mutex_unlock (&mutex);

  for (int i = missing; i < loop->wanted; i++)
    g_cond_signal (&helpers->called);
  for (int i = 0; i < missing; i++)
    {
      GThread *thread = g_thread_try_new ("nd-worker", help, helpers, NULL);

      g_mutex_lock (&mutex);
      if (thread)
        g_ptr_array_add (helpers->threads, thread);
      else
        helpers->spare--;
      g_mutex_unlock (&mutex);
    }
}

void
nd_parallel_for (int count, int threads, NdParallelFunc func, gpointer data)
{
  Loop loop = { func, data, count, .wanted = MIN (nd_thread_count (threads), count) - 1 };

  if (loop.wanted <= 0)
    {
      work (&loop, 0);
      return;
    }

  g_autoptr (NdHelpers) helpers = nd_helpers_hold ();
  g_cond_init (&loop.left);
  call_helpers (helpers, &loop);
  work (&loop, 0);

  g_mutex_lock (&mutex);
  g_queue_remove (&helpers->loops, &loop);
  helpers->spare += loop.wanted - loop.joined;
  while (loop.working > 0)
    g_cond_wait (&loop.left, &mutex);
  g_mutex_unlock (&mutex);
  g_cond_clear (&loop.left);
}
