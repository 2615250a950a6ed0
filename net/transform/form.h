/* SPDX-License-Identifier: GPL-3.0-or-later */
/* How a transform describes itself. */

#pragma once

#include <stdint.h>

typedef enum
{
  ND_TRANSFORM_PACKED,
  ND_TRANSFORM_CLASSIC,
  ND_TRANSFORM_SHIFTED,
  ND_TRANSFORM_MASKED,
  ND_N_TRANSFORMS,
} NdTransformKind;

typedef struct
{
  const char *name; /* in a model file, as is the version */
  int32_t version;
  int32_t inputs, outputs; /* the graph's channels */
  int32_t cell;            /* samples along one of the graph's pixels */
  int32_t reach;           /* samples that it reads beyond those */
  int32_t roots;           /* it works on root.h's values, so the network is told the noise */
  int32_t shifts;          /* the network is told each sample's shift */
  int32_t masks; /* it is told their colours, and its file lists its sensors; else Bayer */
} NdTransformForm;
