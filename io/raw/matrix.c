/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Between a camera's matrix as DNG states it, from XYZ to camera RGB, and NdSensor's. */

#include "io/raw/matrix.h"

#include <math.h>
#include <string.h>

#define MAX_GAIN 32.0

static const double srgb_to_xyz[9] = {
  0.4124564, 0.3575761, 0.1804375, 0.2126729, 0.7151522, 0.0721750, 0.0193339, 0.1191920, 0.9503041,
};

void
nd_matrix_multiply (const double a[9], const double b[9], double out[9])
{
  double product[9] = { 0 };

  for (int i = 0; i < 9; i++)
    for (int k = 0; k < 3; k++)
      product[i] += a[i / 3 * 3 + k] * b[3 * k + i % 3];
  memcpy (out, product, sizeof product);
}

gboolean
nd_matrix_invert (const double m[9], double out[9])
{
  for (int row = 0; row < 3; row++)
    for (int column = 0; column < 3; column++)
      {
        const int r1 = (row + 1) % 3 * 3;
        const int r2 = (row + 2) % 3 * 3;
        const int c1 = (column + 1) % 3;
        const int c2 = (column + 2) % 3;
        out[3 * column + row] = m[r1 + c1] * m[r2 + c2] - m[r1 + c2] * m[r2 + c1];
      }

  const double determinant = m[0] * out[0] + m[1] * out[3] + m[2] * out[6];
  if (!(fabs (determinant) > 1e-6))
    return FALSE;
  for (int i = 0; i < 9; i++)
    out[i] /= determinant;
  return TRUE;
}

gboolean
nd_sensor_set_xyz_matrix (NdSensor *sensor, const double xyz_to_camera[9])
{
  double to_camera[9];
  double to_srgb[9];
  double white[3] = { 0 };

  nd_matrix_multiply (xyz_to_camera, srgb_to_xyz, to_camera);
  for (int i = 0; i < 9; i++)
    white[i / 3] += to_camera[i];
  for (int i = 0; i < 9; i++)
    {
      if (!(white[i / 3] > 1e-3))
        return FALSE;
      to_camera[i] /= white[i / 3];
    }
  if (!nd_matrix_invert (to_camera, to_srgb))
    return FALSE;
  for (int i = 0; i < 9; i++)
    if (fabs (to_srgb[i]) > MAX_GAIN)
      return FALSE;

  memcpy (sensor->matrix, to_srgb, sizeof to_srgb);
  for (int c = 0; c < 3; c++)
    sensor->daylight[c] = white[1] / white[c];
  sensor->known |= ND_FIELD_MATRIX;
  return TRUE;
}

gboolean
nd_sensor_get_xyz_matrix (const NdSensor *sensor, double xyz_to_camera[9])
{
  const double *d65 = sensor->daylight;
  const double *gains = d65[0] > 0 && d65[1] > 0 && d65[2] > 0 ? d65 : sensor->wb;
  double to_xyz[9];

  nd_matrix_multiply (srgb_to_xyz, sensor->matrix, to_xyz);
  for (int i = 0; i < 9; i++)
    to_xyz[i] *= gains[i % 3] / gains[1];
  return nd_matrix_invert (to_xyz, xyz_to_camera);
}

gboolean
nd_sensor_set_gains (NdSensor *sensor, double red, double green, double blue)
{
  const double gains[] = { red / green, 1, blue / green };

  for (int c = 0; c < 3; c++)
    if (!(green > 0 && gains[c] > 1 / MAX_GAIN && gains[c] < MAX_GAIN))
      return FALSE;
  memcpy (sensor->wb, gains, sizeof gains);
  sensor->known |= ND_FIELD_WB;
  return TRUE;
}
