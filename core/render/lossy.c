/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Restores samples that a lossy block has collapsed. */

#include "core/render/lossy.h"

#include <math.h>

#define COUNT (ND_LOSSY_LENGTH / 2)
/* Noise never leaves so many samples on one number, with so many sigmas to the next. */
#define LEAST_COLLAPSED 6
#define LEAST_GAP 3.0f
#define LEAST_STEPS 48.0f /* from the least sample to the largest */
/* The mean of the collapsed samples lies so many sigmas above the least of them. */
#define LIFT 1.4f
/* Those a step higher come from the noise's tail, and so from the low end of their step. */
#define NEXT_STEP 0.6f

float
nd_lossy_restore (const NdLossy *lossy, const NdMosaic *mosaic, int x, int y)
{
  const guint16 *own = (const guint16 *) (mosaic->samples + (gsize) y * mosaic->stride) + x;
  const gssize apart = lossy->along_x ? 2 : (gssize) mosaic->stride;
  const int place = (lossy->along_x ? x : y) - lossy->offset;
  const int length = (lossy->along_x ? mosaic->width : mosaic->height) - lossy->offset;

  if (place < 0 || place >= length - length % ND_LOSSY_LENGTH)
    return *own;

  const guint16 *block = own - place % ND_LOSSY_LENGTH / 2 * apart;
  int low = *own, high = *own, next = G_MAXUINT16, collapsed = 0;
  for (int i = 0; i < COUNT; i++)
    {
      low = MIN (low, block[i * apart]);
      high = MAX (high, block[i * apart]);
    }

  const float sigma = sqrtf (lossy->shot * MAX ((float) low - lossy->black, 0) + lossy->read);
  if (low == 0 || sigma < 1 || (float) (high - low) < LEAST_STEPS * LEAST_GAP * sigma)
    return *own;
  for (int i = 0; i < COUNT; i++)
    if (block[i * apart] == low)
      collapsed++;
    else
      next = MIN (next, block[i * apart]);

  const float gap = (float) (next - low);
  if (collapsed < LEAST_COLLAPSED || gap < LEAST_GAP * sigma)
    return *own;
  if (*own == low)
    return (float) low + LIFT * sigma;
  if (*own == next && LEAST_STEPS * gap < (float) (high - low))
    return (float) low + NEXT_STEP * gap;
  return *own;
}
