/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Runs a network's layers as a pipeline. Stage i makes tensor i, and one more feeds the sink. */

#include "cpu/network.h"
#include "cpu/reference.h"

#define BAND 4  /* rows, as in a Winograd block */
#define SLACK 3 /* pixels that a Winograd block may reach past a row's end */
/* Parts are multiples of this many pixels: whole blocks, and whole batches of them. */
#define PART_UNIT 96
#define END_RUN (ND_SCRATCH_FLOATS / 2 / ND_MAX_CHANNELS)

typedef struct
{
  const NdCpuNetwork *network;
  const NdCpuRun *run;
  NdRect rects[ND_MAX_LAYERS + 2];
  int channels[ND_MAX_LAYERS + 2]; /* floats in a stored pixel */
  int source_channels, sink_channels;
  int part_widths[ND_MAX_LAYERS + 2];
  NdPipelineStage stages[ND_MAX_LAYERS + 2];
} Graph;

typedef struct
{
  int tensor, pass;
  NdRect rect;
} Piece;

static gsize
row_floats (const Graph *graph, int tensor)
{
  return (gsize) (graph->rects[tensor].width + SLACK) * graph->channels[tensor];
}

/* A row holds its passes one after the other. NULL for ND_NO_TENSOR. */
static float *
pixel (const Graph *graph, int tensor, int pass, int x, int y)
{
  if (tensor == ND_NO_TENSOR)
    return NULL;

  const NdRect *rect = &graph->rects[tensor];
  return graph->stages[tensor].rows[y - rect->y] + pass * row_floats (graph, tensor)
         + (gsize) (x - rect->x) * graph->channels[tensor];
}

static void
run_winograd (const Graph *graph, const Piece *piece, float *scratch)
{
  const NdLayer *layer = &graph->network->model->layers[piece->tensor - 1];
  const NdRect *rect = &piece->rect;
  const int size = ND_WINOGRAD_SIDE + 1 - layer->kernel;

  for (int top = rect->y + rect->height - size; top + size > rect->y; top -= size)
    {
      NdBlockRow row = { .count = rect->width };

      /* Rows above the band repeat its first: they only reach outputs that are dropped. */
      for (int i = 0; i < ND_WINOGRAD_SIDE; i++)
        row.in[i] = pixel (graph, layer->input, piece->pass, rect->x - layer->padding.left,
                           MAX (top + i, rect->y) - layer->padding.top);
      for (int i = MAX (rect->y - top, 0); i < size; i++)
        {
          row.out[i] = pixel (graph, piece->tensor, piece->pass, rect->x, top + i);
          row.residual[i] = pixel (graph, layer->residual, piece->pass, rect->x, top + i);
        }
      graph->network->device->kernels->winograd (&graph->network->layers[piece->tensor - 1].filter,
                                                 &row, scratch);
    }
}

/* Every `divisor`-th pixel from `x` on, in every `divisor`-th row from `y` on. All of them have the
 * same place in a transposed kernel. */
static void
run_direct (const Graph *graph, const Piece *piece, int x, int y)
{
  const NdCpuNetwork *network = graph->network;
  const NdLayer *layer = &network->model->layers[piece->tensor - 1];
  const NdCpuLayer *ready = &network->layers[piece->tensor - 1];
  const NdLink *link = &graph->stages[piece->tensor].links[0];
  const int divisor = link->divisor;
  const int left = nd_floor_div (x * link->stride - layer->padding.left, divisor);
  NdFilter filter = ready->filter;
  const float **in = g_newa (const float *, BAND *filter.kernel);
  NdSpan spans[BAND];
  int count = 0;

  if (layer->op == ND_OP_DECONV)
    filter.weights +=
        ((y - nd_link_first (link, y) * divisor) * divisor + x - left * divisor) * ready->tap_size;
  for (; y < piece->rect.y + piece->rect.height; y += divisor, in += filter.kernel)
    {
      for (int i = 0; i < filter.kernel; i++)
        in[i] = pixel (graph, layer->input, piece->pass, left, nd_link_first (link, y) + i);
      spans[count++] = (NdSpan) {
        .in = in,
        .out = pixel (graph, piece->tensor, piece->pass, x, y),
        .residual = pixel (graph, layer->residual, piece->pass, x, y),
        .in_step = (ptrdiff_t) link->stride * filter.inputs,
        .out_step = (ptrdiff_t) divisor * graph->channels[piece->tensor],
        .count = (piece->rect.x + piece->rect.width - x + divisor - 1) / divisor,
      };
    }

  if (network->bf16)
    network->bf16->convolve (&filter, network->pixels[piece->tensor].split, spans, count);
  else
    for (int i = 0; i < count; i++)
      network->device->kernels->direct (&filter, &spans[i]);
}

static void
run_reference (const Graph *graph, const Piece *piece, int y)
{
  const NdLayer *layer = &graph->network->model->layers[piece->tensor - 1];
  const NdRect *from = &graph->rects[layer->input];
  const NdRows input = { graph->stages[layer->input].rows, from->x, from->y,
                         piece->pass * row_floats (graph, layer->input),
                         graph->channels[layer->input] };
  const int spare = graph->channels[piece->tensor] - layer->out_channels;

  for (int x = piece->rect.x; x < piece->rect.x + piece->rect.width; x++)
    {
      float *out = pixel (graph, piece->tensor, piece->pass, x, y);

      nd_reference_pixel (layer, &input, x, y, pixel (graph, layer->residual, piece->pass, x, y),
                          out);
      memset (out + layer->out_channels, 0, spare * sizeof (float));
    }
}

static void
run_layer (const Graph *graph, const Piece *piece, float *scratch)
{
  const NdCpuLayer *ready = &graph->network->layers[piece->tensor - 1];
  const int divisor = graph->stages[piece->tensor].links[0].divisor;
  const NdRect *rect = &piece->rect;

  if (ready->winograd)
    run_winograd (graph, piece, scratch);
  else if (ready->reference)
    for (int y = rect->y; y < rect->y + rect->height; y++)
      run_reference (graph, piece, y);
  else
    for (int j = 0; j < MIN (divisor, rect->height); j++)
      for (int i = 0; i < MIN (divisor, rect->width); i++)
        run_direct (graph, piece, rect->x + i, rect->y + j);
}

/* At most END_RUN pixels. In bf16 they pass through the scratch memory, as do the sink's. */
static void
run_source (const Graph *graph, int pass, int x, int y, int count, float *scratch)
{
  const NdCpuNetwork *network = graph->network;
  float *row = pixel (graph, 0, pass, x, y);

  graph->run->source (graph->run->data, pass, x, y, count, network->bf16 ? scratch : row);
  if (network->bf16)
    network->bf16->narrow (scratch, graph->source_channels, count, network->pixels[0], row);
}

static void
run_sink (const Graph *graph, int x, int y, int count, float *scratch)
{
  const NdCpuNetwork *network = graph->network;
  const NdCpuRun *run = graph->run;
  const float *outputs[2] = { 0 };

  for (int pass = 0; pass < run->passes; pass++, scratch += (gsize) count * graph->sink_channels)
    {
      const float *row = pixel (graph, run->tensor, pass, x, y);

      if (network->bf16)
        network->bf16->widen (row, network->pixels[run->tensor], count, graph->sink_channels,
                              scratch);
      outputs[pass] = outputs[1] = network->bf16 ? scratch : row;
    }
  run->sink (run->data, x, y, count, outputs);
}

static void
run_end (const Graph *graph, const Piece *piece, float *scratch)
{
  const NdRect *rect = &piece->rect;

  for (int y = rect->y; y < rect->y + rect->height; y++)
    for (int x = rect->x, left = rect->width; left > 0; x += END_RUN, left -= END_RUN)
      if (piece->tensor == 0)
        run_source (graph, piece->pass, x, y, MIN (left, END_RUN), scratch);
      else
        run_sink (graph, x, y, MIN (left, END_RUN), scratch);
}

static int
stage_passes (const Graph *graph, int stage)
{
  return stage > graph->run->tensor ? 1 : graph->run->passes;
}

static void
work (gpointer data, int stage, int top, int bottom, int part, float *scratch)
{
  const Graph *graph = data;
  const NdRect *whole = &graph->rects[stage];
  const int passes = stage_passes (graph, stage);
  const int left = part / passes * graph->part_widths[stage];
  const int width = MIN (graph->part_widths[stage], whole->width - left);
  const Piece piece = { stage, part % passes, { whole->x + left, top, width, bottom - top } };

  /* Empty tasks drain the pipeline within milliseconds. */
  if (g_cancellable_is_cancelled (graph->run->cancellable))
    return;
  if (stage > 0 && stage <= graph->run->tensor)
    run_layer (graph, &piece, scratch);
  else
    run_end (graph, &piece, scratch);
}

static void
link_layer (const NdLayer *layer, NdPipelineStage *stage)
{
  const int span = nd_layer_span (layer);
  const int overlap = MAX (span - layer->stride, 0);
  const int top = layer->padding.top;

  if (nd_layer_enlarges (layer))
    stage->links[0] = (NdLink) { layer->input, 1, overlap - top, layer->stride, overlap + 1 };
  else
    stage->links[0] = (NdLink) { layer->input, layer->stride, top, 1, span };
  stage->links[1] = (NdLink) { layer->residual, 1, 0, 1, 1 };
  stage->n_links = layer->residual == ND_NO_TENSOR ? 1 : 2;
}

static void
plan_stage (Graph *graph, int index)
{
  const NdRect *rect = &graph->rects[index];
  NdPipelineStage *stage = &graph->stages[index];

  stage->band = BAND;
  if (rect->width == 0)
    return;
  stage->top = rect->y;
  stage->bottom = rect->y + rect->height;

  /* A whole band keeps its weights in one core's cache, but many threads need more tasks. */
  const int unit = PART_UNIT * ((graph->network->device->threads + 15) / 16);
  graph->part_widths[index] = (rect->width + unit - 1) / unit * PART_UNIT;
  stage->parts = (rect->width + graph->part_widths[index] - 1) / graph->part_widths[index]
                 * stage_passes (graph, index);

  if (index > graph->run->tensor)
    stage->links[stage->n_links++] = (NdLink) { graph->run->tensor, 1, 0, 1, 1 };
  else if (index > 0)
    link_layer (&graph->network->model->layers[index - 1], stage);
}

/* The floats that a kernel may read past a row's last pass. */
static gsize
overreach (const NdCpuNetwork *network)
{
  gsize step = 0;

  for (int i = 0; i < network->model->n_layers && network->bf16; i++)
    step = MAX (step, (gsize) network->model->layers[i].stride * network->layers[i].filter.inputs);
  return ND_BF16_STRIP * step;
}

gboolean
nd_cpu_network_run (const NdCpuNetwork *network, const NdCpuRun *run, GError **error)
{
  const NdModel *model = network->model;
  g_autofree Graph *graph = g_new0 (Graph, 1);
  const int sink = run->tensor + 1;
  gsize longest = 0;

  graph->network = network;
  graph->run = run;
  graph->source_channels = nd_cpu_network_channels (network, 0);
  graph->sink_channels = nd_cpu_network_channels (network, run->tensor);
  nd_model_plan (model, run->tensor, &run->wanted, graph->rects);
  graph->rects[sink] = run->wanted;
  for (int i = 0; i < sink; i++)
    {
      graph->channels[i] = nd_cpu_network_stored (network, i);
      longest = MAX (longest, row_floats (graph, i));
    }
  for (int i = 0; i <= sink; i++)
    plan_stage (graph, i);

  /* The halo above and below, and a band or two at the coarsest level. */
  const int delay = (2 * model->halo + 2 * BAND * model->align) / model->cell;
  const NdPipeline pipeline = { graph->stages, sink + 1,
                                delay,         longest * run->passes + overreach (network),
                                work,          graph };
  return nd_team_run (network->device->team, &pipeline, error)
         && !g_cancellable_set_error_if_cancelled (run->cancellable, error);
}
