/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The two ends of a graph: from samples to its input, and from its output to finished pixels. */

#include "gpu/nvidia/pixels.cuh"
#include "gpu/nvidia/stages.cuh"
#include "net/transform/classic.h"

#define KERNEL(name)                                                                               \
  extern "C" __global__ void __launch_bounds__ (ND_ENDS_THREADS)                                   \
      name (const __grid_constant__ NdEndsArguments a)

/* This thread's pixel of a rectangle; false beyond its right edge. */
ND_INLINE bool
locate (int left, int top, int width, int &x, int &y)
{
  x = left + blockIdx.x * ND_ENDS_THREADS + threadIdx.x;
  y = top + blockIdx.y;
  return x < left + width;
}

ND_INLINE int
site_of (int x, int y)
{
  return (y & 1) * 2 + (x & 1);
}

ND_INLINE void
pre_demosaic (const NdEndsArguments &a, int x, int y, float rgb[3])
{
  nd_classic_pixel (&a.tile.pack, (const float *) a.balanced + nd_sample_index (a.tile, x, y),
                    a.tile.width + 2 * a.tile.halo, site_of (x, y), rgb);
}

KERNEL (packed_input)
{
  int x, y;
  if (locate (a.tensor.x, a.tensor.y, a.tensor.width, x, y))
    nd_pack_quad (a.tile, a.tile.transform, make_int2 (x, y), nd_tensor_at (a.tensor, x, y),
                  a.tensor.channels / 8, 1);
}

KERNEL (packed_output)
{
  int x, y;
  if (!locate (0, 0, a.tile.width, x, y))
    return;

  const __half *channels = (const __half *) nd_tensor_at (a.tensor, x / 2, y / 2);
  float u[4];
  float own = 0;
  float output[3];
#pragma unroll
  for (int site = 0; site < 4; site++)
    {
      u[site] = nd_load_root (a.tile, (x & ~1) + site % 2, (y & ~1) + site / 2, site);
      own = site == site_of (x, y) ? u[site] : own;
    }
  for (int c = 0; c < 3; c++)
    output[c] = __half2float (channels[4 * c + site_of (x, y)]);
  nd_store_unpacked (a.tile, x, y, u, own, output);
}

KERNEL (classic_balance)
{
  int x, y;
  if (!locate (-a.tile.halo, -a.tile.halo, a.tile.width + 2 * a.tile.halo, x, y))
    return;

  const NdSample s = nd_load_sample (a.tile, x, y, site_of (x, y));
  ((float *) a.balanced)[nd_sample_index (a.tile, x, y)] = s.x * s.flat * s.gain;
}

KERNEL (classic_input)
{
  int x, y;
  if (!locate (a.tensor.x, a.tensor.y, a.tensor.width, x, y))
    return;

  float rgb[3];
  pre_demosaic (a, x, y, rgb);
  *nd_tensor_at (a.tensor, x, y) =
      make_uint4 (nd_two_halves (rgb[0] - ND_CLASSIC_OFFSET, rgb[1] - ND_CLASSIC_OFFSET),
                  nd_two_halves (rgb[2] - ND_CLASSIC_OFFSET, 0.0f), 0, 0);
}

KERNEL (classic_output)
{
  int x, y;
  if (!locate (0, 0, a.tile.width, x, y))
    return;

  const __half *channels = (const __half *) nd_tensor_at (a.tensor, x, y);
  float rgb[3];
  for (int c = 0; c < 3; c++)
    rgb[c] = __half2float (channels[c]) + ND_CLASSIC_OFFSET;
  nd_store_pixel (a.tile, x, y, rgb);
}

KERNEL (classic_plain)
{
  int x, y;
  if (!locate (0, 0, a.tile.width, x, y))
    return;

  float rgb[3];
  pre_demosaic (a, x, y, rgb);
  nd_store_pixel (a.tile, x, y, rgb);
}
