/* SPDX-License-Identifier: GPL-3.0-or-later */
/* "packed-sqrt", version 2: version 1's channels, then u times dy, then u times dx.
 *
 * With those the network aligns red and blue with green. Its output is that of version 1.
 */

#pragma once

#include "net/transform/packed.h"

#define ND_SHIFTED_INPUTS 16

static const NdTransformForm nd_shifted_form = {
  .name = "packed-sqrt",
  .version = 2,
  .inputs = ND_SHIFTED_INPUTS,
  .outputs = 12,
  .cell = 2,
  .roots = 1,
  .shifts = 1,
};

ND_INLINE void
nd_shifted_encode (const NdRooted *s, int site, float *input)
{
  nd_packed_encode (s, site, input);
  input[8 + site] = s->u * s->dy;
  input[12 + site] = s->u * s->dx;
}
