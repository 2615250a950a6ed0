/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The edge-directed pre-demosaic of the classic networks, for C and CUDA alike.
 *
 * It works on a plane of nd_normalise () times gain map times NdPack.gain. The network gets its
 * result minus ND_CLASSIC_OFFSET, and the offset is added to the network's output. The pass that
 * keeps the noise is the pre-demosaic alone.
 */

#pragma once

#include "net/pack.h"
#include "net/transform/form.h"

#define ND_CLASSIC_OFFSET 0.5f
#define ND_CLASSIC_REACH 3 /* pixels that nd_classic_pixel () reads on each side */

static const NdTransformForm nd_classic_form = {
  .name = "classic",
  .version = 1,
  .inputs = 3,
  .outputs = 3,
  .cell = 1,
  .reach = ND_CLASSIC_REACH,
};

/* Green at the red or blue site `p`. */
ND_INLINE float
nd_classic_green (const float *p, int64_t stride)
{
  const float curve_x = 2.0f * p[0] - p[-2] - p[2];
  const float curve_y = 2.0f * p[0] - p[-2 * stride] - p[2 * stride];
  const float along_x = (4.0f * (p[-1] + p[1]) + curve_x) / 8.0f;
  const float along_y = (4.0f * (p[-stride] + p[stride]) + curve_y) / 8.0f;
  const float cost_x = fabsf (p[1] - p[-1]) / 2.0f + fabsf (curve_x) / 4.0f;
  const float cost_y = fabsf (p[stride] - p[-stride]) / 2.0f + fabsf (curve_y) / 4.0f;
  const float t = cost_y / (cost_x + cost_y + 1e-9f);
  return t * along_x + (1.0f - t) * along_y;
}

/* The mean of colour minus green at p[-step] and p[step]. */
ND_INLINE float
nd_classic_chroma (const float *p, int64_t step, int64_t stride)
{
  return (p[-step] - nd_classic_green (p - step, stride) + p[step]
          - nd_classic_green (p + step, stride))
         / 2.0f;
}

/* Full colour at `p`, with the white balance divided out again. */
ND_INLINE void
nd_classic_pixel (const NdPack *pack, const float *p, int64_t stride, int site, float rgb[3])
{
  float green = p[0];
  float red;
  float blue;

  if (site == 1 || site == 2)
    {
      red = green + nd_classic_chroma (p, site == 1 ? 1 : stride, stride);
      blue = green + nd_classic_chroma (p, site == 1 ? stride : 1, stride);
    }
  else
    {
      green = nd_classic_green (p, stride);
      const float other =
          green
          + (nd_classic_chroma (p, stride + 1, stride) + nd_classic_chroma (p, stride - 1, stride))
                / 2.0f;
      red = site == 0 ? p[0] : other;
      blue = site == 0 ? other : p[0];
    }
  rgb[0] = red / pack->gain[0];
  rgb[1] = green / pack->gain[1];
  rgb[2] = blue / pack->gain[3];
}
