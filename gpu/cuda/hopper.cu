/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The residual blocks again, for Hopper's warpgroup instructions. */

#include "gpu/cuda/hopper/narrow.cuh"
#include "gpu/cuda/hopper/teams.cuh"

#define TEAMS_KERNEL(name, ...)                                                                    \
  extern "C" __global__ void __launch_bounds__ (ND_STREAM_THREADS, 1)                              \
      name (const __grid_constant__ NdHopperArguments a)                                           \
  {                                                                                                \
    HopperTeams<__VA_ARGS__>::run (a);                                                             \
  }

ND_KERNEL (hopper_block32, ND_STREAM_THREADS, 2, NarrowBlock)
TEAMS_KERNEL (hopper_block64, 64, true)
TEAMS_KERNEL (hopper_conv128_relu, 128, false)
TEAMS_KERNEL (hopper_conv128_residual, 128, true)
