/* SPDX-License-Identifier: GPL-3.0-or-later */
/* How each of a mosaic's rows, or columns, compares with the next that has the same colours. */

#pragma once

#include "core/analysis/fixed.h"

/* A line is read in this many short runs, spread evenly along it. */
#define ND_RUNS 32
/* The variance of a step that says nothing. */
#define ND_UNKNOWN 1e6f

typedef float NdRuns[ND_RUNS];

typedef struct
{
  NdRuns levels[3];    /* by colour, as are the rest */
  NdRuns steps[3];     /* the share by which the line `apart` further on is brighter, or 0 */
  NdRuns variances[3]; /* of the steps, from noise */
  int samples[3];      /* in a run */
} NdLine;

typedef struct
{
  NdLine *at;
  int count, length;
  int apart;
  void *scratch; /* ND_LINE_SCRATCH bytes for each line */
} NdLines;

#define ND_LINE_SCRATCH 512

/* These two multiply `gains`, which has `ND_STRETCHES` points of three colours for each line. */
#define ND_STRETCHES 16
typedef float NdLineGains[ND_STRETCHES][3];

/* Lines that stand out alone, which it takes out of the steps. Returns how many. */
int nd_find_lone_lines (NdLines *lines, NdLineGains *gains);
/* A gain for every line. Returns their deviation, or 0. */
double nd_find_line_gains (const NdLines *lines, NdLineGains *gains);
