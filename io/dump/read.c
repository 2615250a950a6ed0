/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Unpacks a frame of a dump, and notices samples that contradict the layout. */

#include "io/dump/dump.h"

#include "base/i18n.h"
#include "io/dump/survey.h"
#include "io/format.h"

/* Some sensors put a line or two of register values into the frame. */
#define STRAY_SHARE 0.02

/* A group is each sample's top 8 bits, then the remaining bits of all, the first sample's lowest.
 */
static void
unpack_mipi (const guint8 *bytes, int bits, int width, guint16 *row)
{
  const int group = bits == 12 ? 2 : 4;
  const int rest = bits - 8;
  const int rest_bytes = group * rest / 8;

  for (int x = 0; x < width; x += group, bytes += group + rest_bytes)
    {
      guint32 low = 0;
      for (int i = 0; i < rest_bytes; i++)
        low |= (guint32) bytes[group + i] << (8 * i);
      for (int i = 0; i < group && x + i < width; i++, low >>= rest)
        row[x + i] = (guint16) (bytes[i] << rest | (low & ((1u << rest) - 1)));
    }
}

/* `first` counts the samples before the row. */
static void
unpack_genicam (const guint8 *bytes, gint64 first, int bits, int width, guint16 *row)
{
  const int skipped = (int) (first * bits % 8);

  bytes += first * bits / 8;
  guint32 held = *bytes++ >> skipped;
  int count = 8 - skipped;
  for (int x = 0; x < width; x++, held >>= bits, count -= bits)
    {
      for (; count < bits; count += 8)
        held |= (guint32) *bytes++ << count;
      row[x] = (guint16) (held & ((1u << bits) - 1));
    }
}

/* The middle byte has a half for the remaining bits of each of its neighbours. */
static void
unpack_gige (const guint8 *bytes, gint64 first, int bits, int width, guint16 *row)
{
  const int rest = bits - 8;

  for (gint64 i = first; i < first + width; i++)
    {
      const guint8 *group = bytes + i / 2 * 3;
      *row++ = (guint16) (group[i % 2 * 2] << rest | (group[1] >> (i % 2 * 4) & ((1 << rest) - 1)));
    }
}

void
nd_dump_unpack_row (const NdDumpLayout *layout, const guint8 *frame, int y, guint16 *row)
{
  const gboolean run_on = nd_dump_rows_run_on (layout);
  const guint8 *bytes = run_on ? frame : frame + y * nd_dump_row_step (layout);
  const gint64 first = run_on ? (gint64) y * layout->width : 0;
  const int shift = layout->align_high ? 16 - layout->bits : 0;
  const int high = layout->big_endian ? 0 : 1;

  if (layout->packing == ND_PACKING_MIPI)
    unpack_mipi (bytes, layout->bits, layout->width, row);
  else if (layout->packing == ND_PACKING_GENICAM)
    unpack_genicam (bytes, first, layout->bits, layout->width, row);
  else if (layout->packing == ND_PACKING_GIGE)
    unpack_gige (bytes, first, layout->bits, layout->width, row);
  else if (layout->bits == 8)
    for (int x = 0; x < layout->width; x++)
      row[x] = bytes[x];
  else
    for (int x = 0; x < layout->width; x++)
      row[x] = (guint16) ((bytes[2 * x + high] << 8 | bytes[2 * x + 1 - high]) >> shift);
}

gboolean
nd_dump_unpack (const NdDumpLayout *layout, const guint8 *frame, NdSamples *samples, GError **error)
{
  if (!nd_samples_init (samples, ND_SAMPLE_U16, layout->width, layout->height, 1, error))
    return FALSE;
  for (int y = 0; y < layout->height; y++)
    nd_dump_unpack_row (layout, frame, y, (guint16 *) samples->data + (gsize) y * layout->width);
  return TRUE;
}

/* What a share of the two-byte words looks like, as the layout reads them and with their bytes
 * swapped. */
typedef struct
{
  double over[2];  /* the share that needs more than the layout's bits */
  double rough[2]; /* the mean step to the next word of the same colour */
  guint used[2];   /* the bits that any word sets */
} Words;

static Words
survey_words (const NdDumpLayout *layout, const guint8 *frame)
{
  const int hop = layout->height / 256 + 1;
  Words words = { 0 };
  int count = 0;

  for (int y = hop / 2; y < layout->height; y += hop, count += layout->width)
    for (int swapped = 0; swapped < 2; swapped++)
      {
        const guint8 *bytes = frame + y * nd_dump_row_step (layout);
        const int high = layout->big_endian == swapped;
        int previous[2] = { 0, 0 };

        for (int x = 0; x < layout->width; x++)
          {
            const int word = bytes[2 * x + high] << 8 | bytes[2 * x + 1 - high];
            words.over[swapped] += word >> layout->bits != 0;
            words.rough[swapped] += x < 2 ? 0 : ABS (word - previous[x & 1]);
            words.used[swapped] |= word;
            previous[x & 1] = word;
          }
      }
  for (int swapped = 0; swapped < 2; swapped++)
    {
      words.over[swapped] /= count;
      words.rough[swapped] /= count;
    }
  return words;
}

static gboolean
check_words (const NdDumpLayout *layout, const guint8 *frame, NdSource *source, GError **error)
{
  const Words words = survey_words (layout, frame);
  const char *other_order = layout->big_endian ? "little" : "big";
  const guint spare = (1u << (16 - layout->bits)) - 1;
  /* 8 bits in the high byte are as smooth in the low byte, only darker. */
  const gboolean swapped = words.rough[0] > 2 * words.rough[1] && words.used[0] & 0xff;
  g_autofree char *fix = NULL;

  if (layout->align_high || words.over[0] <= STRAY_SHARE)
    {
      if (swapped && words.rough[0] > 8192)
        g_ptr_array_add (
            source->notes,
            g_strdup_printf (_ ("The samples look like noise. Try --byte-order %s."), other_order));
      else if (layout->align_high && words.used[0] & spare && words.over[0] == 0)
        g_ptr_array_add (source->notes, g_strdup (_ ("The samples seem to be aligned low. Try "
                                                     "--align low if the picture is too dark.")));
      return TRUE;
    }

  if (!(words.used[0] & spare))
    fix = g_strdup ("--align high");
  else if (words.over[1] <= STRAY_SHARE)
    fix = g_strdup_printf ("--byte-order %s", other_order);
  else if (!(words.used[1] & spare))
    fix = g_strdup_printf ("--align high --byte-order %s", other_order);
  else if (swapped)
    fix = g_strdup_printf ("--bits %u --byte-order %s", g_bit_storage (words.used[1]), other_order);
  else
    fix = g_strdup_printf ("--bits %u", g_bit_storage (words.used[0]));
  g_set_error (error, ND_ERROR, ND_ERROR_INPUT, _ ("its samples do not fit in %d bits. Try %s."),
               layout->bits, fix);
  return FALSE;
}

NdSource *
nd_dump_read_frame (const NdDumpLayout *layout, GBytes *frame, const char *path, GError **error)
{
  NdInput input = { .path = path };
  g_auto (NdSamples) samples = { 0 };

  input.data = g_bytes_get_data (frame, &input.size);
  if ((gint64) input.size < nd_dump_frame_size (layout))
    {
      g_set_error (error, ND_ERROR, ND_ERROR_INPUT,
                   _ ("it ends after %lld bytes of a frame, and %d×%d at %d bits needs %lld. Check "
                      "--size, --bits and --stride."),
                   (long long) input.size, layout->width, layout->height, layout->bits,
                   (long long) nd_dump_frame_step (layout));
      return NULL;
    }
  if (!nd_dump_unpack (layout, input.data, &samples, error))
    return NULL;

  /* People say 16 bits of any two-byte sample, so there the analysis finds the white level. */
  const NdSensor sensor = {
    .known = ND_FIELD_ENCODING | (layout->bits < 16 ? ND_FIELD_WHITE : 0),
    .encoding = ND_ENCODING_LINEAR,
    .white = (1 << layout->bits) - 1,
  };
  g_autoptr (NdSource) source = nd_samples_to_source (&samples, &sensor, ND_SOURCE_DUMP,
                                                      layout->bits > 8 ? 16 : 8, &input, error);

  if (source && layout->bits > 8 && !layout->packing
      && !check_words (layout, input.data, source, error))
    return NULL;

  char *doubt = source && source->notes->len == 0 ? nd_dump_doubt (layout, input.data) : NULL;
  if (doubt)
    g_ptr_array_add (source->notes, doubt);
  return g_steal_pointer (&source);
}
