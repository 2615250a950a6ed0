/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Puts weights in the order in which the kernels read them. */

#include "cpu/kernels/bf16.h"

/* [panel][row][column][in][ND_PANEL] */
void
nd_arrange_direct (const NdWeights *weights, const NdFilter *filter, float *arranged)
{
  const ptrdiff_t taps = (ptrdiff_t) filter->kernel * filter->kernel;

  for (int o = 0; o < weights->outputs; o++)
    for (ptrdiff_t tap = 0; tap < taps; tap++)
      for (int i = 0; i < weights->inputs; i++)
        arranged[((o / ND_PANEL * taps + tap) * filter->inputs + i) * ND_PANEL + o % ND_PANEL] =
            weights->values[o * weights->out_step + tap * weights->inputs + i];
}

typedef float Panel __attribute__ ((vector_size (ND_PANEL * sizeof (float)), aligned (4)));

/* The polynomial with these coefficients at 0, 1, -1, 2, -2 and infinity, each divided by the
 * product of that point's distances to the others. */
static void
evaluate (const Panel *taps, ptrdiff_t step, int kernel, Panel *out, ptrdiff_t out_step)
{
  Panel at_one[2] = { 0 }; /* the even and the odd terms */
  Panel at_two[2] = { 0 };

  for (int k = 0; k < kernel; k++)
    {
      at_one[k % 2] += taps[k * step];
      at_two[k % 2] += taps[k * step] * (float) (1 << k);
    }
  out[0] = taps[0] / 4.0f;
  out[out_step] = (at_one[0] + at_one[1]) / -6.0f;
  out[2 * out_step] = (at_one[0] - at_one[1]) / -6.0f;
  out[3 * out_step] = (at_two[0] + at_two[1]) / 24.0f;
  out[4 * out_step] = (at_two[0] - at_two[1]) / 24.0f;
  out[5 * out_step] = taps[(kernel - 1) * step];
}

/* [panel][point][in][ND_PANEL] */
void
nd_arrange_winograd (const NdWeights *weights, const NdFilter *filter, float *arranged)
{
  const ptrdiff_t kernel = filter->kernel;
  const ptrdiff_t inputs = filter->inputs;

  for (int first = 0; first < weights->outputs; first += ND_PANEL)
    for (int i = 0; i < weights->inputs; i++)
      {
        Panel *out = (Panel *) (arranged + first * inputs * ND_WINOGRAD_POINTS) + i;
        Panel taps[25] = { 0 };
        Panel half[ND_WINOGRAD_SIDE * 5];

        for (int o = first; o < first + ND_PANEL && o < weights->outputs; o++)
          for (ptrdiff_t tap = 0; tap < kernel * kernel; tap++)
            taps[tap][o - first] =
                weights->values[o * weights->out_step + tap * weights->inputs + i];
        for (int x = 0; x < kernel; x++)
          evaluate (taps + x, kernel, filter->kernel, half + x, kernel);
        for (int y = 0; y < ND_WINOGRAD_SIDE; y++)
          evaluate (half + y * kernel, 1, filter->kernel, out + y * inputs * ND_WINOGRAD_SIDE,
                    inputs);
      }
}

static uint32_t
bits_of (float value)
{
  uint32_t bits;

  memcpy (&bits, &value, sizeof bits);
  return bits;
}

static float
to_bf16 (float value)
{
  const uint32_t bits = (bits_of (value) + 0x7fff + (bits_of (value) >> 16 & 1)) & 0xffff0000;

  memcpy (&value, &bits, sizeof value);
  return value;
}

/* [group of outputs][row][group of inputs][column][odd output][in / 2][out / 2][odd input]
 *
 * Each tap's rounding error goes to the next, so that an even area keeps its level. */
void
nd_arrange_bf16 (const NdWeights *weights, const NdFilter *filter, int channels, float *arranged)
{
  enum
  {
    N = ND_BF16_GROUP
  };
  const ptrdiff_t kernel = filter->kernel;

  for (ptrdiff_t o = 0; o < weights->outputs; o++)
    for (ptrdiff_t k = 0; k < filter->depth; k++)
      {
        const ptrdiff_t i = k % channels;
        const ptrdiff_t inner = o % 2 * N * N / 2 + k % N / 2 * N + o % N / 2 * 2 + k % 2;
        float owed = 0;

        for (ptrdiff_t row = 0; row < kernel && i < weights->inputs; row++)
          for (ptrdiff_t column = 0; column < kernel; column++)
            {
              const ptrdiff_t step =
                  ((o / N * kernel + row) * (filter->depth / N) + k / N) * kernel + column;

              const float weight = weights->values[o * weights->out_step
                                                   + (row * kernel + column) * weights->inputs + i];
              const float rounded = to_bf16 (weight + owed);
              const uint16_t value =
                  bits_of (k < 2L * channels ? rounded : to_bf16 (weight - rounded)) >> 16;

              owed += weight - rounded;
              memcpy ((char *) arranged + 2 * (step * N * N + inner), &value, sizeof value);
            }
      }
}
