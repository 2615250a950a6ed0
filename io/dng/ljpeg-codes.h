/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Turns lossless JPEG's differences into a stream of Huffman codes. */

#pragma once

#include <glib.h>
#include <string.h>

#define ND_LJPEG_SIZES 17

/* By the size of a difference. */
typedef struct
{
  guint8 inverse[ND_LJPEG_SIZES]; /* the code with each bit flipped, which makes it small */
  guint8 length[ND_LJPEG_SIZES];  /* with the difference's own bits */
} NdLjpegCodes;

/* The bits of the difference's magnitude. Unlike a count of leading zeros, a float's exponent can
 * be had in vectors on every processor. */
static inline guint32
nd_ljpeg_size_of (int difference)
{
  const float odd = (float) (2 * ABS (difference) + 1);
  guint32 bits;

  memcpy (&bits, &odd, sizeof bits);
  return (bits >> 23) - 127;
}

/* Writes the codes with a zero after each 0xff, and returns their end. `scratch` needs 4 bytes for
 * each difference and 8 more, and `out` twice that. `wide` may be nd_has_wide (), which gives the
 * same bytes sooner. */
guint8 *nd_ljpeg_write_codes (const gint16 *differences, int count, const NdLjpegCodes *codes,
                              gboolean wide, guint8 *scratch, guint8 *out);
