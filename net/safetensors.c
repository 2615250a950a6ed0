/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The .safetensors container. */

#include "net/safetensors.h"

#include "base/i18n.h"
#include "base/json.h"
#include "net/model-parts.h"

#include <string.h>

#define LENGTH_SIZE sizeof (guint64)
#define MAX_HEADER_SIZE (1 << 20)

struct NdTensorFile
{
  GBytes *data; /* what follows the header */
  JsonNode *header;
};

gboolean
nd_tensor_file_recognise (GBytes *bytes)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (bytes, &size);

  return size > LENGTH_SIZE && data[LENGTH_SIZE] == '{' && memcmp (data + 4, "\0\0\0\0", 4) == 0;
}

/* Tensors that share their bytes would let a small file fill the memory. One that is cut off is
 * named when it is read. */
static gboolean
tensors_fit (JsonNode *header, gint64 size)
{
  g_autoptr (GList) entries = JSON_NODE_HOLDS_OBJECT (header)
                                  ? json_object_get_values (json_node_get_object (header))
                                  : NULL;
  gint64 total = 0;

  for (const GList *entry = entries; entry; entry = entry->next)
    {
      JsonNode *offsets = nd_json_member (entry->data, "data_offsets");
      gint64 begin, end;

      if (nd_json_integer (nd_json_element (offsets, 0), 0, size, &begin)
          && nd_json_integer (nd_json_element (offsets, 1), begin, size, &end))
        total += end - begin;
    }
  return total <= size;
}

NdTensorFile *
nd_tensor_file_new (GBytes *bytes, GError **error)
{
  gsize size;
  const char *data = g_bytes_get_data (bytes, &size);
  guint64 length = G_MAXUINT64;

  if (nd_tensor_file_recognise (bytes))
    memcpy (&length, data, LENGTH_SIZE);
  length = GUINT64_FROM_LE (length);
  if (length > MAX_HEADER_SIZE || length > size - LENGTH_SIZE)
    {
      nd_model_damaged (error, _ ("its header is cut off or too long"));
      return NULL;
    }

  JsonNode *header = nd_model_parse_json (data + LENGTH_SIZE, (gssize) length, error);
  if (!header)
    return NULL;
  if (!tensors_fit (header, (gint64) (size - LENGTH_SIZE - length)))
    {
      json_node_unref (header);
      nd_model_damaged (error, _ ("its tensors overlap"));
      return NULL;
    }

  NdTensorFile *file = g_new0 (NdTensorFile, 1);
  file->header = header;
  file->data = g_bytes_new_from_bytes (bytes, LENGTH_SIZE + length, size - LENGTH_SIZE - length);
  return file;
}

void
nd_tensor_file_free (NdTensorFile *file)
{
  g_bytes_unref (file->data);
  json_node_unref (file->header);
  g_free (file);
}

const char *
nd_tensor_file_metadata (const NdTensorFile *file, const char *key)
{
  return nd_json_string (nd_json_member (nd_json_member (file->header, "__metadata__"), key));
}

gboolean
nd_tensor_file_has (const NdTensorFile *file, const char *name)
{
  return nd_json_member (file->header, name) != NULL;
}

/* The number of values, or 0 if the shape is malformed or holds more than `most`. */
static gint64
read_shape (JsonNode *entry, gint64 most, NdShape *shape)
{
  JsonArray *sides = nd_json_array (nd_json_member (entry, "shape"));
  gint64 count = 1;

  if (!sides || json_array_get_length (sides) > ND_MAX_RANK)
    return 0;
  shape->rank = (int) json_array_get_length (sides);
  for (int i = 0; i < shape->rank; i++)
    {
      gint64 side;
      if (!nd_json_integer (json_array_get_element (sides, i), 1, most / count, &side))
        return 0;
      shape->shape[i] = (int) side;
      count *= side;
    }
  return count;
}

static const guint8 *
locate (const NdTensorFile *file, JsonNode *entry, gint64 length)
{
  JsonArray *offsets = nd_json_array (nd_json_member (entry, "data_offsets"));
  const gint64 size = (gint64) g_bytes_get_size (file->data);
  gint64 begin;
  gint64 end;

  if (!offsets || json_array_get_length (offsets) != 2
      || !nd_json_integer (json_array_get_element (offsets, 0), 0, size, &begin)
      || !nd_json_integer (json_array_get_element (offsets, 1), 0, size, &end)
      || end - begin != length)
    return NULL;
  return (const guint8 *) g_bytes_get_data (file->data, NULL) + begin;
}

float *
nd_tensor_file_read (const NdTensorFile *file, const char *name, NdShape *shape, GError **error)
{
  JsonNode *entry = nd_json_member (file->header, name);
  const char *type = nd_json_string (nd_json_member (entry, "dtype"));
  const gboolean half = g_strcmp0 (type, "F16") == 0;

  if (!half && g_strcmp0 (type, "F32") != 0)
    {
      nd_model_damaged (error, _ ("tensor “%s” is missing, or is neither F16 nor F32"), name);
      return NULL;
    }

  const gint64 count = read_shape (entry, ND_MAX_MODEL_SIZE, shape);
  const guint8 *data = count > 0 ? locate (file, entry, count * (half ? 2 : 4)) : NULL;
  if (!data)
    {
      nd_model_damaged (error, _ ("tensor “%s” is cut off, or does not match its shape"), name);
      return NULL;
    }
  return nd_read_weights (data, half, (gsize) count, error);
}
