#version 450
/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Nothing but multiply-adds of packed halves. vulkan-tune.c counts them. */

#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require

layout (local_size_x = 128) in;
layout (constant_id = 0) const int CHAINS = 16;
layout (constant_id = 1) const int UNROLLED = 16;
layout (push_constant) uniform Arguments { int turns; };
layout (binding = 0) buffer Words { uint words[]; };

void
main ()
{
  const f16vec2 factor = f16vec2 (0.5 + float (gl_LocalInvocationID.x) / 512.0, 0.7);
  f16vec2 sums[CHAINS];
  f16vec2 total = f16vec2 (0);

  [[unroll]] for (int i = 0; i < CHAINS; i++)
    sums[i] = f16vec2 (i, turns);
  for (int turn = 0; turn < turns; turn++)
    [[unroll]] for (int i = 0; i < UNROLLED * CHAINS; i++)
      sums[i % CHAINS] = fma (sums[i % CHAINS], factor, factor);
  [[unroll]] for (int i = 0; i < CHAINS; i++)
    total += sums[i];
  words[gl_LocalInvocationID.x] = packFloat2x16 (total);
}
