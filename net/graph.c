/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads a model file's list of operations, and fuses activations and additions into the layers
 * before them where it can. */

#include "base/i18n.h"
#include "net/operation.h"

#define MAX_OPERATIONS (3 * ND_MAX_LAYERS)

typedef struct
{
  NdModel *model;
  const NdTensorFile *file;
  GHashTable *tensors; /* name to tensor */
  GHashTable *readers; /* name to the number of operations that read it */
  gsize weights; /* so far; operations may share a tensor's bytes, so the file bounds nothing */
} Reader;

static gboolean
parse_operation (JsonNode *node, NdEntry *operation, GError **error)
{
  JsonArray *inputs = nd_json_array (nd_json_member (node, "inputs"));

  *operation = (NdEntry) {
    .node = node,
    .name = nd_json_string (nd_json_member (node, "name")),
    .op = nd_json_string (nd_json_member (node, "op")),
    .n_inputs = inputs ? (int) json_array_get_length (inputs) : 0,
  };
  gboolean valid = operation->name && operation->op
                   && operation->n_inputs == (g_str_equal (operation->op, "add") ? 2 : 1);
  for (int i = 0; valid && i < operation->n_inputs; i++)
    {
      operation->input_names[i] = nd_json_string (json_array_get_element (inputs, i));
      valid = operation->input_names[i] != NULL;
    }
  return valid || nd_model_damaged (error, _ ("a layer lacks its name, operation or inputs"));
}

static NdLayer *
too_large (GError **error)
{
  nd_model_damaged (error, _ ("it has more than %d layers or %d million weights"), ND_MAX_LAYERS,
                    ND_MAX_MODEL_SIZE / 2000000);
  return NULL;
}

static NdLayer *
add_identity (NdModel *model, int input, GError **error)
{
  if (model->n_layers == ND_MAX_LAYERS)
    return too_large (error);

  NdLayer *layer = &model->layers[model->n_layers++];
  *layer = (NdLayer) {
    .op = ND_OP_IDENTITY,
    .input = input,
    .residual = ND_NO_TENSOR,
    .in_channels = nd_model_channels (model, input),
    .out_channels = nd_model_channels (model, input),
    .kernel = 1,
    .stride = 1,
    .dilation = 1,
    .groups = 1,
    .scale = nd_model_scale (model, input),
  };
  return layer;
}

static NdLayer *
add_layer (Reader *reader, const NdEntry *operation, NdOp op, GError **error)
{
  NdLayer *layer = add_identity (reader->model, operation->inputs[0], error);

  if (!layer)
    return NULL;
  layer->op = op;
  if (!nd_entry_read_layer (operation, reader->file, layer, error))
    return NULL;
  reader->weights += nd_layer_weight_count (layer);
  return reader->weights > ND_MAX_MODEL_SIZE / 2 ? too_large (error) : layer;
}

/* The layer that makes the operation's input, if nothing else needs that as it is. Else a new one.
 */
static NdLayer *
find_host (const Reader *reader, const NdEntry *operation, int input, GError **error)
{
  const int tensor = operation->inputs[input];
  NdLayer *layer = tensor > 0 ? &reader->model->layers[tensor - 1] : NULL;

  if (layer && layer->residual == ND_NO_TENSOR
      && (layer->activation == ND_ACTIVATION_NONE || operation->n_inputs == 2)
      && GPOINTER_TO_INT (g_hash_table_lookup (reader->readers, operation->input_names[input]))
             == 1)
    return layer;
  return add_identity (reader->model, tensor, error);
}

static NdLayer *
add_activation (Reader *reader, const NdEntry *operation, GError **error)
{
  NdLayer *layer = find_host (reader, operation, 0, error);

  if (!layer)
    return NULL;
  if (g_str_equal (operation->op, "relu"))
    {
      layer->activation = ND_ACTIVATION_RELU;
      return layer;
    }
  layer->activation = ND_ACTIVATION_PRELU;
  layer->slopes =
      nd_entry_read_vector (operation, reader->file, ".weight", layer->out_channels, error);
  return layer->slopes ? layer : NULL;
}

static NdLayer *
add_addition (Reader *reader, const NdEntry *operation, GError **error)
{
  const int later = operation->inputs[1] > operation->inputs[0];
  const int other = operation->inputs[!later];
  NdLayer *layer = find_host (reader, operation, later, error);

  if (!layer)
    return NULL;
  if (layer->out_channels != nd_model_channels (reader->model, other)
      || layer->scale != nd_model_scale (reader->model, other))
    {
      nd_entry_malformed (operation, error);
      return NULL;
    }
  layer->residual = other;
  return layer;
}

static NdLayer *
apply (Reader *reader, const NdEntry *operation, GError **error)
{
  for (NdOp op = 0; nd_op_names[op]; op++)
    if (g_str_equal (operation->op, nd_op_names[op]))
      return add_layer (reader, operation, op, error);
  if (g_str_equal (operation->op, "relu") || g_str_equal (operation->op, "prelu"))
    return add_activation (reader, operation, error);
  if (g_str_equal (operation->op, "add"))
    return add_addition (reader, operation, error);
  g_set_error (error, ND_ERROR, ND_ERROR_UNSUPPORTED,
               _ ("this release does not know the operation “%s”. Update Neural Demosaic."),
               operation->op);
  return NULL;
}

static gboolean
add_operation (Reader *reader, NdEntry *operation, GError **error)
{
  for (int i = 0; i < operation->n_inputs; i++)
    {
      gpointer tensor;
      if (!g_hash_table_lookup_extended (reader->tensors, operation->input_names[i], NULL, &tensor))
        return nd_model_damaged (error, _ ("layer “%s” reads “%s”, which no earlier layer makes"),
                                 operation->name, operation->input_names[i]);
      operation->inputs[i] = GPOINTER_TO_INT (tensor);
    }
  if (g_hash_table_contains (reader->tensors, operation->name))
    return nd_model_damaged (error, _ ("two layers are named “%s”"), operation->name);

  NdLayer *layer = apply (reader, operation, error);
  if (!layer)
    return FALSE;
  g_free (layer->name);
  layer->name = g_strdup (operation->name);
  g_hash_table_insert (reader->tensors, (gpointer) operation->name,
                       GINT_TO_POINTER (layer - reader->model->layers + 1));
  return TRUE;
}

gboolean
nd_graph_read (NdModel *model, const NdTensorFile *file, GError **error)
{
  const char *text = nd_tensor_file_metadata (file, "graph");
  g_autoptr (JsonNode) root = nd_model_parse_json (text ? text : "[]", -1, error);
  JsonArray *list = nd_json_array (root);
  const guint count = list ? json_array_get_length (list) : 0;

  if (!root)
    return FALSE;
  if (count == 0 || count > MAX_OPERATIONS)
    return nd_model_damaged (error, _ ("its graph must list 1 to %d operations"), MAX_OPERATIONS);

  g_autofree NdEntry *operations = g_new (NdEntry, count);
  g_autoptr (GHashTable) tensors = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) readers = g_hash_table_new (g_str_hash, g_str_equal);
  Reader reader = { .model = model, .file = file, .tensors = tensors, .readers = readers };

  for (guint i = 0; i < count; i++)
    {
      if (!parse_operation (json_array_get_element (list, i), &operations[i], error))
        return FALSE;
      for (int j = 0; j < operations[i].n_inputs; j++)
        {
          gpointer name = (gpointer) operations[i].input_names[j];
          const int so_far = GPOINTER_TO_INT (g_hash_table_lookup (readers, name));
          g_hash_table_insert (readers, name, GINT_TO_POINTER (so_far + 1));
        }
    }

  model->layers = g_new0 (NdLayer, MIN (count, ND_MAX_LAYERS));
  g_hash_table_insert (tensors, "input", GINT_TO_POINTER (0));
  for (guint i = 0; i < count; i++)
    {
      if (i + 1 < count && !g_hash_table_contains (readers, operations[i].name))
        return nd_model_damaged (error, _ ("nothing reads layer “%s”"), operations[i].name);
      if (!add_operation (&reader, &operations[i], error))
        return FALSE;
    }
  return TRUE;
}
