/* SPDX-License-Identifier: GPL-3.0-or-later */
/* "masked-sqrt": 2×2 samples under any colour filter.
 *
 * Each u goes to the channel of its colour and site, and leaves the other colours 0. The sigmas, u
 * times dy and u times dx follow. Output channel colour * 4 + site corrects that site's own u.
 */

#pragma once

#include "net/transform/root.h"

#define ND_MASKED_INPUTS 24

static const NdTransformForm nd_masked_form = {
  .name = "masked-sqrt",
  .version = 1,
  .inputs = ND_MASKED_INPUTS,
  .outputs = 12,
  .cell = 2,
  .roots = 1,
  .shifts = 1,
  .masks = 1,
};

ND_INLINE void
nd_masked_encode (const NdRooted *s, int site, float *input)
{
  input[site] = s->colour == 0 ? s->u : 0.0f;
  input[4 + site] = s->colour == 1 ? s->u : 0.0f;
  input[8 + site] = s->colour == 2 ? s->u : 0.0f;
  input[12 + site] = s->sigma;
  input[16 + site] = s->u * s->dy;
  input[20 + site] = s->u * s->dx;
}
