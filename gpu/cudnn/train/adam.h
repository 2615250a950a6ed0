/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The master weights, their gradient, and the optimiser's state. */

#pragma once

#include "gpu/cudnn/network.h"
#include "gpu/cudnn/train/arguments.h"
#include "net/trainer.h"

typedef struct
{
  NdCardBuffer parts[ND_TRAINER_GRADIENT + 1];
  NdCardBuffer places;
  NdCardBuffer gradient; /* laid out like the network's parameters */
  NdCardBuffer control;  /* an NdControl */
  NdAdamArguments arguments;
} NdAdam;

/* `adam` starts as zeros, and may be cleared after a failure. */
gboolean nd_adam_init (NdAdam *adam, const NdCudnnNetwork *network, const NdTrainerOptions *options,
                       const NdQueue *queue, GError **error);
void nd_adam_clear (NdAdam *adam);

/* Tells each layer's operands where its parameters' gradients go. */
void nd_adam_connect (const NdAdam *adam, const NdCudnnNetwork *network, NdOperands *operands);

/* These come before and after the backward pass. */
gboolean nd_adam_begin (const NdAdam *adam, const NdQueue *queue, GError **error);
gboolean nd_adam_step (NdAdam *adam, float rate, const NdQueue *queue, GError **error);
/* Copies the master weights to where the layers read them. */
gboolean nd_adam_publish (const NdAdam *adam, const NdQueue *queue, GError **error);
