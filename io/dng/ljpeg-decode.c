/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Decodes lossless JPEG. */

#include "base/wide.h"
#include "io/dng/ljpeg.h"
#include "io/tiff/ifd.h"

#include <string.h>

#define QUICK_BITS 10
#define MAX_COMPONENTS 4

typedef struct
{
  guint16 quick[1 << QUICK_BITS]; /* entry_for () the short codes, else 0 */
  guint32 limit[17];              /* the first 16-bit pattern beyond the codes of each length */
  int base[17];                   /* from a code to its index in `symbols` */
  const guint8 *symbols;          /* NULL while the table is undefined */
} Table;

typedef struct
{
  Table tables[4];
  const Table *used[MAX_COMPONENTS];
  int precision, width, height, components;
  int predictor, shift, restart;
} Scan;

/* The low byte has the length with the difference's bits, which is all that the next code waits
 * for. Size 16 has only one value, and so no further bits. */
static inline guint
entry_for (guint length, guint size)
{
  return size << 8 | (length + (size & 15));
}

/* Returns the bytes that the table takes, or 0 if it is malformed. */
static gsize
read_table (Scan *scan, const guint8 *data, gsize size)
{
  if (size < 17)
    return 0;

  Table *table = &scan->tables[data[0] & 3];
  guint32 code = 0;
  gsize index = 0;

  *table = (Table) { .symbols = data + 17 };
  for (int length = 1; length <= 16; length++, code <<= 1)
    {
      table->base[length] = (int) index - (int) code;
      for (int i = 0; i < data[length]; i++, index++, code++)
        {
          if (17 + index >= size || code >> length || table->symbols[index] > 16)
            return 0;
          for (int k = 0; length <= QUICK_BITS && k < 1 << (QUICK_BITS - length); k++)
            table->quick[(code << (QUICK_BITS - length)) + k] =
                entry_for (length, table->symbols[index]);
        }
      table->limit[length] = code << (16 - length);
    }
  return 17 + index;
}

static NdLjpegResult
read_frame (Scan *scan, const guint8 *data, gsize size)
{
  if (size < 6 || data[5] < 1 || data[5] > MAX_COMPONENTS || size < 6 + 3U * data[5])
    return ND_LJPEG_DAMAGED;

  scan->precision = data[0];
  scan->height = (int) nd_load (data + 1, 2, TRUE);
  scan->width = (int) nd_load (data + 3, 2, TRUE);
  scan->components = data[5];
  for (int c = 0; c < scan->components; c++)
    if (data[7 + 3 * c] != 0x11)
      return ND_LJPEG_OTHER;
  return scan->precision >= 2 && scan->precision <= 16 && scan->width > 0 ? ND_LJPEG_DONE
                                                                          : ND_LJPEG_DAMAGED;
}

static NdLjpegResult
read_scan_header (Scan *scan, const guint8 *data, gsize size)
{
  const int count = scan->components;

  if (count == 0 || size < 4 + 2U * count || data[0] != count)
    return ND_LJPEG_OTHER;
  for (int c = 0; c < count; c++)
    {
      scan->used[c] = &scan->tables[data[2 + 2 * c] >> 4 & 3];
      if (!scan->used[c]->symbols)
        return ND_LJPEG_OTHER;
    }
  scan->predictor = data[1 + 2 * count];
  scan->shift = data[3 + 2 * count] & 15;
  return scan->predictor >= 1 && scan->predictor <= 7 && scan->shift == 0
                 && scan->restart % scan->width == 0
             ? ND_LJPEG_DONE
             : ND_LJPEG_OTHER;
}

/* Leaves `at` at the coded data. */
static NdLjpegResult
read_headers (Scan *scan, const guint8 *data, gsize size, gsize *at)
{
  NdLjpegResult result = ND_LJPEG_DONE;

  if (size < 2 || data[0] != 0xff || data[1] != ND_JPEG_SOI)
    return ND_LJPEG_DAMAGED;
  for (*at = 2; result == ND_LJPEG_DONE;)
    {
      if (size - *at < 4 || data[*at] != 0xff)
        return ND_LJPEG_DAMAGED;

      const int marker = data[*at + 1];
      const gsize length = nd_load (data + *at + 2, 2, TRUE) - 2;
      const guint8 *body = data + *at + 4;
      if (length > size - *at - 4)
        return ND_LJPEG_DAMAGED;
      *at += 4 + length;

      if (marker == ND_JPEG_SOS)
        return read_scan_header (scan, body, length);
      if (marker == ND_JPEG_SOF3)
        result = read_frame (scan, body, length);
      else if (marker == ND_JPEG_DRI && length >= 2)
        scan->restart = (int) nd_load (body, 2, TRUE);
      else if (marker == ND_JPEG_DHT)
        for (gsize done = 0, step = 1; done < length && step > 0; done += step)
          {
            step = read_table (scan, body + done, length - done);
            result = step > 0 ? result : ND_LJPEG_OTHER;
          }
    }
  return result;
}

/* Drops the zero after each 0xff, and the restart markers. Returns the bytes that are left. */
static gsize
unstuff (const guint8 *in, const guint8 *end, guint8 *out)
{
  gsize size = 0;

  while (in < end)
    {
      const guint8 *mark = memchr (in, 0xff, end - in);
      const gsize run = (mark ? mark : end) - in;

      memcpy (out + size, in, run);
      size += run;
      if (!mark || mark + 1 == end || (mark[1] != 0 && (mark[1] & 0xf8) != 0xd0))
        break;
      if (mark[1] == 0)
        out[size++] = 0xff;
      in = mark + 2;
    }
  return size;
}

/* Returns 0 for bits that start no code. */
static guint
find_long_code (const Table *table, guint64 bits)
{
  for (int length = QUICK_BITS + 1; length <= 16; length++)
    if (bits >> 48 < table->limit[length])
      return entry_for (length,
                        table->symbols[table->base[length] + (int) (bits >> (64 - length))]);
  return 0;
}

/* The 57 bits or more from a position on. */
static inline guint64
peek (const guint8 *bytes, gsize position)
{
  guint64 bits;

  memcpy (&bits, bytes + position / 8, sizeof bits);
  return GUINT64_FROM_BE (bits) << position % 8;
}

/* Reads a row of differences, at most 4 bytes each. Returns the new bit position, or G_MAXSIZE. */
static gsize
read_differences (const Scan *scan, const guint8 *bytes, gsize position, guint16 *restrict out)
{
  const int components = scan->components, count = scan->width * components;
  /* A code is looked up in what the one before left over, while its own bits are still loading. */
  guint64 ahead = peek (bytes, position);

  for (int i = 0, c = 0; i < count; i++, c = c + 1 == components ? 0 : c + 1)
    {
      const guint64 bits = peek (bytes, position);
      guint entry = scan->used[c]->quick[ahead >> (64 - QUICK_BITS)];

      if (G_UNLIKELY (entry == 0))
        {
          entry = find_long_code (scan->used[c], bits);
          if (entry == 0)
            return G_MAXSIZE;
        }
      ahead = bits << (entry & 63);
      position += entry & 0xff;

      const guint size = entry >> 8, mask = (1U << size) - 1;
      const guint value = (guint) (bits >> (-entry & 63)) & mask;
      out[i] = G_UNLIKELY (size == 16) ? 0x8000 : value - (mask & -(guint) (2 * value <= mask));
    }
  return position;
}

ND_WIDE static gsize
read_differences_wide (const Scan *scan, const guint8 *bytes, gsize position, guint16 *out)
{
  return read_differences (scan, bytes, position, out);
}

static inline int
predict (int predictor, int left, int above, int corner)
{
  switch (predictor)
    {
    case 2:
      return above;
    case 3:
      return corner;
    case 4:
      return left + above - corner;
    case 5:
      return left + ((above - corner) >> 1);
    case 6:
      return above + ((left - corner) >> 1);
    default:
      return (left + above) >> 1;
    }
}

/* `above` is NULL for the first row, and after a restart. */
static void
add_predictions (const Scan *scan, guint16 *row, const guint16 *above)
{
  const int step = scan->components;
  const int count = scan->width * step;

  for (int c = 0; c < step; c++)
    {
      guint16 left = row[c] += above ? above[c] : 1 << (scan->precision - 1);
      if (!above || scan->predictor == 1)
        for (int i = c + step; i < count; i += step)
          row[i] = left += row[i];
      else
        for (int i = c + step; i < count; i += step)
          left = row[i] += predict (scan->predictor, left, above[i], above[i - step]);
    }
}

static void
store (const NdLjpegTarget *target, gint64 wrap, gint64 start, const guint16 *row, gint64 count)
{
  for (gint64 i = 0; i < count && (start + i) / wrap < target->height;)
    {
      const gint64 x = (start + i) % wrap;
      const gint64 run = MIN (count - i, wrap - x);
      if (x < target->width)
        memcpy (target->samples + (start + i) / wrap * target->stride + x, row + i,
                MIN (run, target->width - x) * sizeof *row);
      i += run;
    }
}

NdLjpegResult
nd_ljpeg_decode (const guint8 *data, gsize size, const NdLjpegTarget *target)
{
  Scan scan = { 0 };
  gsize start;
  const NdLjpegResult result = read_headers (&scan, data, size, &start);
  if (result != ND_LJPEG_DONE)
    return result;

  /* Some writers code only the part of an edge tile that lies within the picture. */
  const gint64 count = (gint64) scan.width * scan.components;
  const gboolean trimmed =
      count == target->width && count * scan.height < (gint64) target->tile_width * target->height;
  const gint64 wrap = trimmed ? count : target->tile_width;
  const gint64 needed = wrap * (target->height - 1) + target->width;
  if (count * scan.height < needed)
    return ND_LJPEG_DAMAGED;

  /* The end is checked once a row, so a row's worth of zeros follows the data. */
  const gsize padding = 4 * count + 16;
  g_autofree guint8 *bytes = g_try_malloc (size - start + padding);
  g_autofree guint16 *rows = g_new0 (guint16, 2 * count);
  if (!bytes)
    return ND_LJPEG_OTHER;

  const gsize end = unstuff (data + start, data + size, bytes);
  gsize position = 0;
  memset (bytes + end, 0, padding);
  for (int y = 0; y * count < needed; y++)
    {
      const gboolean fresh = scan.restart ? y % (scan.restart / scan.width) == 0 : y == 0;
      guint16 *row = rows + y % 2 * count;

      position = ND_WIDEST (read_differences) (&scan, bytes,
                                               fresh ? (position + 7) / 8 * 8 : position, row);
      if (position > 8 * end)
        return ND_LJPEG_DAMAGED;
      add_predictions (&scan, row, fresh ? NULL : rows + (y + 1) % 2 * count);
      store (target, wrap, y * count, row, count);
    }
  return ND_LJPEG_DONE;
}
