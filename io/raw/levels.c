/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Checks the levels and the active area that a raw file states against its samples. */

#include "io/raw/levels.h"
#include "base/i18n.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define VALUES 65536
#define MAX_BAR 256

static double
lowest_black (const NdSensor *sensor)
{
  return MIN (MIN (sensor->black[0], sensor->black[1]), MIN (sensor->black[2], sensor->black[3]));
}

static guint64
count_between (const guint32 *histogram, int low, int high)
{
  guint64 count = 0;

  for (int v = MAX (low, 0); v <= MIN (high, VALUES - 1); v++)
    count += histogram[v];
  return count;
}

/* Whether far more samples lie within `band` of `top` than a smooth histogram would have there. */
static gboolean
piles_up (const guint32 *histogram, int top, int band, guint64 least)
{
  const guint64 pile = count_between (histogram, top - band, top + band);

  return pile >= least && pile > 2 * count_between (histogram, top - 9 * band, top - band - 1);
}

void
nd_frame_check_white (NdFrame *frame, gboolean trusted)
{
  NdSensor *sensor = &frame->sensor;
  const NdRect area = frame->area;
  const double range = sensor->white - lowest_black (sensor);

  if (frame->type != ND_SAMPLE_U16 || range < 64 || sensor->white > VALUES)
    return;

  g_autofree guint32 *red = g_new0 (guint32, (gsize) 3 * VALUES);
  const guint32 *green = red + VALUES;
  const guint32 *blue = green + VALUES;
  const NdCfa cfa = nd_sensor_get_cfa (sensor);
  /* A step of one more than whole cells meets every kind of row. */
  for (int y = 0; y < area.height; y += area.height / 512 / cfa.height * cfa.height + 1)
    {
      const guint16 *row = nd_frame_pixel (frame, area.x, area.y + y);
      const guint8 *colours = cfa.colours[y % cfa.height];
      for (int x = 0, column = 0; x < area.width;
           x++, column = column + 1 < cfa.width ? column + 1 : 0)
        red[colours[column] * VALUES + row[x]]++;
    }

  /* The top of the histogram, under its few hot pixels. */
  const guint64 least = MAX (count_between (green, 0, VALUES) / 5000, 16);
  int top = VALUES;
  for (guint64 above = 0; top > 0 && above < least;)
    above += green[--top];

  const int band = (int) MAX (range / 256, 1);
  if (top >= sensor->white || top < sensor->white - range / 4
      || !piles_up (green, top, band, least))
    return;

  /* A flat grey patch piles up in every colour too, but only if the sensor needs no balancing. */
  const gboolean balanced = sensor->known & ND_FIELD_WB && fabs (sensor->wb[0] - 1) < 0.05
                            && fabs (sensor->wb[2] - 1) < 0.05;
  const gboolean two_colours =
      !balanced && (piles_up (red, top, band, least / 2) || piles_up (blue, top, band, least / 2));
  if (!two_colours && (trusted || count_between (green, top - 9 * band, top - band - 1) == 0))
    return;

  /* Some sensors' clipping point is noisy: go to the foot of the pile. */
  const guint64 pile = count_between (green, top - band, top + band);
  int white = top - band;
  while (white < top && green[white] < pile / 32)
    white++;
  if (trusted && white < sensor->white - range / 50)
    nd_frame_note (
        frame,
        _ ("the sensor clips at %d, under the file's white level of %d, so that is taken as white"),
        white, (int) sensor->white);
  sensor->white = white;
}

static int
compare_floats (const void *a, const void *b)
{
  return (*(const float *) a > *(const float *) b) - (*(const float *) a < *(const float *) b);
}

/* The mean of a column or row of the active area. */
static double
line_mean (const NdFrame *frame, gboolean column, int index)
{
  const NdRect area = frame->area;
  const int length = column ? area.height : area.width;
  double sum = 0;

  for (int i = 0; i < length; i++)
    sum += nd_frame_sample (frame, area.x + (column ? index : i), area.y + (column ? i : index));
  return sum / length;
}

/* A bar is a run of lines that are all equally dark, and ends in a step. */
static int
bar_width (const NdFrame *frame, gboolean column, gboolean from_end)
{
  const int count = column ? frame->area.width : frame->area.height;
  const double white = frame->sensor.white;
  double level = 0;

  for (int i = 0; i < MIN (count / 4, MAX_BAR); i++)
    {
      const int index = from_end ? count - 1 - i : i;
      const double mean = line_mean (frame, column, index);

      if (i == 0)
        level = mean;
      if (level > white / 6)
        break;
      if (fabs (mean - level) > white / 1000)
        {
          const double further = line_mean (frame, column, index + (from_end ? -1 : 1));
          return i >= 2 && MIN (mean, further) - level > white / 200 ? i : 0;
        }
    }
  return 0;
}

void
nd_frame_trim_bars (NdFrame *frame)
{
  const NdRect old = frame->area;

  /* Twice, since padding of zeros may lie outside the masked pixels. */
  for (int round = 0; round < 2; round++)
    {
      const NdRect area = frame->area;
      const int left = bar_width (frame, TRUE, FALSE);
      const int top = bar_width (frame, FALSE, FALSE);
      const int right = bar_width (frame, TRUE, TRUE);
      const int bottom = bar_width (frame, FALSE, TRUE);
      nd_frame_set_area (frame, (NdRect) { area.x + left, area.y + top, area.width - left - right,
                                           area.height - top - bottom });
    }
  if (memcmp (&old, &frame->area, sizeof old) != 0)
    nd_frame_note (frame, _ ("black bars were cut off, leaving %d×%d pixels"), frame->area.width,
                   frame->area.height);
}

/* Each site's median in `strip`, if the strip looks masked: dark, even, and not just zeros. */
static gboolean
measure_strip (const NdFrame *frame, NdRect strip, double black[4], double *spread)
{
  if (strip.width < 2 || strip.height < 2)
    return FALSE;

  g_autofree float *values = g_new (float, (gsize) (strip.width / 2 + 1) * (strip.height / 2 + 1));
  *spread = 0;
  for (int site = 0; site < 4; site++)
    {
      gsize count = 0;
      for (int y = strip.y + (site >> 1); y < strip.y + strip.height; y += 2)
        for (int x = strip.x + (site & 1); x < strip.x + strip.width; x += 2)
          values[count++] = nd_frame_sample (frame, x, y);
      qsort (values, count, sizeof (float), compare_floats);

      const float median = values[count / 2];
      *spread = MAX (*spread, values[count * 9 / 10] - values[count / 10]);
      black[nd_site (strip.x - frame->area.x + site % 2, strip.y - frame->area.y + site / 2)] =
          median;
      if (median == 0 || median > frame->sensor.white / 6)
        return FALSE;
    }

  /* Lit pixels would differ by colour, and along the strip. */
  for (int site = 1; site < 4; site++)
    if (fabs (black[site] - black[0]) > frame->sensor.white / 500)
      return FALSE;
  return *spread < frame->sensor.white / 32;
}

gboolean
nd_frame_check_black (NdFrame *frame)
{
  const NdRect area = frame->area;
  const int right = area.x + area.width;
  const int bottom = area.y + area.height;
  const int margins[] = { area.x, area.y, frame->width - right, frame->height - bottom };
  NdSensor *sensor = &frame->sensor;

  for (int side = 0; side < 4; side++)
    {
      /* The middle of the margin: light leaks into one side of it, and the other may be padding. */
      const int size = MIN (margins[side] / 2, 16);
      const int start = (side == 2 ? right : side == 3 ? bottom : 0) + (margins[side] - size) / 2;
      const NdRect strip = side % 2 ? (NdRect) { area.x, start, area.width, size }
                                    : (NdRect) { start, area.y, size, area.height };
      double black[4];
      double spread;

      if (!measure_strip (frame, strip, black, &spread))
        continue;
      if (fabs (black[0] - sensor->black[0]) > MAX (spread / 4, 2))
        {
          nd_frame_note (frame, _ ("the black level is %d by the masked border, not %d"),
                         (int) black[0], (int) sensor->black[0]);
          memcpy (sensor->black, black, sizeof black);
        }
      return TRUE;
    }
  return FALSE;
}
