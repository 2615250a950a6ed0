/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Between GEGL's buffers and the library's samples and pixels. */

#pragma once

#include "neural-demosaic.h"

#include <gegl.h>

/* Floats with alpha that hold the very numbers of `source`: no curve or profile is applied. */
const Babl *nd_format_of_numbers (const Babl *source);
/* RGBA floats, as nd_write_pixels () stores them. */
const Babl *nd_format_of_result (const Babl *source, NdSpace space);

/* The floats of `rect`, times `scale`. The filter starts at its top left pixel. */
GBytes *nd_read_samples (GeglBuffer *input, const GeglRectangle *rect, const NdCfa *cfa,
                         double scale, GError **error);
/* Stores RGB floats that were rendered in `space`, with the input's alpha unless `opaque`. */
void nd_write_pixels (const float *rgb, NdSpace space, gboolean opaque, GeglBuffer *input,
                      GeglBuffer *output, const GeglRectangle *rect);
