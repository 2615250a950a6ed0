/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The arithmetic that C and CUDA share is written with these. */

#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define ND_INLINE static __device__ __forceinline__
#else
#define ND_INLINE static inline __attribute__ ((always_inline))
#endif

/* Unlike fminf and fmaxf, these become one vector instruction on every processor. A NaN in `a`
 * gives `b`. */
ND_INLINE float
nd_min (float a, float b)
{
  return a < b ? a : b;
}

ND_INLINE float
nd_max (float a, float b)
{
  return a > b ? a : b;
}

ND_INLINE float
nd_clamp (float v, float low, float high)
{
  return nd_min (nd_max (v, low), high);
}

/* x ^ y for x > 0 and a result within float's normal range, to about one part in a million. */
ND_INLINE float
nd_pow (float x, float y)
{
#ifdef __CUDACC__
  return __powf (x, y);
#else
  /* libm's powf would keep the loops around it from being vectorised. */
  int32_t bits;
  memcpy (&bits, &x, sizeof bits);
  const int32_t exponent = (bits - 0x3f3504f3) >> 23;
  bits -= exponent * (1 << 23);
  float m; /* within a factor of sqrt (2) of 1 */
  memcpy (&m, &bits, sizeof m);

  const float s = (m - 1.0f) / (m + 1.0f);
  const float s2 = s * s;
  const float log2_m = s * (2.8853901f + s2 * (0.9617967f + s2 * (0.5770780f + s2 * 0.4121986f)));
  const float power = y * ((float) exponent + log2_m);

  const int32_t whole = (int32_t) (power + 127.5f);
  const float f = (power - (float) (whole - 127)) * 0.69314718f;
  const float tail = 1.0f / 6 + f * (1.0f / 24 + f * (1.0f / 120 + f * (1.0f / 720)));
  bits = whole * (1 << 23);
  float scale;
  memcpy (&scale, &bits, sizeof scale);
  return scale * (1.0f + f * (1.0f + f * (0.5f + f * tail)));
#endif
}
