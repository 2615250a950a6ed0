/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads the geometry and the weights of one operation, within the format's limits. */

#include "net/operation.h"

#include "base/i18n.h"

#define MAX_STRIDE 4
#define MAX_DILATION 16
#define MAX_PADDING (ND_MAX_KERNEL * MAX_DILATION)

const char *const nd_op_names[] = {
  [ND_OP_CONV] = "conv",
  [ND_OP_DECONV] = "deconv",
  [ND_OP_MAX_POOL] = "max_pool",
  [ND_OP_AVERAGE_POOL] = "average_pool",
  [ND_OP_SHUFFLE] = "pixel_shuffle",
  [ND_OP_IDENTITY] = NULL,
};

gboolean
nd_entry_malformed (const NdEntry *entry, GError **error)
{
  return nd_model_damaged (error, _ ("layer “%s” does not fit its inputs or its weights"),
                           entry->name);
}

static gboolean
invalid (const NdEntry *entry, const char *field, GError **error)
{
  return nd_model_damaged (error, _ ("layer “%s” has no valid “%s”"), entry->name, field);
}

float *
nd_entry_read_vector (const NdEntry *entry, const NdTensorFile *file, const char *part,
                      int channels, GError **error)
{
  g_autofree char *name = g_strconcat (entry->name, part, NULL);
  NdShape shape;
  g_autofree float *values = nd_tensor_file_read (file, name, &shape, error);

  if (values && (shape.rank != 1 || shape.shape[0] != channels))
    {
      nd_entry_malformed (entry, error);
      return NULL;
    }
  return g_steal_pointer (&values);
}

/* A field that is absent is 1. */
static gboolean
read_count (const NdEntry *entry, const char *field, int most, int *count, GError **error)
{
  JsonNode *node = nd_json_member (entry->node, field);
  gint64 value = 1;

  if (node && !nd_json_integer (node, 1, most, &value))
    return invalid (entry, field, error);
  *count = (int) value;
  return TRUE;
}

/* Whether the output covers the same part of the picture as the input. */
static gboolean
covers (const NdLayer *layer, int before, int after)
{
  const int spare = nd_layer_span (layer) - before - after;

  if (layer->op == ND_OP_DECONV)
    return before >= 0 && after > -layer->stride && spare == layer->stride;
  return before >= 0 && after >= 0 && spare >= 1 && spare <= layer->stride;
}

static gboolean
read_padding (const NdEntry *entry, NdLayer *layer, GError **error)
{
  JsonNode *node = nd_json_member (entry->node, "padding");
  NdPadding *padding = &layer->padding;
  int *const sides[] = { &padding->top, &padding->bottom, &padding->left, &padding->right };

  for (guint i = 0; node && i < G_N_ELEMENTS (sides); i++)
    {
      JsonNode *side = nd_json_array (node) ? nd_json_element (node, i) : node;
      gint64 value;

      if (!nd_json_integer (side, -MAX_STRIDE, MAX_PADDING, &value)
          || nd_json_element (node, G_N_ELEMENTS (sides)))
        return invalid (entry, "padding", error);
      *sides[i] = (int) value;
    }
  return (covers (layer, padding->top, padding->bottom)
          && covers (layer, padding->left, padding->right))
         || nd_model_damaged (error,
                              _ ("layer “%s” must be padded so that it keeps the picture's size"),
                              entry->name);
}

static gboolean
take_shape (NdLayer *layer, const NdShape *shape)
{
  const gboolean up = layer->op == ND_OP_DECONV;

  if (shape->rank != 4 || shape->shape[2] != shape->shape[3] || shape->shape[2] > ND_MAX_KERNEL
      || shape->shape[0] > ND_MAX_CHANNELS || shape->shape[1] > ND_MAX_CHANNELS / layer->groups
      || shape->shape[0] % layer->groups != 0)
    return FALSE;

  const int sides[2] = { shape->shape[0], shape->shape[1] * layer->groups };
  layer->kernel = shape->shape[2];
  layer->out_channels = sides[up];
  return layer->in_channels == sides[!up];
}

static gboolean
read_convolution (const NdEntry *entry, const NdTensorFile *file, NdLayer *layer, GError **error)
{
  g_autofree char *weight_name = g_strconcat (entry->name, ".weight", NULL);
  g_autofree char *bias_name = g_strconcat (entry->name, ".bias", NULL);
  NdShape shape;
  g_autofree float *values = nd_tensor_file_read (file, weight_name, &shape, error);

  if (!values || !read_count (entry, "dilation", MAX_DILATION, &layer->dilation, error)
      || !read_count (entry, "groups", ND_MAX_CHANNELS, &layer->groups, error))
    return FALSE;
  if (!take_shape (layer, &shape))
    return nd_entry_malformed (entry, error);
  if (!read_padding (entry, layer, error))
    return FALSE;

  nd_layer_set_weights (layer, values, FALSE);
  if (!nd_tensor_file_has (file, bias_name))
    return TRUE;
  layer->bias = nd_entry_read_vector (entry, file, ".bias", layer->out_channels, error);
  return layer->bias != NULL;
}

static gboolean
read_pooling (const NdEntry *entry, NdLayer *layer, GError **error)
{
  JsonNode *counted = nd_json_member (entry->node, "count_padding");

  if (counted && json_node_get_value_type (counted) != G_TYPE_BOOLEAN)
    return invalid (entry, "count_padding", error);
  layer->count_padding = !counted || json_node_get_boolean (counted);
  return read_count (entry, "kernel", ND_MAX_KERNEL, &layer->kernel, error)
         && read_padding (entry, layer, error);
}

gboolean
nd_entry_read_layer (const NdEntry *entry, const NdTensorFile *file, NdLayer *layer, GError **error)
{
  if (!read_count (entry, "stride", MAX_STRIDE, &layer->stride, error))
    return FALSE;
  if (nd_layer_enlarges (layer) && layer->scale % layer->stride != 0)
    return nd_model_damaged (error, _ ("layer “%s” is finer than the graph's input"), entry->name);
  layer->scale =
      nd_layer_enlarges (layer) ? layer->scale / layer->stride : layer->scale * layer->stride;
  if (layer->scale > ND_GRID)
    return nd_model_damaged (error, _ ("its strides must repeat within %d pixels"), ND_GRID);

  if (nd_layer_convolves (layer))
    return read_convolution (entry, file, layer, error);
  if (layer->op != ND_OP_SHUFFLE)
    return read_pooling (entry, layer, error);

  const int places = layer->stride * layer->stride;
  layer->kernel = layer->stride;
  layer->out_channels = layer->in_channels / places;
  return layer->in_channels % places == 0 || nd_entry_malformed (entry, error);
}
