/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Fits the form of NdFringes to what places in the picture say of one colour. */

#pragma once

#include "core/analysis/fringes-tile.h"

/* Corner, bend, offset and tilt. */
#define ND_FRINGE_TERMS 6

/* Normal equations. Start from zeros. */
typedef struct
{
  double weight[ND_FRINGE_TERMS][ND_FRINGE_TERMS];
  double pull[ND_FRINGE_TERMS];
} NdFringeSums;

/* The shift, as x and y, at a pixel of the mosaic. */
void nd_fringe_shift (const double terms[ND_FRINGE_TERMS], const NdMosaic *mosaic,
                      const double pixel[2], double shift[2]);
void nd_fringe_add (NdFringeSums *sums, const NdMosaic *mosaic, const double pixel[2],
                    const NdFringeEvidence *evidence);

/* The likeliest terms, for sums that were gathered at `terms`. Returns the variance of the first.
 * If `feigned` is above 0, a term is 0 unless the sums prove it, beside an error of that many
 * pixels. */
double nd_fringe_solve (const NdFringeSums *sums, double feigned, double terms[ND_FRINGE_TERMS]);

/* By how much the parts of a picture disagree more than their weights allow, as a variance. */
double nd_fringe_scatter (const NdFringeSums *whole, const NdFringeSums *parts, int count);
