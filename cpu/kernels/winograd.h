/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Winograd's convolutions F(4×4, 3×3) and F(2×2, 5×5), at the points 0, ±1, ±2 and infinity.
 *
 * A batch of 6×6 blocks is transformed, multiplied with the weights at each of the 36 points, and
 * transformed back. That takes 36 multiplications where the direct way takes 144 or 100.
 */

#pragma once

#include "cpu/kernels/pixels.h"
#include "cpu/kernels/prefetch.h"

#define SIDE ND_WINOGRAD_SIDE

typedef struct
{
  int x, blocks;
  float *spectra;                   /* [point][panel of inputs][block][ND_PANEL] */
  float *products;                  /* [block][point][GROUP] */
  ptrdiff_t panel_step, point_step; /* in `spectra` */
} Batch;

#define PRODUCT_STEP ((ptrdiff_t) ND_WINOGRAD_POINTS * GROUP)

ND_INLINE void
forward (const Vector d[SIDE], Vector out[SIDE])
{
  const Vector even_1 = d[4] - 4.0f * d[2];
  const Vector odd_1 = d[3] - 4.0f * d[1];
  const Vector even_2 = d[4] - d[2];
  const Vector odd_2 = d[3] - d[1];

  out[0] = 4.0f * (d[0] - d[2]) + even_2;
  out[1] = even_1 + odd_1;
  out[2] = even_1 - odd_1;
  out[3] = even_2 + 2.0f * odd_2;
  out[4] = even_2 - 2.0f * odd_2;
  out[5] = (d[5] - d[3]) - 4.0f * odd_2;
}

ND_INLINE void
backward (const Vector m[SIDE], int size, Vector out[4])
{
  const Vector even_1 = m[1] + m[2];
  const Vector odd_1 = m[1] - m[2];
  const Vector even_2 = m[3] + m[4];
  const Vector odd_2 = m[3] - m[4];

  out[0] = m[0] + even_1 + even_2;
  out[1] = odd_1 + 2.0f * odd_2;
  out[2] = even_1 + 4.0f * even_2;
  out[3] = odd_1 + 8.0f * odd_2;
  out[size - 1] += m[5];
}

/* Columns past `last` repeat it: they only reach outputs that nobody reads. */
ND_INLINE void
transform_block (const float *const in[SIDE], ptrdiff_t place, ptrdiff_t step, int last, float *out,
                 ptrdiff_t point_step)
{
  Vector half[SIDE][SIDE];

  UNROLL
  for (int x = 0; x < SIDE; x++)
    {
      Vector column[SIDE];

      UNROLL
      for (int y = 0; y < SIDE; y++)
        column[y] = load (in[y] + place);
      forward (column, half[x]);
      place += x < last ? step : 0;
    }
  UNROLL
  for (int y = 0; y < SIDE; y++)
    {
      const Vector row[SIDE] = { half[0][y], half[1][y], half[2][y],
                                 half[3][y], half[4][y], half[5][y] };
      Vector points[SIDE];

      forward (row, points);
      UNROLL
      for (int x = 0; x < SIDE; x++, out += point_step)
        {
          if (HUNGRY)
            __builtin_prefetch (out + ND_PANEL, 1); /* the next block's */
          store (out, points[x]);
        }
    }
}

static __attribute__ ((noinline)) void
transform_inputs (const NdFilter *filter, const NdBlockRow *row, const Batch *batch)
{
  const float *const in[SIDE] = { row->in[0], row->in[1], row->in[2],
                                  row->in[3], row->in[4], row->in[5] };
  const ptrdiff_t inputs = filter->inputs;
  const ptrdiff_t point_step = batch->point_step;

  for (int b = 0; b < batch->blocks; b++)
    {
      const int x = batch->x + b * (SIDE + 1 - filter->kernel);
      const int last = row->count + filter->kernel - 2 - x;

      for (ptrdiff_t c = 0; c < inputs; c += LANES)
        {
          float *out =
              batch->spectra + c / ND_PANEL * batch->panel_step + b * ND_PANEL + c % ND_PANEL;
          if (last >= SIDE - 1)
            transform_block (in, x * inputs + c, inputs, SIDE - 1, out, point_step);
          else
            transform_block (in, x * inputs + c, inputs, last, out, point_step);
        }
    }
}

/* Each call fetches a part of the next point's weights, from `ahead` on. The next call's
 * spectra lie `onward` from this one's. */
ND_INLINE void
multiply_blocks (const float *spectra, ptrdiff_t spectra_step, ptrdiff_t onward,
                 const float *weights, const float *ahead, ptrdiff_t inputs, float *out, int rows,
                 int columns)
{
  const ptrdiff_t panel_step = inputs * ND_WINOGRAD_POINTS * ND_PANEL;
  Vector sums[ROWS][COLUMNS];

  product_clear (sums);
  for (ptrdiff_t done = 0; done < inputs; done += ND_PANEL, spectra += spectra_step)
    {
#pragma GCC unroll 1
      for (int k = 0; k < ND_PANEL; k += 4, weights += 4 * ND_PANEL, ahead += ND_PANEL)
        {
          if (HUNGRY)
            {
              __builtin_prefetch (spectra + onward + (ptrdiff_t) k * ROWS);
              __builtin_prefetch (spectra + onward + (ptrdiff_t) k * ROWS + ND_PANEL);
            }
          __builtin_prefetch (ahead);
          if (columns * LANES > ND_PANEL)
            __builtin_prefetch (ahead + panel_step);
          product_add (sums, rows, columns, spectra + k, ND_PANEL, weights, panel_step, 4);
        }
    }
  UNROLL
  for (int i = 0; i < rows * columns; i++)
    store (out + i / columns * PRODUCT_STEP + (ptrdiff_t) (i % columns) * LANES,
           sums[i / columns][i % columns]);
}

ND_INLINE void
multiply_points (const NdFilter *filter, const Batch *batch, Prefetch *prefetch, int first,
                 int columns)
{
  const ptrdiff_t inputs = filter->inputs;
  const float *weights = filter->weights + first * inputs * ND_WINOGRAD_POINTS;
  const int blocks = batch->blocks;

  for (ptrdiff_t point = 0; point < ND_WINOGRAD_POINTS; point++, weights += inputs * ND_PANEL)
    {
      const float *spectra = batch->spectra + point * batch->point_step;
      float *out = batch->products + point * (ptrdiff_t) GROUP;
      const float *ahead = weights + inputs * ND_PANEL;
      int b = 0;

      for (; b + ROWS <= blocks; b += ROWS, ahead += inputs * ND_PANEL / 4)
        {
          const ptrdiff_t onward = b + ROWS < blocks ? (ptrdiff_t) ROWS * ND_PANEL
                                                     : batch->point_step - (ptrdiff_t) b * ND_PANEL;

          prefetch_some (prefetch);
          multiply_blocks (spectra + b * ND_PANEL, batch->panel_step, onward, weights, ahead,
                           inputs, out + b * PRODUCT_STEP, ROWS, columns);
        }
      for (; b + 3 <= blocks; b += 3, ahead += inputs * ND_PANEL / 4)
        multiply_blocks (spectra + b * ND_PANEL, batch->panel_step, 0, weights, ahead, inputs,
                         out + b * PRODUCT_STEP, 3, columns);
      for (; b < blocks; b++)
        multiply_blocks (spectra + b * ND_PANEL, batch->panel_step, 0, weights, ahead, inputs,
                         out + b * PRODUCT_STEP, 1, columns);
    }
}

static __attribute__ ((noinline)) void
multiply (const NdFilter *filter, const Batch *batch, Prefetch *prefetch, int first)
{
  if (GROUP > ND_PANEL && first + GROUP > filter->outputs)
    multiply_points (filter, batch, prefetch, first, ND_PANEL / LANES);
  else
    multiply_points (filter, batch, prefetch, first, COLUMNS);
}

ND_INLINE void
restore_block (const NdFilter *filter, const NdBlockRow *row, const float *products, int left,
               int channel, int size)
{
  const ptrdiff_t step = filter->outputs;
  const ptrdiff_t place = left * step + channel;
  const float *slopes = filter->slopes;
  Vector half[SIDE][4];

  UNROLL
  for (int x = 0; x < SIDE; x++)
    {
      Vector column[SIDE];

      UNROLL
      for (int y = 0; y < SIDE; y++)
        column[y] = load (products + (ptrdiff_t) (y * SIDE + x) * (ptrdiff_t) GROUP);
      /* The point (1, 1) enters every output with weight 1. */
      if (x == 1)
        column[1] += load (filter->bias + channel);
      backward (column, size, half[x]);
    }
  UNROLL
  for (int y = 0; y < size; y++)
    {
      const Vector points[SIDE] = { half[0][y], half[1][y], half[2][y],
                                    half[3][y], half[4][y], half[5][y] };
      const float *residual = row->residual[y];
      float *out = row->out[y];
      Vector v[4];

      if (!out)
        continue;
      backward (points, size, v);
      UNROLL
      for (int x = 0; x < size && slopes; x++)
        v[x] = prelu (v[x], load (slopes + channel));
      UNROLL
      for (int x = 0; x < size && residual; x++)
        v[x] += load (residual + place + x * step);
      UNROLL
      for (int x = 0; x < size; x++)
        store (out + place + x * step, v[x]);
    }
}

static __attribute__ ((noinline)) void
restore_outputs (const NdFilter *filter, const NdBlockRow *row, const Batch *batch, int first)
{
  for (int b = 0; b < batch->blocks; b++)
    for (int c = 0; c < GROUP && first + c < filter->outputs; c += LANES)
      {
        const float *products = batch->products + b * PRODUCT_STEP + c;
        if (filter->kernel == 3)
          restore_block (filter, row, products, batch->x + 4 * b, first + c, 4);
        else
          restore_block (filter, row, products, batch->x + 2 * b, first + c, 2);
      }
}

/* More blocks share each weight that comes from the last cache; fewer keep the spectra near. */
static int
batch_size (const NdFilter *filter)
{
  return least (4 * ROWS, (ND_SCRATCH_FLOATS / ND_WINOGRAD_POINTS - 32) / (filter->inputs + GROUP));
}

static void
winograd (const NdFilter *filter, const NdBlockRow *row, float *scratch)
{
  const int size = SIDE + 1 - filter->kernel;
  const int most = batch_size (filter);
  const int groups = (filter->outputs + GROUP - 1) / GROUP;
  /* An odd number of cache lines, so that the 36 points fall into different sets. */
  const ptrdiff_t point_step = ((ptrdiff_t) most * filter->inputs + 15) / 32 * 32 + 16;
  Prefetch prefetch;
  Batch batch = { 0, 0, scratch + most * PRODUCT_STEP, scratch, most * ND_PANEL, point_step };

  for (int left = (row->count + size - 1) / size; left > 0; left -= batch.blocks)
    {
      batch.blocks = left < most ? left : most;
      transform_inputs (filter, row, &batch);
      prefetch_plan (&prefetch, filter, row, batch.x, batch.blocks * size,
                     ND_WINOGRAD_POINTS * groups * (batch.blocks / ROWS));
      for (int first = 0; first < filter->outputs; first += GROUP)
        {
          multiply (filter, &batch, &prefetch, first);
          restore_outputs (filter, row, &batch, first);
        }
      batch.x += batch.blocks * size;
    }
}
