/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The quick test for defects, which runs on every sample. */

#pragma once

#include "core/analysis/neighbours.h"

/* In the samples' units. It asks less than the close look. */
typedef struct
{
  float black;
  float least;      /* step from the neighbours */
  float shot, read; /* the line that the step's square must reach */
} NdSieve;

/* Writes the x of each sample that stands out, is marked or is not finite. Returns how many. */
int nd_sift_row (const NdSieve *sieve, const NdNeighbours *neighbours, int y, int *suspects);
