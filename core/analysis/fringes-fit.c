/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Fits the form of NdFringes to what places in the picture say of one colour. */

#include "core/analysis/fringes-fit.h"

#include "core/sensor/mosaic.h"

#include <math.h>

#define N ND_FRINGE_TERMS
#define ALL ((1U << N) - 1)
/* The chi-square that proves a term. */
#define PROOF 12

/* How large the terms are in real lenses, in pixels. */
static const double usual[N] = { 3, 2, 0.5, 0.5, 0.2, 0.2 };
/* Terms that are kept or dropped together, the least likely first. */
static const guint groups[] = { 3 << 4, 3 << 2, 1 << 1, 1 << 0 };

static void
find_basis (const NdMosaic *mosaic, const double pixel[2], double basis[2][N])
{
  const double radius = sqrt (pow (mosaic->width, 2) + pow (mosaic->height, 2)) / 2;
  const double p[2] = { (pixel[0] - (mosaic->width - 1) / 2.0) / radius,
                        (pixel[1] - (mosaic->height - 1) / 2.0) / radius };
  const double square = p[0] * p[0] + p[1] * p[1];

  for (int axis = 0; axis < 2; axis++)
    {
      basis[axis][0] = p[axis];
      basis[axis][1] = p[axis] * (square - 1);
      for (int i = 0; i < 2; i++)
        {
          basis[axis][2 + i] = i == axis;
          basis[axis][4 + i] = (i == axis) * square + 2 * p[i] * p[axis];
        }
    }
}

void
nd_fringe_shift (const double terms[N], const NdMosaic *mosaic, const double pixel[2],
                 double shift[2])
{
  double basis[2][N];

  find_basis (mosaic, pixel, basis);
  shift[0] = shift[1] = 0;
  for (int i = 0; i < N; i++)
    for (int axis = 0; axis < 2; axis++)
      shift[axis] += terms[i] * basis[axis][i];
}

void
nd_fringe_add (NdFringeSums *sums, const NdMosaic *mosaic, const double pixel[2],
               const NdFringeEvidence *evidence)
{
  const double *w = evidence->weight;
  double b[2][N];

  find_basis (mosaic, pixel, b);
  for (int i = 0; i < N; i++)
    {
      const double x = w[0] * b[0][i] + w[1] * b[1][i], y = w[1] * b[0][i] + w[2] * b[1][i];

      sums->pull[i] += b[0][i] * evidence->pull[0] + b[1][i] * evidence->pull[1];
      for (int j = 0; j < N; j++)
        sums->weight[i][j] += x * b[0][j] + y * b[1][j];
    }
}

/* The covariance of the terms in `kept`, with what is usual as a prior; zeros for the others. */
static void
find_covariance (const NdFringeSums *sums, guint kept, double c[N][N])
{
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      c[i][j] = (kept >> i & kept >> j & 1) * (sums->weight[i][j] + (i == j) / pow (usual[i], 2));

  /* Gauss-Jordan in place. A positive definite matrix needs no pivoting. */
  for (int k = 0; k < N; k++)
    {
      if (!(kept >> k & 1))
        continue;

      const double pivot = c[k][k];
      c[k][k] = 1;
      for (int j = 0; j < N; j++)
        c[k][j] /= pivot;
      for (int i = 0; i < N; i++)
        {
          const double factor = i == k ? 0 : c[i][k];
          c[i][k] -= factor;
          for (int j = 0; j < N; j++)
            c[i][j] -= factor * c[k][j];
        }
    }
}

static void
multiply (double matrix[N][N], const double vector[N], double result[N])
{
  for (int i = 0; i < N; i++)
    {
      result[i] = 0;
      for (int j = 0; j < N; j++)
        result[i] += matrix[i][j] * vector[j];
    }
}

double
nd_fringe_solve (const NdFringeSums *sums, double feigned, double terms[N])
{
  NdFringeSums from_zero = *sums;
  double c[N][N], variance = 0;
  guint kept = ALL;

  multiply (from_zero.weight, terms, from_zero.pull);
  for (int i = 0; i < N; i++)
    from_zero.pull[i] += sums->pull[i];

  for (gsize group = 0;; group++)
    {
      double proof = 0;

      find_covariance (sums, kept, c);
      multiply (c, from_zero.pull, terms);
      variance = kept & 1 ? c[0][0] : variance;
      if (feigned == 0 || group == G_N_ELEMENTS (groups))
        return variance;

      for (int i = 0; i < N; i++)
        if (groups[group] >> i & 1)
          proof += terms[i] * terms[i] / (c[i][i] + pow (i ? feigned : feigned * 0.6, 2));
      /* A lens that has other terms has the first too. */
      if (proof < PROOF && (groups[group] != 1 || kept == 1))
        kept &= ~groups[group];
    }
}

double
nd_fringe_scatter (const NdFringeSums *whole, const NdFringeSums *parts, int count)
{
  double c[N][N], scaled[N], found = 0, expected = 0;

  find_covariance (whole, ALL, c);
  for (int part = 0; part < count; part++)
    {
      multiply (c, parts[part].pull, scaled);
      for (int i = 0; i < N; i++)
        found += scaled[i] * parts[part].pull[i];
    }
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      expected += c[i][j] * whole->weight[i][j];
  return expected > 0 ? found / expected : 1;
}
