/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The colour filter that a DNG describes. */

#include "base/i18n.h"
#include "io/dng/dng.h"

#include <string.h>

#define MAX_SIDE 64

static gboolean
refuse (NdSensorKind kind, GError **error)
{
  nd_refuse_sensor (error, kind);
  return FALSE;
}

static gboolean
is_foveon (const NdIfd *first)
{
  g_autofree char *make = nd_ifd_get_text (first, ND_TAG_MAKE);
  g_autofree char *model = nd_ifd_get_text (first, ND_TAG_MODEL);

  return make && model && g_ascii_strcasecmp (make, "Sigma") == 0
         && (strstr (model, "Quattro") || strstr (model, "Merrill"));
}

static gboolean
set_grey (NdSensor *sensor)
{
  return nd_sensor_set_filter (sensor, 1, 1, (const guint8[]) { ND_GREEN });
}

gboolean
nd_dng_read_cell (NdSensor *sensor, const NdIfd *raw, GError **error)
{
  const NdTag *cells = nd_ifd_find (raw, ND_TAG_CFA_PATTERN);
  const NdTag *planes = nd_ifd_find (raw, ND_TAG_CFA_COLOURS);
  guint8 colours[MAX_SIDE * MAX_SIDE];
  double size[2] = { 2, 2 };
  gboolean primaries = !planes || planes->count == 3;
  gboolean uniform = TRUE;

  nd_ifd_get_numbers (raw, ND_TAG_CFA_SIZE, 2, size);
  const int rows = (int) CLAMP (size[0], 1, MAX_SIDE), columns = (int) CLAMP (size[1], 1, MAX_SIDE);
  if (!cells || cells->count < (guint) (rows * columns))
    return refuse (ND_KIND_OTHER, error);

  for (int i = 0; i < rows * columns; i++)
    {
      const double cell = nd_tag_number (cells, i);
      const double colour = planes ? nd_tag_number (planes, (gsize) CLAMP (cell, 0, 255)) : cell;

      colours[i] = (guint8) CLAMP (colour, 0, 255);
      primaries = primaries && colours[i] <= ND_BLUE;
      uniform = uniform && colours[i] == colours[0];
    }

  if (uniform)
    return set_grey (sensor);
  if (!primaries)
    return refuse (ND_KIND_FOUR_COLOURS, error);
  if (planes && (nd_tag_number (planes, 0) != ND_RED || nd_tag_number (planes, 1) != ND_GREEN))
    {
      /* Its matrices and balance would be in that order too. */
      g_set_error_literal (error, ND_ERROR, ND_ERROR_UNSUPPORTED,
                           _ ("this DNG lists its colours in an unusual order. Use the camera's "
                              "original raw file."));
      return FALSE;
    }
  return nd_sensor_set_filter (sensor, columns, rows, colours) || refuse (ND_KIND_OTHER, error);
}

gboolean
nd_dng_read_filter (NdSensor *sensor, const NdIfd *first, const NdIfd *raw, GError **error)
{
  const int samples = nd_ifd_get_int (raw, ND_TAG_SAMPLES, 1);

  if (nd_ifd_get_int (raw, ND_TAG_PHOTOMETRIC, 0) != ND_PHOTOMETRIC_CFA)
    return samples == 1 ? set_grey (sensor)
                        : refuse (is_foveon (first) ? ND_KIND_FOVEON : ND_KIND_DEMOSAICED, error);
  if (nd_ifd_get_int (raw, ND_TAG_CFA_LAYOUT, 1) > 1 || samples != 1)
    return refuse (ND_KIND_SUPER_CCD, error);
  return nd_dng_read_cell (sensor, raw, error);
}
