/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The kernels before and after the network, which the compiler vectorises for each table.
 *
 * The arithmetic always runs over a whole RUN, padded with zeros. So no pixel meets a scalar tail,
 * whose multiply-adds might be fused differently.
 */

#pragma once

#include "cpu/kernels/kernels.h"
#include "net/transform/classic.h"
#include "net/transform/quads.h"

#define RUN ND_RUN
#define PIXEL_KERNELS .pack = pack, .unpack = unpack, .classic = classic, .finish = finish

ND_INLINE int
least (int a, int b)
{
  return a < b ? a : b;
}

/* `count` samples from so far right of and below the cursor, then padding. */
static void
read_samples (const NdCursor *from, int right, int down, int count, bool describe,
              NdSampleRun *restrict run)
{
  NdCursor at = *from;
  const NdPack p = *at.pack;
  float values[2 * RUN];

  at.column += right;
  at.row += down;

  const ptrdiff_t offset = at.row * at.stride + at.column;
  if (at.floats)
    memcpy (values, (const float *) at.samples + offset, count * sizeof (float));
  else
    for (int i = 0; i < count; i++)
      values[i] = ((const uint16_t *) at.samples)[offset + i];
  for (int i = count; i < 2 * RUN; i++)
    values[i] = 0.0f;

  const int site = at.row % 2 * 2 + at.column % 2;
  for (int i = 0; i < 2 * RUN; i += 2)
    {
      const NdSample even = nd_plain_sample (&p, nd_normalise (&p, values[i], site), site);
      const NdSample odd =
          nd_plain_sample (&p, nd_normalise (&p, values[i + 1], site ^ 1), site ^ 1);

      nd_run_set (run, i, &even);
      nd_run_set (run, i + 1, &odd);
    }
  if (at.guide->lines)
    nd_run_guide (&at, count, describe, run);
}

/* `sigma` may be NULL. */
ND_INLINE void
take_roots (const NdPack *shared, int srgb, const NdSampleRun *run, float *restrict u,
            float *restrict sigma)
{
  NdPack p = *shared;

  p.srgb = srgb;
  for (int i = 0; i < 2 * RUN; i++)
    {
      const NdSample s = nd_run_get (run, i);
      u[i] = nd_root (&p, &s);
      if (sigma)
        sigma[i] = nd_root_sigma (&p, &s);
    }
}

/* The upper or lower row of `count` quads. */
ND_INLINE void
read_roots (const NdCursor *at, int first, int row, int count, NdSampleRun *run, float *u,
            float *sigma)
{
  read_samples (at, 2 * first, row, 2 * count, sigma != NULL, run);
  if (at->pack->srgb)
    take_roots (at->pack, 1, run, u, sigma);
  else
    take_roots (at->pack, 0, run, u, sigma);
}

static void
pack (const NdCursor *at, float sigma_scale, int count, int channels, float *out)
{
  const NdTransformKind transform = at->transform;
  const float input_scale = at->pack->input_scale;
  NdSampleRun run;
  float u[2 * RUN];
  float sigma[2 * RUN];

  for (int first = 0; first < count; first += RUN, out += (ptrdiff_t) RUN * channels)
    {
      const int n = least (count - first, RUN);

      memset (out, 0, sizeof (float) * n * channels);
      for (int row = 0; row < 2; row++)
        {
          read_roots (at, first, row, n, &run, u, sigma);
          for (ptrdiff_t quad = 0; quad < n; quad++)
            for (int side = 0; side < 2; side++)
              {
                const ptrdiff_t i = 2 * quad + side;
                const NdRooted s = { u[i] * input_scale, sigma[i] * sigma_scale, run.dy[i],
                                     run.dx[i], run.colour[i] };
                nd_quad_encode (transform, &s, 2 * row + side, out + quad * channels);
              }
        }
    }
}

/* Turns the network's outputs for one colour of a row into values. */
ND_INLINE void
unroot_colour (const NdPack *p, NdTransformKind transform, float u[2][2 * RUN], int row, int colour,
               float values[2 * RUN])
{
  for (int i = 0; i < 2 * RUN; i += 2)
    for (int side = 0; side < 2; side++)
      {
        const float quad[4] = { u[0][i], u[0][i + 1], u[1][i], u[1][i + 1] };
        const float base = nd_quad_base (transform, quad, u[row][i + side], colour);

        /* A model with wild weights may overflow, and its pixels must still be numbers. */
        values[i + side] = nd_clamp (nd_unroot (p, base, values[i + side], colour), -1e12f, 1e12f);
      }
}

static void
unpack (const NdCursor *at, const float *in, int count, float *upper, float *lower)
{
  const NdPack p = *at->pack;
  const bool masked = at->transform == ND_TRANSFORM_MASKED;
  const bool grey = at->guide->grey;
  NdSampleRun run;
  float u[2][2 * RUN];
  float values[3][2 * RUN] = { 0 };

  for (int first = 0; first < count; first += RUN, in += (ptrdiff_t) RUN * ND_PANEL)
    {
      const int n = least (count - first, RUN);

      for (int row = 0; row < 2; row++)
        read_roots (at, first, row, n, &run, u[row], NULL);
      for (int row = 0; row < 2; row++)
        {
          float *rgb = (row ? lower : upper) + 6L * first;

          for (ptrdiff_t i = 0; i < n; i++)
            for (ptrdiff_t colour = 0; colour < 3; colour++)
              memcpy (&values[colour][2 * i], in + i * ND_PANEL + colour * 4 + 2L * row,
                      sizeof (float[2]));
#pragma GCC unroll 3
          for (int colour = 0; colour < 3; colour++)
            if (masked)
              unroot_colour (&p, ND_TRANSFORM_MASKED, u, row, colour, values[colour]);
            else
              unroot_colour (&p, ND_TRANSFORM_PACKED, u, row, colour, values[colour]);
          for (int i = 0; i < 2 * n; i++, rgb += 3)
            for (int colour = 0; colour < 3; colour++)
              rgb[colour] = values[grey ? 1 : colour][i];
        }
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
  NdSampleRun run;

  for (int first = 0; first < count; first += RUN)
    {
      const int n = least (count - first, RUN);

      for (int y = 0; y <= 2 * REACH; y++)
        {
          read_samples (at, first - REACH, y - REACH, n + 2 * REACH, false, &run);
          for (int x = 0; x < n + 2 * REACH; x++)
            plane[y][x] = run.x[x] * run.flat[x] * run.gain[x];
        }
      for (int x = 0; x < n; x++, rgb += 3)
        {
          nd_classic_pixel (p, (float *) plane + REACH * (2 * RUN + 1) + x, 2L * RUN,
                            at->row % 2 * 2 + (at->column + x) % 2, rgb);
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

/* The stages before the mix and after the matrix get loops of their own, which leaves four variants
 * of nd_finish_pixel () rather than 128. */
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
      if (f.stages & ND_FINISH_TONE)
        for (ptrdiff_t i = 0; i < RUN; i++)
          nd_finish_tone (&f, rgb + 3 * i);
      if (f.stages & ND_FINISH_ROLL_OFF)
        for (ptrdiff_t i = 0; i < RUN; i++)
          nd_finish_roll_off (rgb + 3 * i);
      if (f.stages & ND_FINISH_LOOK)
        for (int i = 0; i < 3 * RUN; i++)
          rgb[i] = nd_finish_look (rgb[i]);
      if (f.stages & ND_FINISH_CURVE)
        for (int i = 0; i < 3 * RUN; i++)
          rgb[i] = nd_finish_curve (&f, rgb[i]);
      finish_write (rgb, 3 * n, size, (char *) pixels + 3 * first * size);
    }
}
