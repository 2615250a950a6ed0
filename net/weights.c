/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From a file's numbers to a layer's weights. */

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
      nd_model_damaged (error, _("a weight is not a number, or is too large for half precision"));
      return NULL;
    }
  return g_steal_pointer (&values);
}

void
nd_layer_set_weights (NdLayer *layer, const float *values, gboolean in_first, gboolean flipped)
{
  const gsize taps = (gsize)layer->kernel * layer->kernel;
  const gsize ins = layer->in_channels;
  const gsize outs = layer->out_channels;

  layer->weights = g_new (float, outs *taps *ins);
  for (gsize out = 0; out < outs; out++)
    for (gsize in = 0; in < ins; in++)
      {
        const float *kernel = values + (in_first ? in * outs + out : out * ins + in) * taps;
        for (gsize tap = 0; tap < taps; tap++)
          layer->weights[(out * taps + tap) * ins + in] = kernel[flipped ? taps - 1 - tap : tap];
      }
}
