/* SPDX-License-Identifier: GPL-3.0-or-later */
/* IEEE half precision on the host, for weights. */

#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

#define ND_HALF_MAX 65504.0f

static inline float
nd_half_to_float (uint16_t half)
{
  /* In a float's place, a half's bits are 2^112 too small, subnormal ones included. Those go
   * another way, as the thread may be flushing subnormal floats to zero. */
  const uint32_t magnitude = half & 0x7fffU;
  const uint32_t bits = (magnitude << 13) + (magnitude >= 0x7c00U ? 224U << 23 : 112U << 23);
  float value;

  memcpy (&value, &bits, sizeof value);
  if (magnitude < 0x400U)
    value = (float) magnitude * 0x1p-24f;
  return half & 0x8000U ? -value : value;
}

/* Rounds to nearest even, and saturates. */
static inline uint16_t
nd_float_to_half (float value)
{
  const uint16_t sign = signbit (value) ? 0x8000U : 0;
  const float magnitude = fabsf (value) < ND_HALF_MAX ? fabsf (value) : ND_HALF_MAX;
  uint32_t bits;

  if (magnitude < 0x1p-14f)
    return sign | (uint16_t) lrintf (magnitude * 0x1p24f);
  memcpy (&bits, &magnitude, sizeof bits);
  bits += 0xfffU + ((bits >> 13) & 1U) - (112U << 23);
  return sign | (uint16_t) (bits >> 13);
}
