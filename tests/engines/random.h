/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Random tensors and layers. */

#pragma once

#include "net/model.h"

/* Halves, so that every engine starts from the same numbers. */
float *random_values (GRand *random, gsize count, double size);
/* Appends a layer that reads the one before. */
NdLayer *add_layer (NdModel *model, GRand *random, NdOp op, int kernel, int channels);
