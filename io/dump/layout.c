/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Where a dump's frames lie. */

#include "base/i18n.h"
#include "base/text.h"
#include "io/dump/dump.h"

#include <math.h>

#define MAX_STRIDE ((gint64) 1 << 24)
#define MAX_OFFSET ((gint64) 1 << 48)

const char *const nd_dump_layout_names[] = {
  "size",   "bits",   "byte-order",   "align",  "packing",
  "stride", "offset", "frame-stride", "frames", NULL,
};

const char *const nd_dump_packing_names[] = { "none", "mipi", "genicam", "gige", NULL };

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
    {
      const int index = nd_find_name (nd_dump_packing_names, text);
      l->packing = MAX (index, 0);
      return index >= 0 ? NULL : "none | mipi | genicam | gige";
    }
  if (g_str_equal (name, "stride"))
    return parse_count (text, 0, MAX_STRIDE, &l->stride) ? NULL : bytes;
  if (g_str_equal (name, "offset"))
    return parse_count (text, 0, MAX_OFFSET, &l->offset) ? NULL : bytes;
  if (g_str_equal (name, "frame-stride"))
    return parse_count (text, 0, MAX_STRIDE * ND_MAX_SIDE, &l->frame_stride) ? NULL : bytes;
  return parse_int (text, 1, ND_MAX_FRAMES, &l->frames) ? NULL : _ ("a number from 1 to 1000000");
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

gboolean
nd_dump_rows_run_on (const NdDumpLayout *layout)
{
  return !layout->stride
         && (layout->packing == ND_PACKING_GENICAM || layout->packing == ND_PACKING_GIGE);
}

int
nd_dump_stored_bits (const NdDumpLayout *layout)
{
  if (layout->packing == ND_PACKING_NONE)
    return layout->bits > 8 ? 16 : 8;
  return layout->packing == ND_PACKING_GIGE ? 12 : layout->bits;
}

gint64
nd_dump_row_size (const NdDumpLayout *layout)
{
  if (layout->packing != ND_PACKING_MIPI)
    return ((gint64) layout->width * nd_dump_stored_bits (layout) + 7) / 8;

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
  if (nd_dump_rows_run_on (layout))
    return ((gint64) layout->width * layout->height * nd_dump_stored_bits (layout) + 7) / 8;
  return nd_dump_row_step (layout) * (layout->height - 1) + nd_dump_row_size (layout);
}

gint64
nd_dump_frame_step (const NdDumpLayout *layout)
{
  if (layout->frame_stride)
    return layout->frame_stride;
  return layout->stride ? layout->stride * layout->height : nd_dump_frame_size (layout);
}

gboolean
nd_dump_layout_check (const NdDumpLayout *layout, GError **error)
{
  g_autofree char *problem = NULL;

  if (!layout->width)
    return TRUE;
  if (!layout->bits)
    problem = g_strdup (_ ("a dump needs --bits as well as --size"));
  else if (layout->packing && layout->bits != 10 && layout->bits != 12
           && (layout->bits != 14 || layout->packing == ND_PACKING_GIGE))
    problem = g_strdup (_ ("packed samples have 10, 12 or 14 bits, and GigE's 10 or 12"));
  else if (layout->packing && (layout->big_endian || layout->align_high))
    problem = g_strdup (_ ("packed samples have no byte order or alignment to choose"));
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
