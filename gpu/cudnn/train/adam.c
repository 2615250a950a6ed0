/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The master weights, their gradient, and the optimiser's state. */

#include "gpu/cudnn/train/adam.h"

/* The recipe's logarithm makes its gradients large. */
#define RECIPE_SCALE 256
#define OTHER_SCALE 65536
#define GATHERED_BY_A_THREAD 8

typedef struct
{
  GArray *values, *places;
} Lists;

static void
append (float value, gsize index, gpointer data)
{
  Lists *lists = data;
  const guint32 place = index;

  g_array_append_val (lists->values, value);
  g_array_append_val (lists->places, place);
}

gboolean
nd_adam_init (NdAdam *adam, const NdCudnnNetwork *network, const NdTrainerOptions *options,
              const NdQueue *queue, GError **error)
{
  g_autoptr (GArray) values = g_array_new (FALSE, FALSE, sizeof (float));
  g_autoptr (GArray) places = g_array_new (FALSE, FALSE, sizeof (guint32));
  const float scale = !options->half                    ? 1
                      : options->loss == ND_LOSS_RECIPE ? RECIPE_SCALE
                                                        : OTHER_SCALE;
  const NdControl control = { .loss_scale = scale, .last_scale = scale };

  nd_cudnn_network_visit (network, append, &(Lists) { values, places });
  const gsize size = values->len * sizeof (float);
  if (!nd_card_upload (&adam->parts[ND_TRAINER_WEIGHTS], values->data, size, error)
      || !nd_card_upload (&adam->places, places->data, size, error)
      || !nd_card_upload (&adam->control, &control, sizeof control, error)
      || !nd_queue_zeros (queue, &adam->gradient, network->parameters.size, error))
    return FALSE;

  adam->arguments = (NdAdamArguments) {
    .places = adam->places.data,
    .working = network->parameters.data,
    .gradient = adam->gradient.data,
    .control = adam->control.data,
    .count = values->len,
    .half = network->half,
    .beta1 = options->beta1,
    .beta2 = options->beta2,
    .epsilon = options->epsilon,
    .max_norm = options->max_norm,
  };
  for (NdTrainerPart part = 0; part <= ND_TRAINER_GRADIENT; part++)
    {
      if (part != ND_TRAINER_WEIGHTS && !nd_queue_zeros (queue, &adam->parts[part], size, error))
        return FALSE;
      adam->arguments.parts[part] = adam->parts[part].data;
    }
  return TRUE;
}

void
nd_adam_clear (NdAdam *adam)
{
  for (NdTrainerPart part = 0; part <= ND_TRAINER_GRADIENT; part++)
    nd_card_release (&adam->parts[part]);
  nd_card_release (&adam->places);
  nd_card_release (&adam->gradient);
  nd_card_release (&adam->control);
}

void
nd_adam_connect (const NdAdam *adam, const NdCudnnNetwork *network, NdOperands *operands)
{
  CUdeviceptr next = adam->parts[ND_TRAINER_GRADIENT].data;

  for (int i = 0; i < network->model->n_layers; i++)
    {
      const NdLayer *source = &network->model->layers[i];
      const gsize vector = source->out_channels * sizeof (float);
      const gboolean slopes = source->activation == ND_ACTIVATION_PRELU;

      operands[i].weights_gradient =
          adam->gradient.data + (network->layers[i].weights - network->parameters.data);
      next += nd_layer_weight_count (source) * sizeof (float);
      operands[i].bias_gradient = source->bias ? next : 0;
      next += source->bias ? vector : 0;
      operands[i].slopes_gradient = slopes ? next : 0;
      next += slopes ? vector : 0;
    }
}

gboolean
nd_adam_begin (const NdAdam *adam, const NdQueue *queue, GError **error)
{
  const NdCardBuffer *gradient = &adam->parts[ND_TRAINER_GRADIENT];

  return ND_CU (error, cuMemsetD8Async, gradient->data, 0, gradient->size, queue->stream);
}

gboolean
nd_adam_step (NdAdam *adam, float rate, const NdQueue *queue, GError **error)
{
  const NdAdamArguments *arguments = &adam->arguments;

  adam->arguments.rate = rate;
  return nd_queue_launch (queue, "adam_gather", arguments->count / GATHERED_BY_A_THREAD + 1, 1,
                          arguments, error)
         && nd_queue_launch (queue, "adam_update", arguments->count, 1, arguments, error)
         && nd_adam_publish (adam, queue, error)
         && nd_queue_launch (queue, "adam_settle", 1, 1, arguments, error);
}

gboolean
nd_adam_publish (const NdAdam *adam, const NdQueue *queue, GError **error)
{
  return nd_queue_launch (queue, "adam_publish", adam->arguments.count, 1, &adam->arguments, error);
}
