/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The settings' defaults and ranges. */

#include "core/settings/settings.h"

#include "base/i18n.h"
#include "core/sensor/cfa.h"

#include <math.h>

#define MAX_LEVEL 1e30
#define MAX_GAIN_RATIO 64.0
#define MAX_STOPS 20.0

const char *
nd_version (void)
{
  return ND_VERSION;
}

void
nd_settings_init (NdSettings *settings)
{
  *settings = (NdSettings) {
    .develop = { .strength = 100, .wb = { 1, 1, 1 }, .repair_highlights = TRUE },
    .repair_hot_pixels = TRUE,
  };
}

gsize
nd_pixel_size (NdDepth depth)
{
  return depth == ND_DEPTH_8 ? 3 : depth == ND_DEPTH_16 ? 3 * sizeof (guint16) : 3 * sizeof (float);
}

static gboolean
require (gboolean condition, const char *message, GError **error)
{
  if (!condition)
    g_set_error_literal (error, ND_ERROR, ND_ERROR_SETTINGS, message);
  return condition;
}

/* A NaN is within no range. */
static gboolean
all_within (const double *values, int count, double low, double high)
{
  for (int i = 0; i < count; i++)
    if (!(values[i] >= low && values[i] <= high))
      return FALSE;
  return TRUE;
}

static gboolean
check_gains (const double gains[3], GError **error)
{
  return require (
      gains[1] > 0 && isfinite (gains[1])
          && all_within (gains, 3, gains[1] / MAX_GAIN_RATIO, gains[1] * MAX_GAIN_RATIO),
      _ ("white balance gains must be above 0 and within 64 times of green's"), error);
}

static gboolean
check_levels (const NdSensor *sensor, GError **error)
{
  const gboolean has_black = (sensor->known & ND_FIELD_BLACK) != 0;
  const gboolean has_white = (sensor->known & ND_FIELD_WHITE) != 0;

  if (!require ((!has_black || all_within (sensor->black, 4, -MAX_LEVEL, MAX_LEVEL))
                    && (!has_white || all_within (&sensor->white, 1, -MAX_LEVEL, MAX_LEVEL)),
                _ ("the black and white levels must be finite numbers"), error))
    return FALSE;

  for (int i = 0; has_black && has_white && i < 4; i++)
    if (sensor->white - sensor->black[i] < 1 / MAX_LEVEL)
      {
        g_set_error (error, ND_ERROR, ND_ERROR_SETTINGS,
                     _ ("the white level (%g) must be above the black level (%g)"), sensor->white,
                     sensor->black[i]);
        return FALSE;
      }
  return TRUE;
}

static gboolean
is_colour_matrix (const double m[9])
{
  const double determinant = m[0] * (m[4] * m[8] - m[5] * m[7]) - m[1] * (m[3] * m[8] - m[5] * m[6])
                             + m[2] * (m[3] * m[7] - m[4] * m[6]);
  return all_within (m, 9, -100, 100) && fabs (determinant) > 1e-6;
}

gboolean
nd_sensor_check (const NdSensor *sensor, GError **error)
{
  const guint unknown = ~sensor->known;

  return require (unknown & ND_FIELD_PATTERN || nd_sensor_cfa_is_sound (sensor),
                  _ ("the pattern must be RGGB, BGGR, GRBG or GBRG"), error)
         && require (unknown & ND_FIELD_ENCODING || (guint) sensor->encoding <= ND_ENCODING_SRGB,
                     _ ("the encoding must be linear or sRGB"), error)
         && check_levels (sensor, error)
         && (unknown & ND_FIELD_WB || check_gains (sensor->wb, error))
         && require (unknown & ND_FIELD_MATRIX || is_colour_matrix (sensor->matrix),
                     _ ("the colour matrix must be invertible, with entries from -100 to 100"),
                     error)
         && require (
             unknown & ND_FIELD_NOISE
                 || (all_within (&sensor->shot, 1, 0, 1) && all_within (&sensor->read, 1, 0, 1)),
             _ ("shot and read noise must be from 0 to 1, with black 0 and white 1"), error)
         && require (unknown & ND_FIELD_BASELINE
                         || all_within (&sensor->baseline, 1, -MAX_STOPS, MAX_STOPS),
                     _ ("the baseline exposure must be from -20 to 20 stops"), error);
}

gboolean
nd_develop_check (const NdDevelop *develop, GError **error)
{
  return require (all_within (&develop->strength, 1, 0, 200),
                  _ ("the strength must be from 0 to 200"), error)
         && require (all_within (&develop->grain, 1, 0, 100), _ ("the grain must be from 0 to 100"),
                     error)
         && require (all_within (&develop->exposure, 1, -MAX_STOPS, MAX_STOPS),
                     _ ("the exposure must be from -20 to 20 stops"), error)
         && require (all_within (&develop->pedestal, 1, 0, 0.5),
                     _ ("the pedestal must be from 0 to 0.5"), error)
         && require ((guint) develop->wb_mode <= ND_WB_CUSTOM
                         && (guint) develop->look <= ND_LOOK_STANDARD
                         && (guint) develop->space <= ND_SPACE_CAMERA_LINEAR
                         && (guint) develop->depth <= ND_DEPTH_FLOAT,
                     _ ("unknown white balance mode, look, colour space or depth"), error)
         && (develop->wb_mode != ND_WB_CUSTOM || check_gains (develop->wb, error));
}

gboolean
nd_settings_check (const NdSettings *settings, GError **error)
{
  return nd_sensor_check (&settings->sensor, error) && nd_develop_check (&settings->develop, error);
}

void
nd_sensor_copy_fields (NdSensor *to, const NdSensor *from, guint fields)
{
  fields &= from->known;
  if (fields & ND_FIELD_PATTERN)
    {
      to->pattern = from->pattern;
      memcpy (to->cell, from->cell, sizeof to->cell);
    }
  if (fields & ND_FIELD_BLACK)
    memcpy (to->black, from->black, sizeof to->black);
  if (fields & ND_FIELD_WHITE)
    to->white = from->white;
  if (fields & ND_FIELD_ENCODING)
    to->encoding = from->encoding;
  if (fields & ND_FIELD_WB)
    memcpy (to->wb, from->wb, sizeof to->wb);
  if (fields & ND_FIELD_MATRIX)
    {
      memcpy (to->matrix, from->matrix, sizeof to->matrix);
      memcpy (to->daylight, from->daylight, sizeof to->daylight);
    }
  if (fields & ND_FIELD_NOISE)
    {
      to->shot = from->shot;
      to->read = from->read;
    }
  if (fields & ND_FIELD_BASELINE)
    to->baseline = from->baseline;
  to->known |= fields;
}
