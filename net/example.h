/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What a trainer is told about an example beside its pixels, for C and CUDA alike. */

#pragma once

#include "net/pack.h"

/* Those of train/losses.py. They compare what a display shows. */
typedef enum
{
  ND_LOSS_RECIPE, /* the mean logarithm of each example's squared error, and a term for levels */
  ND_LOSS_L2,
  ND_LOSS_L1,
} NdLoss;

typedef struct
{
  NdPack pack; /* as for a tile; a strength other than 100 scales sigma_scale */
  /* From camera RGB to linear sRGB, by rows, balance and exposure included. The sRGB curve
   * follows. With pack.srgb neither is applied. */
  float to_display[9];
  float shifts[2][2]; /* red's dy and dx, and blue's, all over the patch */
} NdExample;

/* The sample that has this value in an example's mosaic. */
ND_INLINE NdSample
nd_example_sample (const NdExample *example, float value, int site)
{
  NdSample s = nd_plain_sample (&example->pack, nd_normalise (&example->pack, value, site), site);

  if (s.colour != 1)
    {
      s.dy = example->shifts[s.colour / 2][0];
      s.dx = example->shifts[s.colour / 2][1];
    }
  return s;
}
