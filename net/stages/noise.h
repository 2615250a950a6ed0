/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The noise that a strength under 100 leaves in one pixel, for C and CUDA alike.
 *
 * A network that is told of no noise has learnt to give the clean picture plus the samples' noise:
 * each colour's local mean stays in that colour, and all that is finer goes to the three alike, by
 * the root of their brightness. Made from what denoising took, that needs no second pass.
 *
 * The local means are those of cells of the mosaic, blurred with a box. Together they are as wide
 * as the Gaussian in training. A cell's three means lie at its first pixel in ND_PLANE_CELLS.
 */

#pragma once

#include "net/stages/grain.h"

#define ND_NOISE_SIGMAS 4.0f /* a cut at fewer would darken shadows of a few photons */

ND_INLINE float
nd_noise_root (const NdDetail *d, float gain, float light)
{
  return sqrtf (gain * nd_max (light, 0.0f) + d->lift);
}

/* What denoising took from a sample, on a scale where that is about even. */
ND_INLINE float
nd_noise_taken (const NdDetail *d, const NdSample *s, float seen)
{
  return nd_residual (d, s, seen, ND_NOISE_SIGMAS) / nd_noise_root (d, s->gain, seen);
}

/* The box's share of the cell before the pixel's own, of its own and of the next, along an axis. */
ND_INLINE void
nd_noise_weights (int phase, float weights[3])
{
  const float each = 1.0f / (2 * ND_NOISE_BOX + 1);

  weights[0] = each * nd_max ((float) (ND_NOISE_BOX - phase), 0.0f);
  weights[2] = each * nd_max ((float) (ND_NOISE_BOX + phase + 1 - ND_NOISE_CELL), 0.0f);
  weights[1] = 1.0f - weights[0] - weights[2];
}

/* Of the pixel at x, y of the mosaic. */
ND_INLINE void
nd_noise_means (NdPlace p, int x, int y, float means[3])
{
  const int left = -ND_NOISE_CELL - x % ND_NOISE_CELL, top = -ND_NOISE_CELL - y % ND_NOISE_CELL;
  float columns[3], rows[3];

  nd_noise_weights (x % ND_NOISE_CELL, columns);
  nd_noise_weights (y % ND_NOISE_CELL, rows);
  for (int c = 0; c < 3; c++)
    {
      means[c] = 0.0f;
      for (int j = 0; j < 3; j++)
        for (int i = 0; i < 3; i++)
          means[c] += rows[j] * columns[i]
                      * nd_plane_at (p, ND_PLANE_CELLS, left + i * ND_NOISE_CELL + c,
                                     top + j * ND_NOISE_CELL);
    }
}

/* `result` is the network's pixel, and `means` are the local means of nd_noise_taken () there. */
ND_INLINE void
nd_noise_add (const NdDetail *d, int colour, float taken, const float means[3],
              const float result[3], float rgb[3])
{
  const float red = means[0], green = means[1], blue = means[2];
  const float fine = taken - (colour == 0 ? red : colour == 1 ? green : blue);

  for (int c = 0; c < 3; c++)
    rgb[c] += d->spread / d->gain[c] * nd_noise_root (d, d->gain[c], result[c]) * (means[c] + fine);
}
