/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Chooses how a layer is computed, by cuDNN's estimate or by timing. */

#include "gpu/cudnn/choose.h"

#include "base/i18n.h"

#define TIMED_ALGORITHMS 10 /* for each route */
#define TIMED_RUNS 3

typedef struct
{
  NdCudnnTask task;
  gboolean timed;
  NdChoice best;
  NdPlan *plan;
  float milliseconds;
  GError *failure; /* the most telling so far */
} Search;

/* The trial run is still queued, which keeps the card busy until these runs are too. */
static gboolean
measure (const NdCudnnTask *task, float *milliseconds, GError **error)
{
  CUevent start = NULL;
  CUevent end = NULL;
  gboolean ok = ND_CU (error, cuEventCreate, &start, CU_EVENT_DEFAULT)
                && ND_CU (error, cuEventCreate, &end, CU_EVENT_DEFAULT)
                && ND_CU (error, cuEventRecord, start, task->queue->stream);

  for (int i = 0; ok && i < TIMED_RUNS; i++)
    ok = nd_task_run (task, error);
  ok = ok && ND_CU (error, cuEventRecord, end, task->queue->stream)
       && ND_CU (error, cuEventSynchronize, end)
       && ND_CU (error, cuEventElapsedTime, milliseconds, start, end);

  if (start)
    nd_driver.cuEventDestroy (start);
  if (end)
    nd_driver.cuEventDestroy (end);
  return ok;
}

/* Takes the error. A lack of memory is kept above all, since smaller tiles mend it. */
static void
note_failure (Search *s, GError *error)
{
  g_debug ("%s: %s", s->task.layer->source->name, error->message);
  if (!s->failure || error->code == ND_ERROR_MEMORY)
    {
      g_clear_error (&s->failure);
      s->failure = g_steal_pointer (&error);
    }
  g_clear_error (&error);
}

static gboolean
consider (Search *s, const NdChoice *choice)
{
  const NdQueue *queue = s->task.queue;
  NdCudnnTask task = { s->task.layer, s->task.operands, queue, choice->route };
  const NdOperation operation = nd_task_operation (&task);
  GError *error = NULL;
  g_autoptr (NdPlan) plan =
      nd_plan_new (queue->handle, &operation, &choice->algorithm, queue->workspace_limit, &error);
  float milliseconds = 0;

  task.plan = plan;
  if (!plan || !nd_task_run (&task, &error)
      || (s->timed && !measure (&task, &milliseconds, &error)))
    {
      note_failure (s, error);
      return FALSE;
    }
  if (!s->plan || milliseconds < s->milliseconds)
    {
      g_clear_pointer (&s->plan, nd_plan_free);
      s->plan = g_steal_pointer (&plan);
      s->best = *choice;
      s->milliseconds = milliseconds;
    }
  return TRUE;
}

static void
search_route (Search *s, NdRoute route, NdResort resort)
{
  s->task.route = route;

  const NdOperation operation = nd_task_operation (&s->task);
  GError *error = NULL;
  g_autoptr (GArray) algorithms =
      nd_algorithms_list (s->task.queue->handle, &operation, resort, &error);
  int wanted = s->timed ? TIMED_ALGORITHMS : 1;

  if (!algorithms)
    note_failure (s, error);
  for (guint i = 0; algorithms && i < algorithms->len && wanted > 0; i++)
    wanted -= consider (s, &(NdChoice) { route, g_array_index (algorithms, NdAlgorithm, i) });
}

static gboolean
search (Search *s, const NdRoute *routes, int n_routes, GError **error)
{
  for (NdResort resort = 0; resort < ND_N_RESORTS && !s->plan; resort++)
    for (int i = 0; i < n_routes && (s->timed || !s->plan); i++)
      search_route (s, routes[i], resort);

  if (s->plan)
    {
      g_debug ("%s at %d x %d: job %d, fusion %d, cuDNN engine %d, %.3f ms",
               s->task.layer->source->name, s->task.operands->output.width,
               s->task.operands->output.height, (int) s->best.route.job, (int) s->best.route.fusion,
               (int) s->best.algorithm.engine, s->milliseconds / TIMED_RUNS);
      g_clear_error (&s->failure);
    }
  else if (s->failure)
    g_propagate_error (error, s->failure);
  else
    g_set_error (error, ND_ERROR, ND_ERROR_UNSUPPORTED, _ ("cuDNN has no algorithm for it"));
  return s->plan != NULL;
}

static gboolean
blame (const NdCudnnTask *task, GError **error)
{
  g_prefix_error (error, _ ("layer %s: "), task->layer->source->name);
  return FALSE;
}

gboolean
nd_step_choose (NdCudnnStep *step, NdCudnnTask task, const NdChoice *earlier, gboolean timed,
                NdChoice *choice, GError **error)
{
  const gboolean forward = task.route.job == ND_JOB_FORWARD;
  const NdRoute *routes = forward ? task.layer->routes : &task.route;
  Search s = { task, timed, .best.route = routes[0] };

  if (nd_layer_convolves (task.layer->source) && !(earlier && consider (&s, earlier))
      && !search (&s, routes, forward ? task.layer->n_routes : 1, error))
    return blame (&task, error);
  *step = (NdCudnnStep) { TRUE, s.best.route, s.plan };
  if (choice)
    *choice = s.best;
  return TRUE;
}

gboolean
nd_step_run (const NdCudnnStep *step, NdCudnnTask task, GError **error)
{
  task.route = step->route;
  task.plan = step->plan;
  return nd_task_run (&task, error) || blame (&task, error);
}

void
nd_step_clear (NdCudnnStep *step)
{
  g_clear_pointer (&step->plan, nd_plan_free);
}
