/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the convolutions of all paths share: their shape, and the way into shared memory.
 *
 * A tensor is [plane][row][column] of 16 halves. A team of threads sums ROWS rows of COLUMNS pixels
 * for OUTS channels, and a workgroup is ACROSS by DOWN by DEEP teams. It takes the input through
 * shared memory in stages of DEPTH planes. To the 2×2 steps, each plane of the finer tensor is four
 * planes on the coarser grid, which makes them 1×1 convolutions.
 */

#extension GL_EXT_control_flow_attributes : require

/* As in shapes.h, and in the order of nd_vk_shape_recipe (). */
const int CONV = 0, DOWNWARDS = 1, UPWARDS = 2, BLOCK = 3;
layout (local_size_x_id = 0) in;
layout (constant_id = 1) const int FAMILY = CONV;
layout (constant_id = 2) const int KERNEL = 3;
layout (constant_id = 3) const int ROWS = 4;
layout (constant_id = 4) const int OUTS = 16;
layout (constant_id = 5) const int ACROSS = 1;
layout (constant_id = 6) const int DOWN = 1;
layout (constant_id = 7) const int DEEP = 1;
layout (constant_id = 8) const int DEPTH = 1;
layout (constant_id = 9) const int HABITS = 0;
layout (constant_id = 10) const int TEAM = 16;
layout (constant_id = 11) const int COLUMNS = 16;

const bool SHARES_WEIGHTS = (HABITS & 1) != 0;
const bool FETCHES_AHEAD = (HABITS & 2) != 0;
const bool UNROLLS = (HABITS & 4) != 0;

const int THREADS = TEAM * ACROSS * DOWN * DEEP;
const int WIDTH = ACROSS * COLUMNS;
const int HEIGHT = DOWN * ROWS;
const int CHANNELS = DEEP * OUTS;
const int PITCH = WIDTH + KERNEL - 1;
const int PIXELS = PITCH * (HEIGHT + KERNEL - 1);
const int TAPS = KERNEL * KERNEL;

/* Odd strides spread neighbours over all banks. */
const int PIXEL_STRIDE = 2 * DEPTH + 1;
const int FILTER_STRIDE = 2 * DEPTH * TAPS + 1;
const int INPUTS = 2 * DEPTH * PIXELS;
const int WEIGHTS = 2 * DEPTH * TAPS * CHANNELS;
const int OWN_INPUTS = (INPUTS + THREADS - 1) / THREADS;
const int OWN_WEIGHTS = SHARES_WEIGHTS ? (WEIGHTS + THREADS - 1) / THREADS : 1;

/* All indices and strides count eight halves. */
struct Tensor
{
  int origin, row, plane;
};

const int RELU = 1, PRELU = 2;

layout (push_constant) uniform Arguments
{
  Tensor source, residual, target; /* no residual has a row of 0 */
  int width, height;               /* of the work, on the coarser grid */
  int last_column, last_row;       /* of the source */
  int planes, outputs;
  int weights, bias, slopes; /* no bias is -1 */
  int activation;
} a;

layout (binding = 0) restrict readonly buffer Sources { uvec4 sources[]; };
layout (binding = 0) restrict buffer Targets { uvec4 targets[]; };
layout (binding = 1) restrict readonly buffer Weights { uvec4 weights[]; };

shared uvec4 tile[PIXELS * PIXEL_STRIDE];
shared uvec4 filters[SHARES_WEIGHTS ? CHANNELS * FILTER_STRIDE : 1];

uvec4 fetched_inputs[OWN_INPUTS];
uvec4 fetched_weights[OWN_WEIGHTS];

/* The first column, row and channel: the workgroup's in the layer, and the team's within that. */
ivec3 group, team;

void
locate (uint index)
{
  const int lost = FAMILY == BLOCK ? 2 : 0;

  group = ivec3 (gl_WorkGroupID.yzx) * ivec3 (WIDTH - lost, HEIGHT - lost, CHANNELS);
  team = ivec3 (index % ACROSS, index / ACROSS % DOWN, index / (ACROSS * DOWN))
         * ivec3 (COLUMNS, ROWS, OUTS);
}

/* Threads beyond the last piece repeat it, which costs less than a branch between loads. */
uint
piece (int turn, int count)
{
  const uint i = gl_LocalInvocationID.x + turn * THREADS;
  return (turn + 1) * THREADS <= count ? i : min (i, count - 1);
}

void
fetch_inputs (int first_plane)
{
  [[unroll]] for (int turn = 0; turn < OWN_INPUTS; turn++)
    {
      const uint i = piece (turn, INPUTS);
      const uint pixel = i / (2 * DEPTH);
      int plane = first_plane + int (i / 2 % DEPTH);
      ivec2 at = group.xy + ivec2 (pixel % PITCH, pixel / PITCH);

      if (FAMILY == DOWNWARDS)
        {
          at = 2 * at + ivec2 (plane & 1, plane >> 1 & 1);
          plane >>= 2;
        }
      at = min (at, ivec2 (a.last_column, a.last_row));
      fetched_inputs[turn] = sources[a.source.origin + at.y * a.source.row + 2 * at.x + int (i & 1)
                                     + plane * a.source.plane];
    }
}

void
share_inputs ()
{
  [[unroll]] for (int turn = 0; turn < OWN_INPUTS; turn++)
    {
      const uint i = gl_LocalInvocationID.x + turn * THREADS;
      if ((turn + 1) * THREADS <= INPUTS || i < INPUTS)
        tile[i + i / (2 * DEPTH)] = fetched_inputs[turn];
    }
}

/* Weights are [plane][tap][output] of 16 halves, and `slot` counts the first two. */
int
weight_index (int slot, int channel)
{
  return a.weights + 2 * (slot * a.outputs + group.z + channel);
}

void
fetch_weights (int first_plane)
{
  if (SHARES_WEIGHTS)
    [[unroll]] for (int turn = 0; turn < OWN_WEIGHTS; turn++)
      {
        const uint i = piece (turn, WEIGHTS);
        fetched_weights[turn] =
            weights[weight_index (first_plane * TAPS + int (i / (2 * CHANNELS)), 0)
                    + int (i % (2 * CHANNELS))];
      }
}

void
share_weights ()
{
  if (SHARES_WEIGHTS)
    [[unroll]] for (int turn = 0; turn < OWN_WEIGHTS; turn++)
      {
        const uint i = gl_LocalInvocationID.x + turn * THREADS;
        if ((turn + 1) * THREADS <= WEIGHTS || i < WEIGHTS)
          filters[i / 2 % CHANNELS * FILTER_STRIDE + i / (2 * CHANNELS) * 2 + (i & 1)] =
              fetched_weights[turn];
      }
}

/* Where a pixel of the work has a channel, which is a multiple of 8. */
int
output_index (Tensor t, ivec2 at, int channel)
{
  int plane = channel >> 4;

  if (FAMILY == UPWARDS)
    {
      at = 2 * at + ivec2 (plane & 1, plane >> 1 & 1);
      plane >>= 2;
    }
  return t.origin + plane * t.plane + at.y * t.row + 2 * at.x + (channel >> 3 & 1);
}

/* A team's first input and first weights for a column of the filter; `chunk` counts 8 channels.
 * What is added to these is constant, and so costs no instruction. */
int
first_input (int chunk, int dx)
{
  return (team.y * PITCH + team.x) * PIXEL_STRIDE + chunk + dx * PIXEL_STRIDE;
}

int
first_weight (int first_plane, int chunk, int dx)
{
  if (SHARES_WEIGHTS)
    return team.z * FILTER_STRIDE + (chunk >> 1) * 2 * TAPS + (chunk & 1) + 2 * dx;
  return weight_index ((first_plane + (chunk >> 1)) * TAPS + dx, team.z) + (chunk & 1);
}

/* Each path's own: adds the products of the planes in shared memory to the sums. */
void multiply (int first_plane);

void
convolve ()
{
  if (FETCHES_AHEAD)
    {
      fetch_inputs (0);
      fetch_weights (0);
    }
  [[dont_unroll]] for (int plane = 0; plane < a.planes; plane += DEPTH)
    {
      if (!FETCHES_AHEAD)
        {
          fetch_inputs (plane);
          fetch_weights (plane);
        }
      barrier ();
      share_inputs ();
      share_weights ();
      barrier ();
      if (FETCHES_AHEAD && plane + DEPTH < a.planes)
        {
          fetch_inputs (plane + DEPTH);
          fetch_weights (plane + DEPTH);
        }
      multiply (plane);
    }
}
