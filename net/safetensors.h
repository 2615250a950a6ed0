/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The .safetensors container: a JSON header, then the tensors' bytes. */

#pragma once

#include <glib.h>

#define ND_MAX_RANK 4

typedef struct NdTensorFile NdTensorFile;

typedef struct
{
  int rank;
  int shape[ND_MAX_RANK];
} NdShape;

/* Whether the bytes start as such a file does. */
gboolean nd_tensor_file_recognise (GBytes *bytes);
NdTensorFile *nd_tensor_file_new (GBytes *bytes, GError **error);
void nd_tensor_file_free (NdTensorFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdTensorFile, nd_tensor_file_free)

/* NULL if the key is absent. */
const char *nd_tensor_file_metadata (const NdTensorFile *file, const char *key);
gboolean nd_tensor_file_has (const NdTensorFile *file, const char *name);
/* An F16 or F32 tensor as floats, all of them finite. Free it with g_free (). */
float *nd_tensor_file_read (const NdTensorFile *file, const char *name, NdShape *shape,
                            GError **error);

typedef struct NdTensorWriter NdTensorWriter;

/* Its tensors are F16 if `half`, else F32. */
NdTensorWriter *nd_tensor_writer_new (gboolean half);
void nd_tensor_writer_set_metadata (NdTensorWriter *writer, const char *key, const char *value);
void nd_tensor_writer_add (NdTensorWriter *writer, const char *name, const NdShape *shape,
                           const float *values);
/* Frees the writer. */
GBytes *nd_tensor_writer_finish (NdTensorWriter *writer);
