/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A network made ready for batches of one size, forward and backward. */

#include "gpu/cudnn/train/tape.h"

#include "gpu/cudnn/layers/epilogue.h"
#include "gpu/cudnn/layers/frame.h"

static const NdQueue *
main_queue (const NdTape *tape)
{
  return &tape->streams->queues[ND_STREAM_MAIN];
}

static NdStream
stream_of (NdCudnnJob job)
{
  return job == ND_JOB_WEIGHT_GRADIENT ? ND_STREAM_FILTERS : ND_STREAM_MAIN;
}

/* Zeros in this shape. Without examples it leaves `data` alone. */
static gboolean
take (NdTape *tape, NdBatch shape, CUdeviceptr *data, GError **error)
{
  const gsize size = nd_batch_size (&shape);
  NdCardBuffer buffer = { 0 };

  if (size == 0)
    return TRUE;

  const gboolean ok =
      nd_cudnn_size_fits (size, error) && nd_queue_zeros (main_queue (tape), &buffer, size, error);
  g_array_append_val (tape->buffers, buffer);
  *data = buffer.data;
  return ok;
}

static gboolean
place_tensor (NdTape *tape, int tensor, const NdTrainerOptions *options, GError **error)
{
  const int cell = tape->network->model->cell;
  const NdBatch shape = nd_cudnn_network_shape (tape->network, tensor, options->batch,
                                                options->width / cell, options->height / cell);
  CUdeviceptr data = 0;
  const gboolean ok = take (tape, shape, &data, error);

  tape->tensors[tensor] = nd_batch_at (shape, data);
  return ok;
}

static gboolean
place_forward (NdTape *tape, int index, GError **error)
{
  const NdCudnnLayer *layer = &tape->network->layers[index];
  NdOperands *o = &tape->operands[index];

  o->input = tape->tensors[layer->source->input];
  o->output = tape->tensors[index + 1];
  o->raw = o->output.data;
  if (layer->source->residual != ND_NO_TENSOR)
    o->residual = tape->tensors[layer->source->residual].data;
  return take (tape, nd_frame_shape (layer, o), &o->frame, error)
         && (!nd_epilogue_needs_raw (layer) || take (tape, o->output, &o->raw, error));
}

/* A tensor's only term is its gradient. Several are summed elsewhere. */
static gboolean
add_term (NdTape *tape, int tensor, CUdeviceptr data, GError **error)
{
  int earlier = 0;

  for (int i = 0; i < tape->n_terms; i++)
    earlier += tape->terms[i].tensor == tensor;
  tape->terms[tape->n_terms++] = (NdTerm) { tensor, data };
  if (earlier == 0)
    tape->gradients[tensor] = data;
  return earlier != 1 || take (tape, tape->tensors[tensor], &tape->gradients[tensor], error);
}

static gboolean
place_backward (NdTape *tape, int index, GError **error)
{
  const NdCudnnLayer *layer = &tape->network->layers[index];
  const NdLayer *source = layer->source;
  NdOperands *o = &tape->operands[index];

  o->raw_gradient = o->output_gradient = tape->gradients[index + 1];
  if (!o->output_gradient)
    return TRUE;
  if (source->activation != ND_ACTIVATION_NONE && !take (tape, o->output, &o->raw_gradient, error))
    return FALSE;
  if (source->residual > 0 && !add_term (tape, source->residual, o->output_gradient, error))
    return FALSE;
  return source->input == 0
         || (take (tape, nd_frame_shape (layer, o), &o->frame_gradient, error)
             && take (tape, o->input, &o->input_gradient, error)
             && add_term (tape, source->input, o->input_gradient, error));
}

static gboolean
place (NdTape *tape, const NdTrainerOptions *options, GError **error)
{
  const int last = tape->network->model->n_layers;
  gboolean ok = place_tensor (tape, 0, options, error);

  for (int i = 0; ok && i < last; i++)
    ok = place_tensor (tape, i + 1, options, error) && place_forward (tape, i, error);
  ok = ok && take (tape, tape->tensors[last], &tape->gradients[last], error);
  for (int i = last - 1; ok && i >= 0; i--)
    ok = place_backward (tape, i, error);
  return ok;
}

gboolean
nd_tape_init (NdTape *tape, const NdCudnnNetwork *network, const NdAdam *adam, NdStreams *streams,
              const NdTrainerOptions *options, GError **error)
{
  gsize workspace[ND_N_STREAMS] = { 0 };

  tape->network = network;
  tape->streams = streams;
  tape->tune = options->tune;
  tape->buffers = g_array_new (FALSE, FALSE, sizeof (NdCardBuffer));
  g_array_set_clear_func (tape->buffers, (GDestroyNotify) nd_card_release);
  nd_adam_connect (adam, network, tape->operands);

  /* A rehearsal on zeros meets every job. */
  if (!place (tape, options, error) || !nd_tape_forward (tape, error)
      || !nd_tape_backward (tape, error))
    return FALSE;

  for (int i = 0; i < network->model->n_layers; i++)
    for (NdCudnnJob job = 0; job < ND_N_JOBS; job++)
      if (tape->steps[i][job].plan)
        workspace[stream_of (job)] =
            MAX (workspace[stream_of (job)], tape->steps[i][job].plan->workspace);
  return nd_streams_share (streams, workspace, error);
}

void
nd_tape_clear (NdTape *tape)
{
  for (int i = 0; i < ND_MAX_LAYERS; i++)
    for (NdCudnnJob job = 0; job < ND_N_JOBS; job++)
      nd_step_clear (&tape->steps[i][job]);
  g_clear_pointer (&tape->buffers, g_array_unref);
}

static gboolean
queue_job (NdTape *tape, int index, NdCudnnJob job, GError **error)
{
  NdCudnnStep *step = &tape->steps[tape->network->twins[index]][job];
  const NdCudnnTask task = { &tape->network->layers[index],
                             &tape->operands[index],
                             &tape->streams->queues[stream_of (job)],
                             { job } };

  /* The other stream must not be busy while algorithms are timed. */
  if (!step->ready
      && (!nd_streams_finish (tape->streams, error)
          || !nd_step_choose (step, task, NULL, tape->tune, NULL, error)))
    return FALSE;
  return nd_step_run (step, task, error);
}

gboolean
nd_tape_forward (NdTape *tape, GError **error)
{
  for (int i = 0; i < tape->network->model->n_layers; i++)
    if (!queue_job (tape, i, ND_JOB_FORWARD, error))
      return FALSE;
  return TRUE;
}

static gboolean
queue_sum (const NdTape *tape, int tensor, GError **error)
{
  const NdBatch sum = nd_batch_at (tape->tensors[tensor], tape->gradients[tensor]);
  CUdeviceptr so_far = 0;

  for (const NdTerm *term = tape->terms; term < tape->terms + tape->n_terms; term++)
    if (term->tensor == tensor)
      {
        if (so_far && !nd_add (&sum, so_far, term->data, main_queue (tape), error))
          return FALSE;
        so_far = so_far ? sum.data : term->data;
      }
  return TRUE;
}

static gboolean
queue_backward (NdTape *tape, int index, GError **error)
{
  const NdCudnnLayer *layer = &tape->network->layers[index];
  const NdOperands *o = &tape->operands[index];

  if (!queue_sum (tape, index + 1, error)
      || !nd_epilogue_backward (layer, o, main_queue (tape), error))
    return FALSE;
  if (nd_layer_convolves (layer->source)
      && (!nd_streams_wait (tape->streams, ND_STREAM_FILTERS, error)
          || !queue_job (tape, index, ND_JOB_WEIGHT_GRADIENT, error)))
    return FALSE;
  return !o->input_gradient || queue_job (tape, index, ND_JOB_INPUT_GRADIENT, error);
}

gboolean
nd_tape_backward (NdTape *tape, GError **error)
{
  for (int i = tape->network->model->n_layers - 1; i >= 0; i--)
    if (tape->gradients[i + 1] && !queue_backward (tape, i, error))
      return FALSE;
  return nd_streams_wait (tape->streams, ND_STREAM_MAIN, error);
}
