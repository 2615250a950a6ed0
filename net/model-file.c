/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The project's model file: its format version and its parts. See docs/reference/models.md. */

#include "base/i18n.h"
#include "base/json.h"
#include "net/model-parts.h"

#define FORMAT_NAME "neural-demosaic"
#define FORMAT_VERSION 1

static gboolean
check_format (const NdTensorFile *file, GError **error)
{
  const char *text = nd_tensor_file_metadata (file, "version");
  guint64 version;

  if (g_strcmp0 (nd_tensor_file_metadata (file, "format"), FORMAT_NAME) != 0)
    {
      g_set_error (error, ND_ERROR, ND_ERROR_MODEL,
                   _ ("this .safetensors file is not a Neural Demosaic model"));
      return FALSE;
    }
  if (!text || !g_ascii_string_to_unsigned (text, 10, 1, G_MAXINT, &version, NULL))
    return nd_model_damaged (error, _ ("it has no format version"));
  if (version > FORMAT_VERSION)
    {
      g_set_error (error, ND_ERROR, ND_ERROR_UNSUPPORTED,
                   _ ("the model has format version %d and this release reads up to %d. "
                      "Update Neural Demosaic."),
                   (int) version, FORMAT_VERSION);
      return FALSE;
    }
  return TRUE;
}

gboolean
nd_model_file_read (NdModel *model, GBytes *bytes, GError **error)
{
  g_autoptr (NdTensorFile) file = nd_tensor_file_new (bytes, error);

  return file && check_format (file, error)
         && nd_transform_read (&model->transform, nd_tensor_file_metadata (file, "transform"),
                               error)
         && nd_graph_read (model, file, error);
}

GBytes *
nd_model_to_safetensors (const NdModel *model, const char *name, const char *description)
{
  NdTensorWriter *writer = nd_tensor_writer_new (TRUE);
  g_autofree char *transform = nd_transform_describe (&model->transform);

  nd_tensor_writer_set_metadata (writer, "format", FORMAT_NAME);
  nd_tensor_writer_set_metadata (writer, "version", G_STRINGIFY (FORMAT_VERSION));
  nd_tensor_writer_set_metadata (writer, "name", name);
  nd_tensor_writer_set_metadata (writer, "description", description);
  nd_tensor_writer_set_metadata (writer, "transform", transform);
  nd_graph_write (model, writer);
  return nd_tensor_writer_finish (writer);
}
