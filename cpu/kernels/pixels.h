/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The kernels before and after the network, which the compiler vectorises for each table.
 *
 * The arithmetic always runs over a whole RUN, padded with zeros. So no pixel meets a scalar tail,
 * whose multiply-adds might be fused differently.
 */

#pragma once

#include "cpu/kernels/kernels.h"
#include "net/classic.h"

#define RUN 64
#define PIXEL_KERNELS .pack = pack, .unpack = unpack, .classic = classic, .finish = finish

ND_INLINE int
least (int a, int b)
{
  return a < b ? a : b;
}

/* `count` samples in a row and their gains, then padding up to 2 * RUN. */
static void
read_samples (const NdCursor *at, ptrdiff_t offset, int count, float *restrict samples,
              float *restrict flat)
{
  offset += at->offset;
  if (at->floats)
    memcpy (samples, (const float *) at->samples + offset, count * sizeof (float));
  else
    for (int i = 0; i < count; i++)
      samples[i] = ((const uint16_t *) at->samples)[offset + i];
  for (int i = count; i < 2 * RUN; i++)
    samples[i] = 0.0f;
  for (int i = 0; i < 2 * RUN; i++)
    flat[i] = 1.0f;
  if (at->flat)
    memcpy (flat, at->flat + offset, count * sizeof (float));
}

ND_INLINE void
encode_site (const NdPack *shared, int srgb, int site, const float *samples, const float *flat,
             float *restrict u, float *restrict sigma)
{
  NdPack p = *shared;

  p.srgb = srgb;
  for (int i = 0; i < RUN; i++)
    {
      const int place = 2 * i + site % 2;
      const float x = nd_normalise (&p, samples[place], site);
      u[i] = nd_pack_u (&p, x, flat[place], site);
      if (sigma)
        sigma[i] = nd_pack_sigma (&p, x, flat[place], site);
    }
}

/* `sigma` may be NULL. */
ND_INLINE void
encode_quads (const NdCursor *at, int first, int count, float u[4][RUN], float sigma[4][RUN])
{
  float samples[2 * RUN + 1];
  float flat[2 * RUN + 1];

  for (int site = 0; site < 4; site++)
    {
      if (site % 2 == 0)
        read_samples (at, site / 2 * at->stride + 2 * (ptrdiff_t) first, 2 * count, samples, flat);
      if (at->pack->srgb)
        encode_site (at->pack, 1, site, samples, flat, u[site], sigma ? sigma[site] : NULL);
      else
        encode_site (at->pack, 0, site, samples, flat, u[site], sigma ? sigma[site] : NULL);
    }
}

static void
pack (const NdCursor *at, float sigma_scale, int count, int channels, float *out)
{
  const float input_scale = at->pack->input_scale;
  float u[4][RUN];
  float sigma[4][RUN];

  for (int first = 0; first < count; first += RUN)
    {
      const int n = least (count - first, RUN);

      encode_quads (at, first, n, u, sigma);
      memset (out, 0, sizeof (float) * n * channels);
      for (int i = 0; i < n; i++, out += channels)
        for (int site = 0; site < 4; site++)
          {
            out[site] = u[site][i] * input_scale;
            out[4 + site] = sigma[site][i] * sigma_scale;
          }
    }
}

static void
unpack (const NdCursor *at, const float *in, int count, int row, float *rgb)
{
  const NdPack p = *at->pack;
  float u[4][RUN];
  float values[6][RUN] = { 0 }; /* the left pixel's colours, then the right one's */

  for (int first = 0; first < count; first += RUN)
    {
      const int n = least (count - first, RUN);

      encode_quads (at, first, n, u, NULL);
      for (int i = 0; i < RUN; i++)
        u[1][i] = (u[1][i] + u[2][i]) / 2.0f;
      for (int i = 0; i < n; i++, in += ND_PANEL)
        for (int k = 0; k < 6; k++)
          values[k][i] = in[k % 3 * 4 + 2 * row + k / 3];
      for (int k = 0; k < 6; k++)
        {
          const int site = k % 3 == 2 ? 3 : k % 3;
          /* A model with wild weights may overflow, and its pixels must still be numbers. */
          for (int i = 0; i < RUN; i++)
            values[k][i] = nd_clamp (nd_unpack (&p, u[site][i], values[k][i], site), -1e12f, 1e12f);
        }
      for (int i = 0; i < n; i++, rgb += 6)
        for (int k = 0; k < 6; k++)
          rgb[k] = values[k][i];
    }
}

/* Scalar, as it is under a hundredth of a classic network's time. */
static void
classic (const NdCursor *at, float offset, int count, float *rgb)
{
  enum
  {
    REACH = ND_CLASSIC_REACH
  };
  const NdPack *p = at->pack;
  float plane[2 * REACH + 1][2 * RUN];
  float flat[2 * RUN];

  for (int first = 0; first < count; first += RUN)
    {
      const int n = least (count - first, RUN);

      for (int y = 0; y <= 2 * REACH; y++)
        {
          read_samples (at, (y - REACH) * at->stride + first - REACH, n + 2 * REACH, plane[y],
                        flat);
          for (int x = 0; x < n + 2 * REACH; x++)
            {
              const int site = at->site ^ ((y + REACH) % 2 * 2 + (x + REACH) % 2);
              plane[y][x] = nd_normalise (p, plane[y][x], site) * flat[x] * p->gain[site];
            }
        }
      for (int x = 0; x < n; x++, rgb += 3)
        {
          nd_classic_pixel (p, (float *) plane + REACH * (2 * RUN + 1) + x, 2L * RUN,
                            at->site ^ (x % 2), rgb);
          for (int c = 0; c < 3; c++)
            rgb[c] += offset;
        }
    }
}

static void
finish_read (const float *rgb, int count, bool decode, float planes[restrict 3 * RUN])
{
  if (count < RUN)
    memset (planes, 0, sizeof (float[3 * RUN]));
  for (ptrdiff_t i = 0; i < count; i++)
    for (ptrdiff_t c = 0; c < 3; c++)
      planes[c * RUN + i] = rgb[3 * i + c];
  if (decode)
    for (int i = 0; i < 3 * RUN; i++)
      planes[i] = nd_srgb_decode (planes[i]);
}

ND_INLINE void
finish_colour (const NdFinish *f, uint32_t stages, const float *result, const float *kept,
               float *restrict rgb)
{
  for (ptrdiff_t i = 0; i < RUN; i++)
    {
      const float a[3] = { result[i], result[RUN + i], result[2L * RUN + i] };
      const float b[3] = { kept[i], kept[RUN + i], kept[2L * RUN + i] };
      nd_finish_pixel (f, stages, a, b, rgb + 3 * i);
    }
}

static void
finish_write (const float *restrict rgb, int values, int size, void *restrict pixels)
{
  if (size == 1)
    for (int i = 0; i < values; i++)
      ((uint8_t *) pixels)[i] = (uint8_t) nd_quantise (rgb[i], 255.0f);
  else if (size == 2)
    for (int i = 0; i < values; i++)
      ((uint16_t *) pixels)[i] = (uint16_t) nd_quantise (rgb[i], 65535.0f);
  else
    memcpy (pixels, rgb, values * sizeof (float));
}

/* The stages that treat each value alone get loops of their own, which leaves four variants of
 * nd_finish_pixel () rather than 32. */
static void
finish (const NdFinish *settings, const float *result, const float *kept, int count, int size,
        void *pixels)
{
  const NdFinish f = *settings;
  const bool mix = f.stages & ND_FINISH_MIX;
  float a[3 * RUN];
  float b[3 * RUN];
  float rgb[3 * RUN];

  for (ptrdiff_t first = 0; first < count; first += RUN)
    {
      const int n = least (count - (int) first, RUN);

      finish_read (result + 3 * first, n, f.stages & ND_FINISH_DECODE, a);
      if (mix)
        finish_read (kept + 3 * first, n, f.stages & ND_FINISH_DECODE, b);
      if (f.stages & ND_FINISH_HIGHLIGHTS && mix)
        finish_colour (&f, ND_FINISH_HIGHLIGHTS | ND_FINISH_MIX, a, b, rgb);
      else if (f.stages & ND_FINISH_HIGHLIGHTS)
        finish_colour (&f, ND_FINISH_HIGHLIGHTS, a, a, rgb);
      else if (mix)
        finish_colour (&f, ND_FINISH_MIX, a, b, rgb);
      else
        finish_colour (&f, 0, a, a, rgb);
      if (f.stages & ND_FINISH_LOOK)
        for (int i = 0; i < 3 * RUN; i++)
          rgb[i] = nd_finish_look (rgb[i]);
      if (f.stages & ND_FINISH_CURVE)
        for (int i = 0; i < 3 * RUN; i++)
          rgb[i] = nd_finish_curve (&f, rgb[i]);
      finish_write (rgb, 3 * n, size, (char *) pixels + 3 * first * size);
    }
}
