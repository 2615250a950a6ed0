/* SPDX-License-Identifier: GPL-3.0-or-later */
/* White balance as a light's temperature and tint. */

#include "core/analysis/light.h"

#define TINT_SCALE 3000.0

static const double srgb_to_xyz[9] = {
  0.4123908, 0.3575843, 0.1804808, 0.2126390, 0.7151687, 0.0721923, 0.0193308, 0.1191948, 0.9505322,
};

/* In the CIE 1960 diagram. */
typedef struct
{
  double u, v;
} Chromaticity;

/* Krystek's rational fit (1985), good to 1e-4 from 1000 to 15000 K. */
static Chromaticity
black_body (double t)
{
  return (Chromaticity) {
    (0.860117757 + t * (1.54118254e-4 + t * 1.28641212e-7))
        / (1 + t * (8.42420235e-4 + t * 7.08145163e-7)),
    (0.317398726 + t * (4.22806245e-5 + t * 4.20481691e-8))
        / (1 + t * (-2.89741816e-5 + t * 1.61456053e-7)),
  };
}

/* A unit step across the black bodies' curve. */
static Chromaticity
towards_green (double kelvin)
{
  const Chromaticity warmer = black_body (kelvin - 1), cooler = black_body (kelvin + 1);
  const double du = warmer.u - cooler.u, dv = warmer.v - cooler.v, length = hypot (du, dv);

  return (Chromaticity) { -dv / length, du / length };
}

static void
multiply (const double m[9], const double in[3], double out[3])
{
  for (gsize row = 0; row < 3; row++)
    out[row] = m[3 * row] * in[0] + m[3 * row + 1] * in[1] + m[3 * row + 2] * in[2];
}

static void
solve (const double m[9], const double in[3], double out[3])
{
  double adjugate[9];

  for (int row = 0; row < 3; row++)
    for (int column = 0; column < 3; column++)
      {
        const int r1 = (row + 1) % 3 * 3, r2 = (row + 2) % 3 * 3;
        const int c1 = (column + 1) % 3, c2 = (column + 2) % 3;
        adjugate[3 * column + row] = m[r1 + c1] * m[r2 + c2] - m[r1 + c2] * m[r2 + c1];
      }
  multiply (adjugate, in, out);
  for (int c = 0; c < 3; c++)
    out[c] /= m[0] * adjugate[0] + m[1] * adjugate[3] + m[2] * adjugate[6];
}

static const double *
daylight_gains (const NdSensor *sensor)
{
  const double *gains = sensor->daylight;

  return gains[0] > 0 && gains[1] > 0 && gains[2] > 0 ? gains : sensor->wb;
}

void
nd_wb_from_temperature (const NdSensor *sensor, double kelvin, double tint, double wb[3])
{
  kelvin = fmin (fmax (kelvin, ND_MIN_KELVIN), ND_MAX_KELVIN);
  tint = fmin (fmax (tint, -ND_MAX_TINT), ND_MAX_TINT);

  const Chromaticity body = black_body (kelvin), step = towards_green (kelvin);
  const double u = body.u + step.u * tint / TINT_SCALE, v = body.v + step.v * tint / TINT_SCALE;
  const double xyz[3] = { 3 * u, 2 * v, 4 - u - 10 * v };
  double srgb[3], camera[3];

  solve (srgb_to_xyz, xyz, srgb);
  solve (sensor->matrix, srgb, camera);
  for (int c = 0; c < 3; c++)
    camera[c] /= daylight_gains (sensor)[c];
  nd_gains_for (camera, wb);
}

void
nd_wb_to_temperature (const NdSensor *sensor, const double wb[3], double *kelvin, double *tint)
{
  double camera[3], srgb[3], xyz[3];

  for (int c = 0; c < 3; c++)
    camera[c] = daylight_gains (sensor)[c] / wb[c];
  multiply (sensor->matrix, camera, srgb);
  multiply (srgb_to_xyz, srgb, xyz);

  const double sum = fmax (xyz[0] + 15 * xyz[1] + 3 * xyz[2], G_MINFLOAT);
  double warm = ND_MIN_KELVIN, cool = ND_MAX_KELVIN, distance = 0;
  while (cool - warm > 1e-4)
    {
      const double middle = (warm + cool) / 2;
      const Chromaticity body = black_body (middle), step = towards_green (middle);
      const double du = 4 * xyz[0] / sum - body.u, dv = 6 * xyz[1] / sum - body.v;

      distance = du * step.u + dv * step.v;
      if (du * step.v > dv * step.u)
        cool = middle;
      else
        warm = middle;
    }
  *kelvin = warm;
  *tint = fmin (fmax (distance * TINT_SCALE, -ND_MAX_TINT), ND_MAX_TINT);
}
