/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finds where a sensor clips, from the top of each colour's histogram. */

#pragma once

#include "neural-demosaic.h"

typedef struct
{
  const guint8 *samples; /* of 16 bits */
  gsize stride;
  int width, height;
  NdCfa cfa;
  double black;
  const double *wb; /* the as-shot gains, or NULL */
  int threads;      /* as for nd_thread_count () */
} NdCounts;

/* The lowest number at which a colour plainly clips, or 0 if the picture shows none. */
int nd_find_clipping (const NdCounts *counts);
