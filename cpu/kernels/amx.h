/* SPDX-License-Identifier: GPL-3.0-or-later */
/* bf16.h's kernels with AMX.
 *
 * A block is a strip of pixels in each of two spans, by a group of outputs. Its four tiles of sums
 * hold the even and the odd channels apart, so that two of them join into a float without a
 * shuffle. While the tiles work on one block, the vector units finish the one before.
 */

#pragma once

#include "cpu/kernels/bf16.h"
#include "cpu/kernels/pixels.h"
#include "cpu/kernels/product.h"
#include "cpu/kernels/tiles.h"

#define UPPER 0xffff0000U
#define NEAR_WEIGHTS 6144 /* floats that stay in the first cache beside the pixels */

typedef uint32_t Bits __attribute__ ((vector_size (LANES * 4)));

typedef struct
{
  Vector even, odd;
} Group;

ND_INLINE Group
group_load (const float *from)
{
  const Bits bits = (Bits) load (from);
  return (Group) { (Vector) (bits << 16), (Vector) (bits & UPPER) };
}

/* It cuts off what does not fit. */
ND_INLINE Vector
group_join (Vector even, Vector odd)
{
  return (Vector) ((Bits) even >> 16 | ((Bits) odd & UPPER));
}

ND_INLINE Vector
rounded (Vector v)
{
  return (Vector) (((Bits) v + 0x8000) & UPPER);
}

ND_INLINE Group
group_of_floats (const float *from)
{
  Group group;

  for (ptrdiff_t i = 0; i < LANES; i++)
    {
      group.even[i] = from[2 * i];
      group.odd[i] = from[2 * i + 1];
    }
  return group;
}

/* What becomes of a group's sums. The flags are constants in the common cases. */
typedef struct
{
  bool activate, add, split;
  Group bias, slopes;
  ptrdiff_t out_step, residual_step;
  ptrdiff_t rest; /* leads to the second half of a split pixel */
} Ending;

/* Where a block's two strips go. */
typedef struct
{
  float *out[2];
  const float *residual[2];
} Block;

typedef Vector Sums[ND_BF16_STRIP][2][2]; /* [pixel][strip][odd] */

ND_INLINE void
finish_pixel (const Ending *e, const Block *block, Sums sums, ptrdiff_t x)
{
  UNROLL
  for (int s = 0; s < 2; s++)
    {
      float *out = block->out[s] + x * e->out_step;
      Vector even = sums[x][s][0] + e->bias.even;
      Vector odd = sums[x][s][1] + e->bias.odd;

      if (e->activate)
        {
          even = prelu (even, e->slopes.even);
          odd = prelu (odd, e->slopes.odd);
        }
      if (e->add)
        {
          const float *residual = block->residual[s] + x * e->residual_step;
          const Group most = group_load (residual);
          const Group rest = group_load (residual + e->rest);

          even += most.even + rest.even;
          odd += most.odd + rest.odd;
        }
      store (out, group_join (rounded (even), rounded (odd)));
      if (e->split)
        store (out + e->rest, group_join (even - rounded (even), odd - rounded (odd)));
    }
}

ND_INLINE void
fetch_pixel (const Ending *e, const Block *block, ptrdiff_t x)
{
  UNROLL
  for (int s = 0; s < 2; s++)
    {
      __builtin_prefetch (block->out[s] + x * e->out_step, 1);
      if (e->split)
        __builtin_prefetch (block->out[s] + x * e->out_step + e->rest, 1);
      if (e->add)
        {
          __builtin_prefetch (block->residual[s] + x * e->residual_step);
          __builtin_prefetch (block->residual[s] + x * e->residual_step + e->rest);
        }
    }
}

ND_INLINE void
multiply_tiles (const float *a, const float *b, ptrdiff_t in_step, const float *weights,
                bool stream)
{
  TILE_LOAD (4, a, in_step);
  if (stream)
    TILE_STREAM (6, weights, LANES);
  else
    TILE_LOAD (6, weights, LANES);
  TILE_MULTIPLY (0, 4, 6);
  if (stream)
    TILE_STREAM (7, weights + TILE_FLOATS, LANES);
  else
    TILE_LOAD (7, weights + TILE_FLOATS, LANES);
  TILE_MULTIPLY (1, 4, 7);
  TILE_LOAD (5, b, in_step);
  TILE_MULTIPLY (2, 5, 6);
  TILE_MULTIPLY (3, 5, 7);
}

ND_INLINE void
convolve_group (const NdFilter *filter, const NdSpan *spans, int count, int first, int kernel,
                bool activate, bool add, bool split)
{
  const ptrdiff_t in_step = spans->in_step, inputs = filter->inputs, depth = filter->depth / 2;
  const int width = spans->count;
  const Ending e = { activate,
                     add,
                     split,
                     group_of_floats (filter->bias + first),
                     group_of_floats ((activate ? filter->slopes : filter->bias) + first),
                     spans->out_step,
                     split ? spans->out_step : 2 * spans->out_step,
                     filter->outputs / 2 };
  const bool stream = depth * kernel * kernel * ND_BF16_GROUP > NEAR_WEIGHTS;
  Sums sums;
  Block last = { 0 };
  int waiting = 0; /* of its pixels */

  for (int x = 0; x < width; x += ND_BF16_STRIP)
    for (int s = 0; s < count; s += 2)
      {
        const NdSpan *a = &spans[s], *b = &spans[least (s + 1, count - 1)];
        const float *weights = filter->weights + first * depth * kernel * kernel;
        const ptrdiff_t out = x * e.out_step + first / 2, added = x * e.residual_step + first / 2;
        const Block block = { { a->out + out, b->out + out },
                              { add ? a->residual + added : NULL,
                                add ? b->residual + added : NULL } };
        ptrdiff_t done = 0;

        TILE_ZERO (0);
        TILE_ZERO (1);
        TILE_ZERO (2);
        TILE_ZERO (3);
        for (int row = 0; row < kernel; row++)
          for (ptrdiff_t k = 0; k < depth; k += LANES)
            {
              const ptrdiff_t place = x * in_step + (k < inputs ? k : k - inputs);
              const float *from_a = a->in[row] + place, *from_b = b->in[row] + place;
              /* The next strip. The two pairs of a band each fetch half of its six rows. */
              const float *ahead = (s ? from_b : from_a) + (ND_BF16_STRIP + 2) * in_step;

#pragma GCC unroll 3
              for (int column = 0; column < kernel; column++, weights += 2 * TILE_FLOATS)
                {
                  multiply_tiles (from_a + column * inputs, from_b + column * inputs, in_step,
                                  weights, stream);
                  UNROLL
                  for (int i = column ? 1 : 0; i < 6 && kernel == 3; i++, ahead += in_step)
                    __builtin_prefetch (ahead);
                  if (done < waiting)
                    {
                      finish_pixel (&e, &last, sums, done);
                      finish_pixel (&e, &last, sums, done + 1);
                      fetch_pixel (&e, &block, done);
                      fetch_pixel (&e, &block, done + 1);
                      done += 2;
                    }
                }
            }
        for (; done < waiting; done++)
          {
            finish_pixel (&e, &last, sums, done);
            fetch_pixel (&e, &block, done);
          }
        TILE_STORE (0, &sums[0][0][0], 4 * LANES);
        TILE_STORE (1, &sums[0][0][1], 4 * LANES);
        TILE_STORE (2, &sums[0][1][0], 4 * LANES);
        TILE_STORE (3, &sums[0][1][1], 4 * LANES);
        last = block;
        /* The last strip may be short, and has none to hide behind. */
        waiting = x + ND_BF16_STRIP < width ? ND_BF16_STRIP : 0;
        for (int i = 0; i < width - x && !waiting; i++)
          finish_pixel (&e, &last, sums, i);
      }
}

static void
convolve (const NdFilter *filter, bool split, const NdSpan *spans, int count)
{
  const bool activate = filter->slopes, add = spans->residual;
  const int kernel = filter->kernel;

  tiles_claim ();
  for (int first = 0; first < filter->outputs; first += ND_BF16_GROUP)
    if (kernel == 3 && activate && !add && !split)
      convolve_group (filter, spans, count, first, 3, true, false, false);
    else if (kernel == 3 && !activate && add && split)
      convolve_group (filter, spans, count, first, 3, false, true, true);
    else if (kernel == 3)
      convolve_group (filter, spans, count, first, 3, activate, add, split);
    else
      convolve_group (filter, spans, count, first, kernel, activate, add, split);
  tiles_release ();
}

typedef uint16_t Halves __attribute__ ((vector_size (LANES * 2)));

ND_INLINE void
store_halves (float *to, Vector v)
{
  const Halves halves = __builtin_convertvector ((Bits) v >> 16, Halves);
  memcpy (to, &halves, sizeof halves);
}

ND_INLINE Vector
load_halves (const float *from)
{
  Halves halves;

  memcpy (&halves, from, sizeof halves);
  return (Vector) (__builtin_convertvector (halves, Bits) << 16);
}

static void
narrow (const float *in, int channels, int count, NdBf16Pixel pixel, float *out)
{
  for (int x = 0; x < count; x++, in += channels, out += nd_bf16_floats (pixel))
    for (int c = 0; c < pixel.channels; c += LANES)
      {
        const Vector v = c < channels ? load (in + c) : (Vector) { 0 };

        store_halves (out + c / 2, rounded (v));
        if (pixel.split)
          store_halves (out + (pixel.channels + c) / 2, v - rounded (v));
      }
}

static void
widen (const float *in, NdBf16Pixel pixel, int count, int channels, float *out)
{
  for (int x = 0; x < count; x++, in += nd_bf16_floats (pixel), out += channels)
    for (int c = 0; c < channels; c += LANES)
      {
        const Vector v = load_halves (in + c / 2);
        store (out + c, pixel.split ? v + load_halves (in + (pixel.channels + c) / 2) : v);
      }
}

static const NdBf16Kernels amx_kernels = { convolve, narrow, widen };
