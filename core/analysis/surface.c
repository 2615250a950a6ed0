/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Smooth surfaces over a picture. */

#include "core/analysis/surface.h"

void
nd_surface_terms (const NdMosaic *mosaic, double x, double y, double terms[ND_TERMS])
{
  const double width = mosaic->width, height = mosaic->height;
  const double u = (2 * x + 1) / width - 1, v = (2 * y + 1) / height - 1;
  const double square =
      (u * u * width * width + v * v * height * height) / (width * width + height * height);

  terms[0] = 1;
  terms[1] = square;
  terms[2] = square * square;
  terms[3] = u;
  terms[4] = v;
  terms[5] = u * v;
  terms[6] = u * u - v * v;
}

void
nd_surface_add (NdSurfaceSums *sums, const double terms[ND_TERMS], double value, double weight)
{
  for (int i = 0; i < ND_TERMS; i++)
    {
      sums->pulls[i] += weight * terms[i] * value;
      for (int j = i; j < ND_TERMS; j++)
        sums->products[i][j] += weight * terms[i] * terms[j];
    }
}

/* Elimination in the upper triangle. The ridge keeps every pivot positive. */
void
nd_surface_solve (const NdSurfaceSums *sums, int count, double ridge, double surface[ND_TERMS])
{
  NdSurfaceSums s = *sums;

  for (int i = 0; i < count; i++)
    {
      s.products[i][i] += ridge;
      for (int j = i + 1; j < count; j++)
        {
          const double factor = s.products[i][j] / s.products[i][i];

          s.pulls[j] -= factor * s.pulls[i];
          for (int k = j; k < count; k++)
            s.products[j][k] -= factor * s.products[i][k];
        }
    }
  for (int i = ND_TERMS - 1; i >= 0; i--)
    {
      for (int j = i + 1; j < count; j++)
        s.pulls[i] -= s.products[i][j] * surface[j];
      surface[i] = i < count ? s.pulls[i] / s.products[i][i] : 0;
    }
}
