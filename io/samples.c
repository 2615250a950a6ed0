/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Turns the samples that a reader has decoded into a source. */

#include "io/format.h"

#include <math.h>
#include <string.h>

/* A multiple of every known cell's side. */
#define PERIOD ND_MAX_PERIOD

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
nd_sensor_set_filter (NdSensor *sensor, int columns, int rows, const guint8 *colours)
{
  guint8 cell[PERIOD * PERIOD];
  NdCfa cfa;

  for (int y = 0; y < rows; y++)
    for (int x = 0; x < columns; x++)
      if (colours[y * columns + x] != colours[(y + PERIOD) % rows * columns + x]
          || colours[y * columns + x] != colours[y * columns + (x + PERIOD) % columns])
        return FALSE;
  for (int i = 0; i < PERIOD * PERIOD; i++)
    cell[i] = colours[i / PERIOD % rows * columns + i % PERIOD % columns];
  if (!nd_cfa_init (&cfa, PERIOD, PERIOD, cell) || nd_cfa_get_kind (&cfa) == ND_CFA_OTHER)
    return FALSE;
  nd_sensor_set_cfa (sensor, &cfa);
  return TRUE;
}

/* `used` has a bit for each channel that is lit at a place of the period. */
static gboolean
find_filter (const guint8 used[PERIOD * PERIOD], NdCfa *cfa)
{
  for (NdCfaKind kind = ND_CFA_BAYER; kind < ND_CFA_MONO; kind++)
    {
      const NdCfa cell = nd_cfa_from_kind (kind);

      for (int shift = 0; shift < cell.width * cell.height; shift++)
        {
          guint stray = 0;

          *cfa = nd_cfa_shift (&cell, shift % cell.width, shift / cell.width);
          for (int i = 0; i < PERIOD * PERIOD; i++)
            stray |= used[i] & ~(1U << nd_cfa_at (cfa, i % PERIOD, i / PERIOD));
          if (!stray)
            return TRUE;
        }
    }
  return FALSE;
}

/* Finds the channel that holds each pixel's sample. A sparse picture also tells its pattern. */
static gboolean
find_channels (const NdSamples *samples, NdCfa *channels, NdSensor *sensor)
{
  guint8 used[PERIOD * PERIOD] = { 0 };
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
            used[y % PERIOD * PERIOD + x % PERIOD] |= (guint) (v[c] != 0) << c;
          }
        equal = equal && v[0] == v[1] && v[1] == v[2];
      }

  *channels = nd_cfa_from_kind (ND_CFA_MONO);
  if (equal)
    return TRUE;
  if (!find_filter (used, channels))
    return FALSE;
  nd_sensor_set_cfa (sensor, channels);
  return TRUE;
}

static gboolean
merge_channels (NdSamples *samples, NdSensor *sensor, GError **error)
{
  const gsize size = nd_sample_bytes (samples->type);
  guint8 *data = samples->data;
  NdCfa channels;
  gsize index = 0;

  if (!find_channels (samples, &channels, sensor))
    {
      nd_refuse_sensor (error, ND_KIND_DEMOSAICED);
      return FALSE;
    }
  for (int y = 0; y < samples->height; y++)
    for (int x = 0; x < samples->width; x++, index++)
      memmove (data + index * size, data + (3 * index + nd_cfa_at (&channels, x, y)) * size, size);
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
