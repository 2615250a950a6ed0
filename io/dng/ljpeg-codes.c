/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Turns lossless JPEG's differences into a stream of Huffman codes. The stream is built with every
 * bit flipped, so that a code fits in a byte, and flipped back as it is stuffed. */

#include "io/dng/ljpeg-codes.h"

#include "base/wide.h"

#define RUN 256 /* differences that are sized up at a time */
#define MOST_BITS 56

typedef struct
{
  guint8 *before; /* 8 bytes ahead of the stream */
  guint64 last;   /* bits */
  guint64 end;    /* the number of bits, and 7 */
} Stream;

/* Storing the last eight bytes each time is faster than asking how many are complete. */
static inline void
put (Stream *stream, guint64 bits, guint64 length)
{
  stream->last = stream->last << length | bits;
  stream->end += length;

  const guint64 word = GUINT64_TO_BE (stream->last << (~stream->end & 7));
  memcpy (stream->before + stream->end / 8, &word, sizeof word);
}

/* The difference's own bits, flipped. A negative one's are then its magnitude's. */
static inline guint32
bits_of (int difference, guint32 size)
{
  const guint32 pattern = (size + 127) << 23;
  float power;

  memcpy (&power, &pattern, sizeof power);
  /* The one difference of size 16 has none. */
  return ((difference < 0 ? 0 : (int) power - 1) - difference) & (size == 16 ? 0 : 0xffff);
}

/* `count` is at most RUN. */
static inline void
put_singly (Stream *stream, const gint16 *differences, int count, const NdLjpegCodes *codes)
{
  guint32 sizes[RUN];
  guint32 extras[RUN];

  for (int i = 0; i < count; i++)
    {
      sizes[i] = nd_ljpeg_size_of (differences[i]);
      extras[i] = bits_of (differences[i], sizes[i]);
    }
  for (int i = 0; i < count; i++)
    put (stream, (guint32) codes->inverse[sizes[i]] << (sizes[i] & 15) | extras[i],
         codes->length[sizes[i]]);
}

static guint8 *
stuff (const guint8 *restrict in, const guint8 *end, guint8 *restrict out)
{
  while (in < end)
    {
      const guint8 *mark = memchr (in, 0, end - in);

      for (const guint8 *next = mark ? mark + 1 : end; in < next;)
        *out++ = ~*in++;
      if (mark)
        *out++ = 0;
    }
  return out;
}

#ifdef __x86_64__
#include <immintrin.h>

/* Strings of bits in 64-bit lanes. */
typedef struct
{
  __m256i words, lengths;
} Strings;

/* The codes of eight differences, joined in pairs. None may have size 16. */
ND_WIDE static inline Strings
code_pairs (const gint16 *differences, __m256i inverses, __m256i lengths)
{
  const __m256i zero = _mm256_setzero_si256 ();
  const __m256i value = _mm256_cvtepi16_epi32 (_mm_loadu_si128 ((const __m128i *) differences));
  const __m256i exponent = _mm256_srli_epi32 (_mm256_castps_si256 (_mm256_cvtepi32_ps (value)), 23);
  /* The second byte holds the sign, which this takes away. */
  const __m256i size = _mm256_subs_epu8 (exponent, _mm256_set1_epi32 (0x100 | 126));
  /* An index with its top bit set gives a zero, and so all but a lane's first byte stay empty. */
  const __m256i index = _mm256_or_si256 (size, _mm256_set1_epi32 (-256));
  const __m256i length = _mm256_shuffle_epi8 (lengths, index);
  /* -1 where bits_of () adds a power of two less 1. */
  const __m256i adds = _mm256_cmpgt_epi32 (value, _mm256_set1_epi32 (-1));
  const __m256i code = _mm256_sub_epi32 (_mm256_shuffle_epi8 (inverses, index), adds);
  const __m256i word =
      _mm256_add_epi32 (_mm256_sllv_epi32 (code, size), _mm256_sub_epi32 (adds, value));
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

/* A run's codes in pairs, and in fours in join ()'s order. */
typedef struct
{
  _Alignas (32) guint64 pairs[RUN / 2], pair_lengths[RUN / 2];
  guint64 fours[RUN / 4], four_lengths[RUN / 4];
} Coded;

ND_WIDE static inline void
store (Strings strings, guint64 *words, guint64 *lengths)
{
  _mm256_storeu_si256 ((__m256i *) words, strings.words);
  _mm256_storeu_si256 ((__m256i *) lengths, strings.lengths);
}

/* FALSE if the run has a difference of size 16. */
ND_WIDE static inline gboolean
code_run (const gint16 *run, const NdLjpegCodes *codes, Coded *coded)
{
  const __m256i inverses =
      _mm256_broadcastsi128_si256 (_mm_loadu_si128 ((const __m128i *) codes->inverse));
  const __m256i table =
      _mm256_broadcastsi128_si256 (_mm_loadu_si128 ((const __m128i *) codes->length));
  __m256i lowest = _mm256_setzero_si256 ();

  for (gsize i = 0; i < RUN; i += 16)
    {
      const Strings a = code_pairs (run + i, inverses, table);
      const Strings b = code_pairs (run + i + 8, inverses, table);

      store (a, coded->pairs + i / 2, coded->pair_lengths + i / 2);
      store (b, coded->pairs + i / 2 + 4, coded->pair_lengths + i / 2 + 4);
      store (join (a, b), coded->fours + i / 4, coded->four_lengths + i / 4);
      lowest = _mm256_min_epi16 (lowest, _mm256_loadu_si256 ((const __m256i *) (run + i)));
    }
  return !_mm256_movemask_epi8 (_mm256_cmpeq_epi16 (lowest, _mm256_set1_epi16 (G_MININT16)));
}

/* A pair can have 62 bits. */
static inline void
put_long (Stream *stream, guint64 bits, guint64 length)
{
  if (G_UNLIKELY (length > MOST_BITS))
    {
      put (stream, bits >> 32, length - 32);
      bits &= G_MAXUINT32;
      length = 32;
    }
  put (stream, bits, length);
}

/* Whole runs. Returns how many differences it took. */
ND_WIDE static int
put_by_fours (Stream *shared, const gint16 *differences, int count, const NdLjpegCodes *codes)
{
  Stream stream = *shared;
  int start = 0;

  for (; start + RUN <= count; start += RUN)
    {
      const gint16 *run = differences + start;
      Coded coded;

      if (!code_run (run, codes, &coded))
        {
          put_singly (&stream, run, RUN, codes);
          continue;
        }
      for (gsize group = 0; group < RUN / 4; group += 4)
#pragma GCC unroll 4
        for (gsize i = 0; i < 4; i++)
          {
            const gsize lane = group + i / 2 + i % 2 * 2;

            if (G_LIKELY (coded.four_lengths[lane] <= MOST_BITS))
              put (&stream, coded.fours[lane], coded.four_lengths[lane]);
            else
              for (gsize pair = 2 * (group + i); pair < 2 * (group + i + 1); pair++)
                put_long (&stream, coded.pairs[pair], coded.pair_lengths[pair]);
          }
    }
  *shared = stream;
  return start;
}

ND_WIDE static guint8 *
stuff_wide (const guint8 *in, const guint8 *end, guint8 *out)
{
  while (end - in >= 32)
    {
      const __m256i bytes = _mm256_loadu_si256 ((const __m256i *) in);
      const guint marks = _mm256_movemask_epi8 (_mm256_cmpeq_epi8 (bytes, _mm256_setzero_si256 ()));

      _mm256_storeu_si256 ((__m256i *) out, _mm256_xor_si256 (bytes, _mm256_set1_epi8 (-1)));
      if (G_LIKELY (!marks))
        {
          in += 32;
          out += 32;
          continue;
        }
      in += __builtin_ctz (marks) + 1;
      out += __builtin_ctz (marks) + 1;
      *out++ = 0;
    }
  return stuff (in, end, out);
}
#endif

guint8 *
nd_ljpeg_write_codes (const gint16 *differences, int count, const NdLjpegCodes *codes,
                      gboolean wide, guint8 *scratch, guint8 *out)
{
  Stream first = { scratch, 0, 7 };
  int start = 0;

#ifdef __x86_64__
  if (wide)
    start = put_by_fours (&first, differences, count, codes);
#endif

  /* A copy whose address stays here can live in registers. */
  Stream stream = first;
  for (; start < count; start += RUN)
    put_singly (&stream, differences + start, MIN (RUN, count - start), codes);

#ifdef __x86_64__
  if (wide)
    return stuff_wide (scratch + 8, scratch + 8 + stream.end / 8, out);
#endif
  return stuff (scratch + 8, scratch + 8 + stream.end / 8, out);
}
