/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Walks a DNG's lists of opcodes, which are always big-endian. */

#pragma once

#include "io/tiff/ifd.h"
#include "neural-demosaic.h"

#define ND_OPCODE_GAIN_MAP 9

typedef struct
{
  const guint8 *data; /* its parameters */
  gsize size;
  guint kind;
  gboolean known; /* its version is */
  gboolean optional;
} NdOpcode;

/* Steps to the next one, from zeros. `list` may be NULL. */
gboolean nd_opcode_next (const NdTag *list, NdOpcode *opcode);

/* Indices count in 4 bytes. */
static inline gint64
nd_opcode_word (NdOpcode opcode, gsize index)
{
  return (gint64) nd_load (opcode.data + 4 * index, 4, TRUE);
}

static inline double
nd_opcode_real (NdOpcode opcode, gsize index, NdTagType type)
{
  return nd_tag_number (&(NdTag) { 0, type, 1, opcode.data + 4 * index, TRUE }, 0);
}

typedef struct
{
  NdGainMap grid; /* without gains */
  NdOpcode opcode;
  gint64 planes;
  guint sites, colours; /* a bit for each one that it applies to; a mosaic has colour 0 alone */
} NdOpcodeMap;

/* FALSE if it is malformed, or is for a part of the picture only. */
gboolean nd_opcode_map_parse (NdOpcode opcode, NdRect area, NdOpcodeMap *map);
double nd_opcode_map_at (const NdOpcodeMap *map, double x, double y, int colour);
