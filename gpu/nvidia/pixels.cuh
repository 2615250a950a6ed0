/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reading a tile's samples and writing its pixels, in a kernel. */

#pragma once

#include "gpu/nvidia/views.h"

#include <cuda_fp16.h>

ND_INLINE uint32_t
nd_two_halves (float low, float high)
{
  const __half2 both = __floats2half2_rn (low, high);
  uint32_t word;
  memcpy (&word, &both, sizeof word);
  return word;
}

ND_INLINE float2
nd_two_floats (uint32_t word)
{
  __half2 both;
  memcpy (&both, &word, sizeof word);
  return __half22float2 (both);
}

/* The pixel's first eight channels. */
ND_INLINE uint4 *
nd_tensor_at (const NdGpuTensor &t, int x, int y)
{
  return (uint4 *) t.data + (size_t) ((y - t.y) * t.width + (x - t.x)) * (t.channels / 8);
}

ND_INLINE size_t
nd_sample_index (const NdGpuTile &tile, int x, int y)
{
  return (size_t) (y + tile.halo) * (tile.width + 2 * tile.halo) + (x + tile.halo);
}

struct NdSample
{
  float x; /* normalised */
  float flat;
};

ND_INLINE NdSample
nd_load_sample (const NdGpuTile &tile, int x, int y, int site)
{
  const size_t i = nd_sample_index (tile, x, y);
  const float raw = tile.sample_size == 4 ? __ldg ((const float *) tile.samples + i)
                                          : (float) __ldg ((const uint16_t *) tile.samples + i);
  return { nd_normalise (&tile.pack, raw, site),
           tile.flat ? __ldg ((const float *) tile.flat + i) : 1.0f };
}

/* The packed transform's eight channels. */
ND_INLINE uint4
nd_pack_quad (const NdGpuTile &tile, int quad_x, int quad_y)
{
  float u[4];
  float sigma[4];

#pragma unroll
  for (int site = 0; site < 4; site++)
    {
      const NdSample s = nd_load_sample (tile, 2 * quad_x + site % 2, 2 * quad_y + site / 2, site);
      u[site] = tile.pack.input_scale * nd_pack_u (&tile.pack, s.x, s.flat, site);
      sigma[site] = tile.pack.sigma_scale * nd_pack_sigma (&tile.pack, s.x, s.flat, site);
    }
  return make_uint4 (nd_two_halves (u[0], u[1]), nd_two_halves (u[2], u[3]),
                     nd_two_halves (sigma[0], sigma[1]), nd_two_halves (sigma[2], sigma[3]));
}

/* Finishes and stores a pixel. `result` is this pass's, on the sensor's scale. */
ND_INLINE void
nd_store_pixel (const NdGpuTile &tile, int x, int y, const float result[3])
{
  const size_t i = ((size_t) y * tile.width + x) * 3;
  float kept[3] = {};
  float rgb[3];

  if (tile.finish.stages & ND_FINISH_MIX)
    for (int c = 0; c < 3; c++)
      kept[c] = __ldg ((const float *) tile.kept + i + c);
  nd_finish_pixel (&tile.finish, tile.finish.stages, result, kept, rgb);

  if (tile.channel_size == 2)
    {
      /* Two stores instead of three: rows are even, so an odd pixel's green is word-aligned. */
      const uint32_t r = nd_quantise (rgb[0], 65535.0f);
      const uint32_t g = nd_quantise (rgb[1], 65535.0f);
      const uint32_t b = nd_quantise (rgb[2], 65535.0f);
      uint16_t *out = (uint16_t *) tile.pixels + i;
      const bool odd = x & 1;
      *(uint32_t *) (out + odd) = odd ? g | b << 16 : r | g << 16;
      out[odd ? 0 : 2] = odd ? r : b;
    }
  else
    for (int c = 0; c < 3; c++)
      if (tile.channel_size == 4)
        ((float *) tile.pixels)[i + c] = rgb[c];
      else
        ((uint8_t *) tile.pixels)[i + c] = nd_quantise (rgb[c], 255.0f);
}

/* Undoes the packed transform for a pixel, given its quad's u and the network's three outputs. */
ND_INLINE void
nd_store_unpacked (const NdGpuTile &tile, int x, int y, const float u[4], const float output[3])
{
  const float result[3] = { nd_unpack (&tile.pack, u[0], output[0], 0),
                            nd_unpack (&tile.pack, (u[1] + u[2]) / 2, output[1], 1),
                            nd_unpack (&tile.pack, u[3], output[2], 3) };
  nd_store_pixel (tile, x, y, result);
}
