/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Looks for the layout that a dump really has. Every likely one is surveyed, and the one that would
 * compress best wins. Each departure from what the user said counts against it. */

#include "io/dump/search.h"

#include <math.h>

/* The most bytes that are taken for the padding of a row, and for a header. */
#define MAX_PADDING 4096
#define MAX_HEADER 65536
#define USUAL_HEADER 4096
#define MAX_ASPECT 4
#define MAX_SHEAR 8    /* bytes */
#define DEPARTURE 0.05 /* bits of each sample */
/* A layout that costs so much more than the best at a glance is not surveyed. */
#define HOPELESS 1.2
/* Another width and other samples at once are believed only with steps under this. */
#define SMOOTH 0.02

typedef struct
{
  const NdDumpLayout *told;
  GBytes *dump;
  NdDumpScope scope;
  gint64 length; /* after the offset that was told */

  NdDumpLayout best;
  NdDumpLook look;
  double cost, glance;
  gboolean fits; /* the best is accepted as it is, and not just a rival to beat */
} DumpSearch;

static gint64
count_frames (const DumpSearch *search, const NdDumpLayout *layout, gboolean *fits)
{
  gboolean exact = FALSE;
  const gboolean sane = layout->width >= ND_DUMP_MIN_SIDE && layout->height >= ND_DUMP_MIN_SIDE
                        && layout->width <= ND_MAX_SIDE
                        && nd_check_size (layout->width, layout->height, NULL)
                        && nd_dump_layout_check (layout, NULL);
  const gint64 count = sane ? nd_dump_frames_in (layout, search->dump, &exact) : 0;

  *fits = search->scope != ND_SEARCH_FILE || (layout->frames ? count >= layout->frames : exact);
  return count;
}

static gboolean
has_other_samples (const NdDumpLayout *told, const NdDumpLayout *other)
{
  return told->packing != other->packing
         || nd_dump_stored_bits (told) != nd_dump_stored_bits (other);
}

static double
count_departures (const NdDumpLayout *told, const NdDumpLayout *other)
{
  return 2 * has_other_samples (told, other) + (told->big_endian != other->big_endian)
         + 3 * (told->width != other->width) + 1.5 * (told->height != other->height)
         + (told->stride != other->stride) + (told->offset != other->offset)
         + (other->offset - told->offset > USUAL_HEADER) + 0.5 * (told->frames != other->frames);
}

/* Rows that the user did not describe must be seen to line up. */
static gboolean
is_picture (const NdDumpLayout *told, const NdDumpLayout *layout, const NdDumpLook *look)
{
  if (nd_dump_is_noise (look)
      || (layout->width != told->width && has_other_samples (told, layout)
          && look->across > SMOOTH))
    return FALSE;
  if (layout->width == told->width && !layout->stride)
    return look->down <= 3 * look->across;
  return nd_dump_is_near (look, look->down)
         && (layout->width == told->width || !nd_dump_is_blank (look));
}

static gboolean
is_hopeless (const DumpSearch *search, const NdDumpLayout *layout, gint64 frames)
{
  return nd_dump_glance (layout, search->dump, frames).cost > HOPELESS * search->glance;
}

/* A `rival` does not fit the length. It is never suggested, but keeps worse ones from that. */
static void
consider (DumpSearch *search, NdDumpLayout layout, gboolean rival)
{
  gboolean fits;
  const gint64 frames = count_frames (search, &layout, &fits);

  if (frames == 0 || !(fits || rival) || is_hopeless (search, &layout, frames))
    return;

  const NdDumpLook look = nd_dump_survey (&layout, search->dump, frames);
  const double departures = count_departures (search->told, &layout) + 5 * rival;
  const double cost = look.cost + DEPARTURE * departures / nd_dump_stored_bits (&layout);
  if (cost < search->cost && is_picture (search->told, &layout, &look)
      && !nd_dump_drops_bits (&layout, search->dump, frames))
    {
      search->best = layout;
      search->look = look;
      search->cost = cost;
      search->glance = fmax (look.cost, nd_dump_glance (&layout, search->dump, frames).cost);
      search->fits = !rival;
    }
}

/* 1 if the step from row to row is like any other. */
static double
rate_seam (const NdDumpLook *look)
{
  return fmax (look->seam, look->across) / fmax (fmin (look->seam, look->across), 1e-9);
}

/* Bytes are left over before the frames or after them. Read from the wrong end, each row goes on
 * into the next, and the picture's edge lies inside it. */
static void
try_rest (DumpSearch *search, NdDumpLayout layout)
{
  gboolean fits;
  const gint64 frames = count_frames (search, &layout, &fits);
  const gint64 extra = search->length - frames * nd_dump_frame_step (&layout);
  NdDumpLayout behind = layout;

  if (search->scope != ND_SEARCH_FILE || frames == 0 || frames > ND_MAX_FRAMES || extra <= 0
      || layout.frames || (frames == 1 && extra % nd_dump_row_step (&layout) == 0)
      || extra > MIN (MAX_HEADER, nd_dump_frame_step (&layout) / 8))
    return;
  behind.offset += extra;
  layout.frames = (int) frames;
  if (is_hopeless (search, &layout, frames) && is_hopeless (search, &behind, frames))
    return;

  const NdDumpLook early = nd_dump_survey (&layout, search->dump, frames);
  const NdDumpLook late = nd_dump_survey (&behind, search->dump, frames);
  const gboolean alike = ABS (early.across - late.across) <= 0.3 * late.across;
  consider (search,
            (alike ? 1.2 * rate_seam (&late) < rate_seam (&early) : early.across < late.across)
                ? layout
                : behind,
            FALSE);
}

static void
set_stride (NdDumpLayout *layout, gint64 stride)
{
  layout->stride = 0;
  if (nd_dump_frame_step (layout) != stride * layout->height)
    layout->stride = stride;
}

static gboolean
repeats (const DumpSearch *search, const NdDumpLayout *layout, gint64 frames)
{
  const NdDumpLook look =
      frames > 1 ? nd_dump_survey (layout, search->dump, frames) : (NdDumpLook) { 0 };

  return nd_dump_is_near (&look, look.later);
}

/* So many rows are one frame, or several that resemble each other. Returns its height, or 0. */
static int
find_height (const DumpSearch *search, NdDumpLayout layout, gint64 rows)
{
  const gint64 most = MIN (rows, (gint64) 2 * layout.width);

  for (layout.height = layout.width / MAX_ASPECT + 1; layout.height <= most; layout.height++)
    {
      gboolean fits;
      const gint64 frames = rows % layout.height ? 0 : count_frames (search, &layout, &fits);

      if (frames == 0)
        continue;
      if (is_hopeless (search, &layout, frames))
        return 0;
      if (repeats (search, &layout, frames))
        return layout.height;
    }
  return 0;
}

/* `pitch` is a divisor of the length. The rows are padded to it, or as wide. */
static void
try_pitch (DumpSearch *search, NdDumpLayout layout, gint64 pitch)
{
  const gint64 rows = search->length / pitch;
  const gint64 padding = pitch - nd_dump_row_size (&layout);
  const gboolean padded =
      padding >= 0 && padding < MIN (pitch - padding, MAX_PADDING + 1) && rows % layout.height == 0;
  NdDumpLayout wide = layout;
  gboolean fits;

  wide.width = (int) (pitch * 8 / nd_dump_stored_bits (&layout));
  wide.height = 0;
  set_stride (&layout, pitch);

  const gint64 frames = padded ? count_frames (search, &layout, &fits) : 0;
  if (frames && is_hopeless (search, &layout, frames))
    return;
  if (nd_dump_row_size (&wide) == pitch && !(frames && repeats (search, &layout, frames)))
    wide.height = find_height (search, wide, rows);
  if (frames && wide.height % layout.height == 0)
    consider (search, layout, FALSE);
  else if (wide.height)
    consider (search, wide, FALSE);
}

/* Many drivers round up the stride, and some the count of rows too. */
static void
try_rounded (DumpSearch *search, NdDumpLayout layout)
{
  const gint64 row = nd_dump_row_size (&layout);
  gint64 tried = 0;

  for (int unit = 1; unit <= 512; unit *= 2)
    {
      NdDumpLayout other = layout;

      set_stride (&other, (row + unit - 1) / unit * unit);
      if (other.stride == tried)
        continue;
      tried = other.stride;
      /* A pipe's first bytes hold fewer of the longer rows. */
      if (search->scope == ND_SEARCH_STREAM)
        other.height = (int) MIN (other.height, search->length / other.stride);
      consider (search, other, FALSE);
      try_rest (search, other);

      other.frames = 1;
      if (!layout.frames && other.stride * ((layout.height + 15) / 16 * 16) == search->length)
        consider (search, other, FALSE);
    }
}

static void
try_shapes (DumpSearch *search, NdDumpLayout layout)
{
  const NdDumpLayout *told = search->told;

  /* The file may be cut off, or have more in it than anything here explains. A pipe goes on. */
  NdDumpLayout other = layout;
  other.height = (int) MIN (layout.height, search->length / nd_dump_row_step (&layout));
  consider (search, other, search->scope == ND_SEARCH_FILE);

  if (layout.stride)
    try_rest (search, layout);
  layout.stride = 0;
  if (told->stride)
    consider (search, layout, FALSE);
  try_rest (search, layout);
  try_rounded (search, layout);

  other = layout;
  other.width = layout.height;
  other.height = layout.width;
  consider (search, other, FALSE);

  const gint64 row = nd_dump_row_size (&layout);
  for (gint64 pitch = row / MAX_ASPECT + 1;
       search->scope == ND_SEARCH_FILE && pitch <= MAX_ASPECT * row; pitch++)
    if (search->length % pitch == 0)
      try_pitch (search, layout, pitch);
}

/* Words are searched as 16 bits. They keep the bits that were told, if they fit at either end. */
static void
fit_words (const DumpSearch *search, NdDumpLayout *layout)
{
  const guint8 *frame = (const guint8 *) g_bytes_get_data (search->dump, NULL) + layout->offset;

  if (layout->packing || layout->bits == 8 || search->told->bits == 8)
    return;
  layout->bits = search->told->bits;

  const NdDumpWords words = nd_dump_survey_words (layout, frame);
  const guint used = words.used | search->look.used;
  const gboolean spare = used & ((1U << (16 - layout->bits)) - 1);
  const gboolean high =
      search->told->align_high ? words.overflow || !spare : words.overflow && !spare;
  if (high)
    layout->align_high = TRUE;
  else if (words.overflow)
    layout->bits = (int) g_bit_storage (used);
}

/* Whether rows that are a few bytes longer or shorter line up better. */
static gboolean
is_sheared (const DumpSearch *search, const NdDumpLayout *layout)
{
  NdDumpLayout other = *layout;

  other.width -= MAX_SHEAR;
  other.height -= other.height * MAX_SHEAR / (int) nd_dump_row_step (layout) + 1;
  other.frame_stride = nd_dump_frame_step (layout);
  other.stride = nd_dump_row_step (layout);

  gboolean fits;
  const gint64 frames = count_frames (search, &other, &fits);
  const double own = frames ? nd_dump_survey (&other, search->dump, frames).down : 0;
  for (int by = -MAX_SHEAR; by <= MAX_SHEAR && frames; by++)
    {
      other.stride = nd_dump_row_step (layout) + by;
      if (count_frames (search, &other, &fits) >= frames
          && nd_dump_survey (&other, search->dump, frames).down < 0.9 * own)
        return TRUE;
    }
  return FALSE;
}

gboolean
nd_dump_search (const NdDumpLayout *told, GBytes *dump, NdDumpScope scope, gboolean shapes,
                NdDumpLayout *found, NdDumpLook *look)
{
  static const NdDumpLayout kinds[] = {
    { .bits = 8 },
    { .bits = 16 },
    { .bits = 16, .big_endian = TRUE },
    { .bits = 10, .packing = ND_PACKING_MIPI },
    { .bits = 12, .packing = ND_PACKING_MIPI },
    { .bits = 14, .packing = ND_PACKING_MIPI },
    { .bits = 10, .packing = ND_PACKING_GENICAM },
    { .bits = 12, .packing = ND_PACKING_GENICAM },
    { .bits = 14, .packing = ND_PACKING_GENICAM },
    { .bits = 10, .packing = ND_PACKING_GIGE },
    { .bits = 12, .packing = ND_PACKING_GIGE },
  };
  const gint64 length = (gint64) g_bytes_get_size (dump) - told->offset;
  DumpSearch search = { told, dump, scope, length, .cost = G_MAXDOUBLE, .glance = 2 };
  NdDumpLayout layouts[G_N_ELEMENTS (kinds)];

  if (length <= 0)
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    {
      NdDumpLayout layout = *told;

      layout.bits = kinds[i].bits;
      layout.packing = kinds[i].packing;
      layout.big_endian = kinds[i].big_endian;
      layout.align_high = FALSE;
      layouts[i] = layout;
      if (scope == ND_SEARCH_FILE || shapes
          || nd_dump_frame_step (&layout) == nd_dump_frame_step (told))
        consider (&search, layout, FALSE);
    }
  for (gsize i = 0; i < G_N_ELEMENTS (kinds) && shapes && !told->frame_stride; i++)
    try_shapes (&search, layouts[i]);
  if (!search.fits)
    return FALSE;

  *found = search.best;
  fit_words (&search, found);

  gboolean fits;
  *look = nd_dump_survey (found, dump, count_frames (&search, found, &fits));
  const gboolean same_rows = found->width == told->width && !found->stride;
  if (nd_dump_is_noise (look) || (!same_rows && is_sheared (&search, found)))
    return FALSE;
  if (scope == ND_SEARCH_STREAM && found->width == told->width)
    found->height = told->height;
  return TRUE;
}
