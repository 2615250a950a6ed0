/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the readers and writers of the two model formats share. */

#pragma once

#include "base/json.h"
#include "net/model.h"
#include "net/safetensors.h"

#define ND_MAX_MODEL_SIZE (256 << 20) /* bytes of a file */
#define ND_MAX_KERNEL 15

/* Sets ND_ERROR_MODEL with the reason, and returns FALSE. */
gboolean nd_model_damaged (GError **error, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* nd_json_parse (), with that error. */
JsonNode *nd_model_parse_json (const char *text, gssize length, GError **error);

/* Little-endian halves or floats, which must be finite. */
float *nd_read_weights (const guint8 *data, gboolean half, gsize count, GError **error);
void nd_append_weights (GByteArray *bytes, const float *values, gboolean half, gsize count);

/* Both use PyTorch's layout for the layer's operation, with the kernel turned around if `flipped`.
 */
void nd_layer_set_weights (NdLayer *layer, const float *values, gboolean flipped);
float *nd_layer_get_weights (const NdLayer *layer, gboolean flipped);

/* The readers fill the transform and the layers. */
gboolean nd_cnn_recognise (GBytes *bytes);
gboolean nd_cnn_read (NdModel *model, GBytes *bytes, GError **error);
gboolean nd_model_file_read (NdModel *model, GBytes *bytes, GError **error);
gboolean nd_graph_read (NdModel *model, const NdTensorFile *file, GError **error);

/* The writer's counterpart of nd_graph_read (). */
void nd_graph_write (const NdModel *model, NdTensorWriter *writer);

/* Checks that the graph fits the transform, and works out cell, alignment and halo. */
gboolean nd_model_measure (NdModel *model, GError **error);
