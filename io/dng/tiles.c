/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Renders a linear DNG's tiles and compresses them on every core. */

#include "io/dng/tiles.h"

#include "base/parallel.h"
#include "io/bands.h"
#include "io/dng/ljpeg.h"

#include <math.h>
#include <string.h>
#include <zlib.h>

#define SIDE 256
#define TILE_SAMPLES ((gsize) SIDE * SIDE * 3)
#define PREDICTOR_FLOAT 3
/* darktable ignores a linear DNG's BlackLevel, but does measure a masked area. So integer pictures
 * get this many rows of black below their active area. */
#define MASKED_ROWS 2
/* The network's answer for a clipped area lies above this. */
#define NEARLY_WHITE 0.96

typedef struct
{
  const NdWriteJob *job;
  const NdMosaic *mosaic;
  const NdSensor *sensor;
  NdCfa cfa;
  int width, height, across;
  int stored_height; /* with the masked rows */
  int black;
  gboolean floats;
  guint8 **scratch; /* for each worker */
  int threads;

  /* The band in hand */
  NdRect rows;
  const guint8 *pixels;
  gsize stride;

  GBytes **tiles; /* an encoded one is NULL if memory ran out */
  double *offsets, *sizes;
  int encoded, written; /* tiles */
  GError *error;
} Writer;

/* Whether every sample of that colour in the 3×3 pixels around is at white. */
static gboolean
has_clipped (const Writer *writer, int x, int y, int colour)
{
  const NdSampleType type = nd_mosaic_get_sample_type (writer->mosaic);

  if (writer->cfa.width == 1)
    return nd_sample_at (nd_mosaic_get_row (writer->mosaic, y), type, x) >= writer->sensor->white;
  for (int v = MAX (y - 1, 0); v <= MIN (y + 1, writer->height - 1); v++)
    {
      const void *row = nd_mosaic_get_row (writer->mosaic, v);
      for (int u = MAX (x - 1, 0); u <= MIN (x + 1, writer->width - 1); u++)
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

  for (int i = 0; writer->floats && i < 3 * count; i++)
    if (floats[i] > NEARLY_WHITE && floats[i] < 1 && has_clipped (writer, left + i / 3, y, i % 3))
      floats[i] = 1;
  if (writer->floats)
    return;

  for (int i = 0; i < 3 * count; i++)
    bright = MAX (bright, integers[i]);
  for (int i = 0; bright > threshold && i < 3 * count; i++)
    if (integers[i] > threshold && integers[i] < G_MAXUINT16
        && has_clipped (writer, left + i / 3, y, i % 3))
      integers[i] = G_MAXUINT16;
}

/* Deflate with TIFF's predictor for floats: a row's bytes by significance, then their differences.
 */
static GBytes *
encode_floats (const guint8 *tile, guint8 *scratch)
{
  const gsize count = (gsize) 3 * SIDE;
  const gsize size = TILE_SAMPLES * sizeof (float);
  uLongf packed = compressBound (size);

  for (gsize start = 0; start < size; start += 4 * count)
    {
      guint8 *row = scratch + start;
      for (gsize i = 0; i < 4 * count; i++)
        row[(3 - i % 4) * count + i / 4] = tile[start + i];
      for (gsize i = 4 * count - 1; i >= 3; i--)
        row[i] -= row[i - 3];
    }
  return compress2 (scratch + size, &packed, scratch, size, 1) == Z_OK
             ? nd_try_copy (scratch + size, packed)
             : NULL;
}

static void
encode_tile (Writer *writer, int index, int worker)
{
  const gsize pixel_size = nd_pixel_size (writer->floats ? ND_DEPTH_FLOAT : ND_DEPTH_16);
  const gsize row_size = SIDE * pixel_size;
  const int left = index % writer->across * SIDE;
  const int top = index / writer->across * SIDE;
  const int width = MIN (SIDE, writer->width - left);
  const int height = MIN (SIDE, writer->height - top);

  if (!writer->scratch[worker])
    writer->scratch[worker] = g_try_malloc (SIDE * row_size + nd_ljpeg_scratch_size (SIDE * SIDE));
  if (!writer->scratch[worker])
    return;

  guint8 *tile = writer->scratch[worker];
  for (int y = 0; y < SIDE; y++)
    {
      guint8 *row = tile + y * row_size;
      const gsize used = y < height ? width * pixel_size : 0;

      if (used > 0)
        {
          memcpy (row,
                  writer->pixels + (top + y - writer->rows.y) * writer->stride + left * pixel_size,
                  used);
          restore_clipping (writer, row, left, top + y, width);
        }
      for (gsize i = used / 2; i < row_size / 2; i++)
        ((guint16 *) row)[i] = writer->black;
    }
  writer->tiles[index] = writer->floats
                             ? encode_floats (tile, tile + SIDE * row_size)
                             : nd_ljpeg_encode ((guint16 *) tile, SIDE, tile + SIDE * row_size);
}

static void
write_encoded (Writer *writer)
{
  for (; writer->written < writer->encoded && !writer->error; writer->written++)
    {
      g_autoptr (GBytes) tile = g_steal_pointer (&writer->tiles[writer->written]);
      if (!tile)
        {
          nd_set_no_memory (&writer->error, TILE_SAMPLES);
          return;
        }

      gsize size;
      const void *data = g_bytes_get_data (tile, &size);
      const guint64 offset = nd_output_reserve (writer->job->output, size + size % 2);
      writer->offsets[writer->written] = (double) offset;
      writer->sizes[writer->written] = (double) size;
      nd_output_write_at (writer->job->output, offset, data, size, &writer->error);
    }
}

/* One worker writes the band before, while the others encode this one. */
static void
work (int index, int worker, gpointer data)
{
  Writer *writer = data;

  if (index == 0)
    write_encoded (writer);
  else
    encode_tile (writer, writer->encoded + index - 1, worker);
}

static gboolean
pass_error (Writer *writer, GError **error)
{
  if (!writer->error)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&writer->error));
  return FALSE;
}

static gboolean
take_band (const NdRect *rows, const void *pixels, gsize stride, gpointer data, GError **error)
{
  Writer *writer = data;
  const int end =
      rows->y + rows->height == writer->height ? writer->stored_height : rows->y + rows->height;
  const int count = (end - rows->y + SIDE - 1) / SIDE * writer->across;

  writer->rows = *rows;
  writer->pixels = pixels;
  writer->stride = stride;
  nd_parallel_for (count + 1, writer->threads, work, writer);
  writer->encoded += count;
  return pass_error (writer, error);
}

/* Room under black for four sigmas of the noise that remains. No more than that, since RawTherapee
 * shows a linear DNG too bright by its black level's share of white. */
static int
choose_black (const NdSettings *settings)
{
  const double kept = MAX (1 - settings->develop.strength / 100, 0) + settings->develop.grain / 100;
  const double sigma = sqrt (settings->sensor.read) * CLAMP (kept, 0.1, 1);
  int black = 256;

  while (black < 8192 && black < 4 * sigma * G_MAXUINT16)
    black *= 2;
  return black;
}

static void
describe (const Writer *writer, NdIfd *ifd)
{
  const double black = writer->black;
  const double white = writer->floats ? 1 : G_MAXUINT16;

  nd_ifd_set_image (ifd, writer->width, writer->stored_height, 3, writer->floats ? 32 : 16,
                    ND_PHOTOMETRIC_LINEAR_RAW,
                    writer->floats ? ND_COMPRESSION_DEFLATE : ND_COMPRESSION_JPEG);
  if (writer->floats)
    nd_ifd_set_number (ifd, ND_TAG_PREDICTOR, ND_TYPE_SHORT, PREDICTOR_FLOAT);
  else
    nd_ifd_set_numbers (
        ifd, ND_TAG_MASKED_AREAS, ND_TYPE_LONG, 4,
        (const double[]) { writer->height, 0, writer->stored_height, writer->width });
  nd_ifd_set_numbers (ifd, ND_TAG_ACTIVE_AREA, ND_TYPE_LONG, 4,
                      (const double[]) { 0, 0, writer->height, writer->width });
  nd_ifd_set_number (ifd, ND_TAG_TILE_WIDTH, ND_TYPE_LONG, SIDE);
  nd_ifd_set_number (ifd, ND_TAG_TILE_HEIGHT, ND_TYPE_LONG, SIDE);
  nd_ifd_set_numbers (ifd, ND_TAG_TILE_OFFSETS, ND_TYPE_LONG, writer->written, writer->offsets);
  nd_ifd_set_numbers (ifd, ND_TAG_TILE_SIZES, ND_TYPE_LONG, writer->written, writer->sizes);
  nd_ifd_set_numbers (ifd, ND_TAG_BLACK_SIZE, ND_TYPE_SHORT, 2, (const double[]) { 1, 1 });
  nd_ifd_set_numbers (ifd, ND_TAG_BLACK, ND_TYPE_LONG, 3, (const double[]) { black, black, black });
  nd_ifd_set_numbers (ifd, ND_TAG_WHITE, ND_TYPE_LONG, 3, (const double[]) { white, white, white });
}

gboolean
nd_dng_write_tiles (const NdWriteJob *job, NdIfd *ifd, GError **error)
{
  const NdSettings *settings = nd_recipe_get_settings (job->recipe);
  const NdMosaic *mosaic = nd_recipe_get_mosaic (job->recipe);
  NdDevelop develop = settings->develop;
  Writer writer = {
    .job = job,
    .mosaic = mosaic,
    .sensor = &settings->sensor,
    .cfa = nd_sensor_get_cfa (&settings->sensor),
    .width = nd_mosaic_get_width (mosaic),
    .height = nd_mosaic_get_height (mosaic),
    .floats = develop.depth == ND_DEPTH_FLOAT,
    .threads = nd_thread_count (job->options.threads),
  };

  writer.black = writer.floats ? 0 : choose_black (settings);
  writer.stored_height = writer.height + (writer.floats ? 0 : MASKED_ROWS);

  develop.space = ND_SPACE_CAMERA_LINEAR;
  develop.pedestal = (double) writer.black / G_MAXUINT16;
  g_autoptr (NdRecipe) linear = nd_recipe_adjust (job->recipe, &develop, error);
  if (!linear)
    return FALSE;

  writer.across = (writer.width + SIDE - 1) / SIDE;
  const int count = writer.across * ((writer.stored_height + SIDE - 1) / SIDE);
  g_autofree guint8 **scratch = writer.scratch = g_new0 (guint8 *, writer.threads);
  g_autofree GBytes **tiles = writer.tiles = g_new0 (GBytes *, count);
  g_autofree double *offsets = writer.offsets = g_new (double, count);
  g_autofree double *sizes = writer.sizes = g_new (double, count);
  g_auto (NdBands) bands = { SIDE, writer.height, writer.width * nd_pixel_size (develop.depth),
                             take_band, &writer };

  NdWriteJob linear_job = *job;
  linear_job.recipe = linear;
  gboolean ok = nd_job_render_area (&linear_job, &(NdRect) { 0, 0, writer.width, writer.height },
                                    nd_bands_take, &bands, error);
  if (ok)
    {
      write_encoded (&writer);
      ok = pass_error (&writer, error);
    }
  if (ok)
    describe (&writer, ifd);

  for (int i = 0; i < count; i++)
    g_clear_pointer (&tiles[i], g_bytes_unref);
  for (int i = 0; i < writer.threads; i++)
    g_free (scratch[i]);
  return ok;
}
