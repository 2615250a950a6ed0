/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Lays a layer's weights out in the order that its kernel reads them. */

#include "gpu/cuda/weights.h"

#include "base/rect.h"
#include "net/half.h"

#define PAIR 256 /* halves: 16 inputs by two tiles of 8 outputs */

/* The next `count` halves. */
static guint16 *
extend (GByteArray *bytes, int count)
{
  g_byte_array_set_size (bytes, bytes->len + count * sizeof (guint16));
  return (guint16 *) (bytes->data + bytes->len) - count;
}

static float
exact_weight (const NdLayer *layer, int out, int row, int column, int in)
{
  if (out >= layer->out_channels || column >= layer->kernel || in >= layer->in_channels)
    return 0;
  return layer
      ->weights[(((gsize) out * layer->kernel + row) * layer->kernel + column) * layer->in_channels
                + in];
}

static guint16
weight (const NdLayer *layer, int out, int row, int column, int in)
{
  return nd_float_to_half (exact_weight (layer, out, row, column, in));
}

/* The channel that a column of the tensor cores' result must be, so that a lane's columns of
 * `tiles` tiles are neighbouring channels (sums.cuh). */
static int
channel_of_column (int column, int tiles)
{
  const int inside = column % (8 * tiles);

  return column - inside + inside % 8 / 2 * 2 * tiles + inside / 8 * 2 + inside % 2;
}

/* mma.sync's B operand: the input and the column of half `i` of a pair, of which a lane has 8. */
static int
pair_input (int i)
{
  return i / 8 % 4 * 2 + i % 2 + i / 2 % 2 * 8;
}

static int
pair_column (int i)
{
  return i / 32 + i / 4 % 2 * 8;
}

/* The finishing kernel wants site * 4 + colour, and the model has colour * 4 + site. */
static int
by_site (int channel)
{
  return channel % 4 * 4 + channel / 4;
}

/* [group][stage][step][row][pair] */
static void
append_tiled (GByteArray *bytes, NdConvShape shape, gboolean tail, const NdLayer *layer, int inputs,
              int outputs)
{
  const int steps = nd_conv_steps (shape);

  for (int group = 0; group < outputs; group += 16 * shape.pairs)
    for (int stage = 0; stage < inputs; stage += shape.narrow ? 8 : 16)
      for (int n = 0; n < steps * shape.kernel * shape.pairs; n++)
        {
          const int step = n / (shape.kernel * shape.pairs);
          const int row = n / shape.pairs % shape.kernel;
          guint16 *pair = extend (bytes, PAIR);

          for (int i = 0; i < PAIR; i++)
            {
              const int column = group + n % shape.pairs * 16 + pair_column (i);
              const int channel = channel_of_column (column, 2 * shape.pairs);
              const int out = tail ? by_site (channel) : channel;
              const int k = pair_input (i);

              pair[i] = shape.narrow ? weight (layer, out, row, 2 * step + k / 8, stage + k % 8)
                                     : weight (layer, out, row, step, stage + k);
            }
        }
}

/* [group of 32][step][row][pair]. The three columns' inputs lie side by side. */
static void
append_head (GByteArray *bytes, const NdLayer *layer, int inputs, int outputs)
{
  for (int group = 0; group < outputs; group += 32)
    for (int n = 0; n < 6 * nd_head_steps (inputs / 8); n++)
      {
        guint16 *pair = extend (bytes, PAIR);

        for (int i = 0; i < PAIR; i++)
          {
            const int out = channel_of_column (group + n % 2 * 16 + pair_column (i), 4);
            const int in = n / 6 * 16 + pair_input (i);

            pair[i] = weight (layer, out, n / 2 % 3, in / inputs, in % inputs);
          }
      }
}

/* [group of 32][run of 32 inputs][half of the run][pair]. The four fine pixels' channels lie side
 * by side, among the inputs going down and among the outputs going up. */
static void
append_resampling (GByteArray *bytes, const NdLayer *layer, int inputs, int outputs)
{
  const gboolean up = layer->op == ND_OP_DECONV;
  const int all_inputs = up ? inputs : 4 * inputs;
  const int all_outputs = up ? 4 * outputs : nd_round_up (outputs, ND_RESAMPLE_CHANNELS);

  for (int group = 0; group < all_outputs; group += 32)
    for (int n = 0; n < all_inputs / 8; n++)
      {
        guint16 *pair = extend (bytes, PAIR);

        for (int i = 0; i < PAIR; i++)
          {
            const int out = channel_of_column (group + n % 2 * 16 + pair_column (i), 4);
            const int k = pair_input (i);
            const int in = n / 4 * 32 + k % 8 / 2 * 8 + n / 2 % 2 * 4 + k / 8 * 2 + k % 2;
            const int site = up ? out / outputs : in / inputs;

            pair[i] = weight (layer, up ? out % outputs : out, site / 2, site % 2, in % inputs);
          }
      }
}

/* [warp][step][pair], with the fine pixels side by side in the same way. */
static void
append_wide (GByteArray *bytes, const NdLayer *layer, int inputs, int outputs)
{
  const gboolean up = layer->op == ND_OP_DECONV;
  const int warps = ND_STREAM_THREADS / 32;
  const int steps = (up ? inputs : 4 * inputs) / 16;
  const int pairs = (up ? 4 * outputs : outputs) / 16 / warps;

  for (int n = 0; n < warps * steps * pairs; n++)
    {
      const int first = (n / (steps * pairs) * pairs + n % pairs) * 16;
      guint16 *pair = extend (bytes, PAIR);

      for (int i = 0; i < PAIR; i++)
        {
          const int out = channel_of_column (first + pair_column (i), up ? 4 : 2);
          const int in = n / pairs % steps * 16 + pair_input (i);
          const int site = up ? out / outputs : in / inputs;

          pair[i] = weight (layer, out % outputs, site / 2, site % 2, in % inputs);
        }
    }
}

/* One of the four rows that winograd.cuh makes of the filter's three. */
static guint16
winograd_weight (const NdLayer *layer, int out, int term, int column, int in)
{
  static const float mix[4][3] = {
    { 1 }, { 0.5f, 0.5f, 0.5f }, { 0.5f, -0.5f, 0.5f }, { 0, 0, 1 }
  };
  float sum = 0;

  for (int row = 0; row < 3; row++)
    sum += mix[term][row] * exact_weight (layer, out, row, column, in);
  return nd_float_to_half (sum);
}

/* [team's outputs][team's inputs][warp][stage][column][term], each as mma.sync's A operand. With
 * `paired`, its rows r and r + 8 are neighbouring channels. */
static void
append_winograd (GByteArray *bytes, const NdLayer *layer, int channels, gboolean paired)
{
  const int team = MIN (channels, ND_TEAM_CHANNELS);
  const int teams = channels / team;
  const int stages = team / 16;

  for (int warp = 0; warp < teams * teams * stages; warp++)
    for (int n = 0; n < 12 * stages; n++)
      {
        const int first_output = warp / (teams * stages) * team + warp % stages * 16;
        const int first_input = warp / stages % teams * team + n / 12 * 16;
        guint16 *operand = extend (bytes, PAIR);

        for (int i = 0; i < PAIR; i++)
          {
            const int out = paired ? i / 32 * 2 + i / 2 % 2 : i / 32 + i / 2 % 2 * 8;
            const int in = i / 8 % 4 * 2 + i % 2 + i / 4 % 2 * 8;

            operand[i] =
                winograd_weight (layer, first_output + out, n % 4, n / 4 % 3, first_input + in);
          }
      }
}

/* [step][chunk of inputs][row, the last first][column] */
static void
append_narrow (GByteArray *bytes, const NdLayer *layer, int channels)
{
  for (int n = 0; n < 3 * channels / 8; n++)
    {
      const int step = n / (channels / 8);
      const int first_input = n % (channels / 8) * 8;
      guint16 *plane = extend (bytes, 3 * channels * 8);

      for (int i = 0; i < 3 * channels * 8; i++)
        plane[i] = weight (layer, channel_of_column (i / 8 % channels, 4), 2 - i / 8 / channels,
                           step, first_input + i % 8);
    }
}

void
nd_weights_append (GByteArray *bytes, const NdKernel *kernel, const NdLayer *layer, int inputs,
                   int outputs)
{
  switch (kernel->family)
    {
    case ND_FAMILY_HEAD:
      append_head (bytes, layer, inputs, outputs);
      break;
    case ND_FAMILY_TAIL:
      append_tiled (bytes, (NdConvShape) { .kernel = 3, .pairs = 1 }, TRUE, layer, inputs, 16);
      break;
    case ND_FAMILY_CONV:
      append_tiled (bytes, kernel->shape, FALSE, layer, inputs, outputs);
      break;
    case ND_FAMILY_DOWN:
    case ND_FAMILY_UP:
      append_resampling (bytes, layer, inputs, outputs);
      break;
    case ND_FAMILY_BLOCK:
    case ND_FAMILY_SPLIT_RELU:
    case ND_FAMILY_SPLIT_RESIDUAL:
      append_winograd (bytes, layer, inputs, !kernel->hopper);
      break;
    case ND_FAMILY_WIDE_DOWN:
    case ND_FAMILY_WIDE_UP:
      append_wide (bytes, layer, inputs, outputs);
      break;
    case ND_FAMILY_NARROW_BLOCK:
      append_narrow (bytes, layer, inputs);
      break;
    }
}

void
nd_vector_append (GByteArray *bytes, const NdLayer *layer, const float *values, int count)
{
  for (int i = 0; i < count; i++)
    {
      const float value = values && i < layer->out_channels ? values[i] : 0.0f;
      g_byte_array_append (bytes, (const guint8 *) &value, sizeof value);
    }
}
