/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What a kind of file gets where the user says nothing, the same in every front end. */

#include "develop/defaults.h"

#include "base/text.h"

#include <math.h>

gboolean
nd_is_astronomy (NdSourceKind kind, NdFormat format)
{
  return kind == ND_SOURCE_FITS || format == ND_FORMAT_FITS;
}

void
nd_settings_init_for (NdSettings *settings, NdSourceKind kind, NdFormat format)
{
  nd_settings_init (settings);
  if (nd_is_astronomy (kind, format))
    {
      settings->develop.strength = 0;
      settings->repair_hot_pixels = FALSE;
    }

  if (format == ND_FORMAT_FITS || format == ND_FORMAT_DNG)
    settings->develop.space = ND_SPACE_CAMERA_LINEAR;
  if (format == ND_FORMAT_FITS)
    settings->develop.depth = ND_DEPTH_FLOAT;
  if (format == ND_FORMAT_JPEG)
    settings->develop.depth = ND_DEPTH_8;
}

NdLook
nd_default_look (NdSourceKind kind, NdSpace space)
{
  const NdColourimetry *colours = nd_space_describe (space);

  return kind == ND_SOURCE_RAW && colours && colours->gamma != 1 ? ND_LOOK_STANDARD : ND_LOOK_NONE;
}

gboolean
nd_parse_temperature (const char *text, double *kelvin, double *tint)
{
  char *end;

  *tint = 0;
  *kelvin = g_ascii_strtod (text, &end);
  end += *end == ' ';
  if (g_ascii_toupper (*end++) != 'K')
    return FALSE;
  if (*end && (*end != ',' || nd_parse_numbers (end + 1, tint, 1) != 1))
    return FALSE;
  return *kelvin >= ND_MIN_KELVIN && *kelvin <= ND_MAX_KELVIN && fabs (*tint) <= ND_MAX_TINT;
}
