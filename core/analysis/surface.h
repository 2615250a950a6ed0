/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Smooth surfaces over a picture, fitted by weighted least squares. */

#pragma once

#include "core/sensor/mosaic.h"

/* A surface's terms, in this order: a constant, two that go by the distance from the centre, and
 * four that do not. */
#define ND_RADIAL_TERMS 3
#define ND_TERMS 7

typedef struct
{
  double products[ND_TERMS][ND_TERMS], pulls[ND_TERMS];
} NdSurfaceSums;

/* The terms' values at a pixel. None is beyond ±1. */
void nd_surface_terms (const NdMosaic *mosaic, double x, double y, double terms[ND_TERMS]);
void nd_surface_add (NdSurfaceSums *sums, const double terms[ND_TERMS], double value,
                     double weight);
/* Fits the first `count` terms, each held towards 0 with the weight `ridge`, which is above 0. */
void nd_surface_solve (const NdSurfaceSums *sums, int count, double ridge,
                       double surface[ND_TERMS]);

static inline double
nd_surface_at (const double surface[ND_TERMS], const double terms[ND_TERMS])
{
  double sum = 0;

  for (int i = 0; i < ND_TERMS; i++)
    sum += surface[i] * terms[i];
  return sum;
}
