/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Hands a pipeline's tasks to threads, and its rows to stages. */

#include "cpu/pipeline.h"

#include "base/i18n.h"
#include "cpu/kernels/kernels.h"
#include "neural-demosaic.h"

#define SPINS 200

typedef struct
{
  int bands;
  int started; /* tasks, in the order of bands and then parts */
  int done;    /* bands from the top, without gaps */
  int *parts_done;
  int freed; /* rows from the top */
} Progress;

typedef struct
{
  const NdPipeline *pipeline;
  Progress *progress;
  int running;
  gboolean failed;
} Job;

typedef struct
{
  Job *job;
  int stage, band, part;
} Task;

typedef struct
{
  NdTeam *team;
  GThread *thread;
  float *scratch;
} Worker;

struct NdTeam
{
  GMutex mutex; /* guards the jobs and their row stores */
  GCond work, finished;
  GQueue jobs;
  gboolean closing;
  int waiting; /* threads */
  float *scratch;
  int threads;
  Worker workers[];
};

static int
band_top (const Job *job, int index, int band)
{
  const NdStage *stage = &job->pipeline->stages[index];
  return MAX (stage->top, stage->bottom - (job->progress[index].bands - band) * stage->band);
}

static int
first_missing_row (const Job *job, int index)
{
  return band_top (job, index, job->progress[index].done);
}

static gboolean
job_is_over (const Job *job)
{
  const Progress *last = &job->progress[job->pipeline->n_stages - 1];
  return job->running == 0 && (job->failed || last->done == last->bands);
}

/* If the system pauses a thread, the others must not fill the memory with rows meanwhile. */
static gboolean
too_far_ahead (const Job *job, int row, int threads)
{
  const int last = job->pipeline->n_stages - 1;
  const int lead = (row - job->pipeline->stages[0].top)
                   - (first_missing_row (job, last) - job->pipeline->stages[last].top);
  return job->running > 0 && lead > job->pipeline->delay + 4 * threads;
}

static gboolean
stage_is_ready (const Job *job, int index, int threads)
{
  const NdStage *stage = &job->pipeline->stages[index];
  const Progress *progress = &job->progress[index];

  if (progress->started == progress->bands * stage->parts)
    return FALSE;

  const int row = band_top (job, index, progress->started / stage->parts + 1) - 1;
  for (const NdLink *link = stage->links; link < stage->links + stage->n_links; link++)
    if (nd_link_first (link, row) + link->reach > first_missing_row (job, link->stage))
      return FALSE;
  return index > 0 || !too_far_ahead (job, row, threads);
}

static gboolean
start_task (Job *job, int index, Task *task)
{
  const NdStage *stage = &job->pipeline->stages[index];
  const int number = job->progress[index].started++;

  *task = (Task){ job, index, number / stage->parts, number % stage->parts };
  if (task->part == 0 && index < job->pipeline->n_stages - 1)
    for (int y = band_top (job, index, task->band); y < band_top (job, index, task->band + 1); y++)
      {
        stage->rows[y - stage->top] = nd_row_store_take (job->pipeline->store);
        job->failed |= !stage->rows[y - stage->top];
      }
  job->running += !job->failed;
  return !job->failed;
}

static gboolean
take_task (NdTeam *team, Task *task)
{
  for (GList *item = team->jobs.head; item; item = item->next)
    {
      Job *job = item->data;

      for (int index = job->pipeline->n_stages - 1; index >= 0 && !job->failed; index--)
        if (stage_is_ready (job, index, team->threads) && start_task (job, index, task))
          return TRUE;
      if (job->failed)
        g_cond_broadcast (&team->finished);
    }
  return FALSE;
}

static void
free_rows (Job *job, int index, int bottom)
{
  const NdStage *stage = &job->pipeline->stages[index];

  for (int *row = &job->progress[index].freed; stage->top + *row < bottom; ++*row)
    if (stage->rows[*row])
      nd_row_store_give (job->pipeline->store, stage->rows[*row]);
}

static int
first_needed_row (const Job *job, int index)
{
  int row = first_missing_row (job, index);

  for (int reader = index + 1; reader < job->pipeline->n_stages; reader++)
    {
      const NdStage *stage = &job->pipeline->stages[reader];

      for (const NdLink *link = stage->links; link < stage->links + stage->n_links; link++)
        if (link->stage == index && job->progress[reader].done < job->progress[reader].bands)
          row = MIN (row, nd_link_first (link, first_missing_row (job, reader)));
    }
  return row;
}

static void
end_task (const Task *task)
{
  const NdStage *stage = &task->job->pipeline->stages[task->stage];
  Progress *progress = &task->job->progress[task->stage];

  task->job->running--;
  if (++progress->parts_done[task->band] < stage->parts)
    return;
  while (progress->done < progress->bands && progress->parts_done[progress->done] == stage->parts)
    progress->done++;
  for (const NdLink *link = stage->links; link < stage->links + stage->n_links; link++)
    free_rows (task->job, link->stage, first_needed_row (task->job, link->stage));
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
  Task task;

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

      const NdPipeline *pipeline = task.job->pipeline;
      pipeline->work (pipeline->data, task.stage, band_top (task.job, task.stage, task.band),
                      band_top (task.job, task.stage, task.band + 1), task.part, worker->scratch);

      lock_briefly_held (&team->mutex);
      end_task (&task);
      if (job_is_over (task.job))
        g_cond_broadcast (&team->finished);
    }
  g_mutex_unlock (&team->mutex);
  return NULL;
}

gboolean
nd_team_run (NdTeam *team, const NdPipeline *pipeline, GError **error)
{
  g_autofree Progress *progress = g_new0 (Progress, pipeline->n_stages);
  Job job = { pipeline, progress };

  for (int i = 0; i < pipeline->n_stages; i++)
    {
      NdStage *stage = &pipeline->stages[i];
      progress[i].bands = (stage->bottom - stage->top + stage->band - 1) / stage->band;
      progress[i].parts_done = g_new0 (int, progress[i].bands);
      stage->rows = g_new0 (float *, stage->bottom - stage->top);
    }

  g_mutex_lock (&team->mutex);
  g_queue_push_tail (&team->jobs, &job);
  g_cond_signal (&team->work);
  while (!job_is_over (&job))
    g_cond_wait (&team->finished, &team->mutex);
  g_queue_remove (&team->jobs, &job);
  g_mutex_unlock (&team->mutex);

  for (int i = 0; i < pipeline->n_stages; i++)
    {
      free_rows (&job, i, pipeline->stages[i].bottom);
      g_clear_pointer (&pipeline->stages[i].rows, g_free);
      g_free (progress[i].parts_done);
    }
  return !job.failed || nd_cpu_out_of_memory (error);
}

/* Fewer threads than were asked for will do, if the system has no more. */
NdTeam *
nd_team_new (int threads, GError **error)
{
  float *scratch = nd_floats_new ((gsize)threads * ND_SCRATCH_FLOATS);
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
      *worker = (Worker){ team, NULL, team->scratch + (gsize)team->threads * ND_SCRATCH_FLOATS };
      worker->thread = g_thread_try_new ("nd-cpu", worker_main, worker, NULL);
      if (!worker->thread)
        break;
    }
  g_mutex_unlock (&team->mutex);

  if (team->threads > 0)
    return team;
  nd_team_free (team);
  g_set_error_literal (error, ND_ERROR, ND_ERROR_MEMORY,
                       _("The system lets no thread start. Close other programs."));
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
  g_cond_clear (&team->work);
  g_cond_clear (&team->finished);
  g_mutex_clear (&team->mutex);
  g_free (team);
}
