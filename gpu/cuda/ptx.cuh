/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The instructions that CUDA C++ has no name for. Turing gets slower equivalents. */

#pragma once

#include "gpu/nvidia/pixels.cuh"

extern __shared__ __align__ (1024) uint4 nd_shared[];

ND_INLINE uint32_t
shared_address (const void *pointer)
{
  return (uint32_t) __cvta_generic_to_shared (pointer);
}

/* An A operand of 16 pixels by 16 channels. A lane points at pixel lane % 16 in plane lane / 16. */
ND_INLINE uint4
load_matrix (const uint4 *chunk)
{
  uint4 a;
  asm volatile ("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                : "=r"(a.x), "=r"(a.y), "=r"(a.z), "=r"(a.w)
                : "r"(shared_address (chunk))
                : "memory");
  return a;
}

/* Adds 16 pixels by 16 inputs by 8 outputs. A lane holds outputs 2 (lane % 4) and the next, for
 * pixel lane / 4 in sum[0..1] and for the pixel eight further in sum[2..3]. */
ND_INLINE void
multiply (float (&sum)[4], const uint4 &a, uint32_t low, uint32_t high)
{
#if __CUDA_ARCH__ >= 800
  asm ("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
       "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
       : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
       : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(low), "r"(high));
#else
  asm ("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
       "{%0, %1, %2, %3}, {%4, %5}, {%8}, {%0, %1, %2, %3};\n"
       "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
       "{%0, %1, %2, %3}, {%6, %7}, {%9}, {%0, %1, %2, %3};"
       : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
       : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(low), "r"(high));
#endif
}

/* Adds 16 outputs by 16 inputs by 8 pixels, in fp16. A lane holds pixels 2 (lane % 4) and the next,
 * for output lane / 4 in sum.x and for the output eight further in sum.y. */
ND_INLINE void
multiply_halves (uint2 &sum, const uint4 &weights, const uint2 &pixels)
{
#if __CUDA_ARCH__ >= 800
  asm ("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 "
       "{%0, %1}, {%2, %3, %4, %5}, {%6, %7}, {%0, %1};"
#else
  asm ("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %3}, {%6}, {%0, %1};\n"
       "mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0, %1}, {%4, %5}, {%7}, {%0, %1};"
#endif
       : "+r"(sum.x), "+r"(sum.y)
       : "r"(weights.x), "r"(weights.y), "r"(weights.z), "r"(weights.w), "r"(pixels.x),
         "r"(pixels.y));
}

/* These three work on two halves in a word. */
ND_INLINE uint32_t
add_pairs (uint32_t a, uint32_t b)
{
  asm ("add.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
  return a;
}

ND_INLINE uint32_t
subtract_pairs (uint32_t a, uint32_t b)
{
  asm ("sub.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
  return a;
}

ND_INLINE uint32_t
relu_pair (uint32_t a)
{
#if __CUDA_ARCH__ >= 800
  asm ("max.f16x2 %0, %0, %1;" : "+r"(a) : "r"(0));
  return a;
#else
  return a & ~((a >> 15 & 0x10001) * 0xffff);
#endif
}

ND_INLINE uint32_t
two_halves_relu (float low, float high)
{
#if __CUDA_ARCH__ >= 800
  uint32_t word;
  asm ("cvt.rn.relu.f16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(high), "f"(low));
  return word;
#else
  return nd_two_halves (fmaxf (low, 0.0f), fmaxf (high, 0.0f));
#endif
}

/* A barrier that threads may reach from different branches. */
ND_INLINE void
meet (int barrier, int threads)
{
  asm volatile ("bar.sync %0, %1;" ::"r"(barrier), "r"(threads) : "memory");
}

/* Without a branch, which would keep the compiler from weaving it between the products. */
ND_INLINE void
load_word_if (bool wanted, uint32_t &word, const uint32_t *source)
{
  asm volatile ("{ .reg .pred p; setp.ne.u32 p, %1, 0; @p ld.global.nc.u32 %0, [%2]; }"
                : "+r"(word)
                : "r"((uint32_t) wanted), "l"(source));
}

ND_INLINE void
store_word_if (bool wanted, uint32_t *target, uint32_t word)
{
  asm volatile (
      "{ .reg .pred p; setp.ne.u32 p, %0, 0; @p st.global.u32 [%1], %2; }" ::"r"((uint32_t) wanted),
      "l"(target), "r"(word));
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

/* From global to shared memory, without waiting. */
ND_INLINE void
copy_chunk (uint4 *target, const uint4 *source)
{
#if __CUDA_ARCH__ >= 800
  asm volatile ("cp.async.cg.shared.global.L2::128B [%0], [%1], 16;" ::"r"(shared_address (target)),
                "l"(source)
                : "memory");
#else
  *target = __ldg (source);
#endif
}

ND_INLINE void
copy_chunk_if (bool wanted, uint4 *target, const uint4 *source)
{
#if __CUDA_ARCH__ >= 800
  asm volatile (
      "{ .reg .pred p; setp.ne.u32 p, %2, 0;\n"
      "@p cp.async.cg.shared.global.L2::128B [%0], [%1], 16; }" ::"r"(shared_address (target)),
      "l"(source), "r"((uint32_t) wanted)
      : "memory");
#else
  if (wanted)
    *target = __ldg (source);
#endif
}

/* Closes a group of copies, which may be empty. */
ND_INLINE void
commit_copies ()
{
#if __CUDA_ARCH__ >= 800
  asm volatile ("cp.async.commit_group;" ::: "memory");
#endif
}

/* Waits for all of this thread's groups but the newest `Pending`. */
template <int Pending>
ND_INLINE void
await_copies ()
{
#if __CUDA_ARCH__ >= 800
  asm volatile ("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
#endif
}
