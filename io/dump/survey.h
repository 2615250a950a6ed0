/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Judges a layout by how much a frame's samples look like a picture. */

#pragma once

#include "io/dump/dump.h"

/* `frame` holds a whole frame of the layout, except where its length is given. */

/* The mean step to the next sample of the same colour in a row, as a share of the range. */
double nd_dump_roughness (const NdDumpLayout *layout, const guint8 *frame);
/* Whether the samples are no noise, and each row goes on from the one above. */
gboolean nd_dump_looks_sound (const NdDumpLayout *layout, const guint8 *frame);
/* The packing that looks best with the layout's bits and stride, if any fits. */
NdPacking nd_dump_find_packing (const NdDumpLayout *layout, const guint8 *frame, gint64 length);
/* NULL, or a line that says what seems wrong with a layout that fits the length. */
char *nd_dump_doubt (const NdDumpLayout *layout, const guint8 *frame);
