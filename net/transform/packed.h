/* SPDX-License-Identifier: GPL-3.0-or-later */
/* "packed-sqrt", version 1: a Bayer quad's four u, and then their sigmas.
 *
 * Output channel colour * 4 + site is a correction to the quad's own u of that colour.
 */

#pragma once

#include "net/transform/root.h"

#define ND_PACKED_INPUTS 8

static const NdTransformForm nd_packed_form = {
  .name = "packed-sqrt",
  .version = 1,
  .inputs = ND_PACKED_INPUTS,
  .outputs = 12,
  .cell = 2,
  .roots = 1,
};

ND_INLINE void
nd_packed_encode (const NdRooted *s, int site, float *input)
{
  input[site] = s->u;
  input[4 + site] = s->sigma;
}

ND_INLINE float
nd_packed_base (const float u[4], int colour)
{
  return colour == 0 ? u[0] : colour == 1 ? (u[1] + u[2]) / 2.0f : u[3];
}
