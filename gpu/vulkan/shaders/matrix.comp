#version 450
/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A layer, or a whole residual block, on cooperative matrices. A team is a subgroup.
 *
 * A matrix's rows are pixels. Those beyond the work hold anything, and go to a tensor's padding.
 */

#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require

#include "layer.glsl"

layout (constant_id = 12) const int N = 16;
layout (constant_id = 13) const int K = 16;

const int MATRICES = OUTS / N;
const int UNROLLED = UNROLLS ? KERNEL : 1;
const int OUTPUT_STRIDE = FAMILY == UPWARDS ? 4 : 2;

#define Inputs coopmat<float16_t, gl_ScopeSubgroup, COLUMNS, K, gl_MatrixUseA>
#define Filter coopmat<float16_t, gl_ScopeSubgroup, K, N, gl_MatrixUseB>
#define Sums coopmat<float, gl_ScopeSubgroup, COLUMNS, N, gl_MatrixUseAccumulator>
#define Halves coopmat<float16_t, gl_ScopeSubgroup, COLUMNS, N, gl_MatrixUseAccumulator>
#define BY_ROWS gl_CooperativeMatrixLayoutRowMajor
#define BY_COLUMNS gl_CooperativeMatrixLayoutColumnMajor
#define EACH_SUM \
  [[unroll]] for (int y = 0; y < ROWS; y++) [[unroll]] for (int m = 0; m < MATRICES; m++)

Sums sums[ROWS][MATRICES];

/* Each row of input that is loaded serves all rows of the filter. */
void
multiply_column (int first_plane, int chunk, int dx)
{
  const int first = first_input (chunk, dx);
  const int start = first_weight (first_plane, chunk, dx);
  Filter column[KERNEL][MATRICES];

  [[unroll]] for (int dy = 0; dy < KERNEL; dy++)
    [[unroll]] for (int m = 0; m < MATRICES; m++)
      if (SHARES_WEIGHTS)
        coopMatLoad (column[dy][m], filters, start + (m * N * FILTER_STRIDE + 2 * KERNEL * dy),
                     FILTER_STRIDE, BY_COLUMNS);
      else
        coopMatLoad (column[dy][m], weights, start + 2 * KERNEL * dy * a.outputs + 2 * m * N, 2,
                     BY_COLUMNS);

  [[unroll]] for (int row = 0; row < ROWS + KERNEL - 1; row++)
    {
      Inputs inputs;

      coopMatLoad (inputs, tile, first + row * PITCH * PIXEL_STRIDE, PIXEL_STRIDE, BY_ROWS);
      [[unroll]] for (int dy = 0; dy < KERNEL; dy++)
        if (row >= dy && row - dy < ROWS)
          [[unroll]] for (int m = 0; m < MATRICES; m++)
            sums[row - dy][m] = coopMatMulAdd (inputs, column[dy][m], sums[row - dy][m]);
    }
}

void
multiply (int first_plane)
{
  for (int chunk = 0; chunk < 2 * DEPTH; chunk += K / 8)
    [[dont_unroll]] for (int dx = 0; dx < KERNEL; dx += UNROLLED)
      [[unroll]] for (int i = 0; i < UNROLLED; i++)
        multiply_column (first_plane, chunk, dx + i);
}

/* The same floats in each row. */
Sums
load_vector (int start, int m)
{
  Sums vector;

  coopMatLoad (vector, weights, start + (group.z + team.z + m * N) / 4, a.outputs / 4, BY_ROWS);
  return vector;
}

void
rectify ()
{
  EACH_SUM
    [[unroll]] for (int i = 0; i < sums[0][0].length (); i++)
      sums[y][m][i] = max (sums[y][m][i], 0.0);
}

void
apply_slopes ()
{
  [[unroll]] for (int m = 0; m < MATRICES; m++)
    {
      Sums slopes = load_vector (a.slopes, m);
      [[unroll]] for (int y = 0; y < ROWS; y++)
        [[unroll]] for (int i = 0; i < slopes.length (); i++)
          sums[y][m][i] *= sums[y][m][i] < 0.0 ? slopes[i] : 1.0;
    }
}

/* A block's second layer, whose input goes from registers through shared memory. Its result is two
 * pixels smaller, so the last teams move back and repeat some of their neighbours' work. */
void
convolve_again ()
{
  Halves middle[ROWS][MATRICES];
  const int first = first_input (0, 0);

  fetch_weights (CHANNELS / 16);
  rectify ();
  EACH_SUM
    {
      middle[y][m] = Halves (sums[y][m]);
      sums[y][m] = Sums (0.0);
    }
  team.xy = min (team.xy, ivec2 (WIDTH - 2 - COLUMNS, HEIGHT - 2 - ROWS));

  [[dont_unroll]] for (int plane = 0; plane < CHANNELS / 16; plane++)
    {
      barrier ();
      [[unroll]] for (int m = 0; m < MATRICES; m++)
        if ((team.z + m * N) / 16 == plane)
          [[unroll]] for (int y = 0; y < ROWS; y++)
            coopMatStore (middle[y][m], tile, first + y * PITCH * PIXEL_STRIDE + m * N / 8 % 2,
                          PIXEL_STRIDE, BY_ROWS);
      share_weights ();
      barrier ();
      if (plane + 1 < CHANNELS / 16)
        fetch_weights (CHANNELS / 16 + plane + 1);
      multiply (CHANNELS / 16 + plane);
    }
}

void
main ()
{
  locate (gl_SubgroupID);
  EACH_SUM
    sums[y][m] = Sums (0.0);
  convolve ();
  if (FAMILY == BLOCK)
    convolve_again ();

  const ivec3 first = group + team;
  if (first.x >= a.width)
    return;

  if (FAMILY != BLOCK && a.bias >= 0)
    EACH_SUM
      sums[y][m] += load_vector (a.bias, m);
  if (FAMILY != BLOCK && a.activation == RELU)
    rectify ();
  if (FAMILY != BLOCK && a.activation == PRELU)
    apply_slopes ();
  if (a.residual.row != 0)
    EACH_SUM
      {
        const ivec2 at = ivec2 (first.x, min (first.y + y, a.height - 1));
        Halves residual;

        coopMatLoad (residual, sources, output_index (a.residual, at, first.z + m * N),
                     OUTPUT_STRIDE, BY_ROWS);
        sums[y][m] += Sums (residual);
      }
  EACH_SUM
    if (first.y + y < a.height)
      coopMatStore (Halves (sums[y][m]), targets,
                    output_index (a.target, first.xy + ivec2 (0, y), first.z + m * N),
                    OUTPUT_STRIDE, BY_ROWS);
}
