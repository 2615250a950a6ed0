/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Writes the .safetensors container. */

#include "net/model-parts.h"

struct NdTensorWriter
{
  gboolean half;
  JsonObject *header;
  GByteArray *data;
};

NdTensorWriter *
nd_tensor_writer_new (gboolean half)
{
  NdTensorWriter *writer = g_new (NdTensorWriter, 1);

  *writer = (NdTensorWriter) { half, json_object_new (), g_byte_array_new () };
  json_object_set_object_member (writer->header, "__metadata__", json_object_new ());
  return writer;
}

void
nd_tensor_writer_set_metadata (NdTensorWriter *writer, const char *key, const char *value)
{
  json_object_set_string_member (json_object_get_object_member (writer->header, "__metadata__"),
                                 key, value);
}

void
nd_tensor_writer_add (NdTensorWriter *writer, const char *name, const NdShape *shape,
                      const float *values)
{
  JsonObject *entry = json_object_new ();
  JsonArray *sides = json_array_new ();
  JsonArray *offsets = json_array_new ();
  gsize count = 1;

  for (int i = 0; i < shape->rank; i++)
    {
      json_array_add_int_element (sides, shape->shape[i]);
      count *= shape->shape[i];
    }
  json_array_add_int_element (offsets, writer->data->len);
  nd_append_weights (writer->data, values, writer->half, count);
  json_array_add_int_element (offsets, writer->data->len);

  json_object_set_string_member (entry, "dtype", writer->half ? "F16" : "F32");
  json_object_set_array_member (entry, "shape", sides);
  json_object_set_array_member (entry, "data_offsets", offsets);
  json_object_set_object_member (writer->header, name, entry);
}

GBytes *
nd_tensor_writer_finish (NdTensorWriter *writer)
{
  g_autoptr (JsonNode) root = json_node_init_object (json_node_alloc (), writer->header);
  g_autofree char *header = json_to_string (root, FALSE);
  GString *file = g_string_new (header);

  while (file->len % sizeof (guint64) != 0)
    g_string_append_c (file, ' ');

  const guint64 length = GUINT64_TO_LE (file->len);
  g_string_prepend_len (file, (const char *) &length, sizeof length);
  g_string_append_len (file, (const char *) writer->data->data, writer->data->len);
  g_byte_array_unref (writer->data);
  json_object_unref (writer->header);
  g_free (writer);
  return g_string_free_to_bytes (file);
}
