/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The team of threads that runs pipelines. */

#include "cpu/pipeline.h"

#include "base/i18n.h"
#include "cpu/flow.h"
#include "cpu/kernels/kernels.h"
#include "neural-demosaic.h"

#define SPINS 200

typedef struct
{
  NdTeam *team;
  GThread *thread;
  float *scratch;
} Worker;

struct NdTeam
{
  GMutex mutex; /* guards the flows and the store */
  GCond work, finished;
  GQueue flows;
  NdRowStore store;
  gboolean starved, closing;
  int waiting; /* threads */
  float *scratch;
  int threads;
  Worker workers[];
};

static gboolean
take_task (NdTeam *team, NdCpuTask *task)
{
  for (GList *item = team->flows.head; item; item = item->next)
    {
      NdFlow *flow = item->data;

      if (nd_flow_take (flow, team->threads, task))
        return TRUE;
      if (flow->failed)
        g_cond_broadcast (&team->finished);
      else if (!nd_flow_is_draining (flow))
        break; /* two full pipelines would take twice the memory */
    }
  return FALSE;
}

/* The holder is done in less time than it takes to sleep and wake. */
static void
lock_briefly_held (GMutex *mutex)
{
  for (int i = 0; i < SPINS; i++)
    if (g_mutex_trylock (mutex))
      return;
  g_mutex_lock (mutex);
}

static gpointer
worker_main (gpointer data)
{
  Worker *worker = data;
  NdTeam *team = worker->team;
  NdCpuTask task;

  nd_float_mode_flush ();
  g_mutex_lock (&team->mutex);
  while (!team->closing)
    {
      if (!take_task (team, &task))
        {
          team->waiting++;
          g_cond_wait (&team->work, &team->mutex);
          team->waiting--;
          continue;
        }
      const gboolean wake = team->waiting > 0;
      g_mutex_unlock (&team->mutex);
      /* Each thread that finds work wakes one more. */
      if (wake)
        g_cond_signal (&team->work);

      const NdPipeline *pipeline = task.flow->pipeline;
      pipeline->work (pipeline->data, task.stage, task.top, task.bottom, task.part,
                      worker->scratch);

      lock_briefly_held (&team->mutex);
      nd_flow_complete (&task);
      if (nd_flow_is_over (task.flow))
        g_cond_broadcast (&team->finished);
    }
  g_mutex_unlock (&team->mutex);
  return NULL;
}

gboolean
nd_team_run (NdTeam *team, const NdPipeline *pipeline, GError **error)
{
  NdFlow flow = nd_flow_start (pipeline, &team->store);

  g_mutex_lock (&team->mutex);
  while (pipeline->row_size > team->store.size && team->flows.length > 0)
    g_cond_wait (&team->finished, &team->mutex);
  nd_row_store_fit (&team->store, pipeline->row_size);
  g_queue_push_tail (&team->flows, &flow);
  g_cond_signal (&team->work);
  while (!nd_flow_is_over (&flow))
    g_cond_wait (&team->finished, &team->mutex);
  g_queue_remove (&team->flows, &flow);
  nd_flow_end (&flow);

  /* Smaller tiles, which core tries next, get smaller rows only from an empty store. */
  team->starved |= flow.failed;
  if (team->starved && team->flows.length == 0)
    {
      nd_row_store_clear (&team->store);
      team->starved = FALSE;
    }
  g_cond_broadcast (&team->finished);
  g_mutex_unlock (&team->mutex);
  return !flow.failed || nd_cpu_out_of_memory (error);
}

/* Fewer threads than were asked for will do, if the system has no more. */
NdTeam *
nd_team_new (int threads, GError **error)
{
  float *scratch = nd_floats_new ((gsize) threads * ND_SCRATCH_FLOATS);
  if (!scratch)
    {
      nd_cpu_out_of_memory (error);
      return NULL;
    }

  NdTeam *team = g_malloc0 (sizeof (NdTeam) + threads * sizeof (Worker));
  team->scratch = scratch;
  g_mutex_init (&team->mutex);
  g_cond_init (&team->work);
  g_cond_init (&team->finished);
  g_mutex_lock (&team->mutex);
  for (Worker *worker = team->workers; team->threads < threads; worker++, team->threads++)
    {
      *worker = (Worker) { team, NULL, team->scratch + (gsize) team->threads * ND_SCRATCH_FLOATS };
      worker->thread = g_thread_try_new ("nd-cpu", worker_main, worker, NULL);
      if (!worker->thread)
        break;
    }
  g_mutex_unlock (&team->mutex);

  if (team->threads > 0)
    return team;
  nd_team_free (team);
  g_set_error_literal (error, ND_ERROR, ND_ERROR_MEMORY,
                       _ ("The system lets no thread start. Close other programs."));
  return NULL;
}

void
nd_team_free (NdTeam *team)
{
  g_mutex_lock (&team->mutex);
  team->closing = TRUE;
  g_cond_broadcast (&team->work);
  g_mutex_unlock (&team->mutex);

  for (int i = 0; i < team->threads; i++)
    g_thread_join (team->workers[i].thread);
  nd_floats_free (team->scratch);
  nd_row_store_clear (&team->store);
  g_cond_clear (&team->work);
  g_cond_clear (&team->finished);
  g_mutex_clear (&team->mutex);
  g_free (team);
}
