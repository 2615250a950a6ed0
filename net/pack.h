/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From a sensor's sample to the network's input and back, for C and CUDA alike.
 *
 * Tiles are always RGGB: site 0 is red, 1 and 2 are green, 3 is blue. The packed transform gives
 * the network input_scale * u of the four sites and then their sigmas. Output channel
 * colour * 4 + site is a correction to the quad's own u of that colour (the mean for green).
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

/* `x` is normalised, and `flat` is the gain map's value or 1. */
ND_INLINE float
nd_pack_u (const NdPack *p, float x, float flat, int site)
{
  const float v = p->gain[site] * flat * x;
  const float root = sqrtf (nd_max (v + p->lift, 0.0f));
  return p->srgb ? v : root;
}

/* The noise of u, before sigma_scale. */
ND_INLINE float
nd_pack_sigma (const NdPack *p, float x, float flat, int site)
{
  const float gain = p->gain[site] * flat;
  const float light = nd_max (x, 0.0f);
  const float variance = p->shot * (light + p->shot) + p->read;
  const float slope = 4.0f * (gain * light + p->lift + 1e-12f);
  const float sigma = gain * sqrtf (variance / (p->srgb ? 1.0f : slope));
  return !p->srgb && x >= ND_CLIPPED ? 0.0f : sigma;
}

/* The value on the sensor's scale. `base` is the quad's u, and `site` any site of the colour. */
ND_INLINE float
nd_unpack (const NdPack *p, float base, float output, int site)
{
  const float y = base + output * p->output_scale;
  const float linear = (y * fabsf (y) - p->lift) * (1.0f / p->gain[site]);
  return p->srgb ? y : linear;
}
