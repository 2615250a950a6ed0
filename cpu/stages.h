/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A graph of stages, each of which makes its rows from those of earlier ones. */

#pragma once

#include <glib.h>

/* Row y reads the rows floor (i / divisor) of `stage`, for `reach` values of i from
 * y * stride - padding on. */
typedef struct
{
  int stage;
  int stride, padding, divisor, reach;
} NdLink;

typedef struct
{
  int top, bottom; /* equal for a stage that plays no part */
  int band;        /* rows; counted from the bottom, so the first band may have fewer */
  int parts;
  int n_links;
  NdLink links[2]; /* to earlier stages */
  float **rows;    /* row y is rows[y - top]; the pipeline sets them, except in the last stage */
} NdPipelineStage;

typedef struct
{
  NdPipelineStage *stages; /* only the first has no links */
  int n_stages;
  /* The rows of the first stage that the last must see before it can start. It only bounds memory:
   * a wrong value cannot stall the work. */
  int delay;
  gsize row_size; /* floats */
  /* Makes a part of the rows from `top` to `bottom`. `scratch` holds ND_SCRATCH_FLOATS. */
  void (*work) (gpointer data, int stage, int top, int bottom, int part, float *scratch);
  gpointer data;
} NdPipeline;

static inline int
nd_floor_div (int a, int b)
{
  return a / b - (a % b < 0);
}

/* The first row that row y reads. It serves for columns too. */
static inline int
nd_link_first (const NdLink *link, int y)
{
  return nd_floor_div (y * link->stride - link->padding, link->divisor);
}

static inline int
nd_link_last (const NdLink *link, int y)
{
  return nd_floor_div (y * link->stride - link->padding + link->reach - 1, link->divisor);
}
