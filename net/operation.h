/* SPDX-License-Identifier: GPL-3.0-or-later */
/* One entry of a model file's list of operations. */

#pragma once

#include "net/model-parts.h"

typedef struct
{
  JsonNode *node;
  const char *name;
  const char *op;
  int n_inputs;
  const char *input_names[2];
  int inputs[2]; /* tensors */
} NdEntry;

/* The file's name for each NdOp but ND_OP_IDENTITY, then NULL. */
extern const char *const nd_op_names[];

/* Sets ND_ERROR_MODEL, and returns FALSE. */
gboolean nd_entry_malformed (const NdEntry *entry, GError **error);
/* The tensor NAME + `part`, which has one value for each channel. */
float *nd_entry_read_vector (const NdEntry *entry, const NdTensorFile *file, const char *part,
                             int channels, GError **error);
/* Fills in a layer that starts as the identity of its input, and has its `op` set. */
gboolean nd_entry_read_layer (const NdEntry *entry, const NdTensorFile *file, NdLayer *layer,
                              GError **error);
