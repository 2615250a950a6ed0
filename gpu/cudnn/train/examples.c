/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The pool of examples on the card, and both ends of the graph: the transform and the loss. */

#include "gpu/cudnn/train/examples.h"

#include "base/i18n.h"

#define SUMMED_BY_A_THREAD 4 /* pixels */

G_STATIC_ASSERT (sizeof (NdExample) <= ND_SLOT_HEADER);

static gsize
pixels_of (const NdExamples *examples)
{
  return (gsize) examples->arguments.width * examples->arguments.height;
}

gboolean
nd_examples_init (NdExamples *examples, const NdTrainerOptions *options, const NdQueue *queue,
                  GError **error)
{
  const gsize size = ND_SLOT_HEADER + (gsize) options->width * options->height * 4 * sizeof (float);

  examples->queue = queue;
  examples->n_slots = options->slots;
  if (!nd_card_reserve (&examples->pool, options->slots * size, error)
      || !nd_card_reserve (&examples->slots, options->batch * sizeof (int), error)
      || !nd_card_reserve (&examples->sums, options->batch * sizeof (NdSums), error)
      || !ND_CU (error, cuMemHostAlloc, (void **) &examples->stages,
                 MIN (options->slots, ND_STAGES) * size, 0))
    return FALSE;
  for (int i = 0; i < ND_STAGES; i++)
    if (!ND_CU (error, cuEventCreate, &examples->copied[i], CU_EVENT_DISABLE_TIMING))
      return FALSE;

  examples->stored = g_new0 (guint8, options->slots);
  examples->arguments = (NdExampleArguments) {
    .pool = examples->pool.data,
    .slot_size = size,
    .slots = examples->slots.data,
    .width = options->width,
    .height = options->height,
    .margin = options->margin,
    .loss = options->loss,
    .sums = examples->sums.data,
  };
  return TRUE;
}

void
nd_examples_connect (NdExamples *examples, const NdTape *tape, const NdAdam *adam)
{
  const NdModel *model = tape->network->model;

  examples->arguments.transform = model->transform.kind;
  examples->arguments.cell = model->cell;
  examples->arguments.input = tape->tensors[0];
  examples->arguments.output = tape->tensors[model->n_layers];
  examples->arguments.output_gradient = tape->gradients[model->n_layers];
  examples->arguments.control = adam->control.data;
}

void
nd_examples_clear (NdExamples *examples)
{
  for (int i = 0; i < ND_STAGES && examples->copied[i]; i++)
    nd_driver.cuEventDestroy (examples->copied[i]);
  if (examples->stages)
    nd_driver.cuMemFreeHost (examples->stages);
  nd_card_release (&examples->pool);
  nd_card_release (&examples->slots);
  nd_card_release (&examples->sums);
  nd_card_release (&examples->results);
  g_free (examples->stored);
}

static gboolean
check_slot (const NdExamples *examples, int slot, gboolean stored, GError **error)
{
  if (slot >= 0 && slot < examples->n_slots && (!stored || examples->stored[slot]))
    return TRUE;
  g_set_error (error, ND_ERROR, ND_ERROR_SETTINGS, _ ("the trainer has no example %d"), slot);
  return FALSE;
}

gboolean
nd_examples_store (NdExamples *examples, int slot, const NdExample *example, const float *mosaic,
                   const float *target, GError **error)
{
  const gsize size = examples->arguments.slot_size;
  const gsize plane = pixels_of (examples) * sizeof (float);
  guint8 *stage = examples->stages + examples->next_stage * size;
  CUevent copied = examples->copied[examples->next_stage];
  CUstream stream = examples->queue->stream;

  if (!check_slot (examples, slot, FALSE, error) || !ND_CU (error, cuEventSynchronize, copied))
    return FALSE;
  memcpy (stage, example, sizeof *example);
  memcpy (stage + ND_SLOT_HEADER, mosaic, plane);
  memcpy (stage + ND_SLOT_HEADER + plane, target, 3 * plane);
  examples->next_stage = (examples->next_stage + 1) % MIN (examples->n_slots, ND_STAGES);
  examples->stored[slot] = TRUE;
  return ND_CU (error, cuMemcpyHtoDAsync, examples->pool.data + slot * size, stage, size, stream)
         && ND_CU (error, cuEventRecord, copied, stream);
}

static gboolean
launch (const NdExamples *examples, const char *name, gsize threads, GError **error)
{
  return nd_queue_launch (examples->queue, name, threads, examples->arguments.input.count,
                          &examples->arguments, error);
}

gboolean
nd_examples_draw (NdExamples *examples, const int *slots, GError **error)
{
  const NdBatch *input = &examples->arguments.input;

  for (int i = 0; i < input->count; i++)
    if (!check_slot (examples, slots[i], TRUE, error))
      return FALSE;
  /* The driver has read pageable memory by the time that the call returns. */
  return ND_CU (error, cuMemcpyHtoDAsync, examples->slots.data, slots, examples->slots.size,
                examples->queue->stream)
         && launch (examples, "example_input", (gsize) input->width * input->height, error);
}

static gboolean
queue_sums (NdExamples *examples, CUdeviceptr results, GError **error)
{
  examples->arguments.results = results;
  return nd_queue_zeros (examples->queue, &examples->sums, examples->sums.size, error)
         && launch (examples, "loss_forward", pixels_of (examples) / SUMMED_BY_A_THREAD, error);
}

gboolean
nd_examples_differentiate (NdExamples *examples, GError **error)
{
  return queue_sums (examples, 0, error)
         && launch (examples, "loss_backward", pixels_of (examples), error);
}

gboolean
nd_examples_evaluate (NdExamples *examples, float *errors, float *results, GError **error)
{
  const NdExampleArguments *a = &examples->arguments;
  const gsize size = results ? a->input.count * pixels_of (examples) * 3 * sizeof (float) : 0;
  const float values = 3.0f * (a->width - 2 * a->margin) * (a->height - 2 * a->margin);
  g_autofree NdSums *sums = g_new (NdSums, a->input.count);

  if (!nd_card_reserve (&examples->results, size, error)
      || !queue_sums (examples, results ? examples->results.data : 0, error)
      || !nd_queue_fetch (examples->queue, sums, a->sums, examples->sums.size, error))
    return FALSE;
  for (int i = 0; i < a->input.count; i++)
    errors[i] = sums[i].squared / values;
  return !results || nd_queue_fetch (examples->queue, results, a->results, size, error);
}
