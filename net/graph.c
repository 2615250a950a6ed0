/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads a model file's list of operations, and fuses activations and additions into the layers
 * before them. */

#include "base/i18n.h"
#include "base/json.h"
#include "net/model-parts.h"

#define MAX_OPERATIONS (3 * ND_MAX_LAYERS)
#define MAX_STRIDE 4

typedef struct
{
  NdModel *model;
  const NdTensorFile *file;
  GHashTable *tensors; /* name to tensor */
  GHashTable *readers; /* name to the number of operations that read it */
  gsize weights; /* so far; operations may share a tensor's bytes, so the file bounds nothing */
} Reader;

typedef struct
{
  JsonNode *node;
  const char *name;
  const char *op;
  int n_inputs;
  const char *input_names[2];
  int inputs[2];
} Operation;

static gboolean
malformed (const Operation *operation, GError **error)
{
  return nd_model_damaged (error, _("layer “%s” does not fit its inputs or its weights"),
                                    operation->name);
}

static gboolean
parse_operation (JsonNode *node, Operation *operation, GError **error)
{
  JsonArray *inputs = nd_json_array (nd_json_member (node, "inputs"));

  *operation = (Operation){
    .node = node,
    .name = nd_json_string (nd_json_member (node, "name")),
    .op = nd_json_string (nd_json_member (node, "op")),
    .n_inputs = inputs ? (int)json_array_get_length (inputs) : 0,
  };
  gboolean valid = operation->name && operation->op
                   && operation->n_inputs == (g_str_equal (operation->op, "add") ? 2 : 1);
  for (int i = 0; valid && i < operation->n_inputs; i++)
    {
      operation->input_names[i] = nd_json_string (json_array_get_element (inputs, i));
      valid = operation->input_names[i] != NULL;
    }
  return valid || nd_model_damaged (error, _("a layer lacks its name, operation or inputs"));
}

/* A tensor of one value for each of the layer's output channels. */
static float *
read_vector (Reader *reader, const Operation *operation, const char *part, int channels,
             GError **error)
{
  g_autofree char *name = g_strconcat (operation->name, part, NULL);
  NdShape shape;
  g_autofree float *values = nd_tensor_file_read (reader->file, name, &shape, error);

  if (values && (shape.rank != 1 || shape.shape[0] != channels))
    {
      malformed (operation, error);
      return NULL;
    }
  return g_steal_pointer (&values);
}

static gboolean
read_geometry (const Reader *reader, const Operation *operation, const NdShape *shape,
               NdLayer *layer)
{
  const gboolean up = layer->op == ND_OP_DECONV;
  const int scale = nd_model_scale (reader->model, layer->input);
  JsonNode *stride_node = nd_json_member (operation->node, "stride");
  JsonNode *padding_node = nd_json_member (operation->node, "padding");
  gint64 stride = 1;
  gint64 padding = 0;

  if (shape->rank != 4 || shape->shape[2] != shape->shape[3] || shape->shape[2] > ND_MAX_KERNEL
      || (stride_node && !nd_json_integer (stride_node, 1, MAX_STRIDE, &stride))
      || (padding_node && !nd_json_integer (padding_node, 0, ND_MAX_KERNEL, &padding)))
    return FALSE;

  layer->in_channels = shape->shape[up ? 0 : 1];
  layer->out_channels = shape->shape[up ? 1 : 0];
  layer->kernel = shape->shape[2];
  layer->stride = (int)stride;
  layer->padding = nd_padding_all ((int)padding);
  layer->dilation = layer->groups = 1;
  layer->scale = up ? scale / layer->stride : scale * layer->stride;

  if (layer->in_channels != nd_model_channels (reader->model, layer->input)
      || layer->out_channels > ND_MAX_CHANNELS)
    return FALSE;
  if (up)
    return layer->kernel == layer->stride && padding == 0 && scale % layer->stride == 0;
  /* Only then does the output cover the same part of the picture as the input. */
  const int spare = layer->kernel - 2 * (int)padding;
  return spare >= 1 && spare <= layer->stride && layer->scale <= ND_GRID;
}

static NdLayer *
add_convolution (Reader *reader, const Operation *operation, GError **error)
{
  NdModel *model = reader->model;
  g_autofree char *weight_name = g_strconcat (operation->name, ".weight", NULL);
  g_autofree char *bias_name = g_strconcat (operation->name, ".bias", NULL);
  NdShape shape;
  g_autofree float *values = nd_tensor_file_read (reader->file, weight_name, &shape, error);
  NdLayer read = {
    .op = g_str_equal (operation->op, "conv") ? ND_OP_CONV : ND_OP_DECONV,
    .input = operation->inputs[0],
    .residual = ND_NO_TENSOR,
  };

  if (!values)
    return NULL;
  if (!read_geometry (reader, operation, &shape, &read))
    {
      malformed (operation, error);
      return NULL;
    }
  reader->weights += (gsize)read.in_channels * read.out_channels * read.kernel * read.kernel;
  if (model->n_layers == ND_MAX_LAYERS || reader->weights > ND_MAX_MODEL_SIZE / 2)
    {
      nd_model_damaged (error, _("it has more than %d layers or %d million weights"), ND_MAX_LAYERS,
                                 ND_MAX_MODEL_SIZE / 2000000);
      return NULL;
    }

  NdLayer *layer = &model->layers[model->n_layers++];
  *layer = read;
  nd_layer_set_weights (layer, values, layer->op == ND_OP_DECONV, FALSE);
  if (!nd_tensor_file_has (reader->file, bias_name))
    return layer;
  layer->bias = read_vector (reader, operation, ".bias", layer->out_channels, error);
  return layer->bias ? layer : NULL;
}

/* The layer that makes the operation's input, if nothing else needs that as it is. */
static NdLayer *
fusable (const Reader *reader, const Operation *operation, int input, GError **error)
{
  const int tensor = operation->inputs[input];
  NdLayer *layer = tensor > 0 ? &reader->model->layers[tensor - 1] : NULL;

  if (layer && layer->residual == ND_NO_TENSOR
      && (layer->activation == ND_ACTIVATION_NONE || operation->n_inputs == 2)
      && GPOINTER_TO_INT (g_hash_table_lookup (reader->readers, operation->input_names[input]))
             == 1)
    return layer;
  g_set_error (error, ND_ERROR, ND_ERROR_UNSUPPORTED,
               _("layer “%s” must be the only reader of a convolution before it"), operation->name);
  return NULL;
}

static NdLayer *
fuse_activation (Reader *reader, const Operation *operation, GError **error)
{
  NdLayer *layer = fusable (reader, operation, 0, error);

  if (!layer)
    return NULL;
  if (g_str_equal (operation->op, "relu"))
    {
      layer->activation = ND_ACTIVATION_RELU;
      return layer;
    }
  layer->activation = ND_ACTIVATION_PRELU;
  layer->slopes = read_vector (reader, operation, ".weight", layer->out_channels, error);
  return layer->slopes ? layer : NULL;
}

static NdLayer *
fuse_addition (Reader *reader, const Operation *operation, GError **error)
{
  const int later = operation->inputs[1] > operation->inputs[0];
  const int other = operation->inputs[!later];
  NdLayer *layer = fusable (reader, operation, later, error);

  if (!layer)
    return NULL;
  if (layer->out_channels != nd_model_channels (reader->model, other)
      || layer->scale != nd_model_scale (reader->model, other))
    {
      malformed (operation, error);
      return NULL;
    }
  layer->residual = other;
  return layer;
}

static NdLayer *
apply (Reader *reader, const Operation *operation, GError **error)
{
  if (g_str_equal (operation->op, "conv") || g_str_equal (operation->op, "deconv"))
    return add_convolution (reader, operation, error);
  if (g_str_equal (operation->op, "relu") || g_str_equal (operation->op, "prelu"))
    return fuse_activation (reader, operation, error);
  if (g_str_equal (operation->op, "add"))
    return fuse_addition (reader, operation, error);
  g_set_error (error, ND_ERROR, ND_ERROR_UNSUPPORTED,
               _("this release does not know the operation “%s”. Update Neural Demosaic."),
                 operation->op);
  return NULL;
}

static gboolean
add_operation (Reader *reader, Operation *operation, GError **error)
{
  for (int i = 0; i < operation->n_inputs; i++)
    {
      gpointer tensor;
      if (!g_hash_table_lookup_extended (reader->tensors, operation->input_names[i], NULL, &tensor))
        return nd_model_damaged (error, _("layer “%s” reads “%s”, which no earlier layer makes"),
                                          operation->name, operation->input_names[i]);
      operation->inputs[i] = GPOINTER_TO_INT (tensor);
    }
  if (g_hash_table_contains (reader->tensors, operation->name))
    return nd_model_damaged (error, _("two layers are named “%s”"), operation->name);

  NdLayer *layer = apply (reader, operation, error);
  if (!layer)
    return FALSE;
  g_free (layer->name);
  layer->name = g_strdup (operation->name);
  g_hash_table_insert (reader->tensors, (gpointer)operation->name,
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
    return nd_model_damaged (error, _("its graph must list 1 to %d operations"), MAX_OPERATIONS);

  g_autofree Operation *operations = g_new (Operation, count);
  g_autoptr (GHashTable) tensors = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) readers = g_hash_table_new (g_str_hash, g_str_equal);
  Reader reader = { .model = model, .file = file, .tensors = tensors, .readers = readers };

  for (guint i = 0; i < count; i++)
    {
      if (!parse_operation (json_array_get_element (list, i), &operations[i], error))
        return FALSE;
      for (int j = 0; j < operations[i].n_inputs; j++)
        {
          gpointer name = (gpointer)operations[i].input_names[j];
          const int so_far = GPOINTER_TO_INT (g_hash_table_lookup (readers, name));
          g_hash_table_insert (readers, name, GINT_TO_POINTER (so_far + 1));
        }
    }

  model->layers = g_new0 (NdLayer, MIN (count, ND_MAX_LAYERS));
  g_hash_table_insert (tensors, "input", GINT_TO_POINTER (0));
  for (guint i = 0; i < count; i++)
    {
      if (i + 1 < count && !g_hash_table_contains (readers, operations[i].name))
        return nd_model_damaged (error, _("nothing reads layer “%s”"), operations[i].name);
      if (!add_operation (&reader, &operations[i], error))
        return FALSE;
    }
  return TRUE;
}
