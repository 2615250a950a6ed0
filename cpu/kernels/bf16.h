/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Convolutions whose operands are bf16 and whose sums are fp32.
 *
 * A pixel holds its channels rounded to bf16. A split pixel then holds what each rounding left
 * over, again in bf16, so that the two add up to 16 bits of the value. Rows are still counted in
 * floats, each of which holds two channels.
 */

#pragma once

#include "cpu/kernels/kernels.h"

#define ND_BF16_GROUP 32 /* channels that are read or made at a time */
#define ND_BF16_STRIP 16 /* output pixels whose input is read, even past the end of a span */

typedef struct
{
  int channels;
  bool split;
} NdBf16Pixel;

static inline int
nd_bf16_floats (NdBf16Pixel pixel)
{
  return pixel.split ? pixel.channels : pixel.channels / 2;
}

typedef struct NdBf16Kernels
{
  /* `count` spans that differ only in their addresses. A residual is split, and has the output's
   * steps if `split` is set, else twice those. */
  void (*convolve) (const NdFilter *filter, bool split, const NdSpan *spans, int count);
  /* Between `count` pixels of `channels` floats and stored ones, whose other channels are 0. */
  void (*narrow) (const float *in, int channels, int count, NdBf16Pixel pixel, float *out);
  void (*widen) (const float *in, NdBf16Pixel pixel, int count, int channels, float *out);
} NdBf16Kernels;

/* Fills kernel * kernel * depth * outputs / 2 zeroed floats. A depth of more than the input's
 * `channels` goes on through the second half of a split pixel, and then through the pixel again
 * with what the weights' rounding left over. Three times the channels are nearly as good as fp32.
 */
void nd_arrange_bf16 (const NdWeights *weights, const NdFilter *filter, int channels,
                      float *arranged);
