/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A graph's geometry: its tensors' shapes, and which part of each a result needs. */

#include "base/i18n.h"
#include "base/rect.h"
#include "net/model-parts.h"

#define MAX_HALO 1024

int
nd_model_channels (const NdModel *model, int tensor)
{
  if (tensor > 0)
    return model->layers[tensor - 1].out_channels;
  return nd_transform_form (&model->transform)->inputs;
}

int
nd_model_scale (const NdModel *model, int tensor)
{
  return tensor > 0 ? model->layers[tensor - 1].scale : 1;
}

int
nd_model_last_use (const NdModel *model, int tensor)
{
  int i = model->n_layers - 1;

  while (i >= 0 && model->layers[i].input != tensor && model->layers[i].residual != tensor)
    i--;
  return i;
}

/* The rows from `*first` to `*end` that rows in that range of the output read. */
static void
trace_back (const NdLayer *layer, int padding, int *first, int *end)
{
  const int stride = layer->stride;
  const int span = nd_layer_span (layer);

  if (nd_layer_enlarges (layer))
    {
      /* A kernel smaller than its stride leaves gaps, which count as reading the row before. */
      *first = nd_round_up (*first + padding - MAX (span, stride) + 1, stride) / stride;
      *end = nd_round_up (*end + padding, stride) / stride;
      return;
    }
  *first = *first * stride - padding;
  *end = (*end - 1) * stride - padding + span;
}

static NdRect
input_of (const NdLayer *layer, const NdRect *output)
{
  int left = output->x;
  int top = output->y;
  int right = left + output->width;
  int bottom = top + output->height;

  trace_back (layer, layer->padding.left, &left, &right);
  trace_back (layer, layer->padding.top, &top, &bottom);
  return nd_rect_between (left, top, right, bottom);
}

void
nd_model_plan (const NdModel *model, int tensor, const NdRect *wanted, NdRect *rects)
{
  memset (rects, 0, tensor * sizeof (NdRect));
  rects[tensor] = *wanted;
  for (int t = tensor; t > 0; t--)
    {
      const NdLayer *layer = &model->layers[t - 1];
      if (rects[t].width == 0)
        continue;

      const NdRect input = input_of (layer, &rects[t]);
      rects[layer->input] = nd_rect_union (&rects[layer->input], &input);
      if (layer->residual != ND_NO_TENSOR)
        rects[layer->residual] = nd_rect_union (&rects[layer->residual], &rects[t]);
    }
}

double
nd_layer_cost (const NdLayer *layer, const NdRect *output)
{
  const int spread = nd_layer_enlarges (layer) ? layer->stride * layer->stride : 1;

  return 2.0 * (double) nd_layer_weight_count (layer) * output->width * output->height / spread;
}

double
nd_model_cost (const NdModel *model, const NdRect *output)
{
  NdRect rects[ND_MAX_LAYERS + 1];
  double cost = 0;

  nd_model_plan (model, model->n_layers, output, rects);
  for (int i = 0; i < model->n_layers; i++)
    cost += nd_layer_cost (&model->layers[i], &rects[i + 1]);
  return cost;
}

gboolean
nd_model_measure (NdModel *model, GError **error)
{
  const NdTransformForm *form = nd_transform_form (&model->transform);
  const int last = model->n_layers;

  if (nd_model_channels (model, last) != form->outputs || nd_model_scale (model, last) != 1)
    return nd_model_damaged (error, _ ("its last layer does not fit its transform"));

  model->cell = form->cell;
  model->align = 2;
  for (int t = 1; t <= last; t++)
    {
      const int period = model->cell * nd_model_scale (model, t);
      if (ND_GRID % period != 0)
        return nd_model_damaged (error, _ ("its strides must repeat within %d pixels"), ND_GRID);
      model->align = MAX (model->align, period);
    }

  const NdRect unit = { 0, 0, model->align / model->cell, model->align / model->cell };
  NdRect rects[ND_MAX_LAYERS + 1];
  nd_model_plan (model, last, &unit, rects);

  const NdRect *seen = &rects[0];
  const int after = MAX (seen->x + seen->width, seen->y + seen->height) - unit.width;
  const int reach = MAX (-MIN (seen->x, seen->y), after) * model->cell;
  model->halo = nd_round_up (reach + form->reach, model->align);
  return model->halo <= MAX_HALO
         || nd_model_damaged (error, _ ("it looks further than %d pixels"), MAX_HALO);
}
