/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Writes strings of bits. Each step stores eight bytes, which is faster than asking how many are
 * complete, so the buffer needs that many to spare. */

#pragma once

#include <glib.h>
#include <string.h>

#define ND_MOST_BITS 56

typedef struct
{
  guint8 *out; /* the first byte that is not complete */
  guint64 pending;
  guint64 count; /* of the bits in that byte */
} NdBits;

/* From 1 to ND_MOST_BITS bits, in JPEG's order. */
static inline void
nd_bits_put_high_first (NdBits *bits, guint64 string, guint64 length)
{
  bits->pending = bits->pending << length | string;
  bits->count += length;

  const guint64 word = GUINT64_TO_BE (bits->pending << (-bits->count & 63));
  memcpy (bits->out, &word, sizeof word);
  bits->out += bits->count / 8;
  bits->count %= 8;
}
