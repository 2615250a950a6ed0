/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The automatic screen stretch that makes a linear frame of the night sky visible. */

#pragma once

#include "neural-demosaic.h"

/* Each channel has its own, so that the sky comes out grey even without a white balance. */
typedef struct
{
  float shadows[3];
  float midtones[3];
} NdStretch;

/* `recipe` must render floats. */
NdStretch nd_stretch_measure (const NdRecipe *recipe, const NdRect *area);
void nd_stretch_apply (const NdStretch *stretch, float *pixels, gsize count);
