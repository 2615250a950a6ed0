/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reading a tile's samples and writing its pixels, in a kernel. */

#pragma once

#include "gpu/nvidia/views.h"
#include "net/transform/quads.h"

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

/* A sample as it is stored, so that other work can come between the load and its first use. */
ND_INLINE uint32_t
nd_load_bits (const NdGpuTile &tile, int x, int y)
{
  const size_t i = nd_sample_index (tile, x, y);

  return tile.sample_size == 4 ? __ldg ((const uint32_t *) tile.samples + i)
                               : __ldg ((const uint16_t *) tile.samples + i);
}

/* Without `Guided` the tile must have no guide, and no branch comes between a thread's loads. */
template <bool Guided = true>
ND_INLINE NdSample
nd_make_sample (const NdGpuTile &tile, int x, int y, int site, uint32_t bits)
{
  const float raw = tile.sample_size == 4 ? __uint_as_float (bits) : (float) bits;
  NdSample s = nd_plain_sample (&tile.pack, nd_normalise (&tile.pack, raw, site), site);

  if (Guided && tile.guide.lines)
    {
      nd_guide_place (&tile.guide, &tile.pack, x + tile.halo, y + tile.halo, &s);
      nd_guide_describe (&tile.guide, x + tile.halo, y + tile.halo, &s);
    }
  return s;
}

ND_INLINE NdSample
nd_load_sample (const NdGpuTile &tile, int x, int y, int site)
{
  return nd_make_sample (tile, x, y, site, nd_load_bits (tile, x, y));
}

ND_INLINE float
nd_load_root (const NdGpuTile &tile, int x, int y, int site)
{
  const NdSample s = nd_load_sample (tile, x, y, site);
  return nd_root (&tile.pack, &s);
}

/* Stores a quad's input as `chunks` times eight channels, which lie `step` apart. */
template <bool Guided = true>
ND_INLINE void
nd_pack_quad (const NdGpuTile &tile, NdTransformKind transform, int2 quad, uint4 *target,
              int chunks, int step)
{
  float input[ND_MAX_INPUTS] = {};
  uint32_t bits[4];

#pragma unroll
  for (int site = 0; site < 4; site++)
    bits[site] = nd_load_bits (tile, 2 * quad.x + site % 2, 2 * quad.y + site / 2);
#pragma unroll
  for (int site = 0; site < 4; site++)
    {
      const NdSample s = nd_make_sample<Guided> (tile, 2 * quad.x + site % 2, 2 * quad.y + site / 2,
                                                 site, bits[site]);
      const NdRooted rooted = nd_rooted (&tile.pack, &s);
      nd_quad_encode (transform, &rooted, site, input);
    }
#pragma unroll
  for (int chunk = 0; chunk < ND_MAX_INPUTS / 8; chunk++)
    if (const float *v = input + 8 * chunk; chunk < chunks)
      target[chunk * step] = make_uint4 (nd_two_halves (v[0], v[1]), nd_two_halves (v[2], v[3]),
                                         nd_two_halves (v[4], v[5]), nd_two_halves (v[6], v[7]));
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

/* Undoes the transform for a pixel, given its quad's u, its own, and the network's three outputs.
 */
ND_INLINE void
nd_store_unpacked (const NdGpuTile &tile, int x, int y, const float u[4], float own,
                   const float output[3])
{
  float result[3];

#pragma unroll
  for (int c = 0; c < 3; c++)
    result[c] = nd_unroot (&tile.pack, nd_quad_base (tile.transform, u, own, c), output[c], c);
  if (tile.guide.grey)
    result[0] = result[2] = result[1];
  nd_store_pixel (tile, x, y, result);
}
