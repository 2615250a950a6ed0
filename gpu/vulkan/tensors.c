/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A program's tensors for one tile, and the commands that compute them. */

#include "gpu/vulkan/tensors.h"

#include "base/rect.h"
#include "gpu/arena.h"

/* The most columns that a matrix has. It is stored whole, so rows are padded. */
#define COLUMNS 16
#define PIXEL_SIZE (ND_VK_PLANE * sizeof (guint16))

/* Arguments in layer.glsl. */
typedef struct
{
  gint32 origin, row, plane;
} View;

typedef struct
{
  View source, residual, target;
  gint32 width, height;
  gint32 last_column, last_row;
  gint32 planes, outputs;
  gint32 weights, bias, slopes;
  gint32 activation;
} Arguments;

G_STATIC_ASSERT (ND_ACTIVATION_RELU == 1 && ND_ACTIVATION_PRELU == 2);

/* A residual is read wherever its layer writes: a row before or after it, and in the padding. */
static gsize
slack (int pitch)
{
  return (pitch + 4 * COLUMNS) * PIXEL_SIZE;
}

/* The columns that a step writes to in each row. */
static int
padded_width (const NdVkStep *step, int width)
{
  /* The matrices of a block start anywhere. */
  if (step->work.family == ND_VK_BLOCK)
    return nd_round_up (width + COLUMNS - 1, 4);
  return nd_round_up (width, step->work.family == ND_VK_UP ? 2 * COLUMNS : COLUMNS);
}

gsize
nd_vk_lay_out (const NdVkProgram *program, const NdRect *wanted, gsize start, NdVkTensor *tensors)
{
  const int count = program->tensor + 1;
  NdRect rects[ND_MAX_LAYERS + 1];
  NdArenaItem items[ND_MAX_LAYERS + 1] = { 0 };
  int pitches[ND_MAX_LAYERS + 1] = { 0 };

  nd_model_plan (program->model, program->tensor, wanted, rects);
  pitches[0] = nd_round_up (rects[0].width, 4);
  for (int i = 0; i < program->n_steps; i++)
    {
      const NdVkStep *step = &program->steps[i];
      NdRect *rect = &rects[step->output];

      if (rect->width == 0)
        continue;
      if (step->work.family == ND_VK_UP)
        *rect = nd_rect_align (rect, 2);
      pitches[step->output] = padded_width (step, rect->width);
      items[step->output].born = items[step->output].dies = items[step->layer->input].dies = i;
      if (step->residual != ND_NO_TENSOR)
        items[step->residual].dies = i;
    }

  for (int t = 0; t < count; t++)
    {
      const gsize pixels = (gsize) pitches[t] * rects[t].height;
      const int planes = nd_divide_up (nd_model_channels (program->model, t), ND_VK_PLANE);

      tensors[t] = (NdVkTensor) { rects[t], 0, 2 * pitches[t], (int) (2 * pixels), planes };
      if (pixels > 0)
        items[t].size = planes * pixels * PIXEL_SIZE + 2 * slack (pitches[t]);
    }

  const gsize size = nd_arena_place (items, count);
  for (int t = 0; t < count; t++)
    tensors[t].origin = (int) ((start + items[t].offset + slack (pitches[t])) / 16);
  return start + size;
}

static View
view_at (const NdVkTensor *tensor, int x, int y)
{
  return (View) { nd_vk_tensor_at (tensor, x, y), tensor->row, tensor->plane };
}

void
nd_vk_record_step (NdVkStream *stream, const NdVkStep *step, const NdVkTensor *tensors)
{
  const NdLayer *layer = step->layer;
  const NdVkTensor *source = &tensors[layer->input];
  const NdRect *output = &tensors[step->output].rect;
  const int growth = step->work.family == ND_VK_UP ? 2 : 1;
  const int stride = step->work.family == ND_VK_DOWN ? 2 : 1;
  const int padding = step->work.family == ND_VK_BLOCK ? 2 : layer->padding.top;
  const int x = output->x / growth * stride - padding;
  const int y = output->y / growth * stride - padding;
  int width, height;

  if (output->width == 0)
    return;

  Arguments arguments = {
    .source = view_at (source, x, y),
    .target = view_at (&tensors[step->output], output->x, output->y),
    .width = output->width / growth,
    .height = output->height / growth,
    .last_column = source->rect.x + source->rect.width - 1 - x,
    .last_row = source->rect.y + source->rect.height - 1 - y,
    .planes = step->work.planes,
    .outputs = step->work.outputs,
    .weights = step->weights,
    .bias = step->bias,
    .slopes = step->slopes,
    .activation = layer->activation,
  };
  if (step->residual != ND_NO_TENSOR)
    arguments.residual = view_at (&tensors[step->residual], output->x, output->y);

  /* Workgroups that read the same pixels follow one another, so that the cache serves them. */
  nd_vk_shape_extent (&stream->device->adapter, &step->shape, &width, &height);
  nd_vk_dispatch (stream, step->pipeline, &arguments, sizeof arguments,
                  step->work.outputs / (step->shape.deep * step->shape.outs),
                  nd_divide_up (arguments.width, width), nd_divide_up (arguments.height, height));
}

double
nd_vk_step_cost (const NdVkStep *step, const NdVkTensor *tensors)
{
  return nd_layer_cost (step->layer, &tensors[step->output].rect)
         * (step->work.family == ND_VK_BLOCK ? 2 : 1);
}
