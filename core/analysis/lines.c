/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads runs of a mosaic's rows or columns, and maps the gains that are found in them. */

#include "core/analysis/lines.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "core/analysis/rows.h"
#include "core/render/gains.h"

#define LONGEST_RUN 24 /* a multiple of every period */
#define DARKEST 0.002f
#define BRIGHTEST 0.9f
#define FINEST 1e-7f

typedef struct
{
  const NdRecipe *recipe;
  const NdCfa *cfa;
  const NdNoise *noise;
  NdLines lines;
  gboolean columns;
  int period, run;
} Reader;

/* It starts a cell. */
static int
run_start (const Reader *reader, int run)
{
  const int start = (2 * run + 1) * reader->lines.length / (2 * ND_RUNS) - reader->run / 2;

  return CLAMP (start, 0, reader->lines.length - reader->run) / reader->period * reader->period;
}

/* Adds the sum of a run's samples that lie at one phase along a line. */
static inline void
add_phase (const Reader *reader, int line, int run, int phase, float sum)
{
  const NdSensor *sensor = &reader->recipe->settings.sensor;
  const int x = reader->columns ? line : phase, y = reader->columns ? phase : line;
  const int colour = nd_cfa_at (reader->cfa, x, y), count = reader->run / reader->period;

  reader->lines.at[line].levels[colour][run] +=
      sum - (float) (count * sensor->black[nd_site (x, y)]);
  if (run == 0)
    reader->lines.at[line].samples[colour] += count;
}

/* The runs lie too far apart for a processor to foresee them. */
static inline void
prefetch (const NdMosaic *mosaic, int left, int y, int count)
{
  const gsize size = nd_sample_size (mosaic->type);
  const guint8 *first = mosaic->samples + y * mosaic->stride + left * size;

  for (gsize at = 0; at < count * size; at += 64)
    __builtin_prefetch (first + at);
  __builtin_prefetch (first + count * size - 1);
}

static void
read_row (int y, int worker, gpointer data)
{
  const Reader *reader = data;

  for (int run = 0; run < ND_RUNS; run++)
    prefetch (reader->recipe->mosaic, run_start (reader, run), y, reader->run);
  for (int run = 0; run < ND_RUNS; run++)
    {
      float samples[LONGEST_RUN];

      nd_fixed_read (reader->recipe, run_start (reader, run), y, reader->run, samples);
      for (int phase = 0; phase < reader->period; phase++)
        {
          float sum = 0;

          for (int i = phase; i < reader->run; i += reader->period)
            sum += samples[i];
          add_phase (reader, y, run, phase, sum);
        }
    }
}

static void
add_lanes (float *restrict sums, const float *restrict row)
{
  for (int lane = 0; lane < ND_LANES; lane++)
    sums[lane] += row[lane];
}

/* All runs of a few columns, whose sums then stay in the cache. */
static void
read_columns (int index, int worker, gpointer data)
{
  const Reader *reader = data;
  const int left = index * ND_LANES, count = MIN (ND_LANES, reader->lines.count - left);
  float row[ND_LANES] = { 0 };

  for (int run = 0; run < ND_RUNS; run++)
    for (int phase = 0, top = run_start (reader, run); phase < reader->period; phase++)
      {
        const int ahead = run_start (reader, MIN (run + 1, ND_RUNS - 1)) - top;
        float sums[ND_LANES] = { 0 };

        for (int y = top + phase; y < top + reader->run; y += reader->period)
          {
            prefetch (reader->recipe->mosaic, left, y + ahead, count);
            nd_fixed_read (reader->recipe, left, y, count, row);
            add_lanes (sums, row);
          }
        for (int i = 0; i < count; i++)
          add_phase (reader, left + i, run, phase, sums[i]);
      }
}

/* Turns the line's sums into levels, and compares it with the next, which has been through here. */
static void
compare (const Reader *reader, NdLine *restrict line, const NdLine *restrict next)
{
  const NdSensor *sensor = &reader->recipe->settings.sensor;
  const float shot = (float) reader->noise->shot, read = (float) reader->noise->read;

  for (int c = 0; c < 3; c++)
    {
      const float share = 1.0f / (float) MAX (line->samples[c], 1);
      const float scale = share / (float) (sensor->white - nd_mean_black (sensor));

      for (int run = 0; run < ND_RUNS; run++)
        {
          const float own = line->levels[c][run] * scale, other = next->levels[c][run];
          const float inverse = 2 / (own + other);
          const float variance = 2 * share * (shot + read * inverse) * inverse + FINEST;
          const int known =
              (own > DARKEST) & (other > DARKEST) & (own < BRIGHTEST) & (other < BRIGHTEST);

          line->levels[c][run] = own;
          line->steps[c][run] = known ? (other - own) * inverse : 0;
          line->variances[c][run] = known ? variance : ND_UNKNOWN;
        }
    }
}

/* Free `at` with g_free (); it is NULL with an error. */
static NdLines
read_lines (const NdAnalysis *analysis, const NdNoise *noise, gboolean columns, GError **error)
{
  static const NdLine nothing;
  const NdMosaic *mosaic = analysis->recipe->mosaic;
  const NdCfa *cfa = &analysis->survey->cfa;
  const int period = nd_fixed_period (cfa), count = columns ? mosaic->width : mosaic->height;
  NdLine *at = nd_try_alloc (count * (sizeof (NdLine) + ND_LINE_SCRATCH), error);

  if (!at)
    return (NdLines) { NULL };
  memset (at, 0, count * sizeof (NdLine));

  /* Half of X-Trans's cell further on, a line has the same colours in another order. */
  const NdLines lines = { at, count, columns ? mosaic->height : mosaic->width,
                          nd_cfa_get_kind (cfa) == ND_CFA_XTRANS ? period / 2 : period,
                          at + count };
  const int run = CLAMP (lines.length / ND_RUNS / period * period, period, LONGEST_RUN);
  Reader reader = { analysis->recipe, cfa, noise, lines, columns, period, run };

  nd_parallel_for (columns ? nd_padded_width (mosaic) / ND_LANES : count, analysis->threads,
                   columns ? read_columns : read_row, &reader);
  for (int i = count - 1; i >= 0; i--)
    compare (&reader, &lines.at[i],
             i + lines.apart < count ? &lines.at[i + lines.apart] : &nothing);
  return lines;
}

gboolean
nd_find_lines (const NdAnalysis *analysis, const NdNoise *noise, NdMapKind kind, GError **error)
{
  const gboolean columns = kind == ND_MAP_COLUMNS;
  NdLines lines = read_lines (analysis, noise, columns, error);
  g_autofree NdLine *memory = lines.at;
  const gsize count = (gsize) lines.count * ND_STRETCHES * 3;
  g_autofree float *gains = memory ? nd_try_alloc (count * sizeof (float), error) : NULL;

  if (!gains)
    return FALSE;
  for (gsize i = 0; i < count; i++)
    gains[i] = 1;

  const int lone = nd_find_lone_lines (&lines, (NdLineGains *) gains);
  const double deviation = nd_find_line_gains (&lines, (NdLineGains *) gains);
  if (lone == 0 && deviation == 0)
    return TRUE;

  NdMap *map = &analysis->recipe->maps[kind];
  *map = nd_map_over (lines.length, lines.count, ND_STRETCHES, lines.count, 3, gains);
  map->step_x = (double) lines.length / ND_STRETCHES;
  map->x = map->step_x / 2;
  if (columns)
    {
      NdMap by_line = *map;

      *map = nd_map_turn_columns (&by_line, &analysis->survey->cfa);
      analysis->recipe->maps[ND_MAP_STRIPES] = nd_map_list_stripes (&by_line);
      nd_map_clear (&by_line);
    }
  if (deviation > 0)
    nd_analysis_note (analysis,
                      columns ? _ ("the columns' gains differ by %.1f %%, and were evened out")
                              : _ ("the rows' gains differ by %.1f %%, and were evened out"),
                      100 * deviation);
  else
    nd_analysis_note (analysis,
                      columns
                          ? _ ("stripes from autofocus or readout were evened out (columns: %d)")
                          : _ ("stripes from autofocus or readout were evened out (rows: %d)"),
                      lone);
  return TRUE;
}
