/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Checks the levels and the active area that a raw file states against its samples. */

#include "io/raw/levels.h"
#include "base/clipping.h"
#include "base/i18n.h"
#include "base/quantile.h"

#include <math.h>
#include <string.h>

#define MAX_BAR 256
#define PATCH 12   /* pixels a side */
#define PATCHES 32 /* along a side of the picture */

static double
lowest_black (const NdSensor *sensor)
{
  return MIN (MIN (sensor->black[0], sensor->black[1]), MIN (sensor->black[2], sensor->black[3]));
}

void
nd_frame_check_white (NdFrame *frame, gboolean trusted, int threads)
{
  NdSensor *sensor = &frame->sensor;
  const NdCounts counts = {
    .samples = nd_frame_pixel (frame, frame->area.x, frame->area.y),
    .stride = frame->stride,
    .width = frame->area.width,
    .height = frame->area.height,
    .cfa = nd_sensor_get_cfa (sensor),
    .black = lowest_black (sensor),
    .wb = sensor->known & ND_FIELD_WB ? sensor->wb : NULL,
    .threads = threads,
  };
  const double range = sensor->white - counts.black;
  const int white = frame->type == ND_SAMPLE_U16 ? nd_find_clipping (&counts) : 0;

  frame->stated_white = sensor->white;
  if (white == 0 || white >= sensor->white || white - counts.black < range / 20)
    return;
  if (white < sensor->white - range / (trusted ? 50 : 4))
    nd_frame_note (
        frame,
        _ ("the sensor clips at %d, under the file's white level of %d, so that is taken as white"),
        white, (int) sensor->white);
  sensor->white = white;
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

  /* Every raw is checked, and a few thousand samples tell as much as all. */
  const int step = 2 * (1 + (int) ((gint64) strip.width * strip.height / 131072));
  g_autofree double *values =
      g_new (double, (gsize) (strip.width / 2 + 1) * (strip.height / step + 1));
  *spread = 0;
  for (int site = 0; site < 4; site++)
    {
      int count = 0;
      for (int y = strip.y + (site >> 1); y < strip.y + strip.height; y += step)
        for (int x = strip.x + (site & 1); x < strip.x + strip.width; x += 2)
          values[count++] = fmax (nd_frame_sample (frame, x, y), 0);

      const double median = nd_quantile (values, count, 0.5);
      const double width = nd_quantile (values, count, 0.9) - nd_quantile (values, count, 0.1);
      *spread = MAX (*spread, width);
      black[nd_site (strip.x - frame->area.x + site % 2, strip.y - frame->area.y + site / 2)] =
          median;
      if (!(median > 0) || median > frame->sensor.white / 6)
        return FALSE;
    }

  /* Lit pixels would differ by colour, and along the strip. */
  for (int site = 1; site < 4; site++)
    if (fabs (black[site] - black[0]) > frame->sensor.white / 500)
      return FALSE;

  /* Sites that differ only by chance are one level. */
  const double mean = (black[0] + black[1] + black[2] + black[3]) / 4;
  const double chance = 2 * *spread / sqrt ((double) strip.width * strip.height / (2 * step));
  for (int site = 0; site < 4; site++)
    black[site] = fabs (black[site] - mean) < chance ? round (mean) : black[site];
  return *spread < frame->sensor.white / 32;
}

/* The middle of a margin: light leaks into one side of it, and the other may be padding. */
static NdRect
margin_strip (const NdFrame *frame, int side)
{
  const NdRect area = frame->area;
  const int right = area.x + area.width;
  const int bottom = area.y + area.height;
  const int margins[] = { area.x, area.y, frame->width - right, frame->height - bottom };
  const int size = MIN (margins[side] / 2, 16);
  const int start = (side == 2 ? right : side == 3 ? bottom : 0) + (margins[side] - size) / 2;

  return side % 2 ? (NdRect) { area.x, start, area.width, size }
                  : (NdRect) { start, area.y, size, area.height };
}

/* The mean of the dimmest colour above `black` in a rectangle, and of the brightest. */
static void
measure_colours (const NdFrame *frame, NdRect rect, const double black[4], double range[2])
{
  const NdCfa cfa = nd_sensor_get_cfa (&frame->sensor);
  const NdCfa own = nd_cfa_shift (&cfa, rect.x - frame->area.x, rect.y - frame->area.y);
  double sums[3] = { 0 };
  int counts[3] = { 0 };

  for (int y = 0; y < rect.height; y++)
    for (int x = 0; x < rect.width; x++)
      {
        const int colour = nd_cfa_at (&own, x, y);
        const int site = nd_site (rect.x + x - frame->area.x, rect.y + y - frame->area.y);

        sums[colour] += nd_frame_sample (frame, rect.x + x, rect.y + y) - black[site];
        counts[colour]++;
      }
  range[0] = INFINITY;
  range[1] = -INFINITY;
  for (int c = 0; c < 3; c++)
    if (counts[c] > 0)
      {
        range[0] = MIN (range[0], sums[c] / counts[c]);
        range[1] = MAX (range[1], sums[c] / counts[c]);
      }
}

/* How far the picture's darkest parts lie above `black`. */
static double
darkest_above (const NdFrame *frame, const double black[4])
{
  const NdRect area = frame->area;
  const int width = MIN (PATCH, area.width), height = MIN (PATCH, area.height);
  double levels[PATCHES * PATCHES], range[2];

  for (int i = 0; i < PATCHES * PATCHES; i++)
    {
      const NdRect patch = { area.x + (area.width - width) * (i % PATCHES) / (PATCHES - 1),
                             area.y + (area.height - height) * (i / PATCHES) / (PATCHES - 1), width,
                             height };
      measure_colours (frame, patch, black, range);
      levels[i] = range[0];
    }
  return nd_quantile (levels, PATCHES * PATCHES, 0.01);
}

/* A margin may be padding, or be dimly lit, and some cameras give it an offset of its own. So it
 * overrules a stated level only if it has noise and no colour, and the picture is not against it.
 */
static gboolean
overrules (const NdFrame *frame, NdRect strip, const double black[4], double spread,
           gboolean declared)
{
  const double *stated = frame->sensor.black;
  double excess[2];

  measure_colours (frame, strip, stated, excess);
  if (!declared && (spread == 0 || excess[1] - excess[0] > fabs (excess[1]) / 4))
    return FALSE;
  if (excess[1] > 0)
    return darkest_above (frame, black) > -MAX (spread / 4, excess[1] / 4);
  return declared || darkest_above (frame, stated) < -MAX (spread / 8, 1);
}

/* FALSE if the strip does not look masked. */
static gboolean
check_strip (NdFrame *frame, NdRect strip, gboolean trusted, gboolean declared)
{
  double *stated = frame->sensor.black;
  double black[4];
  double spread;
  int worst = 0;

  if (!measure_strip (frame, strip, black, &spread))
    return FALSE;
  for (int site = 1; site < 4; site++)
    if (fabs (black[site] - stated[site]) > fabs (black[worst] - stated[worst]))
      worst = site;
  if (fabs (black[worst] - stated[worst]) > MAX (spread / 4, 2)
      && (!trusted || overrules (frame, strip, black, spread, declared)))
    {
      nd_frame_note (frame, _ ("the black level is %d by the masked border, not %d"),
                     (int) black[worst], (int) stated[worst]);
      memcpy (stated, black, sizeof black);
    }
  return TRUE;
}

gboolean
nd_frame_check_black (NdFrame *frame, gboolean trusted, const NdRect *masked)
{
  NdRect declared = masked ? *masked : (NdRect) { 0 };

  if (nd_rect_clip (&declared, (NdRect) { 0, 0, frame->width, frame->height })
      && check_strip (frame, declared, trusted, TRUE))
    return TRUE;
  for (int side = 0; side < 4; side++)
    if (check_strip (frame, margin_strip (frame, side), trusted, FALSE))
      return TRUE;
  return FALSE;
}
