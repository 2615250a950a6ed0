/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Second copies of hot loops, for processors with AVX2.
 *
 *   ND_WIDE static void sum_wide (float *row) { sum (row); }
 *   ND_WIDEST (sum) (row);
 *
 * The copy takes in all that it calls from its own file. It has no fused multiply-add, and so gives
 * the same bits. GCC's target_clones would need ifuncs, which Windows lacks.
 */

#pragma once

#include <glib.h>

#ifdef __x86_64__
#define ND_WIDE __attribute__ ((target ("avx2,bmi2"), flatten))
#else
#define ND_WIDE
#endif

#define ND_WIDEST(name) (nd_has_wide () ? name##_wide : name)

/* Defines the copy of an NdParallelFunc. */
#define ND_DEFINE_WIDE_TASK(name)                                                                  \
  ND_WIDE static void name##_wide (int index, int worker, gpointer data)                           \
  {                                                                                                \
    name (index, worker, data);                                                                    \
  }

static inline gboolean
nd_has_wide (void)
{
#ifdef __x86_64__
  return __builtin_cpu_supports ("avx2") && __builtin_cpu_supports ("bmi2");
#else
  return FALSE;
#endif
}
