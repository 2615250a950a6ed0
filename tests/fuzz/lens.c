/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The numbers of a maker's lens corrections: a byte for the maker, one for the count of each of
 * three tags, and then floats. Inside a raw file, few changes would get past Exiv2. */

#include "io/metadata/lens.h"

#include "tests/fuzz/fuzz.h"

#include <string.h>

#define TAGS 3
#define WIDTH 12
#define HEIGHT 8

/* They are as few and as small as their reader leaves them. */
static GArray *
take_numbers (const guint8 **at, const guint8 *end, int count)
{
  GArray *numbers = g_array_new (FALSE, FALSE, sizeof (double));
  float stored;

  for (; (int) numbers->len < MIN (count, 64) && end - *at >= 4; *at += 4)
    {
      memcpy (&stored, *at, sizeof stored);

      const double value = fabsf (stored) < 1e9f ? stored : 0;
      g_array_append_val (numbers, value);
    }
  return numbers;
}

static NdSource *
make_source (void)
{
  guint16 samples[WIDTH * HEIGHT];
  NdSensor sensor = nd_sensor_with_top (4095);

  for (int i = 0; i < WIDTH * HEIGHT; i++)
    samples[i] = 300 + 37 * i;
  nd_sensor_set_filter (&sensor, 2, 2, (const guint8[]) { 0, 1, 1, 2 });

  g_autoptr (GBytes) bytes = g_bytes_new (samples, sizeof samples);
  g_autoptr (NdMosaic) mosaic =
      nd_mosaic_new (bytes, ND_SAMPLE_U16, WIDTH, HEIGHT, sizeof samples / HEIGHT, &sensor, NULL);
  NdSource *source = nd_source_new (ND_SOURCE_RAW, NULL, mosaic);
  source->lens = g_new0 (NdLensRecord, 1);
  nd_lens_init (&source->lens->own, source);
  return source;
}

void
fuzz (GBytes *input)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (input, &size);

  if (size <= TAGS)
    return;

  const guint8 *at = data + 1 + TAGS;
  g_autoptr (GArray) first = take_numbers (&at, data + size, data[1]);
  g_autoptr (GArray) second = take_numbers (&at, data + size, data[2]);
  g_autoptr (GArray) third = take_numbers (&at, data + size, data[3]);
  g_autoptr (NdSource) source = make_source ();
  NdLens *lens = &source->lens->own;

  if (data[0] % 3 == 0)
    nd_lens_read_fujifilm (lens, source->mosaic, first, second, third, data[0] ? 1.25 : 1);
  else if (data[0] % 3 == 1)
    nd_lens_read_olympus (lens, first, second);
  else
    nd_lens_read_panasonic (lens, first);
  check_source (source, NULL);
}
