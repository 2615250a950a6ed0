/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What makers' files record, and LibRaw leaves out or rounds. */

#pragma once

#include "io/format.h"
#include "io/raw/libraw-handle.h"

/* A zero is not recorded. */
typedef struct
{
  int width, height; /* of the samples, where tiles pad them */
  NdRect crop;       /* the camera's own picture, in the frame */
  double white;
  gboolean exact_white; /* raw developers take that level as it is */
  double baseline;
} NdMakerFacts;

/* `ifds` are the file's TIFF directories, if it has any. */
NdMakerFacts nd_read_maker_facts (const libraw_data_t *raw, const NdInput *input,
                                  const GPtrArray *ifds);
