/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Rounds to 8 bits without bands, for C and CUDA alike. */

#pragma once

#include "net/inline.h"

/* The thresholds step by the inverse plastic number across and by its square down, which spreads
 * them evenly over any few pixels. A pixel's colours share one, so grey stays grey. It keeps clear
 * of 0 and 1, so that a value on a level stays there. */
ND_INLINE uint8_t
nd_dither (float v, int x, int y)
{
  const uint32_t phase = (uint32_t) x * 0xc13fa9a9u + (uint32_t) y * 0x91e10da5u;
  const float threshold = ((float) (int32_t) (phase >> 26) + 0.5f) * (1.0f / 64);

  return (uint8_t) (int32_t) (nd_clamp (v, 0.0f, 1.0f) * 255.0f + threshold);
}
