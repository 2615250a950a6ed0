/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Renders a writer's rows: straight or buffered, in three planes or one, whole or in part. */

#include "io/format.h"
#include "io/reduce.h"

#include <math.h>
#include <string.h>

#define PAGE 4096
/* Enough for an encoder's threads to share, and few enough for a prompt cancel. */
#define BUFFERED_ROWS 1024

typedef struct
{
  gsize size;
  guint8 pixels[] __attribute__ ((aligned (16)));
} Buffer;

/* Fresh pages are slow to come by. So a thread keeps them for its next picture, and gets them
 * before it takes the engine. NULL if there is no room. */
static guint8 *
get_buffer (gsize size)
{
  static GPrivate kept = G_PRIVATE_INIT (g_free);
  Buffer *buffer = g_private_get (&kept);

  if (buffer && buffer->size >= size)
    return buffer->pixels;
  g_private_replace (&kept, NULL);
  buffer = nd_try_alloc (sizeof (Buffer) + size, NULL);
  if (!buffer)
    return NULL;
  buffer->size = size;
  for (gsize at = 0; at < size; at += PAGE)
    buffer->pixels[at] = 0;
  g_private_set (&kept, buffer);
  return buffer->pixels;
}

static gboolean
render_buffered (const NdWriteJob *job, const NdRect *area, guint8 *pixels, gsize stride,
                 NdSink sink, gpointer sink_data, GError **error)
{
  GCancellable *cancellable = job->monitor ? job->monitor->cancellable : NULL;

  if (!nd_render (job->engine, job->recipe, area, pixels, stride, job->monitor, error))
    return FALSE;

  for (int y = 0; y < area->height; y += BUFFERED_ROWS)
    {
      const NdRect rows = { area->x, area->y + y, area->width,
                            MIN (BUFFERED_ROWS, area->height - y) };
      if (g_cancellable_set_error_if_cancelled (cancellable, error)
          || !sink (&rows, pixels + y * stride, stride, sink_data, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
render_colours (const NdWriteJob *job, const NdRect *area, NdSink sink, gpointer sink_data,
                GError **error)
{
  const NdFraming *framing = nd_recipe_get_framing (job->recipe);
  const NdRect rect = area ? *area : (NdRect) { 0, 0, framing->width, framing->height };
  const gsize stride =
      rect.width * nd_pixel_size (nd_recipe_get_settings (job->recipe)->develop.depth);
  guint8 *memory = job->options.buffered ? get_buffer (stride * rect.height) : NULL;

  if (memory)
    return render_buffered (job, &rect, memory, stride, sink, sink_data, error);
  return nd_render_rows (job->engine, job->recipe, area, sink, sink_data, job->monitor, error);
}

int
nd_job_get_planes (const NdWriteJob *job)
{
  return job->filter || nd_sensor_is_grey (&nd_recipe_get_settings (job->recipe)->sensor) ? 1 : 3;
}

gsize
nd_job_get_pixel_size (const NdWriteJob *job)
{
  return nd_pixel_size (nd_recipe_get_settings (job->recipe)->develop.depth) / 3
         * nd_job_get_planes (job);
}

typedef struct
{
  NdCfa filter;
  gsize size; /* of a sample */
  NdSink sink;
  gpointer sink_data;
} Sieve;

/* Inlined for each size, so that the copy is a plain move. */
static inline void
sift_row (const Sieve *sieve, gsize size, const NdRect *row, const guint8 *in, guint8 *out)
{
  const int period = sieve->filter.width;

  for (int start = 0; start < period; start++)
    {
      const int colour = nd_cfa_at (&sieve->filter, row->x + start, row->y);
      for (gsize x = start; x < (gsize) row->width; x += period)
        memcpy (out + x * size, in + (3 * x + colour) * size, size);
    }
}

static gboolean
sift (const NdRect *rows, const void *pixels, gsize stride, gpointer data, GError **error)
{
  const Sieve *sieve = data;
  const gsize row_size = rows->width * sieve->size;
  g_autofree guint8 *plane = nd_try_alloc (row_size * rows->height, error);

  for (int y = 0; plane && y < rows->height; y++)
    {
      const NdRect row = { rows->x, rows->y + y, rows->width, 1 };
      const guint8 *in = (const guint8 *) pixels + y * stride;

      if (sieve->size == 1)
        sift_row (sieve, 1, &row, in, plane + y * row_size);
      else if (sieve->size == 2)
        sift_row (sieve, 2, &row, in, plane + y * row_size);
      else
        sift_row (sieve, 4, &row, in, plane + y * row_size);
    }
  return plane && sieve->sink (rows, plane, row_size, sieve->sink_data, error);
}

gboolean
nd_job_render_area (const NdWriteJob *job, const NdRect *area, NdSink sink, gpointer sink_data,
                    GError **error)
{
  Sieve sieve = { job->filter ? *job->filter : nd_cfa_from_kind (ND_CFA_MONO),
                  nd_job_get_pixel_size (job), sink, sink_data };

  return nd_job_get_planes (job) == 1 ? render_colours (job, area, sift, &sieve, error)
                                      : render_colours (job, area, sink, sink_data, error);
}

void
nd_source_get_picture_size (const NdSource *source, int *width, int *height)
{
  *width = (int) lround (source->crop.width * MAX (source->pixel_aspect, 1));
  *height = (int) lround (source->crop.height / MIN (source->pixel_aspect, 1));
}

NdRecipe *
nd_source_frame (const NdSource *source, const NdRecipe *recipe, GError **error)
{
  NdFraming framing = { source->crop };

  nd_source_get_picture_size (source, &framing.width, &framing.height);
  return nd_recipe_frame (recipe, &framing, error);
}

static NdRect
get_part (const NdWriteJob *job)
{
  NdRect part = job->options.part;

  if (part.width == 0)
    nd_source_get_picture_size (job->source, &part.width, &part.height);
  return part;
}

void
nd_job_get_picture_size (const NdWriteJob *job, int *width, int *height)
{
  const NdRect part = get_part (job);
  const double wanted = (double) job->options.long_side / MAX (part.width, part.height);
  const double scale = wanted > 0 && wanted < 1 ? wanted : 1;

  *width = MAX ((int) lround (part.width * scale), 1);
  *height = MAX ((int) lround (part.height * scale), 1);
}

typedef struct
{
  int top;
  NdSink sink;
  gpointer sink_data;
} Origin;

static gboolean
move_to_origin (const NdRect *rows, const void *pixels, gsize stride, gpointer data, GError **error)
{
  const Origin *origin = data;
  const NdRect moved = { 0, rows->y - origin->top, rows->width, rows->height };

  return origin->sink (&moved, pixels, stride, origin->sink_data, error);
}

/* NULL for linear light. */
static const NdColourimetry *
find_curve (const NdSettings *settings)
{
  const gboolean encoded =
      settings->develop.space == ND_SPACE_CAMERA && settings->sensor.encoding == ND_ENCODING_SRGB;
  const NdColourimetry *curve =
      nd_space_describe (encoded ? ND_SPACE_SRGB : settings->develop.space);

  return curve && curve->gamma != 1 ? curve : NULL;
}

/* The finished picture is reduced, so a lamp weighs no more than the white that shows it. */
static gboolean
render_reduced (const NdWriteJob *job, NdSink sink, gpointer sink_data, GError **error)
{
  const NdSettings *settings = nd_recipe_get_settings (job->recipe);
  const NdRect part = get_part (job);
  NdDevelop develop = settings->develop;
  NdReduction reduction = {
    .from = { part.width, part.height, develop.depth == ND_DEPTH_8 ? ND_DEPTH_16 : develop.depth },
    .to.depth = develop.depth,
    .planes = nd_job_get_planes (job),
    .curve = find_curve (settings),
    .dither = develop.dither,
    .sink = sink,
    .sink_data = sink_data,
  };

  nd_job_get_picture_size (job, &reduction.to.width, &reduction.to.height);
  develop.depth = reduction.from.depth;
  g_autoptr (NdRecipe) recipe = nd_recipe_adjust (job->recipe, &develop, error);
  g_autoptr (NdReducer) reducer = nd_reducer_new (&reduction);
  NdWriteJob deep = *job;

  deep.recipe = recipe;
  return recipe && nd_job_render_area (&deep, &part, nd_reducer_take, reducer, error);
}

gboolean
nd_job_render_picture (const NdWriteJob *job, NdSink sink, gpointer sink_data, GError **error)
{
  g_autoptr (NdRecipe) recipe = nd_source_frame (job->source, job->recipe, error);
  const NdRect part = get_part (job);
  NdWriteJob framed = *job;
  int width, height;

  if (!recipe)
    return FALSE;
  framed.recipe = recipe;
  nd_job_get_picture_size (job, &width, &height);
  if (width < part.width || height < part.height)
    return render_reduced (&framed, sink, sink_data, error);
  return nd_job_render_area (&framed, &part, move_to_origin, &(Origin) { part.y, sink, sink_data },
                             error);
}
