/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The transforms that work on 2×2 samples, behind the two calls that engines make. */

#pragma once

#include "net/transform/masked.h"
#include "net/transform/shifted.h"

#define ND_MAX_INPUTS ND_MASKED_INPUTS

/* Writes the channels of one site of a quad. */
ND_INLINE void
nd_quad_encode (NdTransformKind kind, const NdRooted *s, int site, float *input)
{
  if (kind == ND_TRANSFORM_MASKED)
    nd_masked_encode (s, site, input);
  else if (kind == ND_TRANSFORM_SHIFTED)
    nd_shifted_encode (s, site, input);
  else
    nd_packed_encode (s, site, input);
}

/* What the output for a colour corrects, at a site whose u is `own`. */
ND_INLINE float
nd_quad_base (NdTransformKind kind, const float u[4], float own, int colour)
{
  return kind == ND_TRANSFORM_MASKED ? own : nd_packed_base (u, colour);
}
