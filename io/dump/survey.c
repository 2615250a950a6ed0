/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Measures how much a dump looks like pictures when a layout reads it. */

#include "io/dump/survey.h"

#include <math.h>

#define SPANS 120
#define SPAN 48
/* A colour comes again after 2, 4 or 6 pixels under every filter. */
#define HOPS 3
#define REACH (2 * HOPS)
#define GOLDEN 0.6180339887
/* Random samples step by a third of their range, and by a sixth if every other one is sound. */
#define NOISY 0.13
#define BLANK 1.1
#define NEAR 0.3
/* Some sensors put a line or two of register values into the frame. */
#define STRAY_SHARE 0.02

typedef struct
{
  double across[HOPS], down[HOPS], later, far, seam;
  gint64 bits[HOPS], coded; /* what it takes to write down so many steps */
  gint64 moves[HOPS];       /* those that are not 0 */
  guint used, unlike;       /* the bits that any sample sets, and in which its two bytes differ */
} SurveySums;

static double
mean_step (const guint16 *a, const guint16 *b, int count)
{
  int sum = 0;

  for (int x = 0; x < count; x++)
    sum += ABS (a[x] - b[x]);
  return (double) sum / count;
}

/* Padding and blown highlights repeat along rows or columns, and say nothing of a layout. */
static void
add_bits (SurveySums *sums, const guint16 *own, guint16 above[HOPS][SPAN], int count)
{
  for (int x = 0; x < count - REACH; x++)
    if ((own[x] != above[0][x] || own[x] != above[1][x] || own[x] != above[2][x])
        && (own[x] != own[x + 2] || own[x] != own[x + 4] || own[x] != own[x + 6]))
      {
        sums->coded += 2;
        for (int hop = 0; hop < HOPS; hop++)
          {
            const int across = ABS (own[x] - own[x + 2 * hop + 2]);
            const int down = ABS (own[x] - above[hop][x]);

            sums->bits[hop] += g_bit_storage (2 * across + 1) + g_bit_storage (2 * down + 1);
            sums->moves[hop] += (across > 0) + (down > 0);
          }
      }
}

/* A place of the same colour, about half of the room away. */
static int
go_far (int place, int room)
{
  const int by = room / 2 / ND_MAX_PERIOD * ND_MAX_PERIOD;

  return place + by < room ? place + by : place - by;
}

static void
add_span (SurveySums *sums, const NdDumpLayout *layout, const guint8 *frame, const guint8 *other,
          int left, int y)
{
  const int count = MIN (SPAN, layout->width);
  guint16 own[SPAN], far[SPAN], above[HOPS][SPAN];

  nd_dump_unpack_span (layout, frame, left, y, count, own);
  for (int x = 0; x < count; x++)
    {
      sums->used |= own[x];
      sums->unlike |= (own[x] ^ own[x] >> 8) & 0xff;
    }
  for (int hop = 0, by = 2; hop < HOPS; hop++, by += 2)
    {
      nd_dump_unpack_span (layout, frame, left, y - by, count, above[hop]);
      sums->across[hop] += mean_step (own, own + by, count - by);
      sums->down[hop] += mean_step (own, above[hop], count);
    }
  add_bits (sums, own, above, count);
  nd_dump_unpack_span (layout, other, left, y, count, far);
  sums->later += mean_step (own, far, count);
  nd_dump_unpack_span (layout, frame, go_far (left, layout->width - count + 1),
                       go_far (y, layout->height), count, far);
  sums->far += mean_step (own, far, count);

  nd_dump_unpack_span (layout, frame, layout->width - 2, y - 1, 2, own);
  nd_dump_unpack_span (layout, frame, 0, y, 2, far);
  sums->seam += mean_step (own, far, 2);
}

/* Spans are chosen by their place in the file, so that all layouts are judged on the same bytes. */
static NdDumpLook
survey (const NdDumpLayout *layout, GBytes *dump, gint64 frames, int spans)
{
  const guint8 *data = (const guint8 *) g_bytes_get_data (dump, NULL) + layout->offset;
  const gint64 step = nd_dump_frame_step (layout);
  const int stored = nd_dump_stored_bits (layout);
  const double row = nd_dump_rows_run_on (layout) ? layout->width * stored / 8.0
                                                  : (double) nd_dump_row_step (layout);
  SurveySums sums = { 0 };

  for (int i = 0; i < spans; i++)
    {
      const double share = fmod ((i + 1) * GOLDEN, 1);
      const gint64 at =
          MAX ((gint64) (share * (double) g_bytes_get_size (dump)) - layout->offset, 0);
      const gint64 index = at / step % frames;
      const double within = (double) (at % step);
      const int y = (int) fmod (within / row, layout->height);
      const int left = (int) MIN (fmod (within, row) * 8 / stored, MAX (layout->width - SPAN, 0));

      add_span (&sums, layout, data + index * step, data + (index + 1) % frames * step, left,
                MAX (y, REACH));
    }

  const double unit = spans * (double) (1 << layout->bits);
  /* Samples may have been widened with zeros, or by repeating their byte. */
  const int idle = sums.unlike ? g_bit_nth_lsf (sums.used, -1) : 8;
  int hop = 0;

  /* The rows alone choose it, or a wrong width would line up every second or third time. */
  for (int other = 1; other < HOPS; other++)
    hop = sums.across[other] < 0.95 * sums.across[hop] ? other : hop;

  /* The digits of a step leave out about a bit, which says how many they are. */
  const double bits =
      sums.coded ? 1 + (double) (sums.bits[hop] - idle * sums.moves[hop]) / (double) sums.coded
                 : stored;
  return (NdDumpLook) {
    sums.across[hop] / unit, sums.down[hop] / unit, sums.later / unit, sums.far / unit,
    sums.seam / unit,        bits / stored,         sums.used
  };
}

static int
count_spans (GBytes *dump)
{
  return (int) MIN (g_bytes_get_size (dump) / 128 + 1, SPANS);
}

NdDumpLook
nd_dump_survey (const NdDumpLayout *layout, GBytes *dump, gint64 frames)
{
  return survey (layout, dump, frames, count_spans (dump));
}

NdDumpLook
nd_dump_glance (const NdDumpLayout *layout, GBytes *dump, gint64 frames)
{
  return survey (layout, dump, frames, (count_spans (dump) + 9) / 10);
}

gboolean
nd_dump_drops_bits (const NdDumpLayout *layout, GBytes *dump, gint64 frames)
{
  const guint spare = (1U << (nd_dump_stored_bits (layout) - layout->bits)) - 1;
  NdDumpLayout whole = *layout;

  whole.bits = nd_dump_stored_bits (layout);
  if (!spare || (layout->packing != ND_PACKING_GIGE && !layout->align_high))
    return FALSE;
  return (nd_dump_glance (&whole, dump, frames).used & spare << (layout->packing ? 2 : 0)) != 0;
}

gboolean
nd_dump_is_noise (const NdDumpLook *look)
{
  return look->across >= NOISY;
}

gboolean
nd_dump_is_blank (const NdDumpLook *look)
{
  return look->far <= BLANK * look->across;
}

gboolean
nd_dump_is_near (const NdDumpLook *look, double step)
{
  return nd_dump_is_blank (look) ? step <= BLANK * look->across
                                 : step - look->across <= NEAR * (look->far - look->across);
}

NdDumpWords
nd_dump_survey_words (const NdDumpLayout *layout, const guint8 *frame)
{
  const int hop = layout->height / 256 + 1;
  const int high = !layout->big_endian;
  NdDumpWords words = { 0 };
  int count = 0, over = 0;

  for (int y = hop / 2; y < layout->height; y += hop, count += layout->width)
    {
      const guint8 *bytes = frame + y * nd_dump_row_step (layout);

      for (int x = 0; x < layout->width; x++)
        {
          const int word = bytes[2 * x + high] << 8 | bytes[2 * x + 1 - high];
          over += word >> layout->bits != 0;
          words.used |= word;
        }
    }
  words.overflow = !layout->align_high && over > STRAY_SHARE * count;
  return words;
}
