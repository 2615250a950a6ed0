/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A sensor's numbers, with what the file records about them. */

#include "core/sensor/mosaic.h"

#include "base/i18n.h"

#include <math.h>

NdMosaic *
nd_mosaic_new (GBytes *samples, NdSampleType type, int width, int height, gsize stride,
               const NdSensor *sensor, GError **error)
{
  g_return_val_if_fail (samples != NULL, NULL);
  g_return_val_if_fail (type == ND_SAMPLE_U16 || type == ND_SAMPLE_FLOAT, NULL);

  if (width < 2 || height < 2)
    {
      g_set_error (error, ND_ERROR, ND_ERROR_INPUT,
                   _ ("%d×%d pixels are too few for a mosaic, which needs 2×2"), width, height);
      return NULL;
    }
  if (width > ND_MAX_SIDE || height > ND_MAX_SIDE || (gint64) width * height > ND_MAX_PIXELS)
    {
      g_set_error (error, ND_ERROR, ND_ERROR_INPUT,
                   _ ("%d×%d pixels are over the limit of %d a side and %d megapixels"), width,
                   height, ND_MAX_SIDE, (int) (ND_MAX_PIXELS / 1000000));
      return NULL;
    }

  gsize size;
  const guint8 *data = g_bytes_get_data (samples, &size);
  const gsize sample = nd_sample_size (type);
  const gsize row = width * sample;
  if (stride < row || size < row || (size - row) / stride < (gsize) height - 1
      || (stride | GPOINTER_TO_SIZE (data)) % sample != 0)
    {
      g_set_error (error, ND_ERROR, ND_ERROR_INPUT,
                   _ ("the samples are misaligned, or too few for %d×%d pixels"), width, height);
      return NULL;
    }

  NdMosaic *mosaic = g_atomic_rc_box_new0 (NdMosaic);
  *mosaic = (NdMosaic) {
    .bytes = g_bytes_ref (samples),
    .samples = data,
    .type = type,
    .width = width,
    .height = height,
    .stride = stride,
    .top_gain = 1.0f,
  };
  if (sensor)
    mosaic->sensor = *sensor;
  return mosaic;
}

NdMosaic *
nd_mosaic_ref (NdMosaic *mosaic)
{
  return g_atomic_rc_box_acquire (mosaic);
}

static void
clear (gpointer data)
{
  NdMosaic *mosaic = data;

  g_bytes_unref (mosaic->bytes);
  g_free (mosaic->lens);
  g_clear_pointer (&mosaic->suspects, g_bytes_unref);
  g_clear_pointer (&mosaic->gain_map.gains, g_bytes_unref);
}

void
nd_mosaic_unref (NdMosaic *mosaic)
{
  g_atomic_rc_box_release_full (mosaic, clear);
}

gboolean
nd_mosaic_set_gain_map (NdMosaic *mosaic, const NdGainMap *map, GError **error)
{
  gsize size = 0;
  const float *gains = map->gains ? g_bytes_get_data (map->gains, &size) : NULL;
  const gsize count = size / sizeof (float);
  gboolean valid = map->columns > 0 && map->rows > 0 && isfinite (map->x) && isfinite (map->y)
                   && map->step_x > 0 && map->step_y > 0
                   && count == (guint64) map->columns * map->rows * 4;
  float top = 1.0f;
  gboolean grey = TRUE;

  for (gsize i = 0; valid && i < count; i++)
    {
      valid = gains[i] > 0.0f && gains[i] <= ND_MAX_MAP_GAIN;
      top = MAX (top, gains[i]);
      grey &= gains[i] == gains[i - i % 4];
    }
  if (!valid)
    {
      g_set_error (error, ND_ERROR, ND_ERROR_INPUT,
                   _ ("the gain map must fill its grid with gains above 0 and up to %d"),
                   (int) ND_MAX_MAP_GAIN);
      return FALSE;
    }

  g_bytes_ref (map->gains);
  g_clear_pointer (&mosaic->gain_map.gains, g_bytes_unref);
  mosaic->gain_map = *map;
  mosaic->top_gain = top;
  mosaic->grey_gains = grey;
  return TRUE;
}

void
nd_mosaic_set_suspects (NdMosaic *mosaic, const int *places, gsize count)
{
  GBytes *copy = g_bytes_new (places, count * sizeof (int[2]));

  g_clear_pointer (&mosaic->suspects, g_bytes_unref);
  mosaic->suspects = copy;
}

const int *
nd_mosaic_get_suspects (const NdMosaic *mosaic, gsize *count)
{
  *count = mosaic->suspects ? g_bytes_get_size (mosaic->suspects) / sizeof (int[2]) : 0;
  return *count ? g_bytes_get_data (mosaic->suspects, NULL) : NULL;
}

int
nd_mosaic_get_width (const NdMosaic *mosaic)
{
  return mosaic->width;
}

int
nd_mosaic_get_height (const NdMosaic *mosaic)
{
  return mosaic->height;
}

NdSampleType
nd_mosaic_get_sample_type (const NdMosaic *mosaic)
{
  return mosaic->type;
}

const void *
nd_mosaic_get_row (const NdMosaic *mosaic, int y)
{
  g_return_val_if_fail (y >= 0 && y < mosaic->height, NULL);

  return mosaic->samples + (gsize) y * mosaic->stride;
}

const NdSensor *
nd_mosaic_get_sensor (const NdMosaic *mosaic)
{
  return &mosaic->sensor;
}

const NdGainMap *
nd_mosaic_get_gain_map (const NdMosaic *mosaic)
{
  return mosaic->gain_map.gains ? &mosaic->gain_map : NULL;
}
