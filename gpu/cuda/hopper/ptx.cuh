/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Hopper's own instructions: for warpgroups, and for its copy engine. */

#pragma once

#include "gpu/cuda/sums.cuh"

/* An operand whose rows are consecutive chunks, and whose second eight channels lie `plane` chunks
 * after the first. Adding n to it moves the operand by n chunks. */
ND_INLINE uint64_t
describe (const uint4 *first, int plane)
{
  constexpr uint64_t next_eight_rows = 8;
  return (shared_address (first) >> 4 & 0x3fff) | (uint64_t) plane << 16 | next_eight_rows << 32;
}

#define FOUR(use, sums) use (sums.x), use (sums.y), use (sums.z), use (sums.w)
#define SIXTEEN(use, sums)                                                                         \
  FOUR (use, sums[0]), FOUR (use, sums[1]), FOUR (use, sums[2]), FOUR (use, sums[3])
#define PRODUCT(use, adds)                                                                         \
  asm volatile ("wgmma.mma_async.sync.aligned.m64n64k16.f16.f16.f16 "                              \
                "{%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15}, "         \
                "{%16, %17, %18, %19}, %20, " adds ", 1, 1, 0;"                                    \
                : SIXTEEN (use, sums)                                                              \
                : FOUR ("r", weights), "l"(pixels))

/* Starts on 64 outputs by 16 inputs by 64 pixels. Each warp gets 16 outputs, as from
 * multiply_halves () for eight times the pixels. */
ND_INLINE void
multiply_async (uint4 (&sums)[4], const uint4 &weights, uint64_t pixels, bool adds)
{
  if (adds)
    PRODUCT ("+r", "1");
  else
    PRODUCT ("=r", "0");
}

#define TILE(i) "+f"(sums[i][0]), "+f"(sums[i][1]), "+f"(sums[i][2]), "+f"(sums[i][3])
#define FOUR_TILES(i) TILE (i), TILE (i + 1), TILE (i + 2), TILE (i + 3)
#define TWELVE_TILES FOUR_TILES (0), FOUR_TILES (4), FOUR_TILES (8)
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
                : TWELVE_TILES
                : "l"(pixels), "l"(weights));
}

/* Keeps the compiler from moving work on the sums across the instruction next to this. */
ND_INLINE void
pin (uint4 (&sums)[2][4])
{
  UNROLLED (row, 2)
    asm volatile ("" : SIXTEEN ("+r", sums[row])::"memory");
}

ND_INLINE void
pin (float (&sums)[12][4])
{
  asm volatile ("" : TWELVE_TILES::"memory");
}

ND_INLINE void
begin_products ()
{
  asm volatile ("wgmma.fence.sync.aligned;" ::: "memory");
}

ND_INLINE void
commit_products ()
{
  asm volatile ("wgmma.commit_group.sync.aligned;" ::: "memory");
}

template <typename Sums>
ND_INLINE void
await_products (Sums &sums)
{
  asm volatile ("wgmma.wait_group.sync.aligned 0;" ::: "memory");
  pin (sums);
}

/* These two move the sums of 16 outputs by 16 pixels. A lane points at a pixel's chunk. */
ND_INLINE uint4
load_sums (const uint4 *chunk)
{
  uint4 sums;
  asm volatile ("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                : FOUR ("=r", sums)
                : "r"(shared_address (chunk))
                : "memory");
  return sums;
}

ND_INLINE void
store_sums (uint4 *chunk, const uint4 &sums)
{
  asm volatile ("stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%0], {%1, %2, %3, %4};"
                :
                : "r"(shared_address (chunk)), FOUR ("r", sums)
                : "memory");
}

/* Lets the tensor cores and the copy engine see what this thread wrote to shared memory, after the
 * next barrier. */
ND_INLINE void
fence_shared ()
{
  asm volatile ("fence.proxy.async.shared::cta;" ::: "memory");
}

/* Counts at a barrier without waiting there. */
ND_INLINE void
pass (int barrier, int threads)
{
  asm volatile ("bar.arrive %0, %1;" ::"r"(barrier), "r"(threads) : "memory");
}

/* One thread's loads by the copy engine, a batch at a time. What lies outside a tensor reads as
 * zeros. Places are a channel, a column and a row, counted from the tensor's first. */
struct Fetcher
{
  uint32_t barrier;
  uint32_t phase = 0;

  __device__ __forceinline__ void
  open () const
  {
    asm volatile ("mbarrier.init.shared.b64 [%0], 1;" ::"r"(barrier) : "memory");
    fence_shared ();
  }

  __device__ __forceinline__ void
  expect (int bytes) const
  {
    asm volatile ("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
                  : "memory");
  }

  __device__ __forceinline__ void
  load (uint4 *target, const CUtensorMap &map, int3 at) const
  {
    asm volatile ("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes "
                  "[%0], [%1, {%2, %3, %4}], [%5];"
                  :
                  : "r"(shared_address (target)), "l"(&map), "r"(at.x), "r"(at.y), "r"(at.z),
                    "r"(barrier)
                  : "memory");
  }

  __device__ __forceinline__ void
  await ()
  {
    asm volatile ("{ .reg .pred done;\n"
                  "again: mbarrier.try_wait.parity.shared.b64 done, [%0], %1;\n"
                  "@!done bra again; }"
                  :
                  : "r"(barrier), "r"(phase)
                  : "memory");
    phase ^= 1;
  }
};

/* Into L2. */
ND_INLINE void
prefetch_box (const CUtensorMap &map, int3 at)
{
  asm volatile ("cp.async.bulk.prefetch.tensor.3d.L2.global [%0, {%1, %2, %3}];"
                :
                : "l"(&map), "r"(at.x), "r"(at.y), "r"(at.z));
}

/* What lies past the tensor's end is left out. */
ND_INLINE void
store_box (const CUtensorMap &map, int3 at, const uint4 *source)
{
  asm volatile ("cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%0, {%1, %2, %3}], [%4];\n"
                "cp.async.bulk.commit_group;"
                :
                : "l"(&map), "r"(at.x), "r"(at.y), "r"(at.z), "r"(shared_address (source))
                : "memory");
}

/* Until this thread's stores have read their shared memory. */
ND_INLINE void
await_stores ()
{
  asm volatile ("cp.async.bulk.wait_group.read 0;" ::: "memory");
}
