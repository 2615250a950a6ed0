/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Takes a dump's samples out of their bytes. `first` counts the samples that lie before a span. */

#include "io/dump/dump.h"

/* A group is each sample's top 8 bits, then the remaining bits of all, the first sample's lowest.
 */
static void
unpack_mipi (const guint8 *bytes, gint64 first, int bits, int count, guint16 *span)
{
  const int group = bits == 12 ? 2 : 4;
  const int rest = bits - 8;
  const int size = group * bits / 8;

  bytes += first / group * size;
  for (int x = (int) -(first % group); x < count; x += group, bytes += size)
    {
      guint32 low = 0;
      for (int i = group; i < size; i++)
        low |= (guint32) bytes[i] << (8 * (i - group));
      for (int i = 0; i < group && x + i < count; i++, low >>= rest)
        if (x + i >= 0)
          span[x + i] = (guint16) (bytes[i] << rest | (low & ((1u << rest) - 1)));
    }
}

static void
unpack_genicam (const guint8 *bytes, gint64 first, int bits, int count, guint16 *span)
{
  const int skipped = (int) (first * bits % 8);

  bytes += first * bits / 8;
  guint32 held = *bytes++ >> skipped;
  int ready = 8 - skipped;
  for (int x = 0; x < count; x++, held >>= bits, ready -= bits)
    {
      for (; ready < bits; ready += 8)
        held |= (guint32) *bytes++ << ready;
      span[x] = (guint16) (held & ((1u << bits) - 1));
    }
}

/* The middle byte has a half for the remaining bits of each of its neighbours. */
static void
unpack_gige (const guint8 *bytes, gint64 first, int bits, int count, guint16 *span)
{
  const int rest = bits - 8;

  for (gint64 i = first; i < first + count; i++)
    {
      const guint8 *group = bytes + i / 2 * 3;
      *span++ =
          (guint16) (group[i % 2 * 2] << rest | (group[1] >> (i % 2 * 4) & ((1 << rest) - 1)));
    }
}

void
nd_dump_unpack_span (const NdDumpLayout *layout, const guint8 *frame, int left, int y, int count,
                     guint16 *span)
{
  const gboolean run_on = nd_dump_rows_run_on (layout);
  const guint8 *bytes = run_on ? frame : frame + y * nd_dump_row_step (layout);
  const gint64 first = left + (run_on ? (gint64) y * layout->width : 0);
  const int shift = layout->align_high ? 16 - layout->bits : 0;
  const int high = layout->big_endian ? 0 : 1;

  if (layout->packing == ND_PACKING_MIPI)
    unpack_mipi (bytes, first, layout->bits, count, span);
  else if (layout->packing == ND_PACKING_GENICAM)
    unpack_genicam (bytes, first, layout->bits, count, span);
  else if (layout->packing == ND_PACKING_GIGE)
    unpack_gige (bytes, first, layout->bits, count, span);
  else if (layout->bits == 8)
    for (gint64 x = first; x < first + count; x++)
      *span++ = bytes[x];
  else
    for (gint64 x = first; x < first + count; x++)
      *span++ = (guint16) ((bytes[2 * x + high] << 8 | bytes[2 * x + 1 - high]) >> shift);
}

gboolean
nd_dump_unpack (const NdDumpLayout *layout, const guint8 *frame, NdSamples *samples, GError **error)
{
  if (!nd_samples_init (samples, ND_SAMPLE_U16, layout->width, layout->height, 1, error))
    return FALSE;
  for (int y = 0; y < layout->height; y++)
    nd_dump_unpack_span (layout, frame, 0, y, layout->width,
                         (guint16 *) samples->data + (gsize) y * layout->width);
  return TRUE;
}
