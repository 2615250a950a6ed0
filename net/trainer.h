/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The table of functions with which an engine trains a model.
 *
 * The host makes examples, each a noisy mosaic and its target, and stores them in slots on the
 * device. A step names the slots of its batch. The transform, the graph, the loss, the gradients
 * and Adam all run on the device. So a card that is faster than the host can show an example
 * several times, and never waits for one.
 *
 * Unlike a tile, a patch is padded with zeros at every layer. One thread at a time may call.
 */

#pragma once

#include "net/example.h"
#include "net/model.h"

G_BEGIN_DECLS

/* The cudnn module exports this beside nd_backend_v1 (). */
#define ND_TRAINER_ENTRY "nd_trainer_v1"
ND_API const struct NdTrainer *nd_trainer_v1 (void);

typedef struct
{
  int card;
  int batch;
  int width, height; /* of a patch, in mosaic pixels; multiples of NdModel.align */
  int margin;        /* mosaic pixels on each side that the loss ignores */
  int slots;         /* each takes 16 bytes a pixel of the card's memory */
  NdLoss loss;
  gboolean half;      /* fp16 tensors, with fp32 master weights and loss scaling; else all fp32 */
  gboolean tune;      /* time cuDNN's algorithms, which makes `open` take seconds longer */
  float beta1, beta2; /* Adam's, and its epsilon */
  float epsilon;
  float max_norm;        /* a longer gradient is shortened to this; 0 for no limit */
  gsize workspace_limit; /* bytes, for all layers together */
} NdTrainerOptions;

#define ND_TRAINER_DEFAULTS                                                                        \
  ((NdTrainerOptions) { .batch = 32,                                                               \
                        .width = 128,                                                              \
                        .height = 128,                                                             \
                        .slots = 1024,                                                             \
                        .half = TRUE,                                                              \
                        .tune = TRUE,                                                              \
                        .beta1 = 0.9f,                                                             \
                        .beta2 = 0.99f,                                                            \
                        .epsilon = 1e-8f,                                                          \
                        .workspace_limit = (gsize) 512 << 20 })

/* Each is a list of floats: for every layer its weights, bias and slopes, in NdLayer's order and
 * without those that it lacks. */
typedef enum
{
  ND_TRAINER_WEIGHTS,
  ND_TRAINER_MEAN, /* Adam's two moments */
  ND_TRAINER_VARIANCE,
  ND_TRAINER_GRADIENT, /* of the last step's loss, before max_norm; it cannot be written */
} NdTrainerPart;

/* With the first three parts, this is all that a checkpoint needs. */
typedef struct
{
  gint32 steps;   /* that changed the weights */
  gint32 skipped; /* because a gradient was not finite, which halves the loss scale */
  gint32 streak;  /* steps since the loss scale changed */
  float loss_scale;
} NdTrainerState;

typedef struct NdTrainer
{
  const char *version; /* ND_VERSION */

  /* Starts from the model's weights. The model outlives the trainer and is never changed. */
  gpointer (*open) (const NdModel *model, const NdTrainerOptions *options, GError **error);
  void (*close) (gpointer trainer);

  /* Copies an RGGB `mosaic` of width × height samples, and its `target` as [row][column][3] of
   * camera RGB with black 0 and white 1. Steps that were queued before still see the old ones. */
  gboolean (*store) (gpointer trainer, int slot, const NdExample *example, const float *mosaic,
                     const float *target, GError **error);
  /* Queues one step on `batch` stored slots, and returns without waiting for it. */
  gboolean (*step) (gpointer trainer, const int *slots, float rate, GError **error);

  /* All the calls below wait for the steps. */

  /* The mean loss of the steps since the last call, or NaN if none had a finite one. */
  gboolean (*take_loss) (gpointer trainer, float *loss, GError **error);
  /* Runs `batch` slots forward. `errors` gets each one's mean squared error as displayed, within
   * the margin. `results` is NULL, or gets the pictures, laid out like targets. */
  gboolean (*evaluate) (gpointer trainer, const int *slots, float *errors, float *results,
                        GError **error);

  gsize (*count) (gpointer trainer); /* the floats of a part */
  gboolean (*read) (gpointer trainer, NdTrainerPart part, float *values, GError **error);
  gboolean (*write) (gpointer trainer, NdTrainerPart part, const float *values, GError **error);
  gboolean (*get_state) (gpointer trainer, NdTrainerState *state, GError **error);
  gboolean (*set_state) (gpointer trainer, const NdTrainerState *state, GError **error);

  /* For tests: a tensor of the last step, or the loss's gradient for it, as
   * [example][row][column][channel]. The graph's input has no gradient. */
  gboolean (*probe) (gpointer trainer, int tensor, gboolean gradient, float *values,
                     GError **error);
} NdTrainer;

G_END_DECLS
