/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Notices masters that cannot be right for a frame. */

#include "base/i18n.h"
#include "base/text.h"
#include "develop/calibration/frame.h"

#include <math.h>
#include <string.h>

#define NOTE(notes, ...) g_ptr_array_add (notes, g_strdup_printf (__VA_ARGS__))

static double
level_in (const NdMaster *master, const NdMaster *frame)
{
  NdMatch match;

  nd_master_match (master, frame, &match, NULL);
  return master->level * match.scale;
}

void
nd_doubt_rows (const NdMaster *master, const NdMaster *frame, GPtrArray *notes)
{
  if (master->is_fits != frame->is_fits
      && (master->is_fits ? master : frame)->row_order == ND_ROWS_UNSTATED)
    NOTE (notes, _ ("%s is applied as it is stored, since the FITS header has no ROWORDER."),
          master->name);
}

static void
doubt_bits (const NdMaster *master, const NdMaster *frame, GPtrArray *notes)
{
  if (master->bits == 8 && frame->bits > 8)
    NOTE (notes,
          _ ("%s has only 8 bits, which is too coarse for these frames. Save it with 16 bits or as "
             "floats."),
          master->name);
}

static void
doubt_facts (const NdMaster *dark, const NdMaster *frame, gboolean averaged, GPtrArray *notes)
{
  static const struct
  {
    const char *keyword;
    double share, step; /* the difference that does no harm */
  } facts[ND_N_FACTS] = {
    [ND_FACT_GAIN] = { "GAIN", 0.01, 0 },     [ND_FACT_OFFSET] = { "OFFSET", 0, 0 },
    [ND_FACT_ISO] = { "ISO", 0.05, 0 },       [ND_FACT_SECONDS] = { "EXPTIME", 0.1, 1 },
    [ND_FACT_CELSIUS] = { "CCD-TEMP", 0, 3 },
  };

  for (int i = 0; i < ND_N_FACTS; i++)
    if (fabs (dark->facts[i] - frame->facts[i])
        > MAX (facts[i].step, facts[i].share * fabs (frame->facts[i])))
      {
        g_autofree char *has = nd_format_numbers (&dark->facts[i], 1);
        g_autofree char *needs = nd_format_numbers (&frame->facts[i], 1);

        NOTE (notes,
              averaged ? _ ("%s has %s %s, and is averaged with a frame that has %s.")
                       : _ ("%s has %s %s, and the frame that it is subtracted from has %s."),
              dark->name, facts[i].keyword, has, needs);
      }
}

static gboolean
says_dark (const NdMaster *master)
{
  return strstr (master->type, "DARK") || strstr (master->type, "BIAS");
}

void
nd_doubt_dark (const NdMaster *dark, const NdMaster *frame, double black, GPtrArray *notes)
{
  const double level = level_in (dark, frame);

  doubt_bits (dark, frame, notes);
  doubt_facts (dark, frame, FALSE, notes);
  if (strstr (dark->type, "FLAT") && !says_dark (dark))
    NOTE (notes, _ ("%s is used as a dark frame, but its header calls it a flat field."),
          dark->name);
  if (level > 0 && level > ND_BRIGHTER * frame->level)
    NOTE (notes,
          _ ("%s is brighter than the frame that it is subtracted from. Is it a dark frame, and of "
             "the same bit depth?"),
          dark->name);
  else if (black > 0 && level < black / 2)
    NOTE (notes,
          _ ("%s lies far under the black level. A dark frame must include the sensor's offset."),
          dark->name);
}

void
nd_doubt_peer (const NdMaster *frame, const NdMaster *first, GPtrArray *notes)
{
  const double level = level_in (frame, first);

  doubt_facts (frame, first, TRUE, notes);
  if (says_dark (frame) != says_dark (first) || level > 2 * first->level
      || first->level > 2 * level)
    NOTE (notes, _ ("%s and %s are averaged, but seem to be different kinds of frame."),
          first->name, frame->name);
}

void
nd_doubt_light (const NdMaster *frame, GPtrArray *notes)
{
  if (says_dark (frame) || strstr (frame->type, "FLAT"))
    NOTE (notes, "%s",
          _ ("Its header calls it a calibration frame. To average several into a master, give "
             "their folder."));
}

void
nd_doubt_flat (const NdMaster *flat, const NdMaster *dark, const NdMaster *frame, double black,
               GPtrArray *notes)
{
  const gboolean comparable = dark && (flat->bits == 8) == (frame->bits == 8);

  doubt_bits (flat, frame, notes);
  if (says_dark (flat)
      || (comparable && level_in (flat, frame) < ND_BRIGHTER * level_in (dark, frame)))
    NOTE (notes, _ ("%s is used as a flat field, but seems to be a dark frame. Are they swapped?"),
          flat->name);
  if (!dark && black == 0 && frame->bits < 32)
    NOTE (notes, "%s",
          _ ("The sensor's offset is unknown, so the flat field brightens it with the corners. "
             "Give --dark or --black."));
}
