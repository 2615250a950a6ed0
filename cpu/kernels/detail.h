/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The detail stage's loops, which the compiler vectorises for each table. */

#pragma once

#include "cpu/kernels/pixels.h"
#include "net/stages/noise.h"
#include "net/stages/purple.h"
#include "net/stages/sharpen.h"

#define STRIP (2 * RUN) /* pixels that go through the steps at a time */

typedef struct
{
  float *memory; /* the planes, then one row */
  int x, y;      /* of their first pixel */
  int width, height;
  ptrdiff_t size;
} Planes;

typedef struct
{
  float r[STRIP], g[STRIP], b[STRIP];
} Strip;

ND_INLINE float *
plane_at (const Planes *planes, int plane, int x, int y)
{
  return planes->memory + plane * planes->size + (ptrdiff_t) (y - planes->y) * planes->width
         + (x - planes->x);
}

static void
split_pixels (const NdDetail *settings, const float *rgb, int count, float *restrict luma,
              float *restrict top, float *restrict green, float *restrict purple,
              float *restrict glow)
{
  const NdDetail d = *settings;

  for (ptrdiff_t i = 0; i < count; i++)
    {
      const NdSplit s = nd_detail_split (&d, rgb[3 * i], rgb[3 * i + 1], rgb[3 * i + 2]);

      luma[i] = s.luma;
      top[i] = s.top;
      green[i] = s.green;
      purple[i] = s.purple;
      glow[i] = s.glow;
    }
}

static void
split_row (const NdDetail *d, const NdView *input, const Planes *p, int y)
{
  const int end = p->x + p->width;

  for (int x = p->x, count; x < end; x += count)
    {
      const bool inside = x >= input->x && x < input->x + input->width;

      count = inside ? least (end, input->x + input->width) - x : 1;
      split_pixels (d, nd_view_at (input, x, y), count, plane_at (p, ND_PLANE_LUMA, x, y),
                    plane_at (p, ND_PLANE_TOP, x, y), plane_at (p, ND_PLANE_GREEN, x, y),
                    plane_at (p, ND_PLANE_PURPLE, x, y), plane_at (p, ND_PLANE_GLOW, x, y));
    }
}

static void
blur_line (const NdDetail *settings, float falloff, int x, int y, int count, const float *from,
           ptrdiff_t step, float *restrict to)
{
  const NdDetail d = *settings;

  if (falloff > 0)
    for (int i = 0; i < count; i++)
      to[i] = nd_blur_at (from + i, step, falloff);
  else
    for (int i = 0; i < count; i++)
      to[i] = nd_blur_at (from + i, step, nd_lens_falloff (&d, x + i, y));
}

static void
blur_plane (const NdDetail *d, const NdBlur *blur, const Planes *p)
{
  const int inset = ND_DETAIL_REACH - blur->margin, reach = ND_BLUR_TAPS * blur->spacing;
  const int x = p->x + inset, count = p->width - 2 * inset;
  float *row = p->memory + ND_DETAIL_PLANES * p->size;

  for (int y = p->y + inset; y < p->y + p->height - inset; y++)
    {
      blur_line (d, blur->falloff, x - reach, y, count + 2 * reach,
                 plane_at (p, blur->from, x - reach, y), (ptrdiff_t) blur->spacing * p->width, row);
      blur_line (d, blur->falloff, x, y, count, row + reach, blur->spacing,
                 plane_at (p, blur->to, x, y));
    }
}

/* `step` is a constant. */
ND_INLINE void
take_step (const NdDetail *settings, uint32_t step, NdPlace place, const NdSampleRun *samples,
           int count, Strip *restrict strip)
{
  const NdDetail d = *settings;

  for (int i = 0; i < count; i++, place.first++)
    {
      const NdSample s = nd_run_get (samples, i);
      float rgb[3] = { strip->r[i], strip->g[i], strip->b[i] };

      if (step == ND_DETAIL_PURPLE)
        nd_remove_purple (&d, place, rgb);
      else if (step == ND_DETAIL_HIGHLIGHTS)
        nd_repair_lifted (&d, &s, rgb);
      else
        nd_sharpen (&d, place, &s, rgb);
      strip->r[i] = rgb[0];
      strip->g[i] = rgb[1];
      strip->b[i] = rgb[2];
    }
}

/* This loop cannot be vectorised. */
static void
find_seen (const NdView *input, const NdSampleRun *samples, int x, int y, int count,
           float *restrict seen)
{
  const NdView view = *input;
  const float *rgb = nd_view_at (&view, x, y);

  for (int i = 0; i < count; i++, rgb += 3)
    {
      const NdSample s = nd_run_get (samples, i);
      seen[i] = nd_grain_seen (&view, x + i, y, &s, rgb);
    }
}

/* `step` is a constant. */
ND_INLINE void
find_residuals (const NdDetail *settings, uint32_t step, const NdSampleRun *samples,
                const float *seen, int count, float *restrict residuals)
{
  const NdDetail d = *settings;

  for (int i = 0; i < count; i++)
    {
      const NdSample s = nd_run_get (samples, i);
      residuals[i] = step == ND_DETAIL_NOISE ? nd_noise_taken (&d, &s, seen[i])
                                             : nd_grain_residual (&d, &s, seen[i]);
    }
}

/* Adds part of a row to its cells. */
static void
sum_strip (const NdDetail *d, const NdView *input, const Planes *planes, const NdSampleRun *samples,
           int x, int y, int count)
{
  float seen[STRIP], taken[STRIP];

  find_seen (input, samples, x, y, count, seen);
  find_residuals (d, ND_DETAIL_NOISE, samples, seen, count, taken);
  for (int i = 0; i < count; i++)
    plane_at (planes, ND_PLANE_CELLS, x + i - (x + i) % ND_NOISE_CELL,
              y - y % ND_NOISE_CELL)[samples->colour[i]] += d->share[samples->colour[i]] * taken[i];
}

static void
sum_cells (const NdDetail *d, const NdCursor *at, const NdView *input, const NdView *output,
           const Planes *planes)
{
  int left, columns, top, rows;
  NdSampleRun samples;

  nd_noise_cells (output->x, output->width, &left, &columns);
  nd_noise_cells (output->y, output->height, &top, &rows);
  for (int row = top; row < top + rows; row++)
    memset (plane_at (planes, ND_PLANE_CELLS, planes->x, row * ND_NOISE_CELL), 0,
            planes->width * sizeof (float));

  const int first = nd_hold (left * ND_NOISE_CELL, input->x, input->width);
  const int end = least ((left + columns) * ND_NOISE_CELL, input->x + input->width);
  const int bottom = least ((top + rows) * ND_NOISE_CELL, input->y + input->height);
  for (int y = nd_hold (top * ND_NOISE_CELL, input->y, input->height); y < bottom; y++)
    for (int x = first; x < end; x += STRIP)
      {
        const int count = least (end - x, STRIP);

        read_samples (at, x - output->x, y - output->y, count, true, &samples);
        sum_strip (d, input, planes, &samples, x, y, count);
      }
}

/* Blurs the cells down, and then across. Element `x % ND_NOISE_CELL` is the pixel's at x. */
static void
find_means (const Planes *planes, int x, int y, int count,
            float means[restrict 3][STRIP + 2 * ND_NOISE_CELL])
{
  const ptrdiff_t down = (ptrdiff_t) ND_NOISE_CELL * planes->width;
  float cells[STRIP / ND_NOISE_CELL + 4], rows[3], columns[ND_NOISE_CELL][3];
  int left, n;

  nd_noise_cells (x, count, &left, &n);
  nd_noise_weights (y % ND_NOISE_CELL, rows);
  for (int k = 0; k < ND_NOISE_CELL; k++)
    nd_noise_weights (k, columns[k]);
  for (int c = 0; c < 3; c++)
    {
      const float *v =
          plane_at (planes, ND_PLANE_CELLS, left * ND_NOISE_CELL + c, y - y % ND_NOISE_CELL);

      for (int i = 0; i < n; i++, v += ND_NOISE_CELL)
        cells[i] = rows[0] * v[-down] + rows[1] * v[0] + rows[2] * v[down];
      for (int i = 0; i + 2 < n; i++)
        for (int k = 0; k < ND_NOISE_CELL; k++)
          means[c][i * ND_NOISE_CELL + k] = columns[k][0] * cells[i] + columns[k][1] * cells[i + 1]
                                            + columns[k][2] * cells[i + 2];
    }
}

static void
add_noise (const NdDetail *settings, const Planes *planes, const NdSampleRun *samples,
           const float *seen, const float *result, int x, int y, int count, Strip *restrict strip)
{
  const NdDetail d = *settings;
  const int phase = x % ND_NOISE_CELL;
  float taken[STRIP], means[3][STRIP + 2 * ND_NOISE_CELL] = { 0 };

  find_residuals (&d, ND_DETAIL_NOISE, samples, seen, count, taken);
  find_means (planes, x, y, count, means);
  for (ptrdiff_t i = 0; i < count; i++)
    {
      const float mean[3] = { means[0][phase + i], means[1][phase + i], means[2][phase + i] };
      float rgb[3] = { strip->r[i], strip->g[i], strip->b[i] };

      nd_noise_add (&d, samples->colour[i], taken[i], mean, result + 3 * i, rgb);
      strip->r[i] = rgb[0];
      strip->g[i] = rgb[1];
      strip->b[i] = rgb[2];
    }
}

static void
detail_strip (const NdDetail *settings, const NdView *input, const Planes *planes,
              const NdSampleRun *samples, int x, int y, int count, float *restrict output)
{
  const NdDetail d = *settings;
  const NdPlace place = { plane_at (planes, 0, x, y), planes->width, planes->size };
  const float *rgb = nd_view_at (input, x, y);
  float seen[STRIP], residual[STRIP] = { 0 };
  Strip strip;

  for (ptrdiff_t i = 0; i < count; i++)
    {
      strip.r[i] = rgb[3 * i];
      strip.g[i] = rgb[3 * i + 1];
      strip.b[i] = rgb[3 * i + 2];
    }
  if (d.steps & ND_DETAIL_PURPLE)
    take_step (&d, ND_DETAIL_PURPLE, place, samples, count, &strip);
  if (d.steps & ND_DETAIL_SHARPEN)
    take_step (&d, ND_DETAIL_SHARPEN, place, samples, count, &strip);
  if (d.steps & (ND_DETAIL_NOISE | ND_DETAIL_GRAIN))
    find_seen (input, samples, x, y, count, seen);
  if (d.steps & ND_DETAIL_NOISE)
    add_noise (&d, planes, samples, seen, rgb, x, y, count, &strip);
  if (d.steps & ND_DETAIL_HIGHLIGHTS)
    take_step (&d, ND_DETAIL_HIGHLIGHTS, place, samples, count, &strip);
  if (d.steps & ND_DETAIL_GRAIN)
    find_residuals (&d, ND_DETAIL_GRAIN, samples, seen, count, residual);
  for (ptrdiff_t i = 0; i < count; i++)
    {
      output[3 * i] = strip.r[i] + d.grain[0] * residual[i];
      output[3 * i + 1] = strip.g[i] + d.grain[1] * residual[i];
      output[3 * i + 2] = strip.b[i] + d.grain[2] * residual[i];
    }
}

static void
detail (const NdDetail *d, const NdCursor *at, const NdView *input, const NdView *output,
        float *scratch)
{
  const int width = output->width + 2 * ND_DETAIL_REACH;
  const int height = output->height + 2 * ND_DETAIL_REACH;
  const Planes planes = { scratch, output->x - ND_DETAIL_REACH, output->y - ND_DETAIL_REACH, width,
                          height,  (ptrdiff_t) width * height };
  NdSampleRun samples;

  if (d->steps & (ND_DETAIL_PURPLE | ND_DETAIL_SHARPEN))
    for (int y = 0; y < height; y++)
      split_row (d, input, &planes, planes.y + y);
  for (int i = 0; i < ND_DETAIL_BLURS; i++)
    if (d->steps & nd_detail_blurs[i].step)
      blur_plane (d, &nd_detail_blurs[i], &planes);
  if (d->steps & ND_DETAIL_NOISE)
    sum_cells (d, at, input, output, &planes);

  for (int y = 0; y < output->height; y++)
    for (int x = 0; x < output->width; x += STRIP)
      {
        const int count = least (output->width - x, STRIP);

        read_samples (at, x, y, count, true, &samples);
        detail_strip (d, input, &planes, &samples, output->x + x, output->y + y, count,
                      nd_view_at (output, output->x + x, output->y + y));
      }
}
