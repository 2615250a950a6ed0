/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The instructions that CUDA C++ has no name for. Turing gets slower equivalents. */

#pragma once

#include "gpu/nvidia/pixels.cuh"

extern __shared__ __align__ (128) uint4 nd_shared[];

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
