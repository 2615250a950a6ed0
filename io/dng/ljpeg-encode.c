/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Encodes lossless JPEG with the left pixel as predictor, the only one that darktable reads. */

#include "io/dng/ljpeg.h"

#include "base/wide.h"
#include "io/dng/ljpeg-codes.h"

#include <string.h>

#define SIZES ND_LJPEG_SIZES
/* A code of all ones is forbidden, so an unused symbol takes it. */
#define SYMBOLS (SIZES + 1)
#define MAX_HEADER 128

typedef struct
{
  guint8 counts[16]; /* of the codes of each length */
  guint8 order[SIZES];
  NdLjpegCodes codes;
} Table;

/* Huffman's lengths. No weight is under a thousandth of the total, which keeps them under 16. */
static void
find_lengths (const guint32 histogram[SIZES], int lengths[SYMBOLS])
{
  guint32 weights[SYMBOLS];
  int groups[SYMBOLS];
  guint32 total = 0;

  for (int i = 0; i < SIZES; i++)
    total += histogram[i];
  for (int i = 0; i < SYMBOLS; i++)
    {
      weights[i] = total / 1024 + (i < SIZES ? histogram[i] + 2 : 1);
      groups[i] = i;
      lengths[i] = 0;
    }

  for (int round = 1; round < SYMBOLS; round++)
    {
      int a = -1;
      int b = -1;
      for (int i = 0; i < SYMBOLS; i++)
        if (groups[i] == i && (a < 0 || weights[i] < weights[a]))
          {
            b = a;
            a = i;
          }
        else if (groups[i] == i && (b < 0 || weights[i] < weights[b]))
          b = i;

      weights[a] += weights[b];
      for (int i = 0; i < SYMBOLS; i++)
        if (groups[i] == a || groups[i] == b)
          {
            groups[i] = a;
            lengths[i]++;
          }
    }
}

static void
build_table (const gint16 *differences, int count, Table *table)
{
  guint32 histogram[SIZES] = { 0 };
  int lengths[SYMBOLS];
  guint32 code = 0;
  int index = 0;

  /* A sample is enough. The step shares no factor with the components or a row. */
  for (int i = 0; i < count; i += 23)
    histogram[nd_ljpeg_size_of (differences[i])]++;
  find_lengths (histogram, lengths);

  *table = (Table) { 0 };
  for (int length = 1; length <= 16; length++, code <<= 1)
    for (int size = 0; size < SIZES; size++)
      if (lengths[size] == length)
        {
          table->counts[length - 1]++;
          table->order[index++] = size;
          table->codes.inverse[size] = (1U << length) - 1 - code++;
          table->codes.length[size] = length + (size & 15);
        }
}

static void
take_differences (guint16 *pixels, int width, int height, gsize components, guint16 *restrict copy)
{
  const gsize count = components * width;
  guint16 above[] = { 0x8000, 0x8000, 0x8000, 0x8000 };

  for (guint16 *row = pixels; row < pixels + count * height; row += count)
    {
      memcpy (copy, row, count * sizeof *row);
      for (gsize i = components; i < count; i++)
        row[i] = copy[i] - copy[i - components];
      for (gsize c = 0; c < components; c++)
        {
          row[c] -= above[c];
          above[c] = copy[c];
        }
    }
}

ND_WIDE static void
take_differences_wide (guint16 *pixels, int width, int height, gsize components, guint16 *copy)
{
  take_differences (pixels, width, height, components, copy);
}

static guint8 *
put (guint8 *out, const void *data, gsize size)
{
  return (guint8 *) memcpy (out, data, size) + size;
}

gsize
nd_ljpeg_scratch_size (int samples)
{
  /* The codes take at most 4 bytes a sample, and twice that once stuffed. */
  return (gsize) samples * 12 + MAX_HEADER + 32;
}

/* All components share the one table. */
static guint8 *
put_header (guint8 *out, int width, int height, int components, const Table *table)
{
  /* clang-format off */
  const guint8 frame[] = {
    0xff, ND_JPEG_SOI,
    0xff, ND_JPEG_SOF3, 0, 8 + 3 * components,
    16, height >> 8, height & 0xff, width >> 8, width & 0xff, components,
  };
  /* clang-format on */
  const guint8 sampling[] = { 0, 0x11, 0, 1, 0x11, 0, 2, 0x11, 0, 3, 0x11, 0 };
  const guint8 codes[] = { 0xff, ND_JPEG_DHT, 0, 19 + SIZES, 0 };
  const guint8 scan[] = { 0xff, ND_JPEG_SOS, 0, 6 + 2 * components, components };
  const guint8 tables[] = { 0, 0, 1, 0, 2, 0, 3, 0 };
  const guint8 predictor[] = { 1, 0, 0 };

  out = put (out, frame, sizeof frame);
  out = put (out, sampling, (gsize) 3 * components);
  out = put (out, codes, sizeof codes);
  out = put (out, table->counts, sizeof table->counts);
  out = put (out, table->order, sizeof table->order);
  out = put (out, scan, sizeof scan);
  out = put (out, tables, (gsize) 2 * components);
  return put (out, predictor, sizeof predictor);
}

const guint8 *
nd_ljpeg_encode (guint16 *pixels, int width, int height, int components, guint8 *scratch,
                 gsize *coded_size)
{
  const int count = components * width * height;
  const guint8 end[] = { 0xff, ND_JPEG_EOI };
  Table table;

  ND_WIDEST (take_differences) (pixels, width, height, components, (guint16 *) scratch);
  build_table ((const gint16 *) pixels, count, &table);

  guint8 *start = scratch + (gsize) 4 * count + 8;
  guint8 *out =
      nd_ljpeg_write_codes ((const gint16 *) pixels, count, &table.codes, nd_has_wide (), scratch,
                            put_header (start, width, height, components, &table));
  *coded_size = put (out, end, sizeof end) - start;
  return start;
}
