/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The project's model file: its format version and its transform. docs/models.md describes it. */

#include "base/i18n.h"
#include "base/json.h"
#include "net/model-parts.h"

#define FORMAT_NAME "neural-demosaic"
#define FORMAT_VERSION 1
#define TRANSFORM_VERSION 1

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

static gboolean
read_constant (JsonNode *transform, const char *name, float *constant, GError **error)
{
  double value;

  if (!nd_json_number (nd_json_member (transform, name), 1e-3, 1e3, &value))
    return nd_model_damaged (error, _ ("its transform has no valid “%s”"), name);
  *constant = (float) value;
  return TRUE;
}

static gboolean
read_transform (NdTransform *transform, const NdTensorFile *file, GError **error)
{
  const char *text = nd_tensor_file_metadata (file, "transform");
  g_autoptr (JsonNode) node = nd_model_parse_json (text ? text : "{}", -1, error);
  const char *name = nd_json_string (nd_json_member (node, "name"));
  gint64 version;

  if (!node)
    return FALSE;
  if (!name || !nd_json_integer (nd_json_member (node, "version"), 1, G_MAXINT, &version))
    return nd_model_damaged (error, _ ("it names no transform"));

  if (version <= TRANSFORM_VERSION && g_str_equal (name, "classic"))
    {
      transform->kind = ND_TRANSFORM_CLASSIC;
      return TRUE;
    }
  if (version <= TRANSFORM_VERSION && g_str_equal (name, "packed-sqrt"))
    {
      transform->kind = ND_TRANSFORM_PACKED;
      return read_constant (node, "input_scale", &transform->input_scale, error)
             && read_constant (node, "sigma_scale", &transform->sigma_scale, error)
             && read_constant (node, "output_scale", &transform->output_scale, error)
             && read_constant (node, "lift_sigmas", &transform->lift_sigmas, error);
    }
  g_set_error (error, ND_ERROR, ND_ERROR_UNSUPPORTED,
               _ ("this release does not know version %d of the transform “%s”. "
                  "Update Neural Demosaic."),
               (int) version, name);
  return FALSE;
}

gboolean
nd_model_file_read (NdModel *model, GBytes *bytes, GError **error)
{
  g_autoptr (NdTensorFile) file = nd_tensor_file_new (bytes, error);

  return file && check_format (file, error) && read_transform (&model->transform, file, error)
         && nd_graph_read (model, file, error);
}

static char *
describe_transform (const NdTransform *transform)
{
  const gboolean packed = transform->kind == ND_TRANSFORM_PACKED;
  g_autoptr (JsonObject) object = json_object_new ();
  g_autoptr (JsonNode) node = json_node_init_object (json_node_alloc (), object);

  json_object_set_string_member (object, "name", packed ? "packed-sqrt" : "classic");
  json_object_set_int_member (object, "version", TRANSFORM_VERSION);
  if (packed)
    {
      json_object_set_double_member (object, "input_scale", transform->input_scale);
      json_object_set_double_member (object, "sigma_scale", transform->sigma_scale);
      json_object_set_double_member (object, "output_scale", transform->output_scale);
      json_object_set_double_member (object, "lift_sigmas", transform->lift_sigmas);
    }
  return json_to_string (node, FALSE);
}

GBytes *
nd_model_to_safetensors (const NdModel *model, const char *name, const char *description)
{
  NdTensorWriter *writer = nd_tensor_writer_new (TRUE);
  g_autofree char *transform = describe_transform (&model->transform);

  nd_tensor_writer_set_metadata (writer, "format", FORMAT_NAME);
  nd_tensor_writer_set_metadata (writer, "version", G_STRINGIFY (FORMAT_VERSION));
  nd_tensor_writer_set_metadata (writer, "name", name);
  nd_tensor_writer_set_metadata (writer, "description", description);
  nd_tensor_writer_set_metadata (writer, "transform", transform);
  nd_graph_write (model, writer);
  return nd_tensor_writer_finish (writer);
}
