/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Counts a dump's frames, and says what is likely wrong when its length does not fit. */

#include "base/i18n.h"
#include "io/dump/survey.h"

/* The most bytes that are taken for a header, or for the padding of a row. */
#define LIKELY_EXTRA 4096

/* The last frame may lack its padding. */
static gint64
frames_in (const NdDumpLayout *layout, gint64 length, gboolean *exact)
{
  const gint64 step = nd_dump_frame_step (layout);
  const gint64 size = nd_dump_frame_size (layout);
  const gint64 count = length < size ? 0 : (length - size) / step + 1;

  *exact = count > 0 && length <= count * step;
  return count;
}

/* Twice the bytes of an 8-bit frame may be two frames, or one with wider samples. In a real 8-bit
 * picture the even and the odd bytes are both smooth; a wide sample's low byte is far rougher than
 * its high byte. */
static gboolean
is_8_bit_picture (const guint8 *data, gint64 length)
{
  const gint64 hop = MAX (length / 65536, 1) * 2;
  double rough[2] = { 0, 0 };
  int count = 0;

  for (gint64 i = 0; i + 6 <= length; i += hop, count++)
    for (int lane = 0; lane < 2; lane++)
      rough[lane] += ABS (data[i + lane] - data[i + lane + 4]);

  const double most = MAX (rough[0], rough[1]);
  return most < 50.0 * count && most < 3 * MIN (rough[0], rough[1]);
}

/* Whether the samples would look like a picture if they were read so. */
static gboolean
is_sound (const NdDumpLayout *layout, const guint8 *data, gint64 length)
{
  return nd_dump_layout_check (layout, NULL) && nd_dump_frame_size (layout) <= length
         && nd_dump_looks_sound (layout, data);
}

/* Of the layouts with other samples that fill the length, gives the one that looks best. */
static gboolean
find_samples (const NdDumpLayout *layout, const guint8 *data, gint64 length, gboolean several,
              NdDumpLayout *best)
{
  double least = G_MAXDOUBLE;

  for (int bits = 16; bits >= 8; bits -= 2)
    for (NdPacking packing = 0; nd_dump_packing_names[packing]; packing++)
      {
        NdDumpLayout other = *layout;
        other.bits = bits;
        other.packing = packing;

        const gint64 step = nd_dump_frame_step (&other);
        const gboolean kin = bits == layout->bits || (bits == 16 && layout->bits > 8);
        if (nd_dump_row_size (&other) == nd_dump_row_size (layout) || (!packing && bits % 8)
            || (several ? length % step != 0 || !kin : length != step)
            || !is_sound (&other, data, length))
          continue;

        /* GigE's 12 bits read as 10 look the same, so the user's bits have a small lead. */
        const double roughness = nd_dump_roughness (&other, data) * (kin ? 0.9 : 1);
        if (roughness < least)
          *best = other;
        least = MIN (least, roughness);
      }
  return least < G_MAXDOUBLE;
}

static char *
suggest_samples (const NdDumpLayout *layout, const guint8 *data, gint64 length)
{
  NdDumpLayout other = *layout;

  if (layout->stride
      || !(find_samples (layout, data, length, FALSE, &other)
           || find_samples (layout, data, length, TRUE, &other)))
    return NULL;
  if (other.packing)
    return g_strdup_printf (_ ("Is it packed? Try --bits %d --packing %s."), other.bits,
                            nd_dump_packing_names[other.packing]);
  if (layout->packing)
    return other.bits == 16 ? g_strdup (_ ("Is it unpacked? Try --packing none."))
                            : g_strdup (_ ("Is it unpacked? Try --bits 8 --packing none."));
  return g_strdup_printf (_ ("Is it %d bits? Try --bits %d."), other.bits, other.bits);
}

static gboolean
is_padded (const NdDumpLayout *layout, gint64 length)
{
  const gint64 padding = length / layout->height - nd_dump_row_size (layout);

  return length % (4 * (gint64) layout->height) == 0 && padding >= 0 && padding <= LIKELY_EXTRA;
}

/* Many drivers round up both the stride and the count of rows. Returns that stride, or 0. */
static gint64
find_rounded_stride (const NdDumpLayout *layout, gint64 length)
{
  const gint64 rows = (layout->height + 15) / 16 * 16;

  for (int unit = 16; unit <= 256 && rows > layout->height; unit *= 2)
    if ((nd_dump_row_size (layout) + unit - 1) / unit * unit * rows == length)
      return length / rows;
  return 0;
}

static char *
suggest_stride (const NdDumpLayout *layout, const guint8 *data, gint64 length, gint64 count)
{
  NdDumpLayout other = *layout;

  other.stride = find_rounded_stride (layout, length);
  if (other.stride && is_sound (&other, data, length))
    return g_strdup_printf (_ ("Are its rows and its end padded? Try --stride %lld --frames 1."),
                            (long long) other.stride);

  other.stride = length / layout->height;
  if (count <= 1 && is_padded (&other, length) && is_sound (&other, data, length))
    return g_strdup_printf (_ ("Are its rows padded? Try --stride %lld."),
                            (long long) other.stride);

  other.packing = count == 0 ? nd_dump_find_packing (&other, data, length) : ND_PACKING_NONE;
  if (other.packing && is_padded (&other, length) && is_sound (&other, data, length))
    return g_strdup_printf (_ ("Is it packed and padded? Try --packing %s --stride %lld."),
                            nd_dump_packing_names[other.packing], (long long) other.stride);
  return NULL;
}

static char *
suggest (const NdDumpLayout *layout, const guint8 *data, gint64 length, gint64 count)
{
  const gint64 row = nd_dump_row_step (layout);
  const gint64 extra = length - count * nd_dump_frame_step (layout);
  NdDumpLayout rows = *layout;
  char *fix = suggest_samples (layout, data, length);

  if (!fix)
    fix = suggest_stride (layout, data, length, count);
  if (fix)
    return fix;

  rows.height = (int) CLAMP (length / row, 2, ND_MAX_SIDE);
  if (count <= 1 && length % row == 0 && is_sound (&rows, data, length))
    return g_strdup_printf (_ ("It holds %lld such rows. Try --size %dx%lld, or is it cut off?"),
                            (long long) (length / row), layout->width, (long long) (length / row));
  if (count == 0
      || !(is_sound (layout, data, length) || is_sound (layout, data + extra, length - extra)))
    return g_strdup (_ ("Check --size and --bits, or is it cut off?"));
  if (extra <= LIKELY_EXTRA)
    return g_strdup_printf (_ ("Has it a header? Try --offset %lld, or --frames %lld to ignore "
                               "the end."),
                            (long long) (layout->offset + extra), (long long) count);
  return g_strdup_printf (_ ("Check --size and --bits, or try --frames %lld to ignore the end."),
                          (long long) count);
}

int
nd_dump_count_frames (const NdDumpLayout *layout, GBytes *dump, GError **error)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (dump, &size);
  const gint64 length = MAX ((gint64) size - layout->offset, 0);
  gboolean exact;
  const gint64 count = frames_in (layout, length, &exact);
  g_autofree char *fix = NULL;

  if (layout->frames && count >= layout->frames)
    return layout->frames;

  if (layout->frames && count > 0)
    fix = g_strdup_printf (_ ("It holds only %lld frames."), (long long) count);
  else if (!exact)
    fix = suggest (layout, data + (size - length), length, count);
  else if (count > ND_MAX_FRAMES)
    fix = g_strdup (_ ("That would be over a million frames. Check --size."));
  else if (layout->bits == 8 && count % 2 == 0 && !layout->stride && !layout->frame_stride
           && !is_8_bit_picture (data + layout->offset, length))
    fix = g_strdup_printf (_ ("Is it 16 bits? Try --bits 16, or --frames %lld if it is not."),
                           (long long) count);
  else
    return (int) count;

  g_set_error (
      error, ND_ERROR, ND_ERROR_INPUT, _ ("%lld bytes do not fit %d×%d at %d bits (%lld). %s"),
      (long long) size, layout->width, layout->height, layout->bits,
      (long long) (layout->offset + nd_dump_frame_step (layout) * MAX (layout->frames, 1)), fix);
  return 0;
}
