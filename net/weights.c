/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From a file's numbers to a layer's weights, and back. */

#include "base/i18n.h"
#include "net/half.h"
#include "net/model-parts.h"

float *
nd_read_weights (const guint8 *data, gboolean half, gsize count, GError **error)
{
  g_autofree float *values = g_new (float, count);
  gboolean finite = TRUE;

  for (gsize i = 0; i < count; i++)
    {
      if (half)
        values[i] = nd_half_to_float (data[2 * i] | data[2 * i + 1] << 8);
      else
        {
          guint32 bits;
          memcpy (&bits, data + 4 * i, sizeof bits);
          bits = GUINT32_FROM_LE (bits);
          memcpy (&values[i], &bits, sizeof bits);
        }
      finite &= fabsf (values[i]) <= ND_HALF_MAX;
    }
  if (!finite)
    {
      nd_model_damaged (error, _ ("a weight is not a number, or is too large for half precision"));
      return NULL;
    }
  return g_steal_pointer (&values);
}

void
nd_append_weights (GByteArray *bytes, const float *values, gboolean half, gsize count)
{
  for (gsize i = 0; i < count; i++)
    {
      guint32 bits;

      memcpy (&bits, &values[i], sizeof bits);
      bits = GUINT32_TO_LE (half ? nd_float_to_half (values[i]) : bits);
      g_byte_array_append (bytes, (const guint8 *) &bits, half ? 2 : 4);
    }
}

/* Copies between the layer's own order and the file's. */
static void
reorder (const NdLayer *layer, gboolean flipped, gboolean to_file, const float *from, float *to)
{
  const gsize taps = (gsize) layer->kernel * layer->kernel;
  const gsize ins = layer->in_channels / layer->groups;
  const gsize outs = layer->out_channels / layer->groups;

  for (gsize out = 0; out < (gsize) layer->out_channels; out++)
    for (gsize in = 0; in < ins; in++)
      {
        const gsize kernel = layer->op == ND_OP_DECONV ? (out / outs * ins + in) * outs + out % outs
                                                       : out * ins + in;
        for (gsize tap = 0; tap < taps; tap++)
          {
            const gsize own = (out * taps + tap) * ins + in;
            const gsize filed = kernel * taps + (flipped ? taps - 1 - tap : tap);
            to[to_file ? filed : own] = from[to_file ? own : filed];
          }
      }
}

void
nd_layer_set_weights (NdLayer *layer, const float *values, gboolean flipped)
{
  layer->weights = g_new (float, nd_layer_weight_count (layer));
  reorder (layer, flipped, FALSE, values, layer->weights);
}

float *
nd_layer_get_weights (const NdLayer *layer, gboolean flipped)
{
  float *values = g_new (float, nd_layer_weight_count (layer));

  reorder (layer, flipped, TRUE, layer->weights, values);
  return values;
}
