/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Renders a source's crop, and stretches pixels that are not square. */

#include "io/format.h"

#include <math.h>

#define TAPS 4

typedef struct
{
  NdRect crop;
  int width, height; /* of the picture */
  NdDepth depth;
  NdSink sink;
  gpointer sink_data;
  float *ring; /* the last TAPS rows, already at the picture's width */
  void *row;
  int next; /* the picture's row that is due */
} Stretch;

void
nd_source_get_picture_size (const NdSource *source, int *width, int *height)
{
  *width = (int) lround (source->crop.width * MAX (source->pixel_aspect, 1));
  *height = (int) lround (source->crop.height / MIN (source->pixel_aspect, 1));
}

/* Catmull-Rom weights for position `index` of `to` among `from` samples. */
static void
find_taps (int index, int from, int to, int places[TAPS], float weights[TAPS])
{
  const double position = (index + 0.5) * from / to - 0.5;
  const int base = (int) floor (position);
  const float t = (float) (position - base);

  weights[0] = ((2 - t) * t - 1) * t / 2;
  weights[1] = ((3 * t - 5) * t * t + 2) / 2;
  weights[2] = ((4 - 3 * t) * t + 1) * t / 2;
  weights[3] = (t - 1) * t * t / 2;
  for (int k = 0; k < TAPS; k++)
    places[k] = CLAMP (base - 1 + k, 0, from - 1);
}

static float
load (const void *row, NdDepth depth, int index)
{
  if (depth == ND_DEPTH_8)
    return ((const guint8 *) row)[index];
  return nd_sample_at (row, depth == ND_DEPTH_16 ? ND_SAMPLE_U16 : ND_SAMPLE_FLOAT, index);
}

static void
store (void *row, NdDepth depth, int index, float value)
{
  if (depth == ND_DEPTH_8)
    ((guint8 *) row)[index] = lrintf (CLAMP (value, 0, G_MAXUINT8));
  else if (depth == ND_DEPTH_16)
    ((guint16 *) row)[index] = lrintf (CLAMP (value, 0, G_MAXUINT16));
  else
    ((float *) row)[index] = value;
}

static float *
ring_row (const Stretch *stretch, int y)
{
  return stretch->ring + (gsize) (y % TAPS) * stretch->width * 3;
}

/* Takes row `y` of the crop, and passes on every row of the picture that it completes. */
static gboolean
stretch_row (Stretch *stretch, int y, const void *pixels, GError **error)
{
  int places[TAPS];
  float weights[TAPS];

  for (int x = 0; x < stretch->width; x++)
    {
      find_taps (x, stretch->crop.width, stretch->width, places, weights);
      for (int c = 0; c < 3; c++)
        {
          float sum = 0;
          for (int k = 0; k < TAPS; k++)
            sum += weights[k] * load (pixels, stretch->depth, 3 * places[k] + c);
          ring_row (stretch, y)[3 * x + c] = sum;
        }
    }

  for (; stretch->next < stretch->height; stretch->next++)
    {
      const NdRect rect = { 0, stretch->next, stretch->width, 1 };

      find_taps (stretch->next, stretch->crop.height, stretch->height, places, weights);
      if (places[TAPS - 1] > y)
        break;
      for (int i = 0; i < 3 * stretch->width; i++)
        {
          float sum = 0;
          for (int k = 0; k < TAPS; k++)
            sum += weights[k] * ring_row (stretch, places[k])[i];
          store (stretch->row, stretch->depth, i, sum);
        }
      if (!stretch->sink (&rect, stretch->row, stretch->width * nd_pixel_size (stretch->depth),
                          stretch->sink_data, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
take_rows (const NdRect *rows, const void *pixels, gsize stride, gpointer data, GError **error)
{
  Stretch *stretch = data;
  const NdRect moved = { 0, rows->y - stretch->crop.y, rows->width, rows->height };

  if (!stretch->ring)
    return stretch->sink (&moved, pixels, stride, stretch->sink_data, error);
  for (int y = 0; y < rows->height; y++)
    if (!stretch_row (stretch, moved.y + y, (const guint8 *) pixels + y * stride, error))
      return FALSE;
  return TRUE;
}

gboolean
nd_job_render_picture (const NdWriteJob *job, NdSink sink, gpointer sink_data, GError **error)
{
  const NdSource *source = job->source;
  Stretch stretch = {
    .crop = source->crop,
    .depth = nd_recipe_get_settings (job->recipe)->develop.depth,
    .sink = sink,
    .sink_data = sink_data,
  };
  g_autofree float *memory = NULL;

  nd_source_get_picture_size (source, &stretch.width, &stretch.height);
  if (stretch.width != source->crop.width || stretch.height != source->crop.height)
    {
      memory = nd_try_alloc (sizeof (float) * (TAPS + 1) * stretch.width * 3, error);
      if (!memory)
        return FALSE;
      stretch.row = memory;
      stretch.ring = memory + (gsize) stretch.width * 3;
    }
  return nd_job_render_area (job, &source->crop, take_rows, &stretch, error);
}

gboolean
nd_source_render_rows (const NdSource *source, NdEngine *engine, const NdRecipe *recipe,
                       NdSink sink, gpointer sink_data, const NdMonitor *monitor, GError **error)
{
  return nd_job_render_picture (&(NdWriteJob) { NULL, engine, recipe, source, monitor }, sink,
                                sink_data, error);
}
