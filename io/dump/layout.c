/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Where a dump's frames lie, and what is likely wrong when its length does not fit. */

#include "base/i18n.h"
#include "base/text.h"
#include "io/dump/dump.h"

#include <math.h>

#define MAX_STRIDE ((gint64) 1 << 24)
#define MAX_OFFSET ((gint64) 1 << 48)
#define MAX_FRAMES 1000000
/* The most bytes that are taken for a header, or for the padding of a row. */
#define LIKELY_EXTRA 4096

const char *const nd_dump_layout_names[] = {
  "size",   "bits",   "byte-order",   "align",  "packing",
  "stride", "offset", "frame-stride", "frames", NULL,
};

static gboolean
parse_count (const char *text, gint64 low, gint64 high, gint64 *count)
{
  double value;

  if (nd_parse_numbers (text, &value, 1) != 1 || value != floor (value) || value < (double) low
      || value > (double) high)
    return FALSE;
  *count = (gint64) value;
  return TRUE;
}

static gboolean
parse_int (const char *text, int low, int high, int *value)
{
  gint64 count;

  if (!parse_count (text, low, high, &count))
    return FALSE;
  *value = (int) count;
  return TRUE;
}

static gboolean
parse_choice (const char *text, const char *off, const char *on, gboolean *value)
{
  const int index = nd_find_name ((const char *[]) { off, on, NULL }, text);

  *value = index == 1;
  return index >= 0;
}

static gboolean
parse_size (const char *text, NdDumpLayout *layout)
{
  g_auto (GStrv) sides = g_regex_split_simple ("[xX,]|×", text, G_REGEX_RAW, 0);

  return g_strv_length (sides) == 2 && parse_int (sides[0], 2, ND_MAX_SIDE, &layout->width)
         && parse_int (sides[1], 2, ND_MAX_SIDE, &layout->height)
         && (gint64) layout->width * layout->height <= ND_MAX_PIXELS;
}

/* Returns NULL, or what the text should have been. */
static const char *
parse (NdDumpLayout *l, const char *name, const char *text)
{
  const char *bytes = _ ("a number of bytes");

  if (g_str_equal (name, "size"))
    return parse_size (text, l) ? NULL : _ ("a size such as 1920x1080, up to 1000 megapixels");
  if (g_str_equal (name, "bits"))
    return parse_int (text, 8, 16, &l->bits) ? NULL : _ ("a number from 8 to 16");
  if (g_str_equal (name, "byte-order"))
    return parse_choice (text, "little", "big", &l->big_endian) ? NULL : "little | big";
  if (g_str_equal (name, "align"))
    return parse_choice (text, "low", "high", &l->align_high) ? NULL : "low | high";
  if (g_str_equal (name, "packing"))
    return parse_choice (text, "none", "mipi", &l->mipi) ? NULL : "none | mipi";
  if (g_str_equal (name, "stride"))
    return parse_count (text, 0, MAX_STRIDE, &l->stride) ? NULL : bytes;
  if (g_str_equal (name, "offset"))
    return parse_count (text, 0, MAX_OFFSET, &l->offset) ? NULL : bytes;
  if (g_str_equal (name, "frame-stride"))
    return parse_count (text, 0, MAX_STRIDE * ND_MAX_SIDE, &l->frame_stride) ? NULL : bytes;
  return parse_int (text, 1, MAX_FRAMES, &l->frames) ? NULL : _ ("a number from 1 to 1000000");
}

gboolean
nd_dump_layout_parse (NdDumpLayout *layout, const char *name, const char *text, GError **error)
{
  g_return_val_if_fail (g_strv_contains (nd_dump_layout_names, name), FALSE);

  NdDumpLayout parsed = *layout;
  g_autofree char *trimmed = g_strstrip (g_utf8_make_valid (text, -1));
  const char *wanted = parse (&parsed, name, trimmed);

  if (wanted)
    g_set_error (error, ND_ERROR, ND_ERROR_SETTINGS, _ ("%s cannot be “%s”. It takes %s"), name,
                 trimmed, wanted);
  else
    *layout = parsed;
  return !wanted;
}

gint64
nd_dump_row_size (const NdDumpLayout *layout)
{
  if (!layout->mipi)
    return (gint64) layout->width * (layout->bits > 8 ? 2 : 1);

  /* A row ends with a whole group. */
  const int group = layout->bits == 12 ? 2 : 4;
  return (gint64) ((layout->width + group - 1) / group) * (group * layout->bits / 8);
}

gint64
nd_dump_row_step (const NdDumpLayout *layout)
{
  return layout->stride ? layout->stride : nd_dump_row_size (layout);
}

gint64
nd_dump_frame_size (const NdDumpLayout *layout)
{
  return nd_dump_row_step (layout) * (layout->height - 1) + nd_dump_row_size (layout);
}

gint64
nd_dump_frame_step (const NdDumpLayout *layout)
{
  return layout->frame_stride ? layout->frame_stride : nd_dump_row_step (layout) * layout->height;
}

static gboolean
can_pack (int bits)
{
  return bits == 10 || bits == 12 || bits == 14;
}

gboolean
nd_dump_layout_check (const NdDumpLayout *layout, GError **error)
{
  g_autofree char *problem = NULL;

  if (!layout->width)
    return TRUE;
  if (!layout->bits)
    problem = g_strdup (_ ("a dump needs --bits as well as --size"));
  else if (layout->mipi && !can_pack (layout->bits))
    problem = g_strdup (_ ("MIPI packing holds 10, 12 or 14 bits"));
  else if (layout->mipi && (layout->big_endian || layout->align_high))
    problem = g_strdup (_ ("MIPI packing has no byte order or alignment to choose"));
  else if (nd_dump_row_step (layout) < nd_dump_row_size (layout))
    problem = g_strdup_printf (_ ("the stride counts bytes, and a row needs %lld"),
                               (long long) nd_dump_row_size (layout));
  else if (nd_dump_frame_step (layout) < nd_dump_frame_size (layout))
    problem = g_strdup_printf (_ ("the frame stride counts bytes, and a frame needs %lld"),
                               (long long) nd_dump_frame_size (layout));

  if (problem)
    g_set_error_literal (error, ND_ERROR, ND_ERROR_SETTINGS, problem);
  return !problem;
}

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

static char *
suggest_samples (const NdDumpLayout *layout, gint64 length)
{
  for (int several = 0; several < 2; several++)
    for (int bits = 16; bits >= 8; bits -= 2)
      {
        NdDumpLayout other = *layout;
        other.bits = bits;
        other.mipi = can_pack (bits);

        const gint64 step = nd_dump_frame_step (&other);
        if (nd_dump_row_size (&other) == nd_dump_row_size (layout) || layout->stride
            || (several ? length % step != 0 || bits != layout->bits : length != step))
          continue;
        if (other.mipi)
          return g_strdup_printf (_ ("Is it packed? Try --bits %d --packing mipi."), bits);
        if (layout->mipi && bits == 16)
          return g_strdup (_ ("Is it unpacked? Try --packing none."));
        return g_strdup_printf (_ ("Is it %d bits? Try --bits %d."), bits, bits);
      }
  return NULL;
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
suggest (const NdDumpLayout *layout, gint64 length, gint64 count)
{
  const gint64 row = nd_dump_row_step (layout);
  const gint64 extra = length - count * nd_dump_frame_step (layout);
  char *other_samples = length > 0 ? suggest_samples (layout, length) : NULL;
  NdDumpLayout packed = *layout;

  packed.mipi = can_pack (layout->bits);
  if (other_samples)
    return other_samples;
  if (find_rounded_stride (layout, length))
    return g_strdup_printf (_ ("Are its rows and its end padded? Try --stride %lld --frames 1."),
                            (long long) find_rounded_stride (layout, length));
  if (count <= 1 && is_padded (layout, length))
    return g_strdup_printf (_ ("Are its rows padded? Try --stride %lld."),
                            (long long) (length / layout->height));
  if (count == 0 && is_padded (&packed, length))
    return g_strdup_printf (_ ("Is it packed and padded? Try --packing mipi --stride %lld."),
                            (long long) (length / layout->height));
  if (count <= 1 && length > row && length % row == 0)
    return g_strdup_printf (_ ("It holds %lld such rows. Try --size %dx%lld, or is it cut off?"),
                            (long long) (length / row), layout->width, (long long) (length / row));
  if (count == 0)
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
    fix = suggest (layout, length, count);
  else if (count > MAX_FRAMES)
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
