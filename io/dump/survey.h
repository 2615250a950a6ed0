/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Measures how much a dump looks like pictures when a layout reads it. */

#pragma once

#include "io/dump/dump.h"

/* A smaller frame cannot be judged. */
#define ND_DUMP_MIN_SIDE 12

typedef struct
{
  /* Mean steps, as shares of the range: to the same colour in a row, in a column, in the next frame
   * and in a far part of the frame, and from a row's end to the start of the next. */
  double across, down, later, far, seam;
  /* About what share of their bits the samples would keep if they were compressed. The true layout
   * has the least, whatever its samples' size. */
  double cost;
  guint used; /* the bits that any sample sets */
} NdDumpLook;

/* `dump` must hold the layout's offset and so many frames. */
NdDumpLook nd_dump_survey (const NdDumpLayout *layout, GBytes *dump, gint64 frames);
/* The same from a tenth of the samples. */
NdDumpLook nd_dump_glance (const NdDumpLayout *layout, GBytes *dump, gint64 frames);
/* Whether bits are set that the layout passes over. It would look the smoother for that. */
gboolean nd_dump_drops_bits (const NdDumpLayout *layout, GBytes *dump, gint64 frames);
gboolean nd_dump_is_noise (const NdDumpLook *look);
/* Whether it shows nothing but its noise, and so has no shape. */
gboolean nd_dump_is_blank (const NdDumpLook *look);
/* Whether one of its steps is more like that between neighbours than like that between strangers.
 */
gboolean nd_dump_is_near (const NdDumpLook *look, double step);

/* Of a frame's two-byte words, in the layout's byte order. */
typedef struct
{
  gboolean overflow; /* too many need more than the layout's bits */
  guint used;
} NdDumpWords;

NdDumpWords nd_dump_survey_words (const NdDumpLayout *layout, const guint8 *frame);
