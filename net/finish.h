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
  ND_FINISH_TONE = 1 << 5,
  ND_FINISH_ROLL_OFF = 1 << 6, /* the look, on a whole colour; it stands in for ND_FINISH_LOOK */
};

typedef struct
{
  uint32_t stages;
  int32_t depth;     /* an NdDepth */
  float keep;        /* the share of the pass that keeps the noise */
  float wb[3];       /* the user's white balance */
  float matrix[9];   /* to the output's primaries, exposure included */
  float pedestal;    /* added after the matrix */
  float curve_power; /* 1 / gamma */
  float curve_offset, curve_slope;
  float curve_knee;          /* in linear light */
  float luminance[3];        /* of the output's primaries */
  float highlights, shadows; /* the most stops that each adds */
  float contrast;            /* the slope in stops at middle grey, less 1 */
  float saturation;          /* a factor on the distance from grey */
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

ND_INLINE float
nd_finish_top (const float v[3])
{
  return nd_max (v[0], nd_max (v[1], v[2]));
}

ND_INLINE float
nd_finish_bottom (const float v[3])
{
  return nd_min (v[0], nd_min (v[1], v[2]));
}

/* Rises smoothly from 0 at `from` to 1 just under white, where the network leaves clipped parts. */
ND_INLINE float
nd_finish_ramp (float v, float from)
{
  const float t = nd_clamp ((v - from) * (1.0f / (0.985f - from)), 0.0f, 1.0f);
  return t * t * (3.0f - 2.0f * t);
}

/* What a channel would hold, by the other two: their geometric mean, which leaves a strong colour
 * alone. If one of them has clipped and the other is brighter, that one is right. */
ND_INLINE float
nd_finish_opposed (float a, float b, float a_clipped, float b_clipped)
{
  const float mean = sqrtf (nd_max (a, 0.0f) * nd_max (b, 0.0f));
  const float trust = b > a ? a_clipped - b_clipped : b_clipped - a_clipped;
  return mean + nd_max (trust, 0.0f) * (nd_max (a, b) - mean);
}

/* `camera` is on the sensor's scale and `v` is white-balanced. A clipped channel rises to what the
 * others suggest. As a second one nears clipping the colour becomes unknown, and fades to the
 * neutral that a pixel must have when all is lost. Those ramps are wide, or a lamp would jump to
 * white. Nothing ever gets darker, so no ring forms. */
ND_INLINE void
nd_finish_highlights (const float camera[3], float v[3])
{
  const float second =
      nd_max (nd_min (camera[0], camera[1]), nd_min (nd_max (camera[0], camera[1]), camera[2]));
  float clipped[3];

  for (int c = 0; c < 3; c++)
    clipped[c] = nd_finish_ramp (camera[c], 0.9f);

  /* Pink light clips in all channels within a stop, so its fade starts earlier. */
  const float first = nd_finish_top (camera);
  const float early = nd_clamp (0.5f * (first - camera[1]), 0.0f, 0.15f);
  const float unknown = nd_finish_ramp (first, 0.9f - early) * nd_finish_ramp (second, 0.35f);
  const float lost = unknown * nd_finish_ramp (nd_finish_bottom (camera), 0.4f);
  const float top = nd_finish_top (v);
  const float opposed[3] = { nd_finish_opposed (v[1], v[2], clipped[1], clipped[2]),
                             nd_finish_opposed (v[0], v[2], clipped[0], clipped[2]),
                             nd_finish_opposed (v[0], v[1], clipped[0], clipped[1]) };

  /* In violet light green clips last, and has the farthest to go. */
  clipped[1] = nd_max (clipped[1], unknown * nd_clamp (camera[1] - 0.1f, 0.0f, 1.0f));
  for (int c = 0; c < 3; c++)
    {
      v[c] += clipped[c] * nd_max (opposed[c] - v[c], 0.0f);
      v[c] += lost * (top - v[c]);
    }
}

/* One gain for all three channels keeps the hue. It goes by luminance and by the top channel, so
 * that a deep blue sky is no shadow. At any settings, what was brighter stays brighter. */
ND_INLINE void
nd_finish_tone (const NdFinish *f, float v[3])
{
  const float grey = f->luminance[0] * v[0] + f->luminance[1] * v[1] + f->luminance[2] * v[2];
  const float level = nd_clamp ((grey + nd_finish_top (v)) / 2.0f, 0.0f, 1e6f);
  const float dark = 0.15f / (level + 0.15f);
  const float light = level / (level + 0.3f);
  const float lift =
      nd_pow (2.0f, f->shadows * dark * dark * dark + f->highlights * light * light * light);
  /* The offset keeps the gain finite at black. */
  const float gain = lift * nd_pow ((level * lift + 0.002f) * (1.0f / 0.182f), f->contrast);

  for (int c = 0; c < 3; c++)
    v[c] = gain * (grey + f->saturation * (v[c] - grey));
}

/* The look moves a colour's top and bottom channels, and the third keeps its place between them,
 * which is the hue. The bottom is also drawn into the gamut, and towards white in light that is too
 * bright to show. */
ND_INLINE void
nd_finish_roll_off (float v[3])
{
  const float top = nd_finish_top (v);
  const float bottom = nd_finish_bottom (v);
  /* Noise around black is no colour, and is left its room. */
  const float room = 0.05f * (nd_max (top, 0.0f) + 0.004f);
  const float past = nd_max (top - bottom - 19.0f * room, 0.0f);
  const float inside = bottom + past * (1.0f - room / sqrtf (past * past + room * room));
  const float over = nd_max (top - 0.8f, 0.0f);
  const float high = nd_finish_look (top);
  const float span = (high - nd_finish_look (inside)) * 25.0f / (25.0f + over * over);
  const float scale = span / nd_max (top - bottom, 1e-12f);

  for (int c = 0; c < 3; c++)
    v[c] = high - scale * (top - v[c]);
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
    out[c] = f->matrix[3 * c] * v[0] + f->matrix[3 * c + 1] * v[1] + f->matrix[3 * c + 2] * v[2]
             + f->pedestal;
  if (stages & ND_FINISH_TONE)
    nd_finish_tone (f, out);
  if (stages & ND_FINISH_ROLL_OFF)
    nd_finish_roll_off (out);

  for (int c = 0; c < 3; c++)
    {
      const float x = stages & ND_FINISH_LOOK ? nd_finish_look (out[c]) : out[c];
      out[c] = stages & ND_FINISH_CURVE ? nd_finish_curve (f, x) : x;
    }
}

/* `top` is 255 or 65535. */
ND_INLINE int32_t
nd_quantise (float v, float top)
{
  return (int32_t) (nd_clamp (v, 0.0f, 1.0f) * top + 0.5f);
}
