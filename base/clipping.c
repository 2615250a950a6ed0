/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finds where a sensor clips, from the top of each colour's histogram.
 *
 * Clipped samples pile up there, but so do those of a flat, bright patch. A pile is clipping if it
 * has no noise while the picture has, or if other colours pile up at its level too.
 */

#include "base/clipping.h"

#include "base/parallel.h"
#include "base/wide.h"

#include <math.h>

#define VALUES 65536
#define RUN 64
#define BAND_ROWS 64
/* Threads read the picture twice, and each has histograms of its own. */
#define FEWEST_THREADS 4
#define MOST_THREADS 8
#define GROUPS 4 /* red, the greens of even and of odd rows, and blue */
#define FEWEST 12
/* Shares of a pile's level: its width where the clipping point is even, and where it scatters. */
#define NARROW 0.01
#define WIDE 0.03
/* With fewer numbers than this under it, a flat patch's noise can fit in one of them. */
#define FINE_NUMBERS 500

typedef guint32 Histogram[VALUES];

typedef struct
{
  double top;   /* above black, as `foot` is; 0 in an empty histogram */
  double foot;  /* where the pile begins */
  double width; /* 0 if there is no pile, else NARROW or WIDE */
  gboolean one_number;
  gboolean sloped; /* light rises into it */
} Pile;

typedef struct
{
  const NdCounts *counts;
  int band_rows;
  int *brightest; /* for each band: the highest peak of its runs, and then of those before it */
  Histogram (*histograms)[GROUPS]; /* for each worker */
} Scan;

/* The most that two samples of a run reach together, or -1 at the row's end. */
static int
run_peak (const guint16 *row, int left, int width)
{
  const guint16 *run = row + left;
  guint16 peak = 0;

  if (left + RUN + 2 > width)
    return -1;
  for (int x = 0; x < RUN; x++)
    {
      const guint16 both = MIN (run[x], run[x + 2]);
      peak = MAX (peak, both);
    }
  return peak;
}

static const guint16 *
row_at (const NdCounts *counts, int y)
{
  return (const guint16 *) (counts->samples + y * counts->stride);
}

static void
find_brightest (int band, int worker, gpointer data)
{
  const Scan *scan = data;
  const NdCounts *counts = scan->counts;
  int brightest = 0;

  for (int y = band * scan->band_rows; y < MIN ((band + 1) * scan->band_rows, counts->height); y++)
    for (int left = 0; left < counts->width; left += RUN)
      {
        const int peak = run_peak (row_at (counts, y), left, counts->width);
        brightest = MAX (brightest, peak);
      }
  scan->brightest[band] = brightest;
}
ND_DEFINE_WIDE_TASK (find_brightest)

/* For each column of a row's cell. */
typedef struct
{
  guint32 *histogram;
  int back; /* to the last sample of its colour */
} Column;

static void
describe_columns (const NdCfa *cfa, int y, Histogram *histograms, Column *columns)
{
  const guint8 *colours = cfa->colours[y % cfa->height];
  const int groups[3] = { 0, 1 + y % 2, 3 };

  for (int x = 0; x < cfa->width; x++)
    {
      columns[x] = (Column) { histograms[groups[colours[x]]], 1 };
      while (colours[(x + cfa->width - columns[x].back) % cfa->width] != colours[x])
        columns[x].back++;
    }
}

/* A sample counts as the lesser of itself and the one of its colour before, which leaves out hot
 * pixels. A lamp can lie in any row, so the time is saved by passing over dim runs. */
static void
count_band (int band, int worker, gpointer data)
{
  const Scan *scan = data;
  const NdCounts *counts = scan->counts;
  const int period = counts->cfa.width;
  int brightest = scan->brightest[band];

  for (int y = band * scan->band_rows; y < MIN ((band + 1) * scan->band_rows, counts->height); y++)
    {
      const guint16 *row = row_at (counts, y);
      Column columns[ND_MAX_PERIOD];

      describe_columns (&counts->cfa, y, scan->histograms[worker], columns);
      for (int left = 0; left < counts->width; left += RUN)
        {
          const int peak = run_peak (row, left, counts->width);
          const int right = MIN (left + RUN, counts->width);

          brightest = MAX (brightest, peak);
          if (peak >= 0 && peak - counts->black < 0.7 * (brightest - counts->black))
            continue;
          for (int first = left; first < MIN (left + period, right); first++)
            {
              const Column column = columns[first % period];
              const gboolean leads = first - column.back < left;

              column.histogram[0] += leads;
              for (gssize x = leads ? first + period : first; x < right; x += period)
                column.histogram[MIN (row[x], row[x - column.back])]++;
            }
        }
    }
}
ND_DEFINE_WIDE_TASK (count_band)

/* Returns GROUPS of them, which do not depend on the number of threads. */
static Histogram *
take_histograms (const NdCounts *counts)
{
  const int allowed = MIN (nd_thread_count (counts->threads), MOST_THREADS);
  const int band_rows = allowed < FEWEST_THREADS ? counts->height : BAND_ROWS;
  const int bands = (counts->height + band_rows - 1) / band_rows, threads = MIN (allowed, bands);
  g_autofree int *brightest = g_new0 (int, bands);
  Scan scan = { counts, band_rows, brightest, g_malloc0_n (threads, sizeof *scan.histograms) };

  nd_parallel_for (bands - 1, threads, ND_WIDEST (find_brightest), &scan);
  for (int band = 0, before = 0; band < bands; band++)
    {
      const int own = brightest[band];

      brightest[band] = before;
      before = MAX (before, own);
    }
  nd_parallel_for (bands, threads, ND_WIDEST (count_band), &scan);
  for (int worker = 1; worker < threads; worker++)
    for (int group = 0; group < GROUPS; group++)
      for (int v = 0; v < VALUES; v++)
        scan.histograms[0][group][v] += scan.histograms[worker][group][v];
  return scan.histograms[0];
}

static gint64
count_between (const Histogram histogram, int low, int high)
{
  gint64 count = 0;

  for (int v = MAX (low, 0); v <= MIN (high, VALUES - 1); v++)
    count += histogram[v];
  return count;
}

/* The number that `rank` samples reach, of those up to `from`. */
static int
number_at_rank (const Histogram histogram, int from, gint64 rank)
{
  int number = MIN (from + 1, VALUES);

  for (gint64 above = 0; number > 0 && above < rank;)
    above += histogram[--number];
  return number;
}

static Pile
pile_at (const Histogram histogram, int top, double black, double width)
{
  const int band = (int) MAX (width * (top - black), 1);
  const gint64 size = count_between (histogram, top - band, top + band);
  const gint64 under = count_between (histogram, top - 3 * band, top - band - 1);
  Pile pile = { .top = MAX (top - black, 0) };

  if (pile.top < 32 || size < FEWEST || size < 3 * under)
    return pile;

  const int middle = number_at_rank (histogram, top + band, size / 2);
  const int upper = number_at_rank (histogram, top + band, size / 10);
  pile.foot = MAX (middle - 3 * (upper - middle), top - band) - black;
  /* Light that rises steeply to a hard limit is no scatter. */
  if (histogram[upper] >= size / 4 && count_between (histogram, upper + 1, top + band) == 0)
    pile.foot = upper - black;
  pile.width = width;
  pile.one_number =
      upper == middle
      && histogram[middle] >= MAX (4 * count_between (histogram, middle - 3, middle - 1), FEWEST);
  pile.sloped = under > 0;
  return pile;
}

/* Under a large pile's top there may be stray samples, and a lamp's pile is no more than those. */
static Pile
find_pile (const Histogram histogram, gint64 pixels, double black)
{
  const gint64 ranks[] = { FEWEST / 3, MAX (pixels / 20000, FEWEST) };
  Pile pile = { 0 };

  for (int i = 0; i < 4 && pile.width == 0; i++)
    pile = pile_at (histogram, number_at_rank (histogram, VALUES, ranks[i % 2]), black,
                    i < 2 ? NARROW : WIDE);
  return pile;
}

static gboolean
agree (double a, double b, double share)
{
  return MIN (a, b) >= (1 - share) * MAX (a, b);
}

/* Whether a grey patch would put both colours there. */
static gboolean
could_be_grey (const NdCounts *counts, const Pile piles[GROUPS], int a, int b)
{
  return counts->wb
         && agree (piles[a].top * counts->wb[(a + 1) / 2], piles[b].top * counts->wb[(b + 1) / 2],
                   0.06);
}

static gboolean
has_clipped (const NdCounts *counts, const Pile piles[GROUPS], int group)
{
  const Pile *own = &piles[group];
  gboolean noisy = FALSE;
  guint level = 0, near = 0; /* a bit for each other colour that piles up there */

  if (own->width == 0)
    return FALSE;
  for (int other = 0; other < GROUPS; other++)
    {
      const Pile *pile = &piles[other];
      const guint colour = 1 << (other + 1) / 2;
      const gboolean narrow = MAX (pile->width, own->width) == NARROW;

      noisy |= pile->top >= FINE_NUMBERS / 2.0 && !pile->one_number;
      if ((other + 1) / 2 == (group + 1) / 2 || pile->width == 0
          || could_be_grey (counts, piles, group, other))
        continue;
      level |= narrow && agree (pile->top, own->top, NARROW) ? colour : 0;
      near |= agree (pile->top, own->top, narrow ? 0.2 : 0.05) ? colour : 0;
    }

  const gboolean all_three = (near & (near - 1)) != 0;
  return level || all_three
         || (own->one_number && own->sloped && noisy && own->top >= FINE_NUMBERS);
}

int
nd_find_clipping (const NdCounts *counts)
{
  g_autofree Histogram *histograms = take_histograms (counts);
  const gint64 pixels = (gint64) counts->width * counts->height;
  Pile piles[GROUPS];
  double lowest = INFINITY, highest = 0;

  for (int group = 0; group < GROUPS; group++)
    {
      piles[group] = find_pile (histograms[group], pixels, counts->black);
      highest = MAX (highest, piles[group].top);
    }
  /* The colours' clipping points lie near each other. */
  for (int group = 0; group < GROUPS; group++)
    if (piles[group].top >= 0.8 * highest && has_clipped (counts, piles, group))
      lowest = MIN (lowest, piles[group].foot);
  return isinf (lowest) ? 0 : (int) lround (lowest + counts->black);
}
