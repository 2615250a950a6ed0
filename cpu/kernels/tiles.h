/* SPDX-License-Identifier: GPL-3.0-or-later */
/* AMX's instructions, on eight tiles of 16 rows of 64 bytes. GCC's own intrinsics do not tell the
 * compiler which memory they read. Steps between rows are in floats. */

#pragma once

#include "cpu/kernels/kernels.h"

#define TILE_FLOATS 256

#define TILE_LOAD(tile, from, floats)                                                              \
  __asm__ volatile ("tileloadd (%0,%1,4), %%tmm" #tile                                             \
                    :                                                                              \
                    : "r"(from), "r"((ptrdiff_t) (floats))                                         \
                    : "memory")
/* For what will have left the first cache before it is needed again. */
#define TILE_STREAM(tile, from, floats)                                                            \
  __asm__ volatile ("tileloaddt1 (%0,%1,4), %%tmm" #tile                                           \
                    :                                                                              \
                    : "r"(from), "r"((ptrdiff_t) (floats))                                         \
                    : "memory")
#define TILE_STORE(tile, to, floats)                                                               \
  __asm__ volatile ("tilestored %%tmm" #tile ", (%0,%1,4)"                                         \
                    :                                                                              \
                    : "r"(to), "r"((ptrdiff_t) (floats))                                           \
                    : "memory")
#define TILE_ZERO(tile) __asm__ volatile ("tilezero %%tmm" #tile : :)
#define TILE_MULTIPLY(sums, pixels, weights)                                                       \
  __asm__ volatile ("tdpbf16ps %%tmm" #weights ", %%tmm" #pixels ", %%tmm" #sums : :)

ND_INLINE void
tiles_claim (void)
{
  static const struct
  {
    uint8_t palette, reserved[15];
    uint16_t bytes[16];
    uint8_t rows[16];
  } shapes = { 1, { 0 }, { 64, 64, 64, 64, 64, 64, 64, 64 }, { 16, 16, 16, 16, 16, 16, 16, 16 } };

  __asm__ volatile ("ldtilecfg %0" : : "m"(shapes));
}

/* Spares the system from saving them when the thread sleeps. */
ND_INLINE void
tiles_release (void)
{
  __asm__ volatile ("tilerelease" : :);
}
