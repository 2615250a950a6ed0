/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Renders a DNG's tiles and compresses them on every core. */

#include "io/dng/tiles.h"

#include "base/parallel.h"
#include "base/wide.h"
#include "io/bands.h"
#include "io/dng/layout.h"
#include "io/dng/ljpeg.h"

#include <libdeflate.h>
#include <string.h>

/* The network's answer for a clipped area lies above this. */
#define NEARLY_WHITE 0.96
/* Rows. Those of a tile lie too far apart for a processor to foresee them. */
#define AHEAD 3

typedef struct
{
  const NdWriteJob *job;
  const NdMosaic *mosaic;
  const NdSensor *sensor;
  NdCfa cfa; /* the sensor's */
  NdDngLayout layout;
  int across;
  gsize pixel_size;
  guint8 **scratch; /* for each worker */
  int threads;

  /* The band in hand */
  NdRect rows;
  const guint8 *pixels;
  gsize stride;

  int first; /* tile */

  /* The tiles lie in the file in their order, whichever is encoded first. */
  GMutex mutex;
  GCond turn;
  int placed; /* tiles */
  double *offsets, *sizes;
  GError *error;
} Writer;

/* Whether the sensor was at white for a row's sample: by every sample of its colour in the 3×3
 * pixels around, or in a single plane by the one that it replaces. */
static gboolean
has_clipped (const Writer *writer, int left, int index, int y)
{
  const NdDngLayout *layout = &writer->layout;
  const NdSampleType type = nd_mosaic_get_sample_type (writer->mosaic);
  const int x = left + index / layout->planes;
  const int colour = layout->planes == 3 ? index % 3 : nd_cfa_at (&layout->filter, x, y);
  const int reach = layout->planes == 3 || nd_cfa_at (&writer->cfa, x, y) != colour;

  for (int v = MAX (y - reach, 0); v <= MIN (y + reach, layout->height - 1); v++)
    {
      const void *row = nd_mosaic_get_row (writer->mosaic, v);
      for (int u = MAX (x - reach, 0); u <= MIN (x + reach, layout->width - 1); u++)
        if (nd_cfa_at (&writer->cfa, u, v) == colour
            && nd_sample_at (row, type, u) < writer->sensor->white)
          return FALSE;
    }
  return TRUE;
}

/* A raw developer rebuilds a highlight only where it is at white exactly; just under, it turns
 * violet. */
static void
restore_clipping (const Writer *writer, void *row, int left, int y, int count)
{
  const guint16 threshold = (guint16) (NEARLY_WHITE * G_MAXUINT16);
  guint16 *integers = row;
  float *floats = row;
  guint16 bright = 0;

  for (int i = 0; writer->layout.floats && i < count; i++)
    if (floats[i] > NEARLY_WHITE && floats[i] < 1 && has_clipped (writer, left, i, y))
      floats[i] = 1;
  if (writer->layout.floats)
    return;

  for (int i = 0; i < count; i++)
    bright = MAX (bright, integers[i]);
  for (int i = 0; bright > threshold && i < count; i++)
    if (integers[i] > threshold && integers[i] < G_MAXUINT16 && has_clipped (writer, left, i, y))
      integers[i] = G_MAXUINT16;
}

static void
scale_to_white (guint16 *samples, int count, guint white)
{
  for (int i = 0; i < count; i++)
    samples[i] = (samples[i] * white + G_MAXUINT16 / 2) / G_MAXUINT16;
}

/* Deflate with TIFF's predictor for floats: a row's bytes by significance, then their differences.
 */
static const guint8 *
encode_floats (const NdDngLayout *layout, const guint8 *tile, guint8 *scratch, gsize *coded_size)
{
  const gsize planes = layout->planes;
  const gsize count = planes * layout->side;
  const gsize size = count * layout->side * sizeof (float);
  guint8 *sorted = scratch + size;

  for (gsize start = 0; start < size; start += 4 * count)
    {
      const guint32 *words = (const guint32 *) (tile + start);
      guint8 *row = scratch + start;

      for (gsize byte = 0; byte < 4; byte++)
        for (gsize i = 0; i < count; i++)
          sorted[byte * count + i] = (guint8) (words[i] >> (24 - 8 * byte));
      memcpy (row, sorted, planes);
      for (gsize i = planes; i < 4 * count; i++)
        row[i] = sorted[i] - sorted[i - planes];
    }

  struct libdeflate_compressor *compressor = libdeflate_alloc_compressor (1);
  if (!compressor)
    return NULL;
  *coded_size = libdeflate_zlib_compress (compressor, scratch, size, scratch + size,
                                          libdeflate_zlib_compress_bound (compressor, size));
  libdeflate_free_compressor (compressor);
  return scratch + size;
}

static gsize
scratch_size (const Writer *writer)
{
  const int pixels = writer->layout.side * writer->layout.side;

  return pixels * writer->pixel_size + nd_ljpeg_scratch_size (pixels * writer->layout.planes);
}

/* Returns a place in the worker's scratch space, or NULL if memory ran out. */
static const guint8 *
encode_tile (Writer *writer, int index, int worker, gsize *size)
{
  const NdDngLayout *layout = &writer->layout;
  const int side = layout->side;
  const gsize row_size = side * writer->pixel_size;
  const int left = index % writer->across * side;
  const int top = index / writer->across * side;
  const int width = MIN (side, layout->width - left);
  const int height = MIN (side, layout->height - top);

  if (!writer->scratch[worker])
    writer->scratch[worker] = g_try_malloc (scratch_size (writer));
  if (!writer->scratch[worker])
    return NULL;

  guint8 *tile = writer->scratch[worker];
  for (int y = 0; y < side; y++)
    {
      guint8 *row = tile + y * row_size;
      const gsize used = y < height ? width * writer->pixel_size : 0;

      if (used > 0)
        {
          const guint8 *source = writer->pixels + (top + y - writer->rows.y) * writer->stride
                                 + left * writer->pixel_size;

          for (gsize at = 0; y + AHEAD < height && at < used; at += 64)
            __builtin_prefetch (source + AHEAD * writer->stride + at, 0, 2);
          memcpy (row, source, used);
          restore_clipping (writer, row, left, top + y, width * layout->planes);
          if (!layout->floats && layout->white < G_MAXUINT16)
            scale_to_white ((guint16 *) row, width * layout->planes, layout->white);
        }
      for (gsize i = used / 2; i < row_size / 2; i++)
        ((guint16 *) row)[i] = layout->black;
    }

  guint8 *scratch = tile + side * row_size;
  return layout->floats
             ? encode_floats (layout, tile, scratch, size)
             : nd_ljpeg_encode ((guint16 *) tile, side * layout->planes / layout->components, side,
                                layout->components, scratch, size);
}

static guint64
place_tile (Writer *writer, int index, gsize size)
{
  g_mutex_lock (&writer->mutex);
  while (writer->placed < index)
    g_cond_wait (&writer->turn, &writer->mutex);

  const guint64 offset = nd_output_reserve (writer->job->output, size + size % 2);
  writer->offsets[index] = (double) offset;
  writer->sizes[index] = (double) size;
  writer->placed++;
  g_cond_broadcast (&writer->turn);
  g_mutex_unlock (&writer->mutex);
  return offset;
}

/* Each worker writes its own tile, while that is in its cache. */
static void
write_tile (int index, int worker, gpointer data)
{
  Writer *writer = data;
  g_autoptr (GError) error = NULL;
  gsize size = 0;
  const guint8 *coded = encode_tile (writer, writer->first + index, worker, &size);
  const guint64 offset = place_tile (writer, writer->first + index, size);

  if (coded)
    nd_output_write_at (writer->job->output, offset, coded, size, &error);
  else
    nd_set_no_memory (&error, scratch_size (writer));

  g_mutex_lock (&writer->mutex);
  if (!writer->error)
    writer->error = g_steal_pointer (&error);
  g_mutex_unlock (&writer->mutex);
}
ND_DEFINE_WIDE_TASK (write_tile)

static gboolean
take_band (const NdRect *rows, const void *pixels, gsize stride, gpointer data, GError **error)
{
  Writer *writer = data;
  const NdDngLayout *layout = &writer->layout;
  const int end =
      rows->y + rows->height == layout->height ? layout->stored_height : rows->y + rows->height;
  const int count = (end - rows->y + layout->side - 1) / layout->side * writer->across;

  writer->rows = *rows;
  writer->pixels = pixels;
  writer->stride = stride;
  writer->first = writer->placed;
  nd_parallel_for (count, writer->threads, ND_WIDEST (write_tile), writer);
  if (!writer->error)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&writer->error));
  return FALSE;
}

gboolean
nd_dng_write_tiles (const NdWriteJob *job, NdIfd *ifd, GError **error)
{
  const NdSettings *settings = nd_recipe_get_settings (job->recipe);
  const NdDngLayout layout = nd_dng_choose_layout (job);
  NdDevelop develop = settings->develop;
  Writer writer = {
    .job = job,
    .mosaic = nd_recipe_get_mosaic (job->recipe),
    .sensor = &settings->sensor,
    .cfa = nd_sensor_get_cfa (&settings->sensor),
    .layout = layout,
    .across = (layout.width + layout.side - 1) / layout.side,
    .pixel_size = nd_pixel_size (develop.depth) / 3 * layout.planes,
    .threads = nd_thread_count (job->options.threads),
  };

  develop.space = ND_SPACE_CAMERA_LINEAR;
  develop.pedestal = (double) layout.black / layout.white;
  g_autoptr (NdRecipe) linear = nd_recipe_adjust (job->recipe, &develop, error);
  if (!linear)
    return FALSE;

  const int count = writer.across * ((layout.stored_height + layout.side - 1) / layout.side);
  g_autofree guint8 **scratch = writer.scratch = g_new0 (guint8 *, writer.threads);
  g_autofree double *offsets = writer.offsets = g_new (double, count);
  g_autofree double *sizes = writer.sizes = g_new (double, count);
  g_auto (NdBands) bands = { layout.side, layout.height, layout.width * writer.pixel_size,
                             take_band, &writer };

  NdWriteJob linear_job = *job;
  linear_job.recipe = linear;
  linear_job.filter = layout.planes == 1 ? &layout.filter : NULL;
  g_mutex_init (&writer.mutex);
  g_cond_init (&writer.turn);
  const gboolean ok = nd_job_render_area (
      &linear_job, &(NdRect) { 0, 0, layout.width, layout.height }, nd_bands_take, &bands, error);
  if (ok)
    {
      nd_dng_describe_layout (&layout, ifd);
      nd_ifd_set_numbers (ifd, ND_TAG_TILE_OFFSETS, ND_TYPE_LONG, count, offsets);
      nd_ifd_set_numbers (ifd, ND_TAG_TILE_SIZES, ND_TYPE_LONG, count, sizes);
    }

  g_cond_clear (&writer.turn);
  g_mutex_clear (&writer.mutex);
  for (int i = 0; i < writer.threads; i++)
    g_free (scratch[i]);
  return ok;
}
