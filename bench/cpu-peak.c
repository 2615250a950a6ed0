/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Multiply-adds in registers alone, for bench/cpu.py to measure the cores' peak with. */

#include <stdint.h>

#define CHAINS 12

/* Each returns how many multiply-adds it did. */
#define PEAK(name, lanes, ...)                                                                     \
  __attribute__ ((visibility ("default"))) __VA_ARGS__ int64_t name (int64_t rounds, float seed);  \
  int64_t name (int64_t rounds, float seed)                                                        \
  {                                                                                                \
    typedef float Vector __attribute__ ((vector_size (4 * lanes)));                                \
    Vector sums[CHAINS];                                                                           \
    for (int i = 0; i < CHAINS; i++)                                                               \
      sums[i] = (Vector) { 0 } + seed * (float) i;                                                 \
    for (int64_t round = 0; round < rounds; round++)                                               \
      _Pragma ("GCC unroll 12") for (int i = 0; i < CHAINS; i++) sums[i] = sums[i] * seed + seed;  \
    for (int i = 1; i < CHAINS; i++)                                                               \
      sums[0] += sums[i];                                                                          \
    volatile Vector used = sums[0];                                                                \
    (void) used;                                                                                   \
    return rounds * CHAINS * lanes;                                                                \
  }

#if defined(__x86_64__)
PEAK (peak_avx2, 8, __attribute__ ((target ("avx2,fma"))))
PEAK (peak_avx512, 16, __attribute__ ((target ("avx512f"))))
#else
PEAK (peak_neon, 4, )
#endif
