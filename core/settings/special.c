/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The forms and checks that a row of the table cannot state. */

#include "base/error.h"
#include "base/i18n.h"
#include "base/text.h"
#include "core/sensor/cfa.h"
#include "core/settings/table.h"

#include <math.h>

#define MAX_GAIN_RATIO 64.0
#define LEAST_SPAN 1e-30

gboolean
nd_parse_pattern (NdSettings *settings, const char *text)
{
  NdCfa cfa;

  if (!nd_cfa_parse (&cfa, text, NULL) || nd_cfa_get_kind (&cfa) == ND_CFA_OTHER)
    return FALSE;
  nd_sensor_set_cfa (&settings->sensor, &cfa);
  return TRUE;
}

char *
nd_format_pattern (const NdSettings *settings)
{
  const NdCfa cfa = nd_sensor_get_cfa (&settings->sensor);

  return nd_cfa_format (&cfa);
}

gboolean
nd_check_pattern (const NdSettings *settings, GError **error)
{
  return nd_sensor_cfa_is_sound (&settings->sensor)
         || nd_usage_error (error, _ ("the pattern must be RGGB, BGGR, GRBG or GBRG"));
}

/* "5500K", or with a tint "5500K,10". */
gboolean
nd_parse_wb_temperature (NdSettings *settings, const char *text)
{
  char *end;
  const double kelvin = g_ascii_strtod (text, &end);
  double tint = 0;

  end += *end == ' ';
  if (end == text || !isfinite (kelvin) || g_ascii_toupper (*end) != 'K'
      || (end[1] && (end[1] != ',' || nd_parse_numbers (end + 2, &tint, 1) != 1)))
    return FALSE;
  settings->develop.wb_mode = ND_WB_TEMPERATURE;
  memcpy (settings->develop.wb, (double[3]) { kelvin, tint }, sizeof settings->develop.wb);
  return TRUE;
}

char *
nd_format_temperature (const NdSettings *settings)
{
  if (settings->develop.wb_mode != ND_WB_TEMPERATURE)
    return NULL;

  g_autofree char *kelvin = nd_format_numbers (&settings->develop.wb[0], 1);
  g_autofree char *tint = nd_format_numbers (&settings->develop.wb[1], 1);
  return g_strconcat (kelvin, "K,", tint, NULL);
}

static gboolean
check_gains (const double gains[3], GError **error)
{
  gboolean sound = gains[1] > 0 && isfinite (gains[1]);

  for (int c = 0; c < 3; c++)
    sound &= gains[c] >= gains[1] / MAX_GAIN_RATIO && gains[c] <= gains[1] * MAX_GAIN_RATIO;
  return sound
         || nd_usage_error (
             error, _ ("white balance gains must be above 0 and within 64 times of green's"));
}

gboolean
nd_check_as_shot (const NdSettings *settings, GError **error)
{
  return check_gains (settings->sensor.wb, error);
}

gboolean
nd_check_balance (const NdSettings *settings, GError **error)
{
  const double *wb = settings->develop.wb;

  if (settings->develop.wb_mode == ND_WB_TEMPERATURE)
    return (wb[0] >= ND_MIN_KELVIN && wb[0] <= ND_MAX_KELVIN && fabs (wb[1]) <= ND_MAX_TINT)
           || nd_usage_error (
               error, _ ("wb takes 2000K to 15000K, with a tint of -150 to 150 after a comma"));
  if ((guint) settings->develop.wb_mode > ND_WB_TEMPERATURE)
    return nd_usage_error (error, _ ("%s has an unknown value"), "wb");
  return settings->develop.wb_mode != ND_WB_CUSTOM || check_gains (wb, error);
}

gboolean
nd_check_levels (const NdSettings *settings, GError **error)
{
  const NdSensor *sensor = &settings->sensor;

  for (int i = 0; sensor->known & ND_FIELD_BLACK && i < 4; i++)
    if (sensor->white - sensor->black[i] < LEAST_SPAN)
      return nd_usage_error (error, _ ("the white level (%g) must be above the black level (%g)"),
                             sensor->white, sensor->black[i]);
  return TRUE;
}

gboolean
nd_check_matrix (const NdSettings *settings, GError **error)
{
  const double *m = settings->sensor.matrix;
  const double determinant = m[0] * (m[4] * m[8] - m[5] * m[7]) - m[1] * (m[3] * m[8] - m[5] * m[6])
                             + m[2] * (m[3] * m[7] - m[4] * m[6]);

  return fabs (determinant) > 1e-6
         || nd_usage_error (
             error, _ ("the colour matrix must be invertible, with entries from -100 to 100"));
}

/* A measurement is written as the two corners and then both shapes. */
#define SHAPE_NUMBERS 10
G_STATIC_ASSERT (sizeof ((NdFringes) { 0 }).shape == SHAPE_NUMBERS * sizeof (float));

gboolean
nd_parse_fringes (NdSettings *settings, const char *text)
{
  double numbers[2 + SHAPE_NUMBERS] = { 0 };
  float shape[SHAPE_NUMBERS];
  const int count = nd_parse_numbers (text, numbers, G_N_ELEMENTS (numbers));

  if (count != 2 && count != G_N_ELEMENTS (numbers))
    return FALSE;
  for (int i = 0; i < SHAPE_NUMBERS; i++)
    shape[i] = (float) CLAMP (numbers[2 + i], -G_MAXFLOAT, G_MAXFLOAT);
  settings->fringe_mode = ND_FRINGES_GIVEN;
  memcpy (settings->fringes.corner, numbers, sizeof settings->fringes.corner);
  memcpy (settings->fringes.shape, shape, sizeof shape);
  return TRUE;
}

char *
nd_format_fringes (const NdSettings *settings)
{
  double numbers[2 + SHAPE_NUMBERS] = { settings->fringes.corner[0], settings->fringes.corner[1] };
  float shape[SHAPE_NUMBERS];
  gboolean shaped = FALSE;

  memcpy (shape, settings->fringes.shape, sizeof shape);
  for (int i = 0; i < SHAPE_NUMBERS; i++)
    {
      numbers[2 + i] = round (shape[i] * 1e4) / 1e4;
      shaped |= shape[i] != 0;
    }
  return settings->fringe_mode == ND_FRINGES_GIVEN && shaped
             ? nd_format_numbers (numbers, G_N_ELEMENTS (numbers))
             : NULL;
}

gboolean
nd_check_fringes (const NdSettings *settings, GError **error)
{
  gboolean sound = (guint) settings->fringe_mode <= ND_FRINGES_GIVEN;
  float shape[SHAPE_NUMBERS];

  memcpy (shape, settings->fringes.shape, sizeof shape);
  for (int i = 0; settings->fringe_mode == ND_FRINGES_GIVEN && i < SHAPE_NUMBERS; i++)
    sound &= fabsf (shape[i]) <= ND_MAX_FRINGE;
  return sound || nd_usage_error (error, _ ("%s has an unknown value"), "fringes");
}
