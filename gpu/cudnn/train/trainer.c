/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The module's second entry point, which trains any graph. */

#include "base/i18n.h"
#include "gpu/cudnn/train/examples.h"
#include "net/backend.h"
#include "net/half.h"
#include "net/transform/classic.h"

#define MAX_BATCH 4096
#define MAX_SIDE 4096

typedef struct
{
  NdCard *card;
  NdCudnnNetwork network;
  NdStreams streams;
  const NdQueue *queue; /* the main one */
  NdAdam adam;
  NdExamples examples;
  NdTape tape;
} Trainer;

static gboolean
refuse (GError **error, const char *what)
{
  g_set_error (error, ND_ERROR, ND_ERROR_SETTINGS, _ ("the trainer is given a wrong “%s”"), what);
  return FALSE;
}

static gboolean
check_options (const NdModel *model, const NdTrainerOptions *o, GError **error)
{
  const int shorter = MIN (o->width, o->height);
  gsize weights = 0;

  for (int i = 0; i < model->n_layers; i++)
    weights += nd_layer_weight_count (&model->layers[i]);
  if (weights == 0 || nd_transform_form (&model->transform)->masks)
    return refuse (error, "model");
  if (o->batch < 1 || o->batch > MAX_BATCH || o->slots < 1)
    return refuse (error, "batch, slots");
  if (shorter <= ND_CLASSIC_REACH || MAX (o->width, o->height) > MAX_SIDE
      || o->width % model->align != 0 || o->height % model->align != 0)
    return refuse (error, "width, height");
  return (o->margin >= 0 && o->margin < shorter / 2) || refuse (error, "margin");
}

static void
trainer_close (gpointer trainer)
{
  Trainer *self = trainer;

  nd_card_enter (self->card, NULL);
  nd_streams_finish (&self->streams, NULL);
  nd_tape_clear (&self->tape);
  nd_examples_clear (&self->examples);
  nd_adam_clear (&self->adam);
  nd_streams_clear (&self->streams);
  nd_cudnn_network_clear (&self->network);
  nd_card_close (self->card);
  g_free (self);
}

static gpointer
trainer_open (const NdModel *model, const NdTrainerOptions *options, GError **error)
{
  if (!check_options (model, options, error))
    return NULL;

  NdCard *card = nd_backend_v1 ()->open (options->card, 0, error);
  if (!card)
    return NULL;

  Trainer *self = g_new0 (Trainer, 1);
  self->card = card;
  self->queue = &self->streams.queues[ND_STREAM_MAIN];
  if (nd_cudnn_network_init (&self->network, model, options->half, TRUE, error)
      && nd_streams_init (&self->streams, self->network.kernels, options->workspace_limit, error)
      && nd_adam_init (&self->adam, &self->network, options, self->queue, error)
      && nd_examples_init (&self->examples, options, self->queue, error)
      && nd_tape_init (&self->tape, &self->network, &self->adam, &self->streams, options, error))
    {
      nd_examples_connect (&self->examples, &self->tape, &self->adam);
      return self;
    }
  trainer_close (self);
  return NULL;
}

static gboolean
store (gpointer trainer, int slot, const NdExample *example, const float *mosaic,
       const float *target, GError **error)
{
  Trainer *self = trainer;

  return nd_card_enter (self->card, error)
         && nd_examples_store (&self->examples, slot, example, mosaic, target, error);
}

static gboolean
forward (Trainer *self, const int *slots, GError **error)
{
  return nd_card_enter (self->card, error) && nd_examples_draw (&self->examples, slots, error)
         && nd_tape_forward (&self->tape, error);
}

static gboolean
step (gpointer trainer, const int *slots, float rate, GError **error)
{
  Trainer *self = trainer;

  return forward (self, slots, error) && nd_examples_differentiate (&self->examples, error)
         && nd_adam_begin (&self->adam, self->queue, error) && nd_tape_backward (&self->tape, error)
         && nd_adam_step (&self->adam, rate, self->queue, error);
}

static gboolean
evaluate (gpointer trainer, const int *slots, float *errors, float *results, GError **error)
{
  Trainer *self = trainer;

  return forward (self, slots, error)
         && nd_examples_evaluate (&self->examples, errors, results, error);
}

static gboolean
fetch (const Trainer *self, const NdCardBuffer *buffer, gpointer to, GError **error)
{
  return nd_card_enter (self->card, error)
         && nd_queue_fetch (self->queue, to, buffer->data, buffer->size, error);
}

static gboolean
replace (const Trainer *self, NdCardBuffer *buffer, gconstpointer from, GError **error)
{
  return nd_card_enter (self->card, error) && nd_streams_finish (&self->streams, error)
         && nd_card_upload (buffer, from, buffer->size, error);
}

static gboolean
take_loss (gpointer trainer, float *loss, GError **error)
{
  Trainer *self = trainer;
  NdControl control;

  if (!fetch (self, &self->adam.control, &control, error))
    return FALSE;
  *loss = control.losses ? (float) (control.loss_sum / control.losses) : NAN;
  control.loss_sum = control.losses = 0;
  return replace (self, &self->adam.control, &control, error);
}

static gsize
count (gpointer trainer)
{
  return ((Trainer *) trainer)->adam.arguments.count;
}

static gboolean
read_part (gpointer trainer, NdTrainerPart part, float *values, GError **error)
{
  Trainer *self = trainer;

  g_return_val_if_fail (part <= ND_TRAINER_GRADIENT, FALSE);
  return fetch (self, &self->adam.parts[part], values, error);
}

static gboolean
write_part (gpointer trainer, NdTrainerPart part, const float *values, GError **error)
{
  Trainer *self = trainer;

  g_return_val_if_fail (part < ND_TRAINER_GRADIENT, FALSE);
  return replace (self, &self->adam.parts[part], values, error)
         && nd_adam_publish (&self->adam, self->queue, error);
}

static gboolean
get_state (gpointer trainer, NdTrainerState *state, GError **error)
{
  Trainer *self = trainer;
  NdControl control;

  if (!fetch (self, &self->adam.control, &control, error))
    return FALSE;
  *state = (NdTrainerState) { control.steps, control.skipped, control.streak, control.loss_scale };
  return TRUE;
}

static gboolean
set_state (gpointer trainer, const NdTrainerState *state, GError **error)
{
  Trainer *self = trainer;
  const NdControl control = { state->steps, state->skipped, state->streak, state->loss_scale,
                              .last_scale = state->loss_scale };

  if (state->steps < 0 || !isnormal (state->loss_scale) || state->loss_scale < 0)
    return refuse (error, "state");
  return replace (self, &self->adam.control, &control, error);
}

static gboolean
probe (gpointer trainer, int tensor, gboolean gradient, float *values, GError **error)
{
  Trainer *self = trainer;

  if (tensor < 0 || tensor > self->network.model->n_layers
      || (gradient && !self->tape.gradients[tensor]))
    return refuse (error, "tensor");

  const NdBatch *batch = &self->tape.tensors[tensor];
  const NdCardBuffer buffer = { gradient ? self->tape.gradients[tensor] : batch->data,
                                nd_batch_size (batch) };
  const int channels = nd_model_channels (self->network.model, tensor);
  g_autofree gpointer stored = g_malloc (buffer.size);
  NdControl control;

  if (!fetch (self, &buffer, stored, error) || !fetch (self, &self->adam.control, &control, error))
    return FALSE;
  for (gsize i = 0; i < (gsize) nd_batch_groups (batch) * 8; i++)
    if ((int) (i % batch->channels) < channels)
      *values++ = (batch->half ? nd_half_to_float (((guint16 *) stored)[i]) : ((float *) stored)[i])
                  / (gradient ? control.last_scale : 1);
  return TRUE;
}

const NdTrainer *
nd_trainer_v1 (void)
{
  static const NdTrainer trainer = {
    .version = ND_VERSION,
    .open = trainer_open,
    .close = trainer_close,
    .store = store,
    .step = step,
    .take_loss = take_loss,
    .evaluate = evaluate,
    .count = count,
    .read = read_part,
    .write = write_part,
    .get_state = get_state,
    .set_state = set_state,
    .probe = probe,
  };

  return &trainer;
}
