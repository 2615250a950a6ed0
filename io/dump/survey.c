/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Judges a layout by how much a frame's samples look like a picture. */

#include "io/dump/survey.h"

#include "base/i18n.h"

#define ROWS 32
/* Random samples step by a third of their range, and by a sixth if every other one is sound. */
#define NOISY 0.13
#define MAX_ASPECT 4

/* Mean steps to the next sample of the same colour, as shares of the range. */
typedef struct
{
  double across, down;
} Steps;

static Steps
measure (const NdDumpLayout *layout, const guint8 *frame)
{
  g_autofree guint16 *upper = g_new (guint16, layout->width);
  g_autofree guint16 *lower = g_new (guint16, layout->width);
  Steps sums = { 0 };
  int count = 0;

  for (int y = 2; y < layout->height; y += layout->height / ROWS + 1)
    {
      nd_dump_unpack_row (layout, frame, y - 2, upper);
      nd_dump_unpack_row (layout, frame, y, lower);
      for (int x = 2; x < layout->width; x++, count++)
        {
          sums.across += ABS (lower[x] - lower[x - 2]);
          sums.down += ABS (lower[x] - upper[x]);
        }
    }

  /* Whether unpacked samples have more bits than the layout says is checked when they are read. */
  const gboolean words = !layout->packing && layout->bits > 8 && !layout->align_high;
  const double unit = MAX (count, 1.0) * (1 << (words ? 16 : layout->bits));
  return (Steps) { sums.across / unit, sums.down / unit };
}

double
nd_dump_roughness (const NdDumpLayout *layout, const guint8 *frame)
{
  return measure (layout, frame).across;
}

static gboolean
is_torn (Steps steps)
{
  return steps.down > 3 * steps.across;
}

gboolean
nd_dump_looks_sound (const NdDumpLayout *layout, const guint8 *frame)
{
  const Steps steps = measure (layout, frame);

  return steps.across < NOISY && !is_torn (steps);
}

NdPacking
nd_dump_find_packing (const NdDumpLayout *layout, const guint8 *frame, gint64 length)
{
  NdDumpLayout other = *layout;
  NdPacking best = ND_PACKING_NONE;
  double least = G_MAXDOUBLE;

  other.stride = nd_dump_row_step (layout);
  for (other.packing = ND_PACKING_MIPI; nd_dump_packing_names[other.packing]; other.packing++)
    if (nd_dump_layout_check (&other, NULL) && nd_dump_frame_size (&other) <= length)
      {
        const double roughness = nd_dump_roughness (&other, frame);

        best = roughness < least ? other.packing : best;
        least = MIN (least, roughness);
      }
  return best;
}

/* Among the sizes with as many pixels, one whose rows follow each other far better. */
static char *
doubt_size (const NdDumpLayout *layout, const guint8 *frame, Steps steps)
{
  const gint64 pixels = (gint64) layout->width * layout->height;
  NdDumpLayout other = *layout;
  double least = steps.down / 3;
  int best = 0;

  for (other.width = 2; other.width <= ND_MAX_SIDE && !layout->stride; other.width += 2)
    {
      other.height = (int) (pixels / other.width);
      if (other.width > (gint64) MAX_ASPECT * other.height)
        break;
      if (pixels % other.width || other.height > MAX_ASPECT * other.width
          || !nd_dump_layout_check (&other, NULL)
          || nd_dump_frame_size (&other) != nd_dump_frame_size (layout))
        continue;

      const Steps own = measure (&other, frame);
      if (own.down < least && !is_torn (own))
        {
          least = own.down;
          best = other.width;
        }
    }
  return best ? g_strdup_printf (_ ("The rows do not line up. Try --size %dx%d."), best,
                                 (int) (pixels / best))
              : NULL;
}

char *
nd_dump_doubt (const NdDumpLayout *layout, const guint8 *frame)
{
  const Steps steps = measure (layout, frame);
  NdDumpLayout other = *layout;

  if (layout->packing)
    other.packing = nd_dump_find_packing (layout, frame, nd_dump_frame_size (layout));
  if (other.packing != layout->packing && nd_dump_row_size (&other) == nd_dump_row_size (layout)
      && nd_dump_roughness (&other, frame) < steps.across / 2
      && nd_dump_looks_sound (&other, frame))
    return g_strdup_printf (_ ("The samples look like noise. Try --packing %s."),
                            nd_dump_packing_names[other.packing]);
  if (steps.across >= NOISY)
    return g_strdup (_ ("The samples look like noise. Check --size, --bits, --stride and "
                        "--packing."));
  return is_torn (steps) ? doubt_size (layout, frame, steps) : NULL;
}
