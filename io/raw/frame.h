/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A camera's whole frame, masked border included, on its way to becoming a source. */

#pragma once

#include "io/dng/data.h"
#include "io/format.h"

typedef struct
{
  GBytes *owner; /* keeps `data` alive; nobody else sees it yet, so it may be changed */
  guint8 *data;
  NdSampleType type;
  int width, height;
  gsize stride;

  NdRect area;         /* the active area */
  NdSensor sensor;     /* its sites count from the active area's corner */
  double stated_white; /* the sensor's before it was checked */
  GPtrArray *notes;    /* for the source, or NULL */
} NdFrame;

static inline void *
nd_frame_pixel (const NdFrame *frame, int x, int y)
{
  return frame->data + y * frame->stride + x * nd_sample_bytes (frame->type);
}

static inline float
nd_frame_sample (const NdFrame *frame, int x, int y)
{
  return nd_sample_at (nd_frame_pixel (frame, x, y), frame->type, 0);
}

void nd_frame_take_samples (NdFrame *frame, NdSamples *samples);
void nd_frame_clear (NdFrame *frame);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (NdFrame, nd_frame_clear)
void nd_frame_note (NdFrame *frame, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* Changes the active area, and the sensor's sites with it. */
void nd_frame_set_area (NdFrame *frame, NdRect area);
/* Shares the samples. The source has an empty NdDngData. */
NdSource *nd_frame_to_source (NdFrame *frame, const NdInput *input, GError **error);
/* 1 for a pixel aspect that is next to 1, or that no sensor has. */
double nd_plausible_aspect (double aspect);
/* FALSE, leaving `rect` alone, if less than 2×2 pixels would remain. */
gboolean nd_rect_clip (NdRect *rect, NdRect bounds);

/* A black level that varies over the active area: the sum of a repeated block and of an offset for
 * each column and row. The offsets may be NULL. */
typedef struct
{
  int columns, rows;
  const double *block;
  const double *column_offsets, *row_offsets;
} NdBlackLevel;

/* Gives the sensor each site's mean, and takes what that leaves over out of the samples. The white
 * level must be set. */
gboolean nd_frame_set_black (NdFrame *frame, const NdBlackLevel *black, GError **error);
