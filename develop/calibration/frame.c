/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the dark frame and the flat field share. */

#include "develop/calibration/frame.h"

#include "base/i18n.h"
#include "base/text.h"
#include "io/dng/data.h"
#include "io/fits/fits.h"

#include <math.h>
#include <string.h>

/* Calibrated floats pass their white of 1 here and there. */
#define NORMALISED_TOP 4
#define BYTE_TO_WORD 257.0f

void
nd_read_float_row (const NdMosaic *mosaic, int y, float *row)
{
  const int width = nd_mosaic_get_width (mosaic);
  const void *samples = nd_mosaic_get_row (mosaic, y);

  if (nd_mosaic_get_sample_type (mosaic) == ND_SAMPLE_FLOAT)
    memcpy (row, samples, width * sizeof (float));
  else
    for (int x = 0; x < width; x++)
      row[x] = ((const guint16 *) samples)[x];
}

static gboolean
is_normalised (const NdSource *source)
{
  const NdMosaic *mosaic = source->mosaic;
  const int width = nd_mosaic_get_width (mosaic);
  gboolean any = FALSE;

  if (source->bits != 32 || nd_mosaic_get_sample_type (mosaic) != ND_SAMPLE_FLOAT)
    return FALSE;
  for (int y = 0; y < nd_mosaic_get_height (mosaic); y++)
    {
      const float *row = nd_mosaic_get_row (mosaic, y);
      for (int x = 0; x < width; x++)
        {
          if (isfinite (row[x]) && fabsf (row[x]) > NORMALISED_TOP)
            return FALSE;
          any |= row[x] > 0;
        }
    }
  return any;
}

static double
mean_sample (const NdMosaic *mosaic)
{
  const int width = nd_mosaic_get_width (mosaic);
  g_autofree float *row = g_new (float, width);
  double sum = 0;
  double count = 0;

  for (int y = 0; y < nd_mosaic_get_height (mosaic); y++)
    {
      nd_read_float_row (mosaic, y, row);
      for (int x = 0; x < width; x++)
        if (isfinite (row[x]))
          {
            sum += row[x];
            count++;
          }
    }
  return sum / MAX (count, 1);
}

static void
read_facts (const NdSource *source, double facts[ND_N_FACTS])
{
  static const struct
  {
    NdFact fact;
    const char *keyword;
  } cards[] = {
    { ND_FACT_GAIN, "GAIN" },       { ND_FACT_OFFSET, "OFFSET" },
    { ND_FACT_ISO, "ISOSPEED" },    { ND_FACT_SECONDS, "EXPOSURE" },
    { ND_FACT_SECONDS, "EXPTIME" }, { ND_FACT_CELSIUS, "CCD-TEMP" },
  };
  const double seconds =
      source->dng ? nd_tag_number (nd_ifd_find (source->dng->exif, ND_TAG_EXPOSURE_TIME), 0) : 0;

  facts[ND_FACT_GAIN] = facts[ND_FACT_OFFSET] = facts[ND_FACT_CELSIUS] = NAN;
  facts[ND_FACT_ISO] = source->iso > 0 ? source->iso : NAN;
  facts[ND_FACT_SECONDS] = seconds > 0 ? seconds : NAN;
  for (gsize i = 0; i < G_N_ELEMENTS (cards); i++)
    {
      g_autofree char *text = nd_fits_get_value (source->header, cards[i].keyword);
      double value;

      if (text && nd_parse_numbers (text, &value, 1) == 1)
        facts[cards[i].fact] = value;
    }
}

void
nd_master_init (NdMaster *master, const NdSource *source)
{
  g_autofree char *order = nd_fits_get_value (source->header, "ROWORDER");
  g_autofree char *type = nd_fits_get_value (source->header, "IMAGETYP");

  *master = (NdMaster) {
    .mosaic = nd_mosaic_ref (source->mosaic),
    .name = g_filename_display_basename (source->path ? source->path : "-"),
    .type = g_ascii_strup (type ? type : "", -1),
    .is_fits = source->kind == ND_SOURCE_FITS,
    .row_order = ND_ROWS_TOP_DOWN,
    .width = nd_mosaic_get_width (source->mosaic),
    .height = nd_mosaic_get_height (source->mosaic),
    .bits = source->bits,
    .normalised = is_normalised (source),
    .level = mean_sample (source->mosaic),
  };
  if (master->is_fits && !order)
    master->row_order = ND_ROWS_UNSTATED;
  else if (order && g_ascii_strcasecmp (order, "BOTTOM-UP") == 0)
    master->row_order = ND_ROWS_BOTTOM_UP;
  read_facts (source, master->facts);
}

void
nd_master_clear (NdMaster *master)
{
  g_clear_pointer (&master->mosaic, nd_mosaic_unref);
  g_clear_pointer (&master->name, g_free);
  g_clear_pointer (&master->type, g_free);
}

/* A dark with more or fewer than the other's 8 bits fills its own type's range, or else has the
 * other's numbers. It cannot be the brighter one. */
static float
find_byte_scale (const NdMaster *master, const NdMaster *other)
{
  const double room = ND_BRIGHTER * other->level;

  if (master->bits == 8)
    return master->level * BYTE_TO_WORD <= room ? BYTE_TO_WORD : 1;
  return master->level > room && master->level / BYTE_TO_WORD <= room ? 1 / BYTE_TO_WORD : 1;
}

/* Stacking programs save a master as floats from 0 to 1, by the range of the frames' type. */
static float
find_scale (const NdMaster *master, const NdMaster *other)
{
  if (other->normalised && !master->normalised)
    return 1.0f / (float) ((1 << MIN (master->bits, 16)) - 1);
  /* One wild sample does not make counts of floats from 0 to 1. */
  if (master->normalised && !other->normalised
      && (other->bits < 32 || other->level > NORMALISED_TOP))
    return (float) ((1 << MIN (other->bits, 16)) - 1);
  return (master->bits == 8) != (other->bits == 8) ? find_byte_scale (master, other) : 1;
}

gboolean
nd_master_match (const NdMaster *master, const NdMaster *other, NdMatch *match, GError **error)
{
  *match = (NdMatch) {
    .scale = find_scale (master, other),
    .flipped = master->row_order != ND_ROWS_UNSTATED && other->row_order != ND_ROWS_UNSTATED
               && master->row_order != other->row_order,
  };
  if (master->width == other->width && master->height == other->height)
    return TRUE;

  g_set_error (error, ND_ERROR, ND_ERROR_INPUT,
               _ ("it has %d×%d pixels and %s has %d×%d. Calibration frames need the same "
                  "binning and crop."),
               other->width, other->height, master->name, master->width, master->height);
  return FALSE;
}

void
nd_master_read_row (const NdMaster *master, const NdMatch *match, int y, float *row)
{
  nd_read_float_row (master->mosaic, match->flipped ? master->height - 1 - y : y, row);
  for (int x = 0; x < master->width; x++)
    row[x] *= match->scale;
}
