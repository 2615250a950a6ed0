/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A DNG's colour matrix for the light that a picture was taken in, by chapter 6 of its standard. */

#include "io/dng/light.h"

#include "io/raw/matrix.h"

#include <math.h>
#include <string.h>

/* The light depends on the matrix, and the matrix on the light. They settle in a few rounds. */
#define ROUNDS 12
/* A forward matrix that leaves saturation to tables has a trace under this share of the other's. */
#define PALE 0.85

static const double d50[3] = { 0.96422, 1, 0.82521 };
static const double d65[3] = { 0.95047, 1, 1.08883 };
static const double bradford[9] = {
  0.8951, 0.2664, -0.1614, -0.7502, 1.7135, 0.0367, 0.0389, -0.0685, 1.0296,
};

static void
apply (const double m[9], const double in[3], double out[3])
{
  for (gsize row = 0; row < 3; row++)
    out[row] = m[3 * row] * in[0] + m[3 * row + 1] * in[1] + m[3 * row + 2] * in[2];
}

static gboolean
has_forward (const NdDngLight *light)
{
  return light->forward[4] > 0;
}

/* Linear in the temperature's inverse, and constant beyond the two lights. */
static NdDngLight
blend (const NdDngLight lights[2], double kelvin)
{
  const NdDngLight *a = &lights[0], *b = &lights[1];
  const double span = 1 / b->kelvin - 1 / a->kelvin;
  const double share = span == 0 ? 1 : fmin (fmax ((1 / kelvin - 1 / a->kelvin) / span, 0), 1);
  const double forward = has_forward (a) == has_forward (b) ? share : has_forward (b);
  NdDngLight light = { kelvin };

  for (int i = 0; i < 9; i++)
    {
      light.matrix[i] = a->matrix[i] + share * (b->matrix[i] - a->matrix[i]);
      light.calibration[i] = a->calibration[i] + share * (b->calibration[i] - a->calibration[i]);
      light.forward[i] = a->forward[i] + forward * (b->forward[i] - a->forward[i]);
    }
  return light;
}

/* Of the light that these gains make white, for a camera with that matrix. */
static double
temperature (const double matrix[9], const double gains[3])
{
  NdSensor sensor = { 0 };
  double kelvin = 6500, tint;

  if (nd_sensor_set_xyz_matrix (&sensor, matrix))
    nd_wb_to_temperature (&sensor, gains, &kelvin, &tint);
  return kelvin;
}

void
nd_dng_balance_for_xy (NdSensor *sensor, const NdDngLight lights[2], const double xy[2])
{
  const double white[] = { xy[0], xy[1], 1 - xy[0] - xy[1] };
  double neutral[3];

  apply (lights[0].matrix, white, neutral);

  const double gains[] = { 1 / neutral[0], 1 / neutral[1], 1 / neutral[2] };
  const NdDngLight light = blend (lights, temperature (lights[0].matrix, gains));
  apply (light.matrix, white, neutral);
  nd_sensor_set_gains (sensor, 1 / neutral[0], 1 / neutral[1], 1 / neutral[2]);
}

/* The matrix for balanced samples, from one that takes samples to XYZ. Colours move with the white
 * to D65 as the eye would move them. */
static gboolean
finish (const double to_xyz[9], const double neutral[3], double to_srgb[9])
{
  double to_cones[9], from_cones[9], inverse[9], white[3], cones[3];
  NdSensor sensor = { 0 };

  nd_matrix_multiply (bradford, to_xyz, to_cones);
  apply (to_cones, neutral, white);
  apply (bradford, d65, cones);
  for (int i = 0; i < 9; i++)
    to_cones[i] *= cones[i / 3] / white[i / 3];
  nd_matrix_invert (bradford, from_cones);
  nd_matrix_multiply (from_cones, to_cones, to_cones);
  if (!(white[0] > 0 && white[1] > 0 && white[2] > 0) || !nd_matrix_invert (to_cones, inverse)
      || !nd_sensor_set_xyz_matrix (&sensor, inverse))
    return FALSE;
  memcpy (to_srgb, sensor.matrix, sizeof sensor.matrix);
  return TRUE;
}

static gboolean
by_forward_matrix (const NdDngLight *light, const double neutral[3], double to_srgb[9])
{
  double to_reference[9], to_xyz[9], reference[3], white[3];

  if (!has_forward (light) || !nd_matrix_invert (light->calibration, to_reference))
    return FALSE;
  apply (to_reference, neutral, reference);
  apply (light->forward, (const double[]) { 1, 1, 1 }, white);
  for (int i = 0; i < 9; i++)
    to_xyz[i] = light->forward[i] * d50[i / 3] / white[i / 3] / reference[i % 3];
  nd_matrix_multiply (to_xyz, to_reference, to_xyz);
  return finish (to_xyz, neutral, to_srgb);
}

static double
trace (const double m[9])
{
  return m[0] + m[4] + m[8];
}

/* Temperatures go through the sensor's matrix and daylight gains. With an adapted matrix, they can
 * be exact for one light only, so that is made the picture's own. */
static void
anchor_temperatures (NdSensor *sensor, const double to_xyz[9], const double neutral[3])
{
  double white[3], to_camera[9], seen[3];

  if (!nd_sensor_get_xyz_matrix (sensor, to_camera))
    return;
  apply (to_xyz, neutral, white);
  apply (to_camera, white, seen);
  for (int c = 0; c < 3 && seen[0] > 0 && seen[1] > 0 && seen[2] > 0; c++)
    sensor->daylight[c] *= seen[c] / neutral[c] * neutral[1] / seen[1];
}

void
nd_dng_adapt_matrix (NdSensor *sensor, const NdDngLight lights[2], gboolean tables)
{
  const double *gains = sensor->known & ND_FIELD_WB ? sensor->wb : sensor->daylight;
  const double neutral[] = { 1 / gains[0], 1 / gains[1], 1 / gains[2] };
  NdDngLight light = blend (lights, 5000);
  double to_xyz[9], forward[9];

  for (int round = 0; round < ROUNDS; round++)
    light = blend (lights, temperature (light.matrix, gains));

  if (!nd_matrix_invert (light.matrix, to_xyz))
    return;

  /* With only a daylight matrix, the camera looks as it does in its maker's own format. */
  if (lights[0].kelvin < ND_WARM_KELVIN || lights[0].kelvin != lights[1].kelvin)
    finish (to_xyz, neutral, sensor->matrix);
  if (by_forward_matrix (&light, neutral, forward)
      && !(tables && trace (forward) < PALE * trace (sensor->matrix)))
    memcpy (sensor->matrix, forward, sizeof forward);
  anchor_temperatures (sensor, to_xyz, neutral);
}
