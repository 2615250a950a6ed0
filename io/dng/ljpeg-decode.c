/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Decodes lossless JPEG. */

#include "base/memory.h"
#include "base/wide.h"
#include "io/dng/ljpeg.h"
#include "io/tiff/ifd.h"

#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define QUICK_BITS 11
/* Two differences of this length leave QUICK_BITS of the 56 that a refill gives. */
#define QUICK_LENGTH 22
#define MAX_COMPONENTS 4

/* What a code and the bit after it, which is the sign, say of a difference. */
typedef struct
{
  guint8 length;  /* with the difference's own bits */
  guint8 rest;    /* 64 less that */
  guint16 offset; /* from all those bits to the difference */
} Entry;

typedef struct
{
  /* Entries by their first bits. The length, for which the next code waits, is 0 for a long one. */
  guint8 lengths[1 << QUICK_BITS], rests[1 << QUICK_BITS];
  guint16 offsets[1 << QUICK_BITS];

  guint32 limit[17];     /* the first 16-bit pattern beyond the codes of each length */
  int base[17];          /* from a code to its index in `symbols` */
  const guint8 *symbols; /* NULL while the table is undefined */
} Table;

typedef struct
{
  Table tables[4];
  const Table *used[MAX_COMPONENTS];
  int precision, width, height, components;
  int predictor, shift, restart;
} Scan;

/* Size 16 has only one value, and so no further bits. */
static inline Entry
entry_for (guint code, guint length, guint size, gboolean positive)
{
  const guint extra = size & 15;
  const guint bias = size == 16 ? 0x8000 : positive ? 0 : 1 - (1U << size);

  return (Entry) { length + extra, 64 - length - extra, bias - (code << extra) };
}

static void
add_quick (Table *table, guint code, int length, int size)
{
  if (length >= QUICK_BITS || length + (size & 15) > QUICK_LENGTH)
    return;

  const int count = 1 << (QUICK_BITS - length - 1);
  for (int positive = 0; positive < 2; positive++)
    {
      const Entry entry = entry_for (code, length, size, positive);
      const gsize first = (gsize) (2 * code + positive) * count;

      memset (table->lengths + first, entry.length, count);
      memset (table->rests + first, entry.rest, count);
      for (int k = 0; k < count; k++)
        table->offsets[first + k] = entry.offset;
    }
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
          add_quick (table, code, length, table->symbols[index]);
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

/* Copies up to the next 0xff, and returns where that is, or `end`. It may write 16 bytes more. The
 * marks lie too close together for memchr () and memcpy () to pay. */
static inline const guint8 *
copy_to_mark (const guint8 *in, const guint8 *end, guint8 *out)
{
#ifdef __SSE2__
  for (; end - in >= 16; in += 16, out += 16)
    {
      const __m128i bytes = _mm_loadu_si128 ((const __m128i *) in);
      const guint marks = _mm_movemask_epi8 (_mm_cmpeq_epi8 (bytes, _mm_set1_epi8 (-1)));

      _mm_storeu_si128 ((__m128i *) out, bytes);
      if (marks)
        return in + __builtin_ctz (marks);
    }
#endif
  const guint8 *mark = memchr (in, 0xff, end - in), *stop = mark ? mark : end;

  memcpy (out, in, stop - in);
  return stop;
}

/* Drops the zero after each 0xff, and the restart markers. Returns the bytes that are left. */
static gsize
unstuff (const guint8 *in, const guint8 *end, guint8 *out)
{
  gsize size = 0;

  while (in < end)
    {
      const guint8 *mark = copy_to_mark (in, end, out + size);

      size += mark - in;
      if (end - mark < 2 || (mark[1] != 0 && (mark[1] & 0xf8) != 0xd0))
        break;
      if (mark[1] == 0)
        out[size++] = 0xff;
      in = mark + 2;
    }
  return size;
}

typedef struct
{
  const guint8 *next;
  guint64 bits;  /* from the highest on */
  guint64 count; /* of those that come before `next` */
} Reader;

static inline void
refill (Reader *reader)
{
  guint64 word;

  memcpy (&word, reader->next, sizeof word);
  reader->bits |= GUINT64_FROM_BE (word) >> reader->count;
  reader->next += (63 ^ reader->count) / 8;
  reader->count |= 56;
}

static inline guint
take (Reader *reader, guint64 length, guint64 rest, guint offset)
{
  const guint difference = (guint) (reader->bits >> rest) + offset;

  reader->bits <<= length;
  reader->count -= length;
  return difference;
}

/* Has no length for bits that start no code. */
static inline Entry
find_entry (const Table *table, guint64 bits)
{
  for (int length = 1; length <= 16; length++)
    if (bits >> 48 < table->limit[length])
      {
        const int code = (int) (bits >> (64 - length));

        return entry_for (code, length, table->symbols[table->base[length] + code],
                          (gboolean) (bits << length >> 63));
      }
  return (Entry) { 0 };
}

/* Inlined for each number of components. */
static inline gboolean
read_pixels (const Scan *scan, int components, Reader *reader, gboolean summed,
             guint16 *restrict out)
{
  const guint16 *end = out + (gsize) scan->width * components;
  const Table *tables[MAX_COMPONENTS];
  guint left[MAX_COMPONENTS];

  for (int c = 0; c < components; c++)
    {
      tables[c] = scan->used[c];
      left[c] = out[c];
    }
  refill (reader);
  for (; out < end; out += components)
#pragma GCC unroll 4
    for (int c = 0; c < components; c++)
      {
        /* The look-up does not wait for the refill. */
        const gsize at = reader->bits >> (64 - QUICK_BITS);

        if (c % 2 == 0)
          refill (reader);
        if (G_LIKELY (tables[c]->lengths[at]))
          left[c] +=
              take (reader, tables[c]->lengths[at], tables[c]->rests[at], tables[c]->offsets[at]);
        else
          {
            refill (reader);

            const Entry found = find_entry (tables[c], reader->bits);
            if (!found.length)
              return FALSE;
            left[c] += take (reader, found.length, found.rest, found.offset);
            refill (reader);
          }
        out[c] = left[c];
        left[c] = summed ? left[c] : 0;
      }
  return TRUE;
}

/* Reads a row of differences, at most 4 bytes each. The first pixel's are added to what `out` holds
 * there, and with `summed` the others to the pixel on their left. */
static gboolean
read_row (const Scan *scan, Reader *stream, gboolean summed, guint16 *out)
{
  /* A copy whose address stays here can live in registers. */
  Reader reader = *stream;
  const gboolean sound = !summed ? read_pixels (scan, scan->components, &reader, FALSE, out)
                         : scan->components == 1 ? read_pixels (scan, 1, &reader, TRUE, out)
                         : scan->components == 2 ? read_pixels (scan, 2, &reader, TRUE, out)
                         : scan->components == 3 ? read_pixels (scan, 3, &reader, TRUE, out)
                                                 : read_pixels (scan, 4, &reader, TRUE, out);

  *stream = reader;
  return sound;
}

ND_WIDE static gboolean
read_row_wide (const Scan *scan, Reader *stream, gboolean summed, guint16 *out)
{
  return read_row (scan, stream, summed, out);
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

/* To all but the first pixel. */
static void
add_predictions (const Scan *scan, guint16 *row, const guint16 *above)
{
  const int step = scan->components;
  const int count = scan->width * step;

  for (int c = 0; c < step; c++)
    for (int i = c + step, left = row[c]; i < count; i += step)
      left = row[i] += predict (scan->predictor, left, above[i], above[i - step]);
}

/* `above` is NULL for the first row, and after a restart. */
static gboolean
decode_row (const Scan *scan, Reader *reader, guint16 *row, const guint16 *above)
{
  const gboolean from_left = !above || scan->predictor == 1;

  if (!above)
    {
      reader->bits <<= reader->count % 8;
      reader->count -= reader->count % 8;
    }
  for (int c = 0; c < scan->components; c++)
    row[c] = above ? above[c] : 1 << (scan->precision - 1);
  if (!ND_WIDEST (read_row) (scan, reader, from_left, row))
    return FALSE;
  if (!from_left)
    add_predictions (scan, row, above);
  return TRUE;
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
  const gsize padding = 4 * count + 32;
  g_autofree guint8 *bytes = nd_try_alloc (size - start + padding, NULL);
  g_autofree guint16 *rows = g_new0 (guint16, 2 * count);
  if (!bytes)
    return ND_LJPEG_OTHER;

  const gsize end = unstuff (data + start, data + size, bytes);
  Reader reader = { bytes };
  memset (bytes + end, 0, padding);
  for (int y = 0; y * count < needed; y++)
    {
      const gboolean fresh = scan.restart ? y % (scan.restart / scan.width) == 0 : y == 0;
      guint16 *row = rows + y % 2 * count;

      if (!decode_row (&scan, &reader, row, fresh ? NULL : rows + (y + 1) % 2 * count)
          || (gsize) (reader.next - bytes) - reader.count / 8 > end)
        return ND_LJPEG_DAMAGED;
      store (target, wrap, y * count, row, count);
    }
  return ND_LJPEG_DONE;
}
