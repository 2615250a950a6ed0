/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Chooses how a layer is computed, by cuDNN's estimate or by timing. */

#include "gpu/cudnn/choose.h"

#include "base/i18n.h"

#define TIMED_ALGORITHMS 10 /* for each route */
#define TIMED_RUNS 3

typedef struct
{
  const NdCudnnLayer *layer;
  const NdOperands *operands;
  const NdQueue *queue;
  gboolean timed;
  NdChoice best;
  NdPlan *plan;
  float milliseconds;
  GError *failure; /* the most telling so far */
} Search;

NdPlan *
nd_choice_try (const NdChoice *choice, const NdCudnnLayer *layer, const NdOperands *operands,
               const NdQueue *queue, GError **error)
{
  const NdOperation operation = nd_cudnn_layer_operation (layer, choice->route, operands);
  g_autoptr (NdPlan) plan = nd_plan_new (queue->handle, &operation, &choice->algorithm, error);

  if (!plan || !nd_cudnn_layer_forward (layer, choice->route, plan, operands, queue, error))
    return NULL;
  return g_steal_pointer (&plan);
}

/* The trial run is still queued, which keeps the card busy until these runs are too. */
static gboolean
measure (const Search *s, NdRoute route, const NdPlan *plan, float *milliseconds, GError **error)
{
  CUevent start = NULL;
  CUevent end = NULL;
  gboolean ok = ND_CU (error, cuEventCreate, &start, CU_EVENT_DEFAULT)
                && ND_CU (error, cuEventCreate, &end, CU_EVENT_DEFAULT)
                && ND_CU (error, cuEventRecord, start, s->queue->stream);

  for (int i = 0; ok && i < TIMED_RUNS; i++)
    ok = nd_cudnn_layer_forward (s->layer, route, plan, s->operands, s->queue, error);
  ok = ok && ND_CU (error, cuEventRecord, end, s->queue->stream)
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
  g_debug ("%s: %s", s->layer->source->name, error->message);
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
  GError *error = NULL;
  g_autoptr (NdPlan) plan = nd_choice_try (choice, s->layer, s->operands, s->queue, &error);
  float milliseconds = 0;

  if (!plan || (s->timed && !measure (s, choice->route, plan, &milliseconds, &error)))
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
search_route (Search *s, NdRoute route, gboolean last_resort)
{
  const NdOperation operation = nd_cudnn_layer_operation (s->layer, route, s->operands);
  GError *error = NULL;
  g_autoptr (GArray) algorithms =
      nd_algorithms_list (s->queue->handle, &operation, last_resort, &error);
  int wanted = s->timed ? TIMED_ALGORITHMS : 1;

  if (!algorithms)
    note_failure (s, error);
  for (guint i = 0; algorithms && i < algorithms->len && wanted > 0; i++)
    wanted -= consider (s, &(NdChoice){ route, g_array_index (algorithms, NdAlgorithm, i) });
}

NdPlan *
nd_choose (NdChoice *choice, gboolean timed, const NdCudnnLayer *layer, const NdOperands *operands,
           const NdQueue *queue, GError **error)
{
  Search s = { layer, operands, queue, timed };

  for (int last_resort = FALSE; last_resort <= TRUE && !s.plan; last_resort++)
    for (int i = 0; i < layer->n_routes && (timed || !s.plan); i++)
      search_route (&s, layer->routes[i], last_resort);

  if (s.plan)
    {
      g_debug ("%s at %d x %d: fusion %d, cuDNN engine %d, %.3f ms", layer->source->name,
               operands->output.width, operands->output.height, (int)s.best.route.fusion,
               (int)s.best.algorithm.engine, s.milliseconds / TIMED_RUNS);
      *choice = s.best;
      g_clear_error (&s.failure);
    }
  else if (s.failure)
    g_propagate_error (error, s.failure);
  else
    g_set_error (error, ND_ERROR, ND_ERROR_UNSUPPORTED, _("cuDNN has no algorithm for it"));
  return s.plan;
}
