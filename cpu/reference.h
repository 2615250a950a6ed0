/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The layers that the vector kernels lack, in plain C. */

#pragma once

#include "net/model.h"

/* Pixel x of row y is at rows[y - top] + offset + (x - left) * channels. */
typedef struct
{
  float *const *rows;
  int left, top;
  gsize offset;
  int channels;
} NdRows;

/* One pixel of the layer's output. `residual` is that pixel of the residual, or NULL. */
void nd_reference_pixel (const NdLayer *layer, const NdRows *input, int x, int y,
                         const float *residual, float *out);
