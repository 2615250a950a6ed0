/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Turns lossless JPEG's differences into a stream of Huffman codes. */

#include "io/dng/ljpeg-codes.h"

#include "base/wide.h"
#include "io/bits.h"

#define RUN 256 /* differences that are sized up at a time */

/* The difference's own bits, of which a negative one has the complement of its magnitude's. */
static inline guint32
bits_of (int difference, guint32 size)
{
  const guint32 pattern = (size + 127) << 23;
  float power;

  memcpy (&power, &pattern, sizeof power);
  /* The one difference of size 16 has none. */
  return (difference < 0 ? difference + (int) power - 1 : difference) & (size == 16 ? 0 : 0xffff);
}

/* `count` is at most RUN. */
static inline void
put_singly (NdBits *bits, const gint16 *differences, int count, const NdLjpegCodes *codes)
{
  guint32 sizes[RUN];
  guint32 extras[RUN];

  for (int i = 0; i < count; i++)
    {
      sizes[i] = nd_ljpeg_size_of (differences[i]);
      extras[i] = bits_of (differences[i], sizes[i]);
    }
  for (int i = 0; i < count; i++)
    nd_bits_put_high_first (bits, codes->code[sizes[i]] | extras[i], codes->length[sizes[i]]);
}

#ifdef __x86_64__
#include <immintrin.h>

/* Strings of bits in 64-bit lanes. */
typedef struct
{
  __m256i words, lengths;
} Strings;

/* The codes of eight differences, joined in pairs. One of size 16 makes its pair too long. */
ND_WIDE static inline Strings
code_pairs (const gint16 *differences, const __m256i codes[2], __m256i lengths)
{
  const __m256i zero = _mm256_setzero_si256 ();
  const __m256i value = _mm256_cvtepi16_epi32 (_mm_loadu_si128 ((const __m128i *) differences));
  const __m256i as_float = _mm256_castps_si256 (_mm256_cvtepi32_ps (_mm256_abs_epi32 (value)));
  const __m256i size =
      _mm256_subs_epu16 (_mm256_srli_epi32 (as_float, 23), _mm256_set1_epi32 (126));
  const __m256i code = _mm256_blendv_epi8 (_mm256_permutevar8x32_epi32 (codes[0], size),
                                           _mm256_permutevar8x32_epi32 (codes[1], size),
                                           _mm256_cmpgt_epi32 (size, _mm256_set1_epi32 (7)));
  const __m256i extra =
      _mm256_andnot_si256 (_mm256_sllv_epi32 (_mm256_set1_epi32 (-1), size),
                           _mm256_add_epi32 (value, _mm256_srai_epi32 (value, 31)));
  const __m256i word = _mm256_or_si256 (code, extra);
  /* An index with its top bit set gives a zero, and so all but a lane's first byte stay empty. */
  const __m256i length = _mm256_or_si256 (
      _mm256_shuffle_epi8 (lengths, _mm256_or_si256 (size, _mm256_set1_epi32 (-256))),
      _mm256_and_si256 (_mm256_slli_epi32 (size, 2), _mm256_set1_epi32 (64)));
  const __m256i first =
      _mm256_sllv_epi64 (_mm256_blend_epi32 (word, zero, 0xaa), _mm256_srli_epi64 (length, 32));

  return (Strings) { _mm256_or_si256 (first, _mm256_srli_epi64 (word, 32)),
                     _mm256_sad_epu8 (length, zero) };
}

/* Joins neighbours in `a` and in `b`. The lanes then hold a's first, b's first, a's second and b's
 * second. */
ND_WIDE static inline Strings
join (Strings a, Strings b)
{
  const __m256i later = _mm256_unpackhi_epi64 (a.lengths, b.lengths);

  return (Strings) {
    _mm256_or_si256 (_mm256_sllv_epi64 (_mm256_unpacklo_epi64 (a.words, b.words), later),
                     _mm256_unpackhi_epi64 (a.words, b.words)),
    _mm256_add_epi64 (_mm256_unpacklo_epi64 (a.lengths, b.lengths), later),
  };
}

/* Whole runs, with four differences to a step. Returns how many it took. */
ND_WIDE static int
put_by_fours (NdBits *stream, const gint16 *differences, int count, const NdLjpegCodes *codes)
{
  const __m256i table[2] = { _mm256_loadu_si256 ((const __m256i *) codes->code),
                             _mm256_loadu_si256 ((const __m256i *) (codes->code + 8)) };
  const __m256i table_lengths =
      _mm256_broadcastsi128_si256 (_mm_loadu_si128 ((const __m128i *) codes->length));
  NdBits bits = *stream;
  int start = 0;

  for (; start + RUN <= count; start += RUN)
    {
      const gint16 *run = differences + start;
      guint64 words[RUN / 4], lengths[RUN / 4];

      for (gsize i = 0; i < RUN; i += 16)
        {
          const Strings fours = join (code_pairs (run + i, table, table_lengths),
                                      code_pairs (run + i + 8, table, table_lengths));

          _mm256_storeu_si256 ((__m256i *) (words + i / 4),
                               _mm256_permute4x64_epi64 (fours.words, 0xd8));
          _mm256_storeu_si256 ((__m256i *) (lengths + i / 4),
                               _mm256_permute4x64_epi64 (fours.lengths, 0xd8));
        }
#pragma GCC unroll 4
      for (gsize i = 0; i < RUN / 4; i++)
        if (G_LIKELY (lengths[i] <= ND_MOST_BITS))
          nd_bits_put_high_first (&bits, words[i], lengths[i]);
        else
          put_singly (&bits, run + 4 * i, 4, codes);
    }
  *stream = bits;
  return start;
}
#endif

gsize
nd_ljpeg_write_codes (const gint16 *differences, int count, const NdLjpegCodes *codes,
                      gboolean wide, guint8 *out)
{
  NdBits first = { out };
  int start = 0;

#ifdef __x86_64__
  if (wide)
    start = put_by_fours (&first, differences, count, codes);
#endif

  /* A copy whose address stays here can live in registers. */
  NdBits bits = first;
  for (; start < count; start += RUN)
    put_singly (&bits, differences + start, MIN (RUN, count - start), codes);
  if (bits.count > 0)
    *bits.out++ |= 0xff >> bits.count;
  return bits.out - out;
}
