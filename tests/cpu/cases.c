/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Random arguments for each kernel, and the calls that use them.
 *
 * Every array is just as large as kernels.h promises, so a sanitiser sees any access beyond that.
 */

#include "tests/cpu/cases.h"

#include <stdlib.h>

#include "net/transform/classic.h"
#include "net/transform/quads.h"

#define TIMED_COUNT 384

#ifdef _WIN32
#define posix_memalign(block, alignment, size) !(*(block) = _aligned_malloc (size, alignment))
#define free _aligned_free
#endif

static uint64_t state;
static void *blocks[32];
static int n_blocks;

void
case_seed (unsigned long seed)
{
  state = seed;
}

static float
uniform (float low, float high)
{
  state = state * 6364136223846793005u + 1442695040888963407u;
  return low + (high - low) * (float) (state >> 40) / (1 << 24);
}

static int
between (int low, int high)
{
  return low + (int) uniform (0, (float) (high - low) + 0.999f);
}

float *
case_floats (size_t count, float low, float high)
{
  if (posix_memalign (&blocks[n_blocks], 64, count * sizeof (float)) != 0)
    abort ();

  float *values = blocks[n_blocks++];
  for (size_t i = 0; i < count; i++)
    values[i] = low == high ? low : uniform (low, high);
  return values;
}

void
case_free_all (void)
{
  while (n_blocks > 0)
    free (blocks[--n_blocks]);
}

/* Half of the rows are short, where the edges are most of the work. */
static void
draw_count (Case *c)
{
  c->count = c->timed ? TIMED_COUNT : between (1, between (0, 1) ? 12 : 210);
  c->rows = 1;
}

static void
make_output (Case *c, size_t size)
{
  c->out_size = size;
  c->out = case_floats (size, UNTOUCHED, UNTOUCHED);
}

static NdWeights
make_filter (Case *c, const Shape *shape, int rows)
{
  const int depth = shape->kernel * shape->kernel * shape->inputs;
  const float size = 1.0f / sqrtf ((float) depth);
  const NdWeights weights = { case_floats (depth * shape->outputs, -size, size), shape->inputs,
                              shape->outputs, depth };
  const int outputs = (shape->outputs + ND_PANEL - 1) / ND_PANEL * ND_PANEL;
  float *arranged = case_floats (depth * outputs, 0, 0);

  c->filter =
      (NdFilter) { shape->inputs, outputs, shape->kernel, arranged, case_floats (outputs, -1, 1) };
  if (!c->timed && between (0, 1))
    c->filter.slopes = case_floats (outputs, -0.5f, 1.5f);
  nd_arrange_direct (&weights, &c->filter, arranged);

  draw_count (c);
  c->in_step = shape->stride * shape->inputs;
  c->out_step = outputs;
  for (int i = 0; i < rows; i++)
    c->in[i] = case_floats ((c->count - 1) * c->in_step + shape->kernel * shape->inputs, -1, 1);
  return weights;
}

void
case_direct (Case *c, const Shape *shape)
{
  const Shape drawn = { between (1, 40), between (1, 80), between (1, 4), between (1, 3) };

  shape = shape ? shape : &drawn;
  make_filter (c, shape, shape->kernel);
  c->out_step *= c->timed ? 1 : between (1, 2);
  make_output (c, c->count * c->out_step);
  if (c->timed || between (0, 1))
    c->residual = case_floats (c->out_size, -1, 1);
}

void
run_direct (const NdKernels *kernels, const Case *c)
{
  const NdSpan span = { c->in, c->out, c->residual, c->in_step, c->out_step, c->count };
  kernels->direct (&c->filter, &span);
}

void
case_winograd (Case *c, const Shape *shape)
{
  const bool widest = between (0, 15) == 0;
  const Shape drawn = { widest ? 1024 : ND_PANEL * between (1, 5), between (1, widest ? 16 : 80),
                        between (0, 2) ? 3 : 5, 1 };
  const NdWeights weights = make_filter (c, shape ? shape : &drawn, ND_WINOGRAD_SIDE);
  float *arranged = case_floats (ND_WINOGRAD_POINTS * c->filter.inputs * c->filter.outputs, 0, 0);

  c->winograd = c->filter;
  c->winograd.weights = arranged;
  nd_arrange_winograd (&weights, &c->winograd, arranged);
  c->rows = ND_WINOGRAD_SIDE + 1 - c->filter.kernel;
  c->first_row = c->timed || between (0, 1) ? 0 : between (0, c->rows - 1);
  c->scratch = case_floats (ND_SCRATCH_FLOATS, UNTOUCHED, UNTOUCHED);
  make_output (c, c->rows * (c->count + 3) * c->out_step);
  if (c->timed || between (0, 1))
    c->residual = case_floats (c->out_size, -1, 1);
}

/* The reference takes the direct way. */
void
run_winograd (const NdKernels *kernels, const Case *c)
{
  const ptrdiff_t stride = (c->count + 3) * c->out_step;
  NdBlockRow row = { .count = c->count };

  memcpy (row.in, c->in, sizeof row.in);
  for (int y = c->first_row; y < c->rows; y++)
    {
      row.out[y] = c->out + y * stride;
      row.residual[y] = c->residual ? c->residual + y * stride : NULL;
      if (!kernels->winograd)
        kernels->direct (&c->filter, &(NdSpan) { c->in + y, row.out[y], row.residual[y], c->in_step,
                                                 c->out_step, c->count });
    }
  if (kernels->winograd)
    kernels->winograd (&c->winograd, &row, c->scratch);

  for (int y = c->first_row; y < c->rows; y++)
    for (ptrdiff_t i = c->count * c->out_step; i < stride; i++)
      row.out[y][i] = UNTOUCHED;
}

/* Any colours and signs, and maps that share their lines and points. */
static NdGuide
make_guide (int columns, int rows)
{
  const int count = columns + rows;
  const int points = 4 * count;
  NdGuideLine *lines = (NdGuideLine *) case_floats (points + 16, 1, 2);
  const NdGuideMap map = { count, 4, 8 };

  for (int i = 0; i < count; i++)
    {
      lines[i].index = i < columns ? 2 * between (0, 3) : 0x1924 >> 2 * between (0, 3);
      lines[i].weight = between (0, 1) ? 1 : -1;
      lines[count + i] = (NdGuideLine) { i < columns ? 0 : points, uniform (0, 1) };
    }
  return (NdGuide) { .lines = lines,
                     .columns = columns,
                     .grey = between (0, 1),
                     .gains = map,
                     .shifts = map,
                     .noise = map,
                     .brightness = points,
                     .last_level = 15,
                     .levels_a_stop = 2 };
}

void
case_pixels (Case *c, const Shape *shape)
{
  const int reach = ND_CLASSIC_REACH;

  draw_count (c);
  c->pack = (NdPack) { .ceiling = 1,
                       .shot = uniform (0, 0.01f),
                       .read = uniform (0, 0.001f),
                       .lift = 0.2f,
                       .input_scale = 4,
                       .output_scale = 0.25f,
                       .srgb = !c->timed && between (0, 1) };
  for (int site = 0; site < 4; site++)
    {
      c->pack.black[site] = uniform (0, 50);
      c->pack.scale[site] = 1 / (4000 - c->pack.black[site]);
      c->pack.gain[site] = uniform (1, 3);
    }

  const ptrdiff_t stride = 2 * (c->count + reach);
  const size_t size = stride * (2 * reach + 2);
  float *samples = case_floats (size, 0, 4095);
  const NdTransformKind kinds[] = { ND_TRANSFORM_PACKED, ND_TRANSFORM_SHIFTED,
                                    ND_TRANSFORM_MASKED };
  c->cursor = (NdCursor) { kinds[shape ? 0 : between (0, 2)],
                           &c->pack,
                           &c->guide,
                           samples,
                           !c->timed && between (0, 1),
                           stride,
                           reach + between (0, 1),
                           reach + between (0, 1) };
  if (!c->cursor.floats)
    {
      uint16_t *whole = (uint16_t *) case_floats (size / 2, 0, 0);
      for (size_t i = 0; i < size; i++)
        whole[i] = (uint16_t) samples[i];
      c->cursor.samples = whole;
    }
  if (!c->timed && between (0, 1))
    c->guide = make_guide ((int) stride, 2 * reach + 2);

  c->channels = shape ? shape->inputs : ND_MAX_INPUTS + 8 * between (0, 1);
  c->in[0] = case_floats (c->count * ND_PANEL, -1, 1);
  make_output (c, c->count * (c->channels + 5));
}

void
run_pack (const NdKernels *kernels, const Case *c)
{
  kernels->pack (&c->cursor, 8.0f, c->count, c->channels, c->out);
}

void
run_unpack (const NdKernels *kernels, const Case *c)
{
  kernels->unpack (&c->cursor, c->in[0], c->count, c->out, c->out + 6 * c->count);
}

void
run_classic (const NdKernels *kernels, const Case *c)
{
  kernels->classic (&c->cursor, -ND_CLASSIC_OFFSET, c->count, c->out);
}

void
case_finish (Case *c, const Shape *shape)
{
  draw_count (c);
  c->finish =
      (NdFinish) { .stages = c->timed ? ND_FINISH_HIGHLIGHTS | ND_FINISH_ROLL_OFF | ND_FINISH_CURVE
                                      : between (0, 127),
                   .keep = uniform (0, 1),
                   .pedestal = uniform (0, 0.1f),
                   .curve_power = 1 / 2.4f,
                   .curve_offset = 0.055f,
                   .curve_slope = 12.92f,
                   .curve_knee = 0.0031308f,
                   .luminance = { 0.2f, 0.7f, 0.1f },
                   .highlights = uniform (-1, 1),
                   .shadows = uniform (-1, 1),
                   .contrast = uniform (-0.3f, 0.3f),
                   .saturation = uniform (0, 1.5f) };
  memcpy (c->finish.wb, case_floats (3, 1, 2), sizeof c->finish.wb);
  memcpy (c->finish.matrix, case_floats (9, -0.1f, 0.5f), sizeof c->finish.matrix);
  c->in[0] = case_floats (3 * c->count, -0.1f, 1.1f);
  c->in[1] = c->finish.stages & ND_FINISH_MIX ? case_floats (3 * c->count, -0.1f, 1.1f) : NULL;
  c->size = c->timed ? 2 : 1 << between (0, 2);
  c->step = c->size < 4 ? 1 : 0;
  c->scratch = case_floats ((3 * c->count * c->size + 3) / 4, 0, 0);
  make_output (c, 3 * c->count + 1);
}

void
run_finish (const NdKernels *kernels, const Case *c)
{
  kernels->finish (&c->finish, c->in[0], c->in[1], c->count, c->size,
                   c->size == 4 ? c->out : c->scratch);
  for (int i = 0; i < 3 * c->count && c->size < 4 && !c->timed; i++)
    c->out[i] = c->size == 1 ? ((uint8_t *) c->scratch)[i] : ((uint16_t *) c->scratch)[i];
}
