/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Hopper's warpgroup instructions. */

#pragma once

#include "gpu/cuda/ptx.cuh"

/* An operand whose rows are consecutive chunks, and whose second eight channels lie `plane` chunks
 * after the first. Adding n to it moves the operand by n chunks. */
ND_INLINE uint64_t
describe (const uint4 *first, int plane)
{
  constexpr uint64_t next_eight_rows = 8;
  return (shared_address (first) >> 4 & 0x3fff) | (uint64_t) plane << 16 | next_eight_rows << 32;
}

#define TILE(i) "+f"(sums[i][0]), "+f"(sums[i][1]), "+f"(sums[i][2]), "+f"(sums[i][3])
#define FOUR_TILES(i) TILE (i), TILE (i + 1), TILE (i + 2), TILE (i + 3)
#define TWELVE_TILES(i) FOUR_TILES (i), FOUR_TILES (i + 4), FOUR_TILES (i + 8)
#define TEN(t)                                                                                     \
  "%" #t "0, %" #t "1, %" #t "2, %" #t "3, %" #t "4, %" #t "5, %" #t "6, %" #t "7, "               \
  "%" #t "8, %" #t "9, "
#define FORTY TEN () TEN (1) TEN (2) TEN (3)

/* Starts adding 64 pixels by 16 inputs by 96 outputs. Each warp gets 16 pixels, as from multiply
 * (). */
ND_INLINE void
multiply_async (float (&sums)[12][4], uint64_t pixels, uint64_t weights)
{
  asm volatile ("wgmma.mma_async.sync.aligned.m64n96k16.f32.f16.f16 {" FORTY
                "%40, %41, %42, %43, %44, %45, %46, %47}, %48, %49, 1, 1, 1, 0, 0;"
                : TWELVE_TILES (0)
                : "l"(pixels), "l"(weights));
}

/* The same for 192 outputs. */
ND_INLINE void
multiply_async (float (&sums)[24][4], uint64_t pixels, uint64_t weights)
{
  asm volatile ("wgmma.mma_async.sync.aligned.m64n192k16.f32.f16.f16 {" FORTY TEN (4) TEN (5)
                    TEN (6) TEN (7)
                        TEN (8) "%90, %91, %92, %93, %94, %95}, %96, %97, 1, 1, 1, 0, 0;"
                : TWELVE_TILES (0), TWELVE_TILES (12)
                : "l"(pixels), "l"(weights));
}

/* Keeps the compiler from moving work on the sums across the instruction next to this. */
template <int Tiles>
ND_INLINE void
pin (float (&sums)[Tiles][4])
{
#pragma unroll
  for (int i = 0; i < Tiles; i++)
    asm volatile ("" : TILE (i)::"memory");
}

template <int Tiles>
ND_INLINE void
begin_products (float (&sums)[Tiles][4])
{
  pin (sums);
  asm volatile ("wgmma.fence.sync.aligned;" ::: "memory");
}

ND_INLINE void
commit_products ()
{
  asm volatile ("wgmma.commit_group.sync.aligned;" ::: "memory");
}

template <int Tiles>
ND_INLINE void
await_products (float (&sums)[Tiles][4])
{
  asm volatile ("wgmma.wait_group.sync.aligned 0;" ::: "memory");
  pin (sums);
}

/* Lets the tensor cores see what this thread wrote to shared memory, after the next barrier. */
ND_INLINE void
fence_shared ()
{
  asm volatile ("fence.proxy.async.shared::cta;" ::: "memory");
}

/* A barrier that threads may reach from different branches. */
ND_INLINE void
meet (int barrier, int threads)
{
  asm volatile ("bar.sync %0, %1;" ::"r"(barrier), "r"(threads) : "memory");
}

/* A branch around the store would make the compiler copy all the sums on both sides of it. */
ND_INLINE void
store_chunk_if (bool wanted, void *target, const uint32_t (&words)[4])
{
  asm volatile (
      "{ .reg .pred p; setp.ne.u32 p, %0, 0; @p st.global.v4.u32 [%1], {%2, %3, %4, %5}; }" ::"r"(
          (uint32_t) wanted),
      "l"(target), "r"(words[0]), "r"(words[1]), "r"(words[2]), "r"(words[3]));
}
