/* SPDX-License-Identifier: GPL-3.0-or-later */
/* From the network's result to a finished pixel, as in net/finish.h, which gives the reasons. */

const uint DECODE = 1, MIX = 2, HIGHLIGHTS = 4, LOOK = 8, CURVE = 16, TONE = 32, ROLL_OFF = 64;

bool
runs (uint stage)
{
  return (t.finish.stages & stage) != 0;
}

vec3
srgb_decode (vec3 v)
{
  return mix (v / 12.92, pow ((clamp (v, 0.04045, 1e4) + 0.055) / 1.055, vec3 (2.4)),
              greaterThan (v, vec3 (0.04045)));
}

vec3
decode (vec3 v)
{
  return runs (DECODE) ? srgb_decode (v) : v;
}

vec3
curve (vec3 v)
{
  const vec3 curved = pow (max (v, t.finish.curve_knee), vec3 (t.finish.curve_power));

  return mix (v * t.finish.curve_slope,
              curved * (1.0 + t.finish.curve_offset) - t.finish.curve_offset,
              greaterThan (v, vec3 (t.finish.curve_knee)));
}

vec3
look (vec3 v)
{
  const vec3 x = max (v, 0.0);
  const vec3 toe = x * (x + 0.022) / (x + 0.17) * (1.17 / 1.022);

  return min (toe * 1.46 / (toe + 0.46), 1.0) + min (v, 0.0);
}

float
top_of (vec3 v)
{
  return max (v.r, max (v.g, v.b));
}

float
bottom_of (vec3 v)
{
  return min (v.r, min (v.g, v.b));
}

vec3
repair_highlights (vec3 camera, vec3 v)
{
  const float white = 0.985;
  const float first = top_of (camera);
  const float second = max (min (camera.r, camera.g), min (max (camera.r, camera.g), camera.b));
  const float early = clamp (0.5 * (first - camera.g), 0.0, 0.15);
  const float unknown = smoothstep (0.9 - early, white, first) * smoothstep (0.35, white, second);
  const float lost = unknown * smoothstep (0.4, white, bottom_of (camera));
  vec3 clipped = smoothstep (0.9, white, camera);

  const vec3 mean = sqrt (max (v.grr, 0.0) * max (v.bbg, 0.0));
  const vec3 trust = mix (clipped.bbg - clipped.grr, clipped.grr - clipped.bbg,
                          greaterThan (v.bbg, v.grr));
  const vec3 opposed = mean + max (trust, 0.0) * (max (v.grr, v.bbg) - mean);

  clipped.g = max (clipped.g, unknown * clamp (camera.g - 0.1, 0.0, 1.0));
  const vec3 raised = v + clipped * max (opposed - v, 0.0);
  return raised + lost * (top_of (v) - raised);
}

vec3
tone (vec3 v)
{
  const float grey = dot (THREE (t.finish.luminance, 0), v);
  const float level = clamp ((grey + top_of (v)) / 2.0, 0.0, 1e6);
  const float dark = 0.15 / (level + 0.15);
  const float light = level / (level + 0.3);
  const float lift =
      exp2 (t.finish.shadows * dark * dark * dark + t.finish.highlights * light * light * light);
  const float gain = lift * pow ((level * lift + 0.002) * (1.0 / 0.182), t.finish.contrast);

  return gain * (grey + t.finish.saturation * (v - grey));
}

vec3
roll_off (vec3 v)
{
  const float top = top_of (v);
  const float bottom = bottom_of (v);
  const float room = 0.05 * (max (top, 0.0) + 0.004);
  const float past = max (top - bottom - 19.0 * room, 0.0);
  const float inside = bottom + past * (1.0 - room / sqrt (past * past + room * room));
  const float over = max (top - 0.8, 0.0);
  const vec2 ends = look (vec3 (top, inside, 0)).xy;
  const float span = (ends.x - ends.y) * 25.0 / (25.0 + over * over);

  return ends.x - span / max (top - bottom, 1e-12) * (top - v);
}

/* `index` is that of the pixel's red. */
vec3
finish_pixel (vec3 result, int index)
{
  vec3 camera = decode (result);

  if (runs (MIX))
    camera += t.finish.keep * (decode (THREE (floats, t.kept + index)) - camera);

  vec3 v = camera * THREE (t.finish.wb, 0);
  if (runs (HIGHLIGHTS))
    v = repair_highlights (camera, v);
  v = vec3 (dot (THREE (t.finish.matrix, 0), v), dot (THREE (t.finish.matrix, 3), v),
            dot (THREE (t.finish.matrix, 6), v))
      + t.finish.pedestal;
  if (runs (TONE))
    v = tone (v);
  if (runs (ROLL_OFF))
    v = roll_off (v);
  if (runs (LOOK))
    v = look (v);
  return runs (CURVE) ? curve (v) : v;
}
