#version 450
/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A layer without matrices: in packed halves with HALVES defined, else in floats.
 *
 * A thread has a column of ROWS pixels and eight channels. Nothing depends on the subgroups.
 */

#ifdef HALVES
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#endif

#include "halves.glsl"
#include "layer.glsl"

#define EACH_ROW [[unroll]] for (int y = 0; y < ROWS; y++)
#define EACH_PAIR [[unroll]] for (int p = 0; p < 4; p++)

#ifdef HALVES

/* A sum has a half for the even input channels and one for the odd, so no operand is swizzled. It
 * joins the total after each stage: one long sum in halves would lose two more bits. */
#define Pair f16vec2
#define Sum f16vec2
#define unpack_pair unpackFloat2x16
#define add_product(sum, x, w) sum = fma (x, w, sum)
#define fold(first, second) (Pair (first.x, second.x) + Pair (first.y, second.y))

#else

#define Pair vec2
#define Sum float
#define unpack_pair unpackHalf2x16
#define add_product(sum, u, w) sum = fma (u.y, w.y, fma (u.x, w.x, sum))
#define fold(first, second) Pair (first, second)

#endif

Sum sums[ROWS][8];
Pair totals[ROWS][4];

/* Each row of input that is loaded serves all rows of the filter. */
void
multiply_column (int first_plane, int chunk, int dx)
{
  const int first = first_input (chunk, dx);
  const int start = first_weight (first_plane, chunk, dx);
  uvec4 inputs[ROWS + KERNEL - 1];

  [[unroll]] for (int row = 0; row < ROWS + KERNEL - 1; row++)
    inputs[row] = tile[first + row * PITCH * PIXEL_STRIDE];
  [[unroll]] for (int dy = 0; dy < KERNEL; dy++)
    [[unroll]] for (int c = 0; c < 8; c++)
      {
        const uvec4 w = SHARES_WEIGHTS ? filters[start + (c * FILTER_STRIDE + 2 * KERNEL * dy)]
                                       : weights[start + 2 * KERNEL * dy * a.outputs + 2 * c];
        EACH_PAIR
          EACH_ROW
            add_product (sums[y][c], unpack_pair (inputs[y + dy][p]), unpack_pair (w[p]));
      }
}

/* RADV takes packed sums apart wherever a loop carries them, so unrolled ones end before it turns. */
void
multiply (int first_plane)
{
  const int chunks = UNROLLS && KERNEL > 1 ? 1 : 2 * DEPTH;

  [[dont_unroll]] for (int first = 0; first < 2 * DEPTH; first += chunks)
    {
      EACH_ROW
        [[unroll]] for (int c = 0; c < 8; c++)
          sums[y][c] = Sum (0);
      if (UNROLLS)
        [[unroll]] for (int i = 0; i < chunks * KERNEL; i++)
          multiply_column (first_plane, first + i / KERNEL, i % KERNEL);
      else
        [[dont_unroll]] for (int chunk = 0; chunk < 2 * DEPTH; chunk++)
          [[dont_unroll]] for (int dx = 0; dx < KERNEL; dx++)
            multiply_column (first_plane, chunk, dx);
      EACH_ROW
        EACH_PAIR
          totals[y][p] += fold (sums[y][2 * p], sums[y][2 * p + 1]);
    }
}

vec2
load_pair (int start, int channel, int p)
{
  const vec4 four = uintBitsToFloat (weights[start + channel / 4 + p / 2]);
  return p % 2 == 0 ? four.xy : four.zw;
}

void
main ()
{
  locate (gl_LocalInvocationID.x / TEAM);
  team.x += int (gl_LocalInvocationID.x % TEAM);
  EACH_ROW
    EACH_PAIR
      totals[y][p] = Pair (0);
  convolve ();

  const ivec3 first = group + team;
  if (first.x >= a.width)
    return;

  vec2 bias[4];
  vec2 slopes[4];
  uvec4 residuals[ROWS];
  EACH_PAIR
    {
      bias[p] = a.bias >= 0 ? load_pair (a.bias, first.z, p) : vec2 (0);
      slopes[p] = a.activation == PRELU ? load_pair (a.slopes, first.z, p)
                                        : vec2 (a.activation == RELU ? 0 : 1);
    }
  EACH_ROW
    residuals[y] = uvec4 (0);
  if (a.residual.row != 0)
    EACH_ROW
      residuals[y] = sources[output_index (
          a.residual, ivec2 (first.x, min (first.y + y, a.height - 1)), first.z)];

  EACH_ROW
    {
      uvec4 result;
      EACH_PAIR
        {
          const vec2 v = vec2 (totals[y][p]) + bias[p];
          const vec2 sum =
              max (v, 0.0) + fma (min (v, 0.0), slopes[p], unpackHalf2x16 (residuals[y][p]));
          result[p] = pack_halves (sum);
        }
      if (first.y + y < a.height)
        targets[output_index (a.target, first.xy + ivec2 (0, y), first.z)] = result;
    }
}
