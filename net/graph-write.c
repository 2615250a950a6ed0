/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Takes a model's fused layers apart again, into a file's list of operations. */

#include "net/operation.h"

typedef struct
{
  NdTensorWriter *tensors;
  GString *graph;
  int count;                     /* of operations so far; each is named by its number */
  int makers[ND_MAX_LAYERS + 1]; /* the operation that makes each tensor; 0 is the input */
} Writer;

static void
append_name (GString *graph, int number)
{
  if (number == 0)
    g_string_append (graph, "\"input\"");
  else
    g_string_append_printf (graph, "\"%d\"", number);
}

/* Leaves the entry open for more fields, and returns its number. `second` is negative for none. */
static int
begin (Writer *writer, const char *op, int first, int second)
{
  g_string_append (writer->graph, writer->count++ ? "}, {\"name\": " : "[{\"name\": ");
  append_name (writer->graph, writer->count);
  g_string_append_printf (writer->graph, ", \"op\": \"%s\", \"inputs\": [", op);
  append_name (writer->graph, first);
  if (second >= 0)
    append_name (g_string_append (writer->graph, ", "), second);
  g_string_append_c (writer->graph, ']');
  return writer->count;
}

static void
add_tensor (Writer *writer, const char *part, NdShape shape, const float *values)
{
  g_autofree char *name = g_strdup_printf ("%d.%s", writer->count, part);

  if (values)
    nd_tensor_writer_add (writer->tensors, name, &shape, values);
}

static void
write_fields (Writer *writer, const NdLayer *layer)
{
  const NdPadding *p = &layer->padding;
  const int sides[2] = { layer->out_channels, layer->in_channels };
  const gboolean up = layer->op == ND_OP_DECONV;

  g_string_append_printf (writer->graph, ", \"stride\": %d", layer->stride);
  if (layer->op == ND_OP_SHUFFLE)
    return;
  if (p->top == p->bottom && p->top == p->left && p->top == p->right)
    g_string_append_printf (writer->graph, ", \"padding\": %d", p->top);
  else
    g_string_append_printf (writer->graph, ", \"padding\": [%d, %d, %d, %d]", p->top, p->bottom,
                            p->left, p->right);
  if (!nd_layer_convolves (layer))
    {
      g_string_append_printf (writer->graph, ", \"kernel\": %d, \"count_padding\": %s",
                              layer->kernel, layer->count_padding ? "true" : "false");
      return;
    }

  g_autofree float *weights = nd_layer_get_weights (layer, FALSE);
  g_string_append_printf (writer->graph, ", \"dilation\": %d, \"groups\": %d", layer->dilation,
                          layer->groups);
  add_tensor (
      writer, "weight",
      (NdShape) { 4, { sides[up], sides[!up] / layer->groups, layer->kernel, layer->kernel } },
      weights);
  add_tensor (writer, "bias", (NdShape) { 1, { layer->out_channels } }, layer->bias);
}

static int
write_layer (Writer *writer, const NdLayer *layer)
{
  int last = writer->makers[layer->input];

  if (layer->op != ND_OP_IDENTITY)
    {
      last = begin (writer, nd_op_names[layer->op], last, -1);
      write_fields (writer, layer);
    }
  if (layer->activation != ND_ACTIVATION_NONE)
    {
      last = begin (writer, layer->activation == ND_ACTIVATION_RELU ? "relu" : "prelu", last, -1);
      add_tensor (writer, "weight", (NdShape) { 1, { layer->out_channels } }, layer->slopes);
    }
  if (layer->residual != ND_NO_TENSOR)
    last = begin (writer, "add", last, writer->makers[layer->residual]);
  return last;
}

void
nd_graph_write (const NdModel *model, NdTensorWriter *tensors)
{
  g_autoptr (GString) graph = g_string_new (NULL);
  Writer writer = { tensors, graph };

  for (int i = 0; i < model->n_layers; i++)
    writer.makers[i + 1] = write_layer (&writer, &model->layers[i]);
  nd_tensor_writer_set_metadata (tensors, "graph", g_string_append (graph, "}]")->str);
}
