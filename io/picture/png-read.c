/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads a mosaic saved as PNG. Gamma and profiles are ignored: the numbers are the sensor's. */

#include "io/picture/png-frames.h"

#include <png.h>
#include <string.h>

/* No Deflate stream expands further. */
#define MAX_EXPANSION 1032

typedef struct
{
  const NdInput *input;
  gsize position;
  NdSamples samples;
  int bits;
  gboolean proven; /* all rows are known to decode */
  GError **error;
} Reader;

static void
on_error (png_structp png, const char *message)
{
  const Reader *reader = png_get_error_ptr (png);

  nd_set_damaged (reader->error, message);
  png_longjmp (png, 1);
}

static void
on_warning (png_structp png, const char *message)
{
}

static void
on_read (png_structp png, png_bytep data, size_t size)
{
  Reader *reader = png_get_io_ptr (png);

  if (size > reader->input->size - reader->position)
    png_error (png, NULL);
  memcpy (data, reader->input->data + reader->position, size);
  reader->position += size;
}

static void
skip_rows (png_structp png, gint64 count)
{
  for (gint64 y = 0; y < count; y++)
    png_read_row (png, NULL, NULL);
}

/* Of a picture that is larger than likely, the first call only proves that the rows are there. */
static gboolean
decode (png_structp png, png_infop info, Reader *reader)
{
  NdSamples *samples = &reader->samples;

  if (setjmp (png_jmpbuf (png)))
    return FALSE;

  png_set_read_fn (png, reader, on_read);
  png_set_user_limits (png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  /* Compressed text may unpack to gigabytes, and none of it is of use. */
  png_set_keep_unknown_chunks (png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
  png_read_info (png, info);

  const gint64 width = png_get_image_width (png, info);
  const gint64 height = png_get_image_height (png, info);
  if (!nd_check_size (width, height, reader->error))
    return FALSE;
  if (png_get_rowbytes (png, info) * height / MAX_EXPANSION > reader->input->size)
    png_error (png, NULL);

  reader->bits = png_get_bit_depth (png, info) == 16 ? 16 : 8;
  png_set_expand (png);
  png_set_expand_16 (png);
  png_set_strip_alpha (png);
  png_set_swap (png);
  const int passes = png_set_interlace_handling (png);
  png_read_update_info (png, info);

  if (!reader->proven && png_get_rowbytes (png, info) * height > nd_likely_size (reader->input))
    {
      skip_rows (png, passes * height);
      reader->proven = TRUE;
      return TRUE;
    }
  if (!nd_samples_init (samples, ND_SAMPLE_U16, width, height, png_get_channels (png, info),
                        reader->error))
    return FALSE;

  guint16 *data = samples->data;
  const gint64 row = width * samples->channels;
  for (int pass = 0; pass < passes; pass++)
    for (gint64 y = 0; y < height; y++)
      png_read_row (png, (png_bytep) (data + y * row), NULL);
  png_read_end (png, NULL);

  /* libpng has widened a byte by repeating it. */
  for (gint64 i = 0; reader->bits == 8 && i < row * height; i++)
    data[i] >>= 8;
  return TRUE;
}

static gboolean
read_through (Reader *reader)
{
  png_structp png = png_create_read_struct (PNG_LIBPNG_VER_STRING, reader, on_error, on_warning);
  png_infop info = png_create_info_struct (png);

  reader->position = 0;
  if (!info)
    nd_set_damaged (reader->error, "libpng " PNG_LIBPNG_VER_STRING);

  const gboolean decoded = info && decode (png, info, reader);
  png_destroy_read_struct (&png, &info, NULL);
  return decoded;
}

gboolean
nd_decode_png (const NdInput *input, NdSamples *samples, guint *top, GError **error)
{
  Reader reader = { .input = input, .error = error };

  if (!read_through (&reader) || (!reader.samples.data && !read_through (&reader)))
    nd_samples_clear (&reader.samples);
  *samples = reader.samples;
  *top = (1U << reader.bits) - 1;
  return samples->data != NULL;
}

NdSource *
nd_read_png (const NdInput *input, GError **error)
{
  const NdPictures pictures =
      input->options.picture > 1 ? (NdPictures) { 0 } : nd_count_png (input);
  const gboolean among = input->options.picture > 1 || pictures.count + pictures.others > 1;
  g_autoptr (GBytes) frame = among ? nd_extract_png (input, error) : NULL;
  g_auto (NdSamples) samples = { 0 };
  NdInput single = *input;
  guint top;

  if (frame)
    single.data = g_bytes_get_data (frame, &single.size);
  if ((among && !frame) || !nd_decode_png (&single, &samples, &top, error))
    return NULL;

  const NdSensor sensor = nd_sensor_with_top (top);
  NdSource *source = nd_samples_to_source (&samples, &sensor, ND_SOURCE_PICTURE,
                                           top > G_MAXUINT8 ? 16 : 8, input, error);
  nd_note_pictures (source, input, &pictures);
  return source;
}
