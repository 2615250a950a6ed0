/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Stands in for the cudnn module. It trains the weights of a model's last convolution, on the CPU.
 *
 *   FAULT=small    batches of more than 2 lack memory
 *   FAULT=uphill   steps go the wrong way
 *   FAULT=nan      the loss is no number
 *   SHOTS=FILE     receives each stored example as floats: slot, NdExample, mosaic and target
 */

#include "config.h"

#include "cpu/cpu.h"
#include "tests/adapt/last-layer.h"

#include <stdio.h>

typedef struct
{
  Learner learner;
  gpointer device;
  Slot *slots;
  gsize pixels, count;
  gsize first, trained; /* the last layer's weights in each part */
  float *parts[ND_TRAINER_GRADIENT];
  NdTrainerState state;
  float loss;
  FILE *shots;
} Trainer;

static gboolean
has_fault (const char *name)
{
  return g_strcmp0 (g_getenv ("FAULT"), name) == 0;
}

static gpointer
trainer_open (const NdModel *model, const NdTrainerOptions *options, GError **error)
{
  if (has_fault ("small") && options->batch > 2)
    {
      g_set_error (error, ND_ERROR, ND_ERROR_MEMORY, "the card is full");
      return NULL;
    }

  const NdLayer *last = &model->layers[model->n_layers - 1];
  Trainer *t = g_new0 (Trainer, 1);
  t->device = nd_cpu_backend ()->open (0, 1, NULL);
  t->slots = g_new0 (Slot, options->slots);
  t->pixels = options->width * options->height;
  t->count = nd_model_count_parameters (model);
  t->trained = nd_layer_weight_count (last);
  t->first = t->count - t->trained - (last->bias ? last->out_channels : 0);
  t->parts[ND_TRAINER_WEIGHTS] = nd_model_get_parameters (model);
  t->parts[ND_TRAINER_MEAN] = g_new0 (float, t->count);
  t->parts[ND_TRAINER_VARIANCE] = g_new0 (float, t->count);
  t->state.loss_scale = 1;
  t->shots = g_getenv ("SHOTS") ? fopen (g_getenv ("SHOTS"), "wb") : NULL;
  t->learner = (Learner) { model, *options, nd_cpu_backend ()->network_new (t->device, model, NULL),
                           t->parts[ND_TRAINER_WEIGHTS] + t->first };
  return t;
}

static void
trainer_close (gpointer trainer)
{
  Trainer *t = trainer;

  for (int i = 0; i < t->learner.options.slots; i++)
    {
      g_free (t->slots[i].mosaic);
      g_free (t->slots[i].target);
    }
  for (gsize i = 0; i < G_N_ELEMENTS (t->parts); i++)
    g_free (t->parts[i]);
  g_clear_pointer (&t->shots, fclose);
  nd_cpu_backend ()->network_free (t->learner.network);
  nd_cpu_backend ()->close (t->device);
  g_free (t->slots);
  g_free (t);
}

static gboolean
store (gpointer trainer, int slot, const NdExample *example, const float *mosaic,
       const float *target, GError **error)
{
  Trainer *t = trainer;

  g_assert_true (slot >= 0 && slot < t->learner.options.slots);
  g_free (t->slots[slot].mosaic);
  g_free (t->slots[slot].target);
  t->slots[slot] = (Slot) { *example, g_memdup2 (mosaic, t->pixels * sizeof (float)),
                            g_memdup2 (target, 3 * t->pixels * sizeof (float)) };
  if (t->shots)
    {
      fwrite (&(float) { (float) slot }, sizeof (float), 1, t->shots);
      fwrite (example, sizeof *example, 1, t->shots);
      fwrite (mosaic, sizeof (float), t->pixels, t->shots);
      fwrite (target, sizeof (float), 3 * t->pixels, t->shots);
    }
  return TRUE;
}

static gboolean
step (gpointer trainer, const int *slots, float rate, GError **error)
{
  Trainer *t = trainer;
  const NdTrainerOptions *options = &t->learner.options;
  g_autofree float *gradient = g_new0 (float, t->trained);
  const float filled1 = 1 - powf (options->beta1, (float) ++t->state.steps);
  const float filled2 = 1 - powf (options->beta2, (float) t->state.steps);

  for (int i = 0; i < options->batch; i++)
    t->loss = run_example (&t->learner, &t->slots[slots[i]], NULL, gradient);
  for (gsize i = 0; i < t->trained; i++)
    {
      float *mean = &t->parts[ND_TRAINER_MEAN][t->first + i];
      float *variance = &t->parts[ND_TRAINER_VARIANCE][t->first + i];
      const float g = gradient[i] / (float) t->pixels;

      *mean += (1 - options->beta1) * (g - *mean);
      *variance += (1 - options->beta2) * (g * g - *variance);
      t->parts[ND_TRAINER_WEIGHTS][t->first + i] -=
          (has_fault ("uphill") ? -rate : rate) * *mean / filled1
          / (sqrtf (*variance / filled2) + options->epsilon);
    }
  return TRUE;
}

static gboolean
take_loss (gpointer trainer, float *loss, GError **error)
{
  *loss = has_fault ("nan") ? NAN : ((Trainer *) trainer)->loss;
  return TRUE;
}

static gboolean
evaluate (gpointer trainer, const int *slots, float *errors, float *results, GError **error)
{
  Trainer *t = trainer;

  if (results)
    memset (results, 0, t->learner.options.batch * 3 * t->pixels * sizeof (float));
  for (int i = 0; i < t->learner.options.batch; i++)
    errors[i] = run_example (&t->learner, &t->slots[slots[i]],
                             results ? results + 3 * t->pixels * i : NULL, NULL);
  return TRUE;
}

static gboolean
read_part (gpointer trainer, NdTrainerPart part, float *values, GError **error)
{
  memcpy (values, ((Trainer *) trainer)->parts[part],
          ((Trainer *) trainer)->count * sizeof (float));
  return TRUE;
}

static gboolean
write_part (gpointer trainer, NdTrainerPart part, const float *values, GError **error)
{
  memcpy (((Trainer *) trainer)->parts[part], values,
          ((Trainer *) trainer)->count * sizeof (float));
  return TRUE;
}

static gboolean
get_state (gpointer trainer, NdTrainerState *state, GError **error)
{
  *state = ((Trainer *) trainer)->state;
  return TRUE;
}

static gboolean
set_state (gpointer trainer, const NdTrainerState *state, GError **error)
{
  ((Trainer *) trainer)->state = *state;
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
    .read = read_part,
    .write = write_part,
    .get_state = get_state,
    .set_state = set_state,
  };
  return &trainer;
}

const NdBackend *
nd_backend_v1 (void)
{
  return nd_cpu_backend ();
}
