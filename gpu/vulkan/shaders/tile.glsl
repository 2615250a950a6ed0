/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A tile's samples, as net/pack.h, net/guide.h and net/transform/root.h describe them.
 *
 * Coordinates count from the top left pixel of the tile's area, so the halo's are negative.
 */

#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_scalar_block_layout : require

const int PACKED = 0, CLASSIC = 1, SHIFTED = 2, MASKED = 3;
layout (local_size_x = 32, local_size_y = 4) in;
layout (constant_id = 0) const int TRANSFORM = PACKED;

struct Pack
{
  vec4 black, scale, gain;
  float ceiling, shot, read, lift;
  float input_scale, output_scale, sigma_scale;
  int srgb;
};

struct Finish
{
  uint stages;
  int depth;
  float keep, wb[3], matrix[9], pedestal;
  float curve_power, curve_offset, curve_slope, curve_knee;
  float luminance[3], highlights, shadows, contrast, saturation;
};

struct Map
{
  int lines, across, down;
};

struct Guide
{
  int columns, grey; /* no guide has no columns */
  Map gains, shifts, noise;
  int brightness, last_level;
  float first_stop, levels_a_stop;
};

struct Detail
{
  uint steps;
  int srgb;
  float gain[3], luma[3], grey[3], grain[3];
  float amount, faint, clear;
  float falloff, rise;
  float centre_x, centre_y, to_corner;
  float wb[3];
  float spread, lift, share[3];
};

struct Warp
{
  float x, y, step_x, step_y;
  int columns, rows;
  float points_x, points_y;
};

/* Rows of floats among the tensors, over a rectangle of the mosaic. */
struct View
{
  int x, y, width, height;
  int start, stride;
};

struct Stages
{
  int x, y;
  View source, planes, detailed;
  Detail detail;
  Warp warp;
  int framed, dither;
};

#define THREE(array, first) vec3 (array[first], array[first + 1], array[first + 2])

/* NdVkPass in ends.h. */
layout (binding = 6, std430) uniform Pass
{
  Pack pack;
  Finish finish;
  Guide guide;
  int width, height;
  int halo, float_samples;
  int kept; /* where a pass leaves its floats among the tensors */
  Stages stages;
} t;

layout (push_constant) uniform Arguments
{
  ivec2 first, count; /* of the threads */
  int origin, row, plane; /* the tensor; a row of 0 is none */
  int keeps; /* the pixels go to `kept` */
  int from, to, spacing; /* of a blur */
  float falloff;
} a;

layout (binding = 0) buffer Tensors { uvec4 tensors[]; };
layout (binding = 0) buffer Floats { float floats[]; };
layout (binding = 2) restrict readonly buffer Samples { uint samples[]; };
layout (binding = 3) restrict readonly buffer Guides { int guide_words[]; };

struct Sample
{
  float x;
  int colour;
  float gain, flat_gain;
};

int
site_of (ivec2 at)
{
  return (at.y & 1) * 2 + (at.x & 1);
}

int
sample_index (ivec2 at)
{
  return (at.y + t.halo) * (t.width + 2 * t.halo) + at.x + t.halo;
}

float
colour_gain (int colour)
{
  return colour == 0 ? t.pack.gain.x : colour == 1 ? t.pack.gain.y : t.pack.gain.w;
}

float
guide_float (int index)
{
  return intBitsToFloat (guide_words[index]);
}

/* Where the lines of a sample's column and row start, in words. */
ivec2
guide_lines (int first, ivec2 at)
{
  return 2 * (first + t.halo + at + ivec2 (0, t.guide.columns));
}

float
blend (float first, float second, float weight)
{
  precise float result = first + weight * (second - first);
  return result;
}

float
guide_value (Map map, ivec2 at, int index)
{
  const ivec2 lines = guide_lines (map.lines, at);
  const int above = guide_words[lines.x] + guide_words[lines.y] + index;
  const int below = above + map.down;
  const float right = guide_float (lines.x + 1);

  return blend (blend (guide_float (above), guide_float (above + map.across), right),
                blend (guide_float (below), guide_float (below + map.across), right),
                guide_float (lines.y + 1));
}

/* The two samples from an even column on, normalised. */
vec2
load_values (ivec2 at)
{
  const int i = sample_index (at);
  const bool upper = (at.y & 1) == 0;
  vec2 raw;

  if (t.float_samples != 0)
    raw = uintBitsToFloat (uvec2 (samples[i], samples[i + 1]));
  else
    raw = vec2 (samples[i >> 1] & 0xffffu, samples[i >> 1] >> 16);

  /* Shaders need not treat a NaN as nd_clamp () does, so it is told by its bits. */
  const vec2 x = (raw - (upper ? t.pack.black.xy : t.pack.black.zw))
                 * (upper ? t.pack.scale.xy : t.pack.scale.zw);
  return mix (clamp (x, -1.0, t.pack.ceiling), vec2 (-1),
              greaterThan (floatBitsToUint (raw) & 0x7fffffffu, uvec2 (0x7f800000u)));
}

Sample
place (ivec2 at, float x)
{
  const int site = site_of (at);
  Sample s = Sample (x, (site + 1) / 2, t.pack.gain[site], 1.0);

  if (t.guide.columns != 0)
    {
      const ivec2 lines = guide_lines (0, at);

      s.colour = guide_words[lines.y] >> guide_words[lines.x] & 3;
      s.gain = colour_gain (s.colour);
      if (t.guide.gains.lines != 0)
        s.flat_gain = guide_value (t.guide.gains, at, 0);
    }
  return s;
}

void
load_quad (ivec2 quad, out Sample s[4])
{
  const vec4 x = vec4 (load_values (2 * quad), load_values (2 * quad + ivec2 (0, 1)));

  [[unroll]] for (int site = 0; site < 4; site++)
    s[site] = place (2 * quad + ivec2 (site & 1, site >> 1), x[site]);
}

/* Shot, then read. */
vec2
noise_at (ivec2 at)
{
  const vec2 noise = vec2 (t.pack.shot, t.pack.read);

  if (t.guide.noise.lines == 0)
    return noise;
  return noise * vec2 (guide_value (t.guide.noise, at, 0), guide_value (t.guide.noise, at, 1));
}

float
excess (float x)
{
  if (t.guide.brightness == 0)
    return 1.0;

  const float stops = -log2 (max (x, 1e-12));
  const float level =
      clamp ((stops - t.guide.first_stop) * t.guide.levels_a_stop, 0.0, float (t.guide.last_level));
  const int first = int (level);

  return blend (guide_float (t.guide.brightness + first),
                guide_float (t.guide.brightness + min (first + 1, t.guide.last_level)),
                level - float (first));
}

/* Down, then across. */
vec2
shift (Sample s, ivec2 at)
{
  if (t.guide.shifts.lines == 0 || s.colour == 1)
    return vec2 (0);

  const ivec2 lines = guide_lines (0, at);
  return vec2 (guide_float (lines.y + 1) * guide_value (t.guide.shifts, at, s.colour),
               guide_float (lines.x + 1) * guide_value (t.guide.shifts, at, s.colour + 1));
}

float
root (Sample s)
{
  const float v = s.gain * s.flat_gain * s.x;
  return t.pack.srgb != 0 ? v : sqrt (max (v + t.pack.lift, 0.0));
}

int
tensor_index (ivec2 at)
{
  return a.origin + at.y * a.row + 2 * at.x;
}

/* False for a thread beyond the work. */
bool
locate (out ivec2 at)
{
  at = a.first + ivec2 (gl_GlobalInvocationID.xy);
  return all (lessThan (ivec2 (gl_GlobalInvocationID.xy), a.count));
}
