/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the dark frame and the flat field share. */

#include "develop/calibration/frame.h"

#include "base/i18n.h"
#include "io/fits/fits.h"

#include <math.h>
#include <string.h>

/* Calibrated floats pass their white of 1 here and there. */
#define NORMALISED_TOP 4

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

void
nd_master_init (NdMaster *master, const NdSource *source)
{
  *master = (NdMaster) {
    .mosaic = nd_mosaic_ref (source->mosaic),
    .name = g_filename_display_basename (source->path ? source->path : "-"),
    .row_order = nd_fits_get_value (source->header, "ROWORDER"),
    .width = nd_mosaic_get_width (source->mosaic),
    .height = nd_mosaic_get_height (source->mosaic),
    .bits = source->bits,
    .normalised = is_normalised (source),
  };
}

void
nd_master_clear (NdMaster *master)
{
  g_clear_pointer (&master->mosaic, nd_mosaic_unref);
  g_clear_pointer (&master->name, g_free);
  g_clear_pointer (&master->row_order, g_free);
}

gboolean
nd_master_match (const NdMaster *master, const NdMaster *other, float *scale, GError **error)
{
  if (master->width != other->width || master->height != other->height)
    {
      g_set_error (error, ND_ERROR, ND_ERROR_INPUT,
                   _ ("it has %d×%d pixels and %s has %d×%d. Calibration frames need the same "
                      "binning and crop."),
                   other->width, other->height, master->name, master->width, master->height);
      return FALSE;
    }
  if (master->row_order && other->row_order
      && g_ascii_strcasecmp (master->row_order, other->row_order) != 0)
    {
      g_set_error (error, ND_ERROR, ND_ERROR_INPUT,
                   _ ("its ROWORDER is %s and that of %s is %s. Flip one of them, or correct its "
                      "header."),
                   other->row_order, master->name, master->row_order);
      return FALSE;
    }

  /* Stacking programs save a master as floats from 0 to 1, by the range of the frames' type. */
  *scale = 1;
  if (master->normalised && !other->normalised && other->bits < 32)
    *scale = (float) ((1 << other->bits) - 1);
  if (other->normalised && !master->normalised)
    *scale = 1.0f / (float) ((1 << MIN (master->bits, 16)) - 1);
  return TRUE;
}
