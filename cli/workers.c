/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Threads that each take a frame from reading to writing. */

#include "cli/workers.h"

#include "base/i18n.h"
#include "base/parallel.h"

#include <errno.h>
#include <stdio.h>

#define MOMENT (50 * G_TIME_SPAN_MILLISECOND)
/* A device that hangs must not make the command deaf to Ctrl-C. */
#define STOP_LIMIT (30 * G_TIME_SPAN_SECOND)

typedef struct
{
  NdWorkers *workers;
  NdItem *item;
  NdEngine *engine; /* NULL until it may write */
  double fraction;
  gboolean finished;
} Task;

struct NdWorkers
{
  const NdRequest *request;
  NdEngines *engines;
  GCancellable *cancellable;
  GPtrArray *threads;

  GMutex taking; /* held while a frame is fetched, which may wait for a pipe */
  NdRun *run;

  GMutex mutex;
  GCond changed;
  GQueue tasks; /* in the inputs' order, until they are handed over */
  int wanted, running, writing;
  gboolean may_write, stopped;
};

NdWorkers *
nd_workers_new (NdRun *run, NdEngines *engines)
{
  NdWorkers *workers = g_new (NdWorkers, 1);

  *workers = (NdWorkers) {
    .request = run->context->request,
    .engines = engines,
    .cancellable = g_cancellable_new (),
    .threads = g_ptr_array_new (),
    .run = run,
  };
  g_mutex_init (&workers->taking);
  g_mutex_init (&workers->mutex);
  g_cond_init (&workers->changed);
  return workers;
}

static void
unlock_changed (NdWorkers *workers)
{
  g_cond_broadcast (&workers->changed);
  g_mutex_unlock (&workers->mutex);
}

/* Returns NULL once the thread is no longer needed, and counts it out. */
static Task *
take_task (NdWorkers *workers)
{
  g_mutex_lock (&workers->taking);
  g_mutex_lock (&workers->mutex);
  const gboolean needed = !workers->stopped && workers->running <= workers->wanted;
  g_mutex_unlock (&workers->mutex);

  NdItem *item = needed ? nd_run_next (workers->run, workers->cancellable) : NULL;
  Task *task = item ? g_memdup2 (&(Task) { workers, item }, sizeof (Task)) : NULL;

  g_mutex_lock (&workers->mutex);
  if (task)
    {
      /* Some more than an even share, since not every frame is decoding or encoding at once. */
      const int processors = nd_thread_count (workers->request->engine.threads);
      item->threads = CLAMP (3 * processors / workers->wanted, 1, processors);
      g_queue_push_tail (&workers->tasks, task);
    }
  else
    workers->running--;
  unlock_changed (workers);
  g_mutex_unlock (&workers->taking);
  return task;
}

static void
set_fraction (double fraction, gpointer data)
{
  Task *task = data;

  g_mutex_lock (&task->workers->mutex);
  task->fraction = fraction;
  g_mutex_unlock (&task->workers->mutex);
}

static NdEngine *
take_engine (gpointer data, gboolean *contended)
{
  Task *task = data;
  NdWorkers *workers = task->workers;

  g_mutex_lock (&workers->mutex);
  while (!workers->may_write && !workers->stopped)
    g_cond_wait (&workers->changed, &workers->mutex);
  const int count = workers->stopped ? 0 : workers->wanted;
  workers->writing += count > 0;
  g_mutex_unlock (&workers->mutex);

  task->engine = count > 0 ? nd_engines_take (workers->engines) : NULL;
  /* A GPU is done long before the encoder, and other frames are waiting for it. */
  *contended = count > 1 && !nd_engine_is_cpu (task->engine);
  return task->engine;
}

static gboolean
write_out (GBytes *result, GError **error)
{
  gsize size;
  const void *data = g_bytes_get_data (result, &size);

  if (fwrite (data, 1, size, stdout) == size && fflush (stdout) == 0)
    return TRUE;
  g_set_error (error, ND_ERROR, ND_ERROR_OUTPUT, _ ("cannot write to standard output: %s"),
               g_strerror (errno));
  return FALSE;
}

/* Frames reach standard output in their order. */
static gboolean
send_in_turn (Task *task, GBytes *result)
{
  NdWorkers *workers = task->workers;

  g_mutex_lock (&workers->mutex);
  while (g_queue_peek_head (&workers->tasks) != task && !workers->stopped)
    g_cond_wait (&workers->changed, &workers->mutex);
  const gboolean stopped = workers->stopped;
  g_mutex_unlock (&workers->mutex);
  return !stopped && write_out (result, &task->item->error);
}

/* No later frame would fare better. */
static gboolean
ends_run (const NdRequest *request, const GError *error)
{
  return g_error_matches (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE)
         || (request->to_stdout && g_error_matches (error, ND_ERROR, ND_ERROR_OUTPUT));
}

static void
develop (Task *task)
{
  NdWorkers *workers = task->workers;
  NdItem *item = task->item;
  const NdWorker worker = { take_engine, { set_fraction, task, workers->cancellable } };
  g_autoptr (GBytes) result = NULL;
  gboolean done = nd_run_develop (workers->run, item, &worker, &result);

  if (task->engine)
    nd_engines_give_back (workers->engines, task->engine);
  if (result)
    {
      g_mutex_lock (&workers->mutex);
      workers->writing--;
      unlock_changed (workers);
      done = send_in_turn (task, result);
    }

  if (g_error_matches (item->error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    g_clear_error (&item->error);
  g_mutex_lock (&workers->mutex);
  /* After a stop, only the failure that caused it is worth a line. */
  item->status = done                               ? ND_STATUS_DONE
                 : item->error && !workers->stopped ? ND_STATUS_FAILED
                                                    : ND_STATUS_PENDING;
  if (ends_run (workers->request, item->error))
    {
      workers->stopped = TRUE;
      g_cancellable_cancel (workers->cancellable);
    }
  workers->writing -= task->engine && !result;
  task->finished = TRUE;
  unlock_changed (workers);
}

static gpointer
work (gpointer data)
{
  NdWorkers *workers = data;

  for (Task *task; (task = take_task (workers));)
    if (task->item->status == ND_STATUS_PENDING)
      develop (task);
    else
      {
        g_mutex_lock (&workers->mutex);
        task->finished = TRUE;
        unlock_changed (workers);
      }
  return NULL;
}

gboolean
nd_workers_set_count (NdWorkers *workers, int count, GError **error)
{
  g_mutex_lock (&workers->mutex);
  workers->wanted = count;
  while ((int) workers->threads->len < count)
    {
      GThread *thread =
          g_thread_try_new ("nd-worker", work, workers, workers->threads->len ? NULL : error);
      if (!thread)
        break;
      g_ptr_array_add (workers->threads, thread);
      workers->running++;
    }
  g_mutex_unlock (&workers->mutex);
  return workers->threads->len > 0;
}

void
nd_workers_allow_writing (NdWorkers *workers)
{
  g_mutex_lock (&workers->mutex);
  workers->may_write = TRUE;
  unlock_changed (workers);
}

/* After a stop, unfinished frames are passed over. */
static Task *
find_finished (NdWorkers *workers)
{
  for (GList *link = workers->tasks.head; link; link = workers->stopped ? link->next : NULL)
    if (((Task *) link->data)->finished)
      return link->data;
  return NULL;
}

static gboolean
has_ended (const NdWorkers *workers)
{
  return workers->stopped ? workers->writing == 0 : workers->running == 0;
}

NdItem *
nd_workers_wait (NdWorkers *workers, gboolean *ended)
{
  const gint64 until = g_get_monotonic_time () + MOMENT;

  g_mutex_lock (&workers->mutex);
  while (!find_finished (workers) && !has_ended (workers)
         && g_cond_wait_until (&workers->changed, &workers->mutex, until))
    ;

  g_autofree Task *task = find_finished (workers);
  g_queue_remove (&workers->tasks, task);
  *ended = !task && has_ended (workers);
  unlock_changed (workers);
  return task ? task->item : NULL;
}

double
nd_workers_get_progress (NdWorkers *workers)
{
  double pixels = 0;

  g_mutex_lock (&workers->mutex);
  for (const GList *link = workers->tasks.head; link; link = link->next)
    {
      const Task *task = link->data;
      pixels += task->fraction * (double) task->item->pixels;
    }
  g_mutex_unlock (&workers->mutex);
  return pixels;
}

gboolean
nd_workers_have_stopped (NdWorkers *workers)
{
  return g_cancellable_is_cancelled (workers->cancellable);
}

void
nd_workers_stop (NdWorkers *workers)
{
  const gint64 until = g_get_monotonic_time () + STOP_LIMIT;

  g_mutex_lock (&workers->mutex);
  workers->stopped = TRUE;
  g_cancellable_cancel (workers->cancellable);
  g_cond_broadcast (&workers->changed);
  while (workers->writing > 0 && g_cond_wait_until (&workers->changed, &workers->mutex, until))
    ;
  g_mutex_unlock (&workers->mutex);
}

void
nd_workers_free (NdWorkers *workers)
{
  for (guint i = 0; i < workers->threads->len; i++)
    g_thread_join (workers->threads->pdata[i]);
  g_ptr_array_unref (workers->threads);
  for (Task *task; (task = g_queue_pop_head (&workers->tasks)); g_free (task))
    nd_item_free (task->item);
  g_object_unref (workers->cancellable);
  g_mutex_clear (&workers->taking);
  g_mutex_clear (&workers->mutex);
  g_cond_clear (&workers->changed);
  g_free (workers);
}
