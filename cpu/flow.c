/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finds a pipeline's next task, and hands rows to its stages. */

#include "cpu/flow.h"

#include "base/rect.h"

typedef struct NdStageProgress
{
  int bands;
  int started; /* tasks, in the order of bands and then parts */
  int done;    /* bands from the top, without gaps */
  int *parts_done;
  int freed; /* rows from the top */
} Progress;

static int
band_top (const NdFlow *flow, int index, int band)
{
  const NdPipelineStage *stage = &flow->pipeline->stages[index];
  return MAX (stage->top, stage->bottom - (flow->progress[index].bands - band) * stage->band);
}

static int
first_missing_row (const NdFlow *flow, int index)
{
  return band_top (flow, index, flow->progress[index].done);
}

gboolean
nd_flow_is_draining (const NdFlow *flow)
{
  return flow->progress[0].done == flow->progress[0].bands;
}

gboolean
nd_flow_is_over (const NdFlow *flow)
{
  const Progress *last = &flow->progress[flow->pipeline->n_stages - 1];
  return flow->running == 0 && (flow->failed || last->done == last->bands);
}

/* If the system pauses a thread, the others must not fill the memory with rows meanwhile. */
static gboolean
too_far_ahead (const NdFlow *flow, int row, int threads)
{
  const int last = flow->pipeline->n_stages - 1;
  const int lead = (row - flow->pipeline->stages[0].top)
                   - (first_missing_row (flow, last) - flow->pipeline->stages[last].top);
  return flow->running > 0 && lead > flow->pipeline->delay + 4 * threads;
}

static gboolean
stage_is_ready (const NdFlow *flow, int index, int threads)
{
  const NdPipelineStage *stage = &flow->pipeline->stages[index];
  const Progress *progress = &flow->progress[index];

  if (progress->started == progress->bands * stage->parts)
    return FALSE;

  const int row = band_top (flow, index, progress->started / stage->parts + 1) - 1;
  for (const NdLink *link = stage->links; link < stage->links + stage->n_links; link++)
    if (nd_link_last (link, row) >= first_missing_row (flow, link->stage))
      return FALSE;
  return index > 0 || !too_far_ahead (flow, row, threads);
}

static gboolean
start_task (NdFlow *flow, int index, NdCpuTask *task)
{
  const NdPipelineStage *stage = &flow->pipeline->stages[index];
  const int number = flow->progress[index].started++;

  *task = (NdCpuTask) { flow, index, number / stage->parts, number % stage->parts };
  task->top = band_top (flow, index, task->band);
  task->bottom = band_top (flow, index, task->band + 1);
  if (task->part == 0 && index < flow->pipeline->n_stages - 1)
    for (int y = task->top; y < task->bottom; y++)
      {
        stage->rows[y - stage->top] = nd_row_store_take (flow->store);
        flow->failed |= !stage->rows[y - stage->top];
      }
  flow->running += !flow->failed;
  return !flow->failed;
}

gboolean
nd_flow_take (NdFlow *flow, int threads, NdCpuTask *task)
{
  for (int index = flow->pipeline->n_stages - 1; index >= 0 && !flow->failed; index--)
    if (stage_is_ready (flow, index, threads))
      return start_task (flow, index, task);
  return FALSE;
}

static void
free_rows (NdFlow *flow, int index, int bottom)
{
  const NdPipelineStage *stage = &flow->pipeline->stages[index];

  for (int *row = &flow->progress[index].freed; stage->top + *row < bottom; ++*row)
    if (stage->rows[*row])
      nd_row_store_give (flow->store, stage->rows[*row]);
}

static int
first_needed_row (const NdFlow *flow, int index)
{
  int row = first_missing_row (flow, index);

  for (int reader = index + 1; reader < flow->pipeline->n_stages; reader++)
    {
      const NdPipelineStage *stage = &flow->pipeline->stages[reader];

      for (const NdLink *link = stage->links; link < stage->links + stage->n_links; link++)
        if (link->stage == index && flow->progress[reader].done < flow->progress[reader].bands)
          row = MIN (row, nd_link_first (link, first_missing_row (flow, reader)));
    }
  return row;
}

void
nd_flow_complete (const NdCpuTask *task)
{
  const NdPipelineStage *stage = &task->flow->pipeline->stages[task->stage];
  Progress *progress = &task->flow->progress[task->stage];

  task->flow->running--;
  if (++progress->parts_done[task->band] < stage->parts)
    return;
  while (progress->done < progress->bands && progress->parts_done[progress->done] == stage->parts)
    progress->done++;
  for (const NdLink *link = stage->links; link < stage->links + stage->n_links; link++)
    free_rows (task->flow, link->stage, first_needed_row (task->flow, link->stage));
}

NdFlow
nd_flow_start (const NdPipeline *pipeline, NdRowStore *store)
{
  Progress *progress = g_new0 (Progress, pipeline->n_stages);

  for (int i = 0; i < pipeline->n_stages; i++)
    {
      NdPipelineStage *stage = &pipeline->stages[i];
      progress[i].bands = nd_divide_up (stage->bottom - stage->top, stage->band);
      progress[i].parts_done = g_new0 (int, progress[i].bands);
      stage->rows = g_new0 (float *, stage->bottom - stage->top);
    }
  return (NdFlow) { pipeline, store, progress };
}

void
nd_flow_end (NdFlow *flow)
{
  for (int i = 0; i < flow->pipeline->n_stages; i++)
    {
      NdPipelineStage *stage = &flow->pipeline->stages[i];
      free_rows (flow, i, stage->bottom);
      g_clear_pointer (&stage->rows, g_free);
      g_free (flow->progress[i].parts_done);
    }
  g_free (flow->progress);
}
