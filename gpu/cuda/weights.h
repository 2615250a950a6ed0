/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Lays a layer's weights out in the order that its kernel reads them. */

#pragma once

#include "gpu/cuda/kernels.h"
#include "net/model.h"

/* Appends halves. `inputs` and `outputs` are the stored channels, and what the layer lacks of them
 * gets zeros. */
void nd_weights_append (GByteArray *bytes, const NdKernel *kernel, const NdLayer *layer, int inputs,
                        int outputs);

/* Appends `count` floats: the layer's `values`, which may be NULL, and then zeros. */
void nd_vector_append (GByteArray *bytes, const NdLayer *layer, const float *values, int count);
