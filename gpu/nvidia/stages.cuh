/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The stages' kernels, and the finish after them. They are part of ends.cu. */

#pragma once

#include "gpu/nvidia/pixels.cuh"
#include "net/stages/dither.h"
#include "net/stages/noise.h"
#include "net/stages/purple.h"
#include "net/stages/sharpen.h"

/* Its body works on the pixel at x, y. */
#define STAGE_KERNEL(name)                                                                         \
  ND_INLINE void name##_pixel (const NdStageArguments &a, int x, int y);                           \
  extern "C" __global__ void __launch_bounds__ (ND_ENDS_THREADS)                                   \
      name (const __grid_constant__ NdStageArguments a)                                            \
  {                                                                                                \
    const int column = blockIdx.x * ND_ENDS_THREADS + threadIdx.x;                                 \
    if (column < a.width)                                                                          \
      name##_pixel (a, a.left + column, a.top + (int) blockIdx.y);                                 \
  }                                                                                                \
  ND_INLINE void name##_pixel (const NdStageArguments &a, int x, int y)

/* Between a blur's two axes. */
#define HALF_BLURRED ND_DETAIL_PLANES

ND_INLINE float *
plane_at (const NdGpuPlanes &p, int plane, int x, int y)
{
  return (float *) p.data + (plane * p.plane + (y - p.y) * p.row + (x - p.x));
}

STAGE_KERNEL (detail_split)
{
  const float *rgb = nd_view_at (&a.input, x, y);
  const NdSplit s = nd_detail_split (&a.detail, rgb[0], rgb[1], rgb[2]);

  *plane_at (a.planes, ND_PLANE_LUMA, x, y) = s.luma;
  *plane_at (a.planes, ND_PLANE_TOP, x, y) = s.top;
  *plane_at (a.planes, ND_PLANE_GREEN, x, y) = s.green;
  *plane_at (a.planes, ND_PLANE_PURPLE, x, y) = s.purple;
  *plane_at (a.planes, ND_PLANE_GLOW, x, y) = s.glow;
}

ND_INLINE void
blur_axis (const NdStageArguments &a, int from, int to, int64_t step, int x, int y)
{
  const float falloff = a.blur.falloff > 0 ? a.blur.falloff : nd_lens_falloff (&a.detail, x, y);

  *plane_at (a.planes, to, x, y) =
      nd_blur_at (plane_at (a.planes, from, x, y), a.blur.spacing * step, falloff);
}

STAGE_KERNEL (detail_blur_down) { blur_axis (a, a.blur.from, HALF_BLURRED, a.planes.row, x, y); }

STAGE_KERNEL (detail_blur_across) { blur_axis (a, HALF_BLURRED, a.blur.to, 1, x, y); }

ND_INLINE NdSample
sample_at (const NdStageArguments &a, int x, int y)
{
  const int column = x - a.tile_x, row = y - a.tile_y;

  return nd_load_sample (a.tile, column, row, (row & 1) * 2 + (column & 1));
}

/* The rectangle counts cells. A thread sums one column of a cell, and the first three add those up.
 */
extern "C" __global__ void
__launch_bounds__ (ND_CELLS_THREADS) detail_cells (const __grid_constant__ NdStageArguments a)
{
  __shared__ float columns[3][ND_CELLS_THREADS];
  const NdView &v = a.input;
  const int column = blockIdx.x * ND_CELLS_THREADS + threadIdx.x;
  const int x = a.left * ND_NOISE_CELL + column, top = (a.top + (int) blockIdx.y) * ND_NOISE_CELL;
  const bool wanted = column < a.width * ND_NOISE_CELL;
  float sums[3] = {};

#pragma unroll
  for (int y = top; y < top + ND_NOISE_CELL; y++)
    if (wanted && x >= v.x && x < v.x + v.width && y >= v.y && y < v.y + v.height)
      {
        const NdSample s = sample_at (a, x, y);
        const float taken =
            nd_noise_taken (&a.detail, &s, nd_grain_seen (&v, x, y, &s, nd_view_at (&v, x, y)));

        for (int c = 0; c < 3; c++)
          sums[c] += s.colour == c ? taken : 0.0f;
      }
  for (int c = 0; c < 3; c++)
    columns[c][threadIdx.x] = sums[c];
  __syncthreads ();

  const int c = threadIdx.x % ND_NOISE_CELL;
  if (wanted && c < 3)
    {
      float sum = 0;
      for (int i = 0; i < ND_NOISE_CELL; i++)
        sum += columns[c][threadIdx.x - c + i];
      *plane_at (a.planes, ND_PLANE_CELLS, x, top) = a.detail.share[c] * sum;
    }
}

STAGE_KERNEL (detail_steps)
{
  const NdDetail *d = &a.detail;
  const NdSample s = sample_at (a, x, y);
  const NdPlace place = { plane_at (a.planes, 0, x, y), a.planes.row, a.planes.plane };
  const float *input = nd_view_at (&a.input, x, y);
  float *output = nd_view_at (&a.output, x, y);
  float rgb[3] = { input[0], input[1], input[2] };
  float seen = 0, residual = 0;

  if (d->steps & ND_DETAIL_PURPLE)
    nd_remove_purple (d, place, rgb);
  if (d->steps & ND_DETAIL_SHARPEN)
    nd_sharpen (d, place, &s, rgb);
  if (d->steps & (ND_DETAIL_NOISE | ND_DETAIL_GRAIN))
    seen = nd_grain_seen (&a.input, x, y, &s, input);
  if (d->steps & ND_DETAIL_NOISE)
    {
      float means[3];

      nd_noise_means (place, x, y, means);
      nd_noise_add (d, s.colour, nd_noise_taken (d, &s, seen), means, input, rgb);
    }
  if (d->steps & ND_DETAIL_HIGHLIGHTS)
    nd_repair_lifted (d, &s, rgb);
  if (d->steps & ND_DETAIL_GRAIN)
    residual = nd_grain_residual (d, &s, seen);
  for (int c = 0; c < 3; c++)
    output[c] = rgb[c] + d->grain[c] * residual;
}

/* The pixel at x, y of the picture. */
ND_INLINE void
finish_staged (const NdStageArguments &a, int x, int y, const float camera[3])
{
  const size_t i = ((size_t) (y - a.top) * a.width + (x - a.left)) * 3;
  float rgb[3];

  nd_finish_pixel (&a.finish, a.finish.stages, camera, camera, rgb);
  for (int c = 0; c < 3; c++)
    if (a.channel_size == 4)
      ((float *) a.pixels)[i + c] = rgb[c];
    else if (a.channel_size == 2)
      ((uint16_t *) a.pixels)[i + c] = nd_quantise (rgb[c], 65535.0f);
    else
      ((uint8_t *) a.pixels)[i + c] =
          a.dither ? nd_dither (rgb[c], x, y) : nd_quantise (rgb[c], 255.0f);
}

STAGE_KERNEL (finish_unframed)
{
  const float *input = nd_view_at (&a.input, a.input.x + x - a.left, a.input.y + y - a.top);
  const float rgb[3] = { input[0], input[1], input[2] };

  finish_staged (a, x, y, rgb);
}

STAGE_KERNEL (finish_framed)
{
  float place_x, place_y;
  float rgb[3] = {};

  nd_warp_locate (&a.warp, (const float *) a.moves, x, y, &place_x, &place_y);

  const int left = (int) floorf (place_x), top = (int) floorf (place_y);
#pragma unroll
  for (int j = 0; j < ND_WARP_TAPS; j++)
    {
      float row[3] = {};
#pragma unroll
      for (int k = 0; k < ND_WARP_TAPS; k++)
        {
          const float *tap =
              nd_view_at (&a.input, left - ND_WARP_BEFORE + k, top - ND_WARP_BEFORE + j);
          for (int c = 0; c < 3; c++)
            row[c] += nd_warp_weight (k, place_x - (float) left) * tap[c];
        }
      for (int c = 0; c < 3; c++)
        rgb[c] += nd_warp_weight (j, place_y - (float) top) * row[c];
    }
  for (int c = 0; c < 3; c++)
    rgb[c] = nd_warp_limit (
        rgb[c], nd_view_at (&a.input, left, top)[c], nd_view_at (&a.input, left + 1, top)[c],
        nd_view_at (&a.input, left, top + 1)[c], nd_view_at (&a.input, left + 1, top + 1)[c]);
  finish_staged (a, x, y, rgb);
}
