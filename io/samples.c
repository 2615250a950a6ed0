/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Turns the samples that a reader has decoded into a source. */

#include "io/format.h"

#include <math.h>
#include <string.h>

gboolean
nd_samples_init (NdSamples *samples, NdSampleType type, gint64 width, gint64 height, int channels,
                 GError **error)
{
  if (!nd_check_size (width, height, error))
    return FALSE;

  *samples = (NdSamples) { NULL, type, (int) width, (int) height, channels };
  samples->data = nd_try_alloc (width * height * channels * nd_sample_bytes (type), error);
  return samples->data != NULL;
}

void
nd_samples_clear (NdSamples *samples)
{
  g_clear_pointer (&samples->data, g_free);
}

gboolean
nd_sensor_set_bayer (NdSensor *sensor, const int colours[4])
{
  guint8 bytes[4];
  NdCfa cfa;

  for (int site = 0; site < 4; site++)
    bytes[site] = (guint8) colours[site];
  if (!nd_cfa_init (&cfa, 2, 2, bytes) || nd_cfa_get_kind (&cfa) != ND_CFA_BAYER)
    return FALSE;
  nd_sensor_set_cfa (sensor, &cfa);
  return TRUE;
}

/* Finds the channel that holds each site's samples. A sparse picture also tells its pattern. */
static gboolean
find_channels (const NdSamples *samples, int channels[4], NdSensor *sensor)
{
  guint used[4] = { 0 };
  gboolean equal = TRUE;
  gsize index = 0;

  for (int y = 0; y < samples->height; y++)
    for (int x = 0; x < samples->width; x++, index += 3)
      {
        float v[3];
        for (int c = 0; c < 3; c++)
          {
            v[c] = nd_sample_at (samples->data, samples->type, index + c);
            v[c] = isfinite (v[c]) ? v[c] : 0;
            used[nd_site (x, y)] |= (guint) (v[c] != 0) << c;
          }
        equal = equal && v[0] == v[1] && v[1] == v[2];
      }
  if (equal)
    return TRUE;

  for (NdPattern pattern = 0; pattern <= ND_PATTERN_BGGR; pattern++)
    {
      const NdCfa cfa = nd_cfa_from_pattern (pattern);
      guint stray = 0;

      for (int site = 0; site < 4; site++)
        {
          channels[site] = nd_cfa_at (&cfa, site % 2, site / 2);
          stray |= used[site] & ~(1U << channels[site]);
        }
      if (!stray)
        {
          nd_sensor_set_cfa (sensor, &cfa);
          return TRUE;
        }
    }
  return FALSE;
}

static gboolean
merge_channels (NdSamples *samples, NdSensor *sensor, GError **error)
{
  const gsize size = nd_sample_bytes (samples->type);
  guint8 *data = samples->data;
  int channels[4] = { 0 };
  gsize index = 0;

  if (!find_channels (samples, channels, sensor))
    {
      nd_set_not_bayer (error, ND_KIND_DEMOSAICED);
      return FALSE;
    }
  for (int y = 0; y < samples->height; y++)
    for (int x = 0; x < samples->width; x++, index++)
      memmove (data + index * size, data + (3 * index + channels[nd_site (x, y)]) * size, size);
  samples->data = g_realloc (data, index * size);
  samples->channels = 1;
  return TRUE;
}

NdSource *
nd_samples_to_source (NdSamples *samples, const NdSensor *sensor, NdSourceKind kind, int bits,
                      const NdInput *input, GError **error)
{
  NdSensor recorded = sensor ? *sensor : (NdSensor) { 0 };

  if (samples->channels == 3 && !merge_channels (samples, &recorded, error))
    return NULL;

  const gsize stride = samples->width * nd_sample_bytes (samples->type);
  g_autoptr (GBytes) bytes =
      g_bytes_new_take (g_steal_pointer (&samples->data), stride * samples->height);
  g_autoptr (NdMosaic) mosaic = nd_mosaic_new (bytes, samples->type, samples->width,
                                               samples->height, stride, &recorded, error);
  if (!mosaic)
    return NULL;

  NdSource *source = nd_source_new (kind, input->path, mosaic);
  source->bits = bits;
  return source;
}

NdSensor
nd_sensor_with_top (guint top)
{
  /* Sixteen bits are the usual container for fewer, so they say nothing about white. */
  return top < G_MAXUINT16 ? (NdSensor) { .known = ND_FIELD_WHITE, .white = top }
                           : (NdSensor) { 0 };
}
