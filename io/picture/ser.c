/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads SER video: a header, bare frames, and perhaps a time for each. Capture programs disagree on
 * what the header means, so the samples have the last word. */

#include "io/picture/ser.h"

#include "base/i18n.h"
#include "io/dump/dump.h"
#include "io/tiff/ifd.h"

#include <string.h>

#define SIGNATURE "LUCAM-RECORDER"
#define HEADER_SIZE 178
#define INSTRUMENT 82
#define TEXT_SIZE 40
#define TIME_SIZE 8
#define TICKS 10000000 /* in a second */
#define UNIX_EPOCH G_GINT64_CONSTANT (62135596800)
#define FIRST_BAYER 8
#define FIRST_RGB 100
#define SURVEYED_FRAMES 3
#define SURVEYED_ROWS 64

/* The header's numbers, after the signature. */
typedef enum
{
  COLOUR = 1,
  ORDER,
  WIDTH,
  HEIGHT,
  DEPTH,
  FRAMES,
} SerNumber;

static gint64
number (const guint8 *data, SerNumber which)
{
  return (gint64) nd_load (data + strlen (SIGNATURE) + (gsize) 4 * which, 4, FALSE);
}

gboolean
nd_is_ser (const guint8 *data, gsize size)
{
  return size >= HEADER_SIZE && memcmp (data, SIGNATURE, strlen (SIGNATURE)) == 0;
}

double
nd_ser_get_pixels (const guint8 *data)
{
  return (double) number (data, WIDTH) * (double) number (data, HEIGHT);
}

static gboolean
read_layout (const guint8 *data, NdDumpLayout *layout, GError **error)
{
  const gint64 colour = number (data, COLOUR);
  const gint64 depth = number (data, DEPTH);

  if (colour != 0 && (colour < FIRST_BAYER || colour >= FIRST_BAYER + 4))
    nd_refuse_sensor (error, colour >= FIRST_RGB ? ND_KIND_DEMOSAICED : ND_KIND_FOUR_COLOURS);
  else if (depth < 1 || depth > 16)
    nd_set_damaged (error, _ ("a SER video has 1 to 16 bits"));
  else if (nd_check_size (number (data, WIDTH), number (data, HEIGHT), error))
    {
      *layout = (NdDumpLayout) { (int) number (data, WIDTH), (int) number (data, HEIGHT),
                                 depth > 8 ? 16 : 8 };
      return TRUE;
    }
  return FALSE;
}

/* A capture that crashed has left its count at 0, or behind the frames. */
static gint64
count_frames (const NdInput *input, const NdDumpLayout *layout)
{
  const gint64 stated = number (input->data, FRAMES);
  const gint64 length = (gint64) input->size - HEADER_SIZE;
  const gint64 held = length / nd_dump_frame_step (layout);

  return held > stated && (length - stated * TIME_SIZE) / nd_dump_frame_step (layout) <= stated
             ? stated
             : held;
}

gint64
nd_count_ser (const NdInput *input)
{
  NdDumpLayout layout;

  return read_layout (input->data, &layout, NULL) ? count_frames (input, &layout) : 0;
}

static const guint8 *
find_frame (const NdInput *input, const NdDumpLayout *layout, gint64 index)
{
  return input->data + HEADER_SIZE + index * nd_dump_frame_step (layout);
}

typedef struct
{
  guint used;        /* the bits that any sample sets */
  double bytes[2];   /* the steps of the low and of the high byte to the same colour */
  double squares[2]; /* the squared steps to the next sample, and to the next but one */
} SerSurvey;

/* It takes the same frames whichever is read, so that all are read alike. */
static SerSurvey
survey (const NdInput *input, const NdDumpLayout *layout, gint64 count)
{
  g_autofree guint16 *row = g_new (guint16, layout->width);
  SerSurvey sums = { 0 };

  for (int i = 0; i < SURVEYED_FRAMES; i++)
    for (int y = 0; y < layout->height; y += (layout->height / SURVEYED_ROWS) | 1)
      {
        const gint64 index = (count - 1) * i / (SURVEYED_FRAMES - 1);

        nd_dump_unpack_span (layout, find_frame (input, layout, index), 0, y, layout->width, row);
        for (int x = 2; x < layout->width; x++)
          for (int k = 0; k < 2; k++)
            {
              const double step = row[x] - row[x - 1 - k];

              sums.used |= row[x];
              sums.bytes[k] += ABS ((row[x] >> 8 * k & 0xff) - (row[x - 2] >> 8 * k & 0xff));
              sums.squares[k] += step * step;
            }
      }
  return sums;
}

/* A sample's low byte is the rougher one. Where the first byte is never used, either order gives a
 * picture, and the header's flag counts as programs write it: against the format's description. */
static gboolean
is_big_endian (const NdInput *input, const SerSurvey *little)
{
  if (!(little->used & 0xff))
    return number (input->data, ORDER) != 0;
  return little->bytes[1] > 1.5 * little->bytes[0];
}

static NdSensor
settle_layout (const NdInput *input, NdDumpLayout *layout, gint64 count)
{
  static const guint8 cells[][4] = {
    { 0, 1, 1, 2 }, { 1, 0, 2, 1 }, { 1, 2, 0, 1 }, { 2, 1, 1, 0 }
  };
  const gint64 colour = number (input->data, COLOUR);
  const int depth = (int) number (input->data, DEPTH);
  SerSurvey sums = survey (input, layout, count);

  layout->big_endian = depth > 8 && is_big_endian (input, &sums);
  if (layout->big_endian)
    sums = survey (input, layout, count);

  /* Fewer bits than 16 may fill either end of their two bytes. */
  const int bits = depth > 8 && sums.used >> depth == 0 ? depth : layout->bits;
  NdSensor sensor = nd_sensor_with_top ((1U << bits) - 1);
  sensor.known |= ND_FIELD_ENCODING;
  sensor.encoding = ND_ENCODING_LINEAR;

  /* Colour cameras are often recorded as monochrome. Then neighbours differ more than the samples
   * beyond them, and the pattern is left to be found. */
  if (colour)
    nd_sensor_set_filter (&sensor, 2, 2, cells[colour - FIRST_BAYER]);
  else if (sums.squares[0] <= 1.25 * sums.squares[1])
    nd_sensor_set_filter (&sensor, 1, 1, (const guint8[]) { ND_GREEN });
  return sensor;
}

/* Times follow the frames, in ticks since the year 1, in UTC. */
static GBytes *
read_time (const NdInput *input, const NdDumpLayout *layout, gint64 count, gint64 index)
{
  const guint8 *times = find_frame (input, layout, count);

  if (count != number (input->data, FRAMES)
      || input->data + input->size - times < count * TIME_SIZE)
    return NULL;

  const guint64 ticks = nd_load (times + index * TIME_SIZE, TIME_SIZE, FALSE);
  const gint64 seconds = (gint64) (ticks / TICKS) - UNIX_EPOCH;
  g_autoptr (GDateTime) time = seconds > 0 ? g_date_time_new_from_unix_utc (seconds) : NULL;
  if (!time)
    return NULL;

  g_autofree char *text = g_date_time_format (time, "%Y-%m-%dT%H:%M:%S");
  char *card = g_strdup_printf ("DATE-OBS= '%s.%07d'%41s", text, (int) (ticks % TICKS), "");
  return g_bytes_new_take (card, strlen (card));
}

static char *
read_instrument (const guint8 *data)
{
  g_autofree char *text = g_strndup ((const char *) data + INSTRUMENT, TEXT_SIZE);

  for (char *c = text; *c; c++)
    *c = g_ascii_isprint (*c) ? *c : ' ';
  return *g_strstrip (text) ? g_steal_pointer (&text) : NULL;
}

NdSource *
nd_read_ser (const NdInput *input, GError **error)
{
  const gint64 index = MAX (input->options.picture, 1) - 1;
  g_auto (NdSamples) samples = { 0 };
  NdDumpLayout layout;

  if (!read_layout (input->data, &layout, error))
    return NULL;

  const gint64 count = count_frames (input, &layout);
  if (index >= count)
    {
      nd_set_damaged (error, NULL);
      return NULL;
    }

  const NdSensor sensor = settle_layout (input, &layout, count);
  if (!nd_dump_unpack (&layout, find_frame (input, &layout, index), &samples, error))
    return NULL;

  NdSource *source =
      nd_samples_to_source (&samples, &sensor, ND_SOURCE_PICTURE, layout.bits, input, error);
  if (!source)
    return NULL;
  source->model = read_instrument (input->data);
  source->header = read_time (input, &layout, count, index);
  nd_note_pictures (source, input,
                    &(NdPictures) { count, .cut = count < number (input->data, FRAMES) });
  return source;
}
