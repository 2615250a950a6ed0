/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reduces a picture in linear light as its rows come by, with a Lanczos filter. */

#include "io/reduce.h"

#include "net/finish.h"
#include "net/stages/dither.h"

#include <math.h>

#define LOBES 3

/* The old pixels that make up a new one. */
typedef struct
{
  int start, end;
  int inner_start, inner_end; /* those under the middle lobe */
  float *weights;
} Span;

struct NdReducer
{
  NdReduction job;
  Span *columns, *rows;
  float *light_of; /* each value of 16 bits */
  float *wide;     /* the row in hand */
  float *ring;     /* the latest rows, narrowed */
  int ring_rows;
  const float **taps;
  void *result;
  int taken, given; /* rows */
};

static double
lanczos (double x)
{
  const double angle = G_PI * x;

  return x == 0 ? 1 : LOBES * sin (angle) * sin (angle / LOBES) / (angle * angle);
}

static Span *
make_spans (int from, int to)
{
  const double scale = (double) from / to;
  Span *spans = g_new (Span, to);

  for (int i = 0; i < to; i++)
    {
      const double centre = (i + 0.5) * scale - 0.5;
      Span *span = &spans[i];
      double sum = 0;

      span->start = MAX ((int) ceil (centre - LOBES * scale), 0);
      span->end = MIN ((int) floor (centre + LOBES * scale) + 1, from);
      span->inner_start = MAX ((int) ceil (centre - scale), 0);
      span->inner_end = MIN ((int) floor (centre + scale) + 1, from);
      span->weights = g_new (float, span->end - span->start);
      for (int at = span->start; at < span->end; at++)
        sum += lanczos ((at - centre) / scale);
      for (int at = span->start; at < span->end; at++)
        span->weights[at - span->start] = (float) (lanczos ((at - centre) / scale) / sum);
    }
  return spans;
}

static void
free_spans (Span *spans, int count)
{
  for (int i = 0; i < count; i++)
    g_free (spans[i].weights);
  g_free (spans);
}

static float
decode (const NdColourimetry *c, double value)
{
  if (!c)
    return (float) value;
  return (float) (value > c->knee ? pow ((value + c->offset) / (1 + c->offset), c->gamma)
                                  : value / c->slope);
}

static float
encode (const NdColourimetry *c, double light)
{
  if (!c)
    return (float) light;
  return (float) (light * c->slope > c->knee
                      ? pow (light, 1 / c->gamma) * (1 + c->offset) - c->offset
                      : light * c->slope);
}

NdReducer *
nd_reducer_new (const NdReduction *job)
{
  NdReducer *r = g_new0 (NdReducer, 1);
  const gsize samples = (gsize) job->to.width * job->planes;

  r->job = *job;
  r->columns = make_spans (job->from.width, job->to.width);
  r->rows = make_spans (job->from.height, job->to.height);
  r->ring_rows = 1;
  for (int y = 0; y < job->to.height; y++)
    r->ring_rows = MAX (r->ring_rows, r->rows[y].end - r->rows[y].start);
  r->ring = g_new (float, samples * r->ring_rows);
  r->taps = g_new (const float *, r->ring_rows);
  r->wide = g_new (float, (gsize) job->from.width * job->planes);
  r->result = g_new (float, samples);
  r->light_of = g_new (float, G_MAXUINT16 + 1);
  for (int value = 0; value <= G_MAXUINT16; value++)
    r->light_of[value] = decode (job->curve, (double) value / G_MAXUINT16);
  return r;
}

void
nd_reducer_free (NdReducer *r)
{
  free_spans (r->columns, r->job.to.width);
  free_spans (r->rows, r->job.to.height);
  g_free (r->light_of);
  g_free (r->wide);
  g_free (r->ring);
  g_free (r->taps);
  g_free (r->result);
  g_free (r);
}

/* The span's first value is at values[0], or without those at rows[0][step]. The result stays
 * among the middle values: in linear light, ringing would draw a black line round all that is
 * bright. */
static inline float
filter (const Span *span, const float *values, const float *const *rows, gsize step)
{
  float sum = 0, low = INFINITY, high = -INFINITY;

  for (int i = 0; i < span->end - span->start; i++)
    sum += span->weights[i] * (values ? values[i * step] : rows[i][step]);
  for (int i = span->inner_start - span->start; i < span->inner_end - span->start; i++)
    {
      const float value = values ? values[i * step] : rows[i][step];
      low = MIN (low, value);
      high = MAX (high, value);
    }
  return CLAMP (sum, low, high);
}

static float *
ring_row (const NdReducer *r, int y)
{
  return r->ring + (gsize) (y % r->ring_rows) * r->job.to.width * r->job.planes;
}

static void
narrow (NdReducer *r, const void *row)
{
  const gsize planes = r->job.planes;
  float *out = ring_row (r, r->taken++);

  for (gsize i = 0; i < r->job.from.width * planes; i++)
    r->wide[i] = r->job.from.depth == ND_DEPTH_16 ? r->light_of[((const guint16 *) row)[i]]
                                                  : decode (r->job.curve, ((const float *) row)[i]);
  for (const Span *span = r->columns; span < r->columns + r->job.to.width; span++)
    for (gsize c = 0; c < planes; c++)
      *out++ = filter (span, r->wide + span->start * planes + c, NULL, planes);
}

static gboolean
give_row (NdReducer *r, GError **error)
{
  const NdReduction *job = &r->job;
  const NdRect row = { 0, r->given++, job->to.width, 1 };
  const Span *span = &r->rows[row.y];

  for (int y = span->start; y < span->end; y++)
    r->taps[y - span->start] = ring_row (r, y);
  for (int i = 0; i < row.width * job->planes; i++)
    {
      const float value = encode (job->curve, filter (span, NULL, r->taps, i));

      if (job->to.depth == ND_DEPTH_FLOAT)
        ((float *) r->result)[i] = value;
      else if (job->to.depth == ND_DEPTH_16)
        ((guint16 *) r->result)[i] = (guint16) nd_quantise (value, G_MAXUINT16);
      else
        ((guint8 *) r->result)[i] = job->dither ? nd_dither (value, i / job->planes, row.y)
                                                : (guint8) nd_quantise (value, G_MAXUINT8);
    }
  return job->sink (&row, r->result, nd_pixel_size (job->to.depth) / 3 * job->planes * row.width,
                    job->sink_data, error);
}

gboolean
nd_reducer_take (const NdRect *rows, const void *pixels, gsize stride, gpointer data,
                 GError **error)
{
  NdReducer *r = data;

  for (int y = 0; y < rows->height; y++)
    {
      narrow (r, (const guint8 *) pixels + y * stride);
      while (r->given < r->job.to.height && r->rows[r->given].end <= r->taken)
        if (!give_row (r, error))
          return FALSE;
    }
  return TRUE;
}
