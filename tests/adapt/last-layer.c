/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The gradient is that of the squared error of the graph's output. */

#include "tests/adapt/last-layer.h"

#include "base/rect.h"
#include "cpu/cpu.h"
#include "net/transform/classic.h"
#include "net/transform/quads.h"

static float *
at (const NdPlane *plane, int x, int y)
{
  return plane->values
         + ((y - plane->rect.y) * plane->rect.width + x - plane->rect.x) * plane->channels;
}

static NdPlane
plane_new (const NdModel *model, const NdRect *rects, int tensor)
{
  const int channels = nd_model_channels (model, tensor);

  return (NdPlane) { rects[tensor], channels,
                     g_new0 (float, rects[tensor].width *rects[tensor].height *channels) };
}

static float
sample_of (const Learner *learner, const Slot *slot, int x, int y, int site)
{
  return slot->mosaic[(2 * y + site / 2) * learner->options.width + 2 * x + site % 2];
}

static void
pack_quads (const Learner *learner, const Slot *slot, const NdPlane *input)
{
  const NdPack *pack = &slot->example.pack;
  const NdRect patch = { 0, 0, learner->options.width / 2, learner->options.height / 2 };
  const NdRect both = nd_rect_intersect (&patch, &input->rect);

  for (int y = both.y; y < both.y + both.height; y++)
    for (int x = both.x; x < both.x + both.width; x++)
      for (int site = 0; site < 4; site++)
        {
          const NdSample s =
              nd_example_sample (&slot->example, sample_of (learner, slot, x, y, site), site);
          const NdRooted rooted = nd_rooted (pack, &s);
          nd_quad_encode (learner->model->transform.kind, &rooted, site, at (input, x, y));
        }
}

/* The margin is wide enough for all that the classic network reads. */
static void
guess_colours (const Learner *learner, const Slot *slot, const NdPlane *input)
{
  const int width = learner->options.width;
  const NdRect *r = &input->rect;
  g_autofree float *balanced = g_new (float, width * learner->options.height);

  for (int i = 0; i < width * learner->options.height; i++)
    balanced[i] = slot->mosaic[i] * slot->example.pack.gain[i / width % 2 * 2 + i % 2];
  for (int y = r->y; y < r->y + r->height; y++)
    for (int x = r->x; x < r->x + r->width; x++)
      {
        nd_classic_pixel (&slot->example.pack, balanced + y * width + x, width, y % 2 * 2 + x % 2,
                          at (input, x, y));
        for (int c = 0; c < 3; c++)
          at (input, x, y)[c] -= ND_CLASSIC_OFFSET;
      }
}

static float
displayed (const float *row, const float *rgb)
{
  const float light = row[0] * rgb[0] + row[1] * rgb[1] + row[2] * rgb[2];

  return light < 0.0031308f ? 12.92f * light : 1.055f * powf (light, 1 / 2.4f) - 0.055f;
}

/* One colour of one pixel of the result. */
static float
run_value (const Learner *learner, const Slot *slot, const NdPlane planes[2], int x, int y,
           int colour, float *gradient)
{
  const NdLayer *last = &learner->model->layers[learner->model->n_layers - 1];
  const NdPack *pack = &slot->example.pack;
  const int cell = learner->model->cell;
  const int channel = cell == 2 ? colour * 4 + y % 2 * 2 + x % 2 : colour;
  const int length = last->kernel * last->in_channels;
  const int start = channel * last->kernel * length;
  const float *first = at (&planes[1], x / cell - last->padding.left, y / cell - last->padding.top);
  const int step = planes[1].rect.width * planes[1].channels;
  const float target = slot->target[(y * learner->options.width + x) * 3 + colour];
  float output = last->bias ? last->bias[channel] : 0;

  for (int j = 0; j < last->kernel; j++)
    for (int i = 0; i < length; i++)
      output += learner->weights[start + j * length + i] * first[j * step + i];

  float value = output + ND_CLASSIC_OFFSET;
  float miss = value - target;
  if (cell == 2)
    {
      const float *u = at (&planes[0], x / 2, y / 2);
      const NdSample wanted = nd_plain_sample (pack, target, colour + colour / 2);
      const float base = nd_packed_base (u, colour) / pack->input_scale;

      value = nd_unroot (pack, base, output, colour);
      miss = base + output * pack->output_scale - nd_root (pack, &wanted);
    }
  for (int j = 0; gradient && j < last->kernel; j++)
    for (int i = 0; i < length; i++)
      gradient[start + j * length + i] += miss * first[j * step + i];
  return value;
}

float
run_example (const Learner *learner, const Slot *slot, float *result, float *gradient)
{
  const NdModel *model = learner->model;
  const NdRect patch = { 0, 0, learner->options.width, learner->options.height };
  const NdRect inner = nd_rect_grow (&patch, -learner->options.margin);
  const NdRect wanted = { inner.x / model->cell, inner.y / model->cell, inner.width / model->cell,
                          inner.height / model->cell };
  NdRect rects[ND_MAX_LAYERS + 1];
  float sum = 0;

  nd_model_plan (model, model->n_layers, &wanted, rects);
  NdPlane planes[2] = { plane_new (model, rects, 0),
                        plane_new (model, rects, model->n_layers - 1) };
  (model->cell == 2 ? pack_quads : guess_colours) (learner, slot, &planes[0]);
  nd_cpu_backend ()->probe (learner->network, &planes[0], model->n_layers - 1, &planes[1], NULL);

  for (int y = inner.y; y < inner.y + inner.height; y++)
    for (int x = inner.x; x < inner.x + inner.width; x++)
      {
        const int place = (y * patch.width + x) * 3;
        float own[3];
        float *rgb = result ? result + place : own;

        for (int c = 0; c < 3; c++)
          rgb[c] = run_value (learner, slot, planes, x, y, c, gradient);
        for (const float *row = slot->example.to_display; row < slot->example.to_display + 9;
             row += 3)
          sum += powf (displayed (row, rgb) - displayed (row, slot->target + place), 2);
      }
  g_free (planes[0].values);
  g_free (planes[1].values);
  return sum / (float) (3 * inner.width * inner.height);
}
