/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What this processor can run, and its floating-point mode. */

#include "cpu/kernels/kernels.h"

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

const NdKernels *
nd_kernels_get (int index)
{
  const NdKernels *usable[4] = { &nd_kernels_c };

#if defined(__x86_64__)
  if (__builtin_cpu_supports ("avx2") && __builtin_cpu_supports ("fma"))
    usable[1] = &nd_kernels_avx2;
  if (usable[1] && __builtin_cpu_supports ("avx512f") && __builtin_cpu_supports ("avx512bw")
      && __builtin_cpu_supports ("avx512vl") && __builtin_cpu_supports ("avx512dq"))
    usable[2] = &nd_kernels_avx512;
  if (usable[2] && __builtin_cpu_supports ("amx-tile") && __builtin_cpu_supports ("amx-bf16"))
    usable[3] = &nd_kernels_amx;
#elif defined(__aarch64__)
  usable[1] = &nd_kernels_neon;
#endif
  return index >= 0 && index < 4 ? usable[index] : NULL;
}

uint64_t
nd_float_mode_flush (void)
{
  uint64_t mode = 0;

#if defined(__x86_64__)
  const uint64_t results_and_operands = 0x8040;
  mode = _mm_getcsr ();
  nd_float_mode_restore (mode | results_and_operands);
#elif defined(__aarch64__)
  const uint64_t flush_to_zero = 1 << 24;
  __asm__ volatile ("mrs %0, fpcr" : "=r"(mode));
  nd_float_mode_restore (mode | flush_to_zero);
#endif
  return mode;
}

void
nd_float_mode_restore (uint64_t mode)
{
#if defined(__x86_64__)
  _mm_setcsr ((unsigned) mode);
#elif defined(__aarch64__)
  __asm__ volatile ("msr fpcr, %0" : : "r"(mode));
#endif
}
