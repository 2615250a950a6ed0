/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From the network's result to a finished pixel, for C and CUDA alike. */

#pragma once

#include "net/inline.h"

/* Which stages run. A caller that passes these as a constant gets a loop without branches. */
enum
{
  ND_FINISH_DECODE = 1 << 0, /* the values are sRGB-encoded and must become linear first */
  ND_FINISH_MIX = 1 << 1,    /* both passes ran */
  ND_FINISH_HIGHLIGHTS = 1 << 2,
  ND_FINISH_LOOK = 1 << 3,
  ND_FINISH_CURVE = 1 << 4,
};

typedef struct
{
  uint32_t stages;
  int32_t depth;     /* an NdDepth */
  float keep;        /* the share of the removed noise that is put back */
  float wb[3];       /* the user's white balance */
  float matrix[9];   /* to the output's primaries, exposure included */
  float pedestal;    /* added after the matrix */
  float curve_power; /* 1 / gamma */
  float curve_offset, curve_slope;
  float curve_knee; /* in linear light */
} NdFinish;

ND_INLINE float
nd_srgb_decode (float v)
{
  const float curved = nd_pow ((nd_clamp (v, 0.04045f, 1e4f) + 0.055f) / 1.055f, 2.4f);
  return v > 0.04045f ? curved : v / 12.92f;
}

ND_INLINE float
nd_finish_curve (const NdFinish *f, float v)
{
  const float curved = nd_pow (nd_max (v, f->curve_knee), f->curve_power);
  return v > f->curve_knee ? curved * (1.0f + f->curve_offset) - f->curve_offset
                           : v * f->curve_slope;
}

/* A toe, then a shoulder that reaches 1 at 1, as a camera's JPEG has. */
ND_INLINE float
nd_finish_look (float v)
{
  const float x = nd_max (v, 0.0f);
  const float toe = x * (x + 0.022f) / (x + 0.17f) * (1.17f / 1.022f);
  return nd_min (toe * 1.46f / (toe + 0.46f), 1.0f) + nd_min (v, 0.0f);
}

/* How surely a channel has clipped. */
ND_INLINE float
nd_finish_clipped (float v)
{
  const float t = nd_clamp ((v - 0.93f) * (1.0f / 0.06f), 0.0f, 1.0f);
  return t * t * (3.0f - 2.0f * t);
}

/* `camera` is on the sensor's scale and `v` is white-balanced. A clipped channel rises to the mean
 * of the other two, which still hold detail; once two have clipped, the colour is unknown and
 * becomes neutral. Nothing ever gets darker, so no ring forms. */
ND_INLINE void
nd_finish_highlights (const float camera[3], float v[3])
{
  const float r = nd_finish_clipped (camera[0]);
  const float g = nd_finish_clipped (camera[1]);
  const float b = nd_finish_clipped (camera[2]);
  const float two = nd_max (nd_min (r, g), nd_min (nd_max (r, g), b));
  const float sum = v[0] + v[1] + v[2];
  const float top = nd_max (v[0], nd_max (v[1], v[2]));

  v[0] += r * nd_max ((sum - 3.0f * v[0]) / 2.0f, 0.0f);
  v[1] += g * nd_max ((sum - 3.0f * v[1]) / 2.0f, 0.0f);
  v[2] += b * nd_max ((sum - 3.0f * v[2]) / 2.0f, 0.0f);
  for (int c = 0; c < 3; c++)
    v[c] += two * (top - v[c]);
}

/* `result` is the only pass or the denoised one; `kept` is read only with ND_FINISH_MIX. */
ND_INLINE void
nd_finish_pixel (const NdFinish *f, uint32_t stages, const float result[3], const float kept[3],
                 float out[3])
{
  float camera[3];
  float v[3];

  for (int c = 0; c < 3; c++)
    camera[c] = stages & ND_FINISH_DECODE ? nd_srgb_decode (result[c]) : result[c];
  if (stages & ND_FINISH_MIX)
    for (int c = 0; c < 3; c++)
      camera[c] +=
          f->keep * ((stages & ND_FINISH_DECODE ? nd_srgb_decode (kept[c]) : kept[c]) - camera[c]);

  for (int c = 0; c < 3; c++)
    v[c] = camera[c] * f->wb[c];
  if (stages & ND_FINISH_HIGHLIGHTS)
    nd_finish_highlights (camera, v);

  for (int c = 0; c < 3; c++)
    {
      float x = f->matrix[3 * c] * v[0] + f->matrix[3 * c + 1] * v[1] + f->matrix[3 * c + 2] * v[2]
                + f->pedestal;
      if (stages & ND_FINISH_LOOK)
        x = nd_finish_look (x);
      out[c] = stages & ND_FINISH_CURVE ? nd_finish_curve (f, x) : x;
    }
}

/* `top` is 255 or 65535. */
ND_INLINE int32_t
nd_quantise (float v, float top)
{
  return (int32_t) (nd_clamp (v, 0.0f, 1.0f) * top + 0.5f);
}
