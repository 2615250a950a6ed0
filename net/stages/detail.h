/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The detail stage's numbers and planes, for C and CUDA alike.
 *
 * The stage's steps are purple.h, sharpen.h, noise.h, the repair of highlights and grain.h, in that
 * order. An engine fills planes over the output and ND_DETAIL_REACH around it with
 * nd_detail_split (), runs the blurs of nd_detail_blurs that the steps ask for, sums the cells of
 * nd_noise_cells (), and then takes each pixel through the steps.
 */

#pragma once

#include "net/finish.h"
#include "net/pack.h"
#include "net/stages/view.h"

#define ND_DETAIL_REACH 12
/* The models are trained up to 5 pixels along each axis, and hold a little further. */
#define ND_MAX_SHIFT 6
#define ND_NOISE_CELL 4 /* it divides ND_GRID */
#define ND_NOISE_BOX 4  /* on each side */
/* The stage reads this far: to the end of the box's last cell, and what a sample there saw. */
#define ND_DETAIL_INPUT (ND_NOISE_BOX + ND_NOISE_CELL + ND_MAX_SHIFT)

enum
{
  ND_DETAIL_PURPLE = 1 << 0,
  ND_DETAIL_SHARPEN = 1 << 1,
  ND_DETAIL_GRAIN = 1 << 2,
  ND_DETAIL_HIGHLIGHTS = 1 << 3, /* in place of the finish's repair, which knows no gain map */
  ND_DETAIL_NOISE = 1 << 4,
};

typedef struct
{
  uint32_t steps;
  int32_t srgb;   /* the samples and their noise are sRGB-encoded; the pixels never are */
  float gain[3];  /* the as-shot white balance */
  float luma[3];  /* camera RGB to luminance; they add up to 1 */
  float grey[3];  /* the grey whose luminance is 1 */
  float grain[3]; /* what each channel gets of a balanced residual */
  float amount;   /* of sharpening; 1 undoes the softness */
  /* Variances of the noise: contrast beyond the first is sharpened, and beyond the second fully. */
  float faint, clear;
  /* The lens's Gaussian has this weight one pixel from its peak. It rises with the square of the
   * distance from the mosaic's centre, by `rise` in a corner. */
  float falloff, rise;
  float centre_x, centre_y, to_corner; /* 1 / a corner's squared distance */
  float wb[3];                         /* the user's white balance */
  float spread;                        /* the share of the removed noise that is put back */
  float lift;                          /* under the root of brightness; above 0 */
  float share[3];                      /* of one sample in its colour's mean over a cell */
} NdDetail;

typedef enum
{
  ND_PLANE_LUMA,
  ND_PLANE_ONCE, /* luminance that has been through the lens's blur so many more times */
  ND_PLANE_TWICE,
  ND_PLANE_THRICE,
  ND_PLANE_TOP, /* the largest channel */
  ND_PLANE_GREEN,
  ND_PLANE_PURPLE,
  ND_PLANE_GLOW, /* bright light; the blurs spread it */
  ND_PLANE_HAZE, /* the same, half done */
  ND_DETAIL_PLANES,
  ND_PLANE_CELLS = ND_PLANE_HAZE, /* once the blurs are done */
} NdDetailPlane;

/* A pixel's place in the planes. */
typedef struct
{
  const float *first; /* its luminance */
  int64_t row, plane; /* floats to the next */
} NdPlace;

ND_INLINE float
nd_plane_at (NdPlace p, int plane, int right, int down)
{
  return p.first[plane * p.plane + down * p.row + right];
}

/* From 0 at `from` to 1 at `to`. */
ND_INLINE float
nd_ramp (float v, float from, float to)
{
  return nd_clamp ((v - from) * (1.0f / (to - from)), 0.0f, 1.0f);
}

/* Of the noise that a sample has at that light, after the gain map and in linear light. */
ND_INLINE float
nd_detail_variance (const NdDetail *d, const NdSample *s, float light)
{
  return s->flat * (s->shot * light + s->read * s->flat) * (d->srgb ? 4.0f * light + 0.006f : 1.0f);
}

/* What vignetting's gain lifts over white has not clipped, and keeps its colour. */
ND_INLINE void
nd_repair_lifted (const NdDetail *d, const NdSample *s, float rgb[3])
{
  const float camera[3] = { rgb[0] / s->flat, rgb[1] / s->flat, rgb[2] / s->flat };
  float v[3] = { rgb[0] * d->wb[0], rgb[1] * d->wb[1], rgb[2] * d->wb[2] };

  nd_finish_highlights (camera, v);
  for (int c = 0; c < 3; c++)
    rgb[c] = v[c] / d->wb[c];
}

typedef struct
{
  float luma, top, green, purple, glow;
} NdSplit;

/* Purple is blue's excess over green, for hues from violet to magenta: the blue of a sky lacks red,
 * and the red of a rose lacks blue. */
ND_INLINE NdSplit
nd_detail_split (const NdDetail *d, float r, float g, float b)
{
  const float red = r * d->gain[0] - g, blue = b * d->gain[2] - g;
  const NdSplit split = {
    d->luma[0] * r + d->luma[1] * g + d->luma[2] * b,
    nd_max (nd_max (r, g), b),
    g,
    nd_max (nd_min (nd_min (blue, blue + 3.0f * red), 3.0f * blue - red), 0.0f),
    nd_min (g, 2.0f) * nd_ramp (g, 0.12f, 0.32f),
  };
  return split;
}

/* A Gaussian, first down and then across. */
typedef struct
{
  uint32_t step; /* that needs it */
  NdDetailPlane from, to;
  int32_t margin;  /* of the result, around the stage's output */
  int32_t spacing; /* pixels between taps */
  float falloff;   /* or 0 for the lens's */
} NdBlur;

#define ND_BLUR_TAPS 4 /* on each side */
#define ND_DETAIL_BLURS 5

static const NdBlur nd_detail_blurs[ND_DETAIL_BLURS] = {
  { ND_DETAIL_SHARPEN, ND_PLANE_LUMA, ND_PLANE_ONCE, 8, 1, 0 },
  { ND_DETAIL_SHARPEN, ND_PLANE_ONCE, ND_PLANE_TWICE, 4, 1, 0 },
  { ND_DETAIL_SHARPEN, ND_PLANE_TWICE, ND_PLANE_THRICE, 0, 1, 0 },
  { ND_DETAIL_PURPLE, ND_PLANE_GLOW, ND_PLANE_HAZE, 8, 1, 0.88f },
  { ND_DETAIL_PURPLE, ND_PLANE_HAZE, ND_PLANE_GLOW, 0, 2, 0.92f },
};

ND_INLINE float
nd_lens_falloff (const NdDetail *d, int x, int y)
{
  const float dx = (float) x - d->centre_x, dy = (float) y - d->centre_y;

  return d->falloff + d->rise * nd_min ((dx * dx + dy * dy) * d->to_corner, 1.0f);
}

/* The cells that a run of pixels lies in, and one more at each end. The planes hold them all. */
static inline void
nd_noise_cells (int start, int length, int *first, int *count)
{
  *first = start / ND_NOISE_CELL - 1;
  *count = (start + length - 1) / ND_NOISE_CELL + 2 - *first;
}

/* Along one axis, whose taps are `step` floats apart. Tap n weighs falloff ^ (n * n). */
ND_INLINE float
nd_blur_at (const float *v, int64_t step, float falloff)
{
  const float w1 = falloff, w2 = (w1 * w1) * (w1 * w1), w3 = w2 * w2 * w1;
  const float w4 = (w2 * w2) * (w2 * w2);
  const float sum = v[0] + w1 * (v[-step] + v[step]) + w2 * (v[-2 * step] + v[2 * step])
                    + w3 * (v[-3 * step] + v[3 * step]) + w4 * (v[-4 * step] + v[4 * step]);

  return sum / (1.0f + 2.0f * (w1 + w2 + w3 + w4));
}
