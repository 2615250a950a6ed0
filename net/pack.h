/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The numbers that a tile's samples share, for C and CUDA alike.
 *
 * A site is a place among 2×2 samples of the grid. Bayer's is always RGGB there: site 0 is red, 1
 * and 2 are green, 3 is blue. Under other filters, the gain of a colour is that of its Bayer site.
 */

#pragma once

#include "net/inline.h"

typedef struct
{
  float black[4];
  float scale[4]; /* 1 / (white - black) */
  float gain[4];  /* the as-shot white balance; 1 for sRGB-encoded mosaics */
  float ceiling;
  float shot, read;
  float lift; /* keeps noise under black above the square root's zero; 0 for sRGB-encoded mosaics */
  float input_scale, output_scale;
  float sigma_scale; /* for the denoising pass; the pass that keeps the noise has 0 instead */
  int32_t srgb;
} NdPack;

/* Rounding in the scale must not hide a sample that lies exactly at white. */
#define ND_CLIPPED 0.999999f

/* Black 0, white 1. Noise under black is signal and stays. */
ND_INLINE float
nd_normalise (const NdPack *p, float sample, int site)
{
  return nd_clamp ((sample - p->black[site]) * p->scale[site], -1.0f, p->ceiling);
}

ND_INLINE float
nd_colour_gain (const NdPack *p, int colour)
{
  return colour == 0 ? p->gain[0] : colour == 1 ? p->gain[1] : p->gain[3];
}

/* All that a transform is told of one sample. */
typedef struct
{
  float x; /* normalised */
  int32_t colour;
  float gain;       /* its colour's */
  float flat;       /* the gain map's */
  float shot, read; /* at its place */
  float excess;     /* a factor on the variance, for its brightness */
  float dy, dx;     /* it records the aligned picture that many pixels away */
} NdSample;

/* A sample of a Bayer mosaic without maps. net/guide.h describes the others. */
ND_INLINE NdSample
nd_plain_sample (const NdPack *p, float x, int site)
{
  const NdSample sample = { x, (site + 1) / 2, p->gain[site], 1, p->shot, p->read, 1, 0, 0 };
  return sample;
}
