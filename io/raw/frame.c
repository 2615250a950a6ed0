/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A camera's whole frame, masked border included, on its way to becoming a source. */

#include "io/raw/frame.h"

#include <math.h>

void
nd_frame_take_samples (NdFrame *frame, NdSamples *samples)
{
  g_clear_pointer (&frame->owner, g_bytes_unref);
  frame->data = g_steal_pointer (&samples->data);
  frame->type = samples->type;
  frame->width = samples->width;
  frame->height = samples->height;
  frame->stride = samples->width * nd_sample_bytes (samples->type);
  frame->owner = g_bytes_new_take (frame->data, frame->stride * frame->height);
}

void
nd_frame_clear (NdFrame *frame)
{
  g_clear_pointer (&frame->owner, g_bytes_unref);
  g_clear_pointer (&frame->notes, g_ptr_array_unref);
}

void
nd_frame_note (NdFrame *frame, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  if (!frame->notes)
    frame->notes = g_ptr_array_new_with_free_func (g_free);
  g_ptr_array_add (frame->notes, g_strdup_vprintf (format, arguments));
  va_end (arguments);
}

double
nd_plausible_aspect (double aspect)
{
  return aspect >= 0.25 && aspect <= 4 && fabs (aspect - 1) > 0.005 ? aspect : 1;
}

gboolean
nd_rect_clip (NdRect *rect, NdRect bounds)
{
  const gint64 left = MAX (rect->x, bounds.x);
  const gint64 top = MAX (rect->y, bounds.y);
  const gint64 right = MIN ((gint64) rect->x + rect->width, bounds.x + bounds.width);
  const gint64 bottom = MIN ((gint64) rect->y + rect->height, bounds.y + bounds.height);

  if (right - left < 2 || bottom - top < 2)
    return FALSE;
  *rect = (NdRect) { (int) left, (int) top, (int) (right - left), (int) (bottom - top) };
  return TRUE;
}

void
nd_frame_set_area (NdFrame *frame, NdRect area)
{
  const NdSensor old = frame->sensor;

  if (!nd_rect_clip (&area, (NdRect) { 0, 0, frame->width, frame->height }))
    return;

  const int dx = area.x - frame->area.x, dy = area.y - frame->area.y;
  const NdCfa stored = nd_sensor_get_cfa (&old), cfa = nd_cfa_shift (&stored, dx, dy);
  nd_sensor_set_cfa (&frame->sensor, &cfa);
  frame->sensor.known = old.known;
  for (int site = 0; site < 4; site++)
    frame->sensor.black[site] = old.black[nd_site (dx + site % 2, dy + site / 2)];
  frame->area = area;
}

NdSource *
nd_frame_to_source (NdFrame *frame, const NdInput *input, GError **error)
{
  const NdRect area = frame->area;
  const gsize start = (guint8 *) nd_frame_pixel (frame, area.x, area.y) - frame->data;
  g_autoptr (GBytes) bytes =
      g_bytes_new_from_bytes (frame->owner, start, frame->stride * frame->height - start);

  frame->sensor.encoding = ND_ENCODING_LINEAR;
  frame->sensor.known |= ND_FIELD_ENCODING;
  g_autoptr (NdMosaic) mosaic = nd_mosaic_new (bytes, frame->type, area.width, area.height,
                                               frame->stride, &frame->sensor, error);
  if (!mosaic)
    return NULL;

  NdSource *source = nd_source_new (ND_SOURCE_RAW, input->path, mosaic);
  source->dng = nd_dng_data_new ();
  source->stated_white = frame->stated_white;
  if (frame->notes)
    g_ptr_array_extend_and_steal (source->notes, g_steal_pointer (&frame->notes));
  return source;
}

static double
black_at (const NdBlackLevel *black, int x, int y)
{
  return black->block[y % black->rows * black->columns + x % black->columns]
         + (black->column_offsets ? black->column_offsets[x] : 0)
         + (black->row_offsets ? black->row_offsets[y] : 0);
}

/* Floats, because the levels have fractions and a sample may end up under zero. */
static gboolean
flatten_black (NdFrame *frame, const NdBlackLevel *black, GError **error)
{
  const NdRect area = frame->area;
  const NdSensor *sensor = &frame->sensor;
  NdSamples flat;

  if (!nd_samples_init (&flat, ND_SAMPLE_FLOAT, frame->width, frame->height, 1, error))
    return FALSE;

  float *out = flat.data;
  for (int y = -area.y; y < frame->height - area.y; y++)
    for (int x = -area.x; x < frame->width - area.x; x++)
      {
        double value = nd_frame_sample (frame, area.x + x, area.y + y);
        /* A clipped sample has to stay at white. */
        if (x >= 0 && y >= 0 && x < area.width && y < area.height && value < sensor->white)
          value += sensor->black[nd_site (x, y)] - black_at (black, x, y);
        *out++ = (float) value;
      }
  nd_frame_take_samples (frame, &flat);
  return TRUE;
}

gboolean
nd_frame_set_black (NdFrame *frame, const NdBlackLevel *black, GError **error)
{
  /* One period of both the block and the sites. */
  const int width = black->column_offsets ? frame->area.width : 2 * black->columns;
  const int height = black->row_offsets ? frame->area.height : 2 * black->rows;
  double counts[4] = { 0 };
  double sums[4] = { 0 };
  gboolean varies = FALSE;

  for (int y = 0; y < MIN (height, frame->area.height); y++)
    for (int x = 0; x < MIN (width, frame->area.width); x++)
      {
        const double level = black_at (black, x, y);
        sums[nd_site (x, y)] += level;
        counts[nd_site (x, y)]++;
        varies = varies || level != black_at (black, x & 1, y & 1);
      }
  for (int site = 0; site < 4; site++)
    frame->sensor.black[site] = sums[site] / counts[site];
  frame->sensor.known |= ND_FIELD_BLACK;
  return !varies || flatten_black (frame, black, error);
}
