/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Counts a dump's frames, and says what is likely wrong when its length does not fit. */

#include "base/i18n.h"
#include "io/dump/advice.h"

gint64
nd_dump_frames_in (const NdDumpLayout *layout, GBytes *dump, gboolean *exact)
{
  const gint64 length = (gint64) g_bytes_get_size (dump) - layout->offset;
  const gint64 step = nd_dump_frame_step (layout);
  const gint64 size = nd_dump_frame_size (layout);
  const gint64 count = length < size ? 0 : (length - size) / step + 1;

  *exact = count > 0 && length <= count * step;
  return layout->frames ? MIN (count, layout->frames) : count;
}

/* In an 8-bit picture the even and the odd bytes are both smooth. A wide sample's low byte is far
 * rougher than its high byte. */
static gboolean
has_smooth_bytes (const guint8 *data, gint64 length)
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

/* Twice the bytes of an 8-bit frame may be two frames, or one with wider samples. */
static gboolean
may_be_wider (const NdDumpLayout *layout, GBytes *dump, gint64 count)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (dump, &size);

  return layout->bits == 8 && count % 2 == 0 && !layout->stride && !layout->frame_stride
         && !has_smooth_bytes (data + layout->offset, (gint64) size - layout->offset);
}

int
nd_dump_count_frames (const NdDumpLayout *layout, GBytes *dump, GError **error)
{
  gboolean exact;
  const gint64 count = nd_dump_frames_in (layout, dump, &exact);
  g_autofree char *fix = NULL;

  if (layout->frames && count >= layout->frames)
    return layout->frames;

  if (layout->frames && count > 0)
    fix = g_strdup_printf (_ ("It holds only %lld frames."), (long long) count);
  else if (exact && count > ND_MAX_FRAMES)
    fix = g_strdup (_ ("That would be over a million frames. Check --size."));
  else if (exact && !may_be_wider (layout, dump, count))
    return (int) count;
  else
    fix = nd_dump_suggest (layout, dump, ND_SEARCH_FILE, TRUE);

  if (!fix && count > 0)
    fix = g_strdup_printf (_ ("Check --size, --bits, --stride and --packing, or is it cut off? "
                              "--frames %lld reads it as it is."),
                           (long long) count);
  g_set_error (error, ND_ERROR, ND_ERROR_INPUT,
               _ ("%lld bytes do not fit %d×%d at %d bits (%lld). %s"),
               (long long) g_bytes_get_size (dump), layout->width, layout->height, layout->bits,
               (long long) (layout->offset + nd_dump_frame_step (layout) * MAX (layout->frames, 1)),
               fix ? fix : _ ("Check --size, --bits, --stride and --packing, or is it cut off?"));
  return 0;
}
