/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Fits one ISO's points, and describes the result. */

#include "adapt/group.h"
#include "base/quantile.h"
#include "core/analysis/light.h"

#define ALL_COLOURS (-1)
#define LEAST_POINTS 100
#define ROUNDS 8
#define OUTLIER 3.0 /* times the fitted variance: a hot pixel or motion */
#define BINS_A_DECADE 5
#define DECADES 5
#define MOST_HOT_PIXELS 1000

typedef struct
{
  double shot, read;
} Line;

/* With black 0 and white 1. */
typedef struct
{
  double level, variance, other_level, other_variance;
  int colour;
} Sample;

/* Dark frames overrule the file, unless their noise was clamped away. */
static void
measure_black (const GArray *darks, NdSensor *sensor)
{
  double sum[4] = { 0 };
  int count[4] = { 0 };

  for (guint i = 0; i < darks->len; i++)
    {
      const NdPoint *point = &g_array_index (darks, NdPoint, i);
      sum[point->site] += point->level;
      count[point->site]++;
    }
  for (int site = 0; site < 4; site++)
    if (count[site] > 0 && sum[site] / count[site] < sensor->white)
      sensor->black[site] = sum[site] / count[site];
}

static void
add_samples (GArray *samples, const GArray *points, const NdSensor *sensor, gboolean dark)
{
  for (guint i = 0; i < points->len; i++)
    {
      const NdPoint *point = &g_array_index (points, NdPoint, i);
      const double scale = pow (sensor->white - sensor->black[point->site], -2);
      const Sample sample = {
        dark ? 0 : MAX (nd_level (sensor, point->level, point->site), 0),
        point->variance * scale,
        MAX (nd_level (sensor, point->other_level, point->site), 0),
        dark ? 0 : point->other_variance * scale,
        point->colour,
      };
      g_array_append_val (samples, sample);
    }
}

/* Of the samples from `first` on, or 0 if there are none. */
static double
median_variance (const GArray *samples, guint first)
{
  const int count = (int) (samples->len - first);
  g_autofree double *variances = g_new (double, count);

  for (int i = 0; i < count; i++)
    variances[i] = g_array_index (samples, Sample, first + i).variance;
  return count > 0 ? nd_quantile (variances, count, 0.5) : 0;
}

static gboolean
counts (const Sample *sample, int colour, Line line)
{
  return (colour == ALL_COLOURS || sample->colour == colour)
         && sample->variance <= OUTLIER * (line.shot * sample->level + line.read);
}

/* Least squares, weighted as a variance's own error grows with it. Too few lit samples leave the
 * line as it is, and samples of one brightness leave its read noise. */
static Line
fit (const GArray *samples, int colour, Line line)
{
  for (int round = 0; round < ROUNDS; round++)
    {
      double w = 0, wx = 0, wxx = 0, wy = 0, wxy = 0;
      int lit = 0;

      for (guint i = 0; i < samples->len; i++)
        {
          const Sample *s = &g_array_index (samples, Sample, i);
          /* The first round must find the samples from a line that may have no read noise. */
          const Line wide = { line.shot, line.read + (round ? 1e-20 : 0.02 * line.shot) };
          const double weight =
              counts (s, colour, wide) / pow (wide.shot * s->level + wide.read + 1e-20, 2);

          lit += weight > 0 && s->level > 0;
          w += weight;
          wx += weight * s->level;
          wxx += weight * s->level * s->level;
          wy += weight * s->variance;
          wxy += weight * s->level * s->variance;
        }
      if (lit < LEAST_POINTS)
        break;

      const double determinant = w * wxx - wx * wx;
      if (determinant > 0.02 * wx * wx)
        line.read = CLAMP ((wxx * wy - wx * wxy) / determinant, 0, wy / w);
      line.shot = MAX ((wxy - line.read * wx) / wxx, 0);
    }
  return (Line) { MIN (line.shot, 1), MIN (line.read, 1) };
}

/* The points were chosen by a single frame's estimate, which fine texture raises. A burst's own
 * line shows more of what has moved. */
static void
drop_moved (GArray *samples, Line line)
{
  guint kept = 0;

  for (guint i = 0; i < samples->len; i++)
    {
      const Sample s = g_array_index (samples, Sample, i);
      if (s.other_variance <= ND_FLAT * (line.shot * s.other_level + line.read))
        g_array_index (samples, Sample, kept++) = s;
    }
  g_array_set_size (samples, kept);
}

/* Pairs of level and variance, each the mean of a bin's samples. */
static JsonArray *
bin (const GArray *samples, int colour, Line line)
{
  double sums[BINS_A_DECADE * DECADES + 1][3] = { 0 };
  JsonArray *points = json_array_new ();

  for (guint i = 0; i < samples->len; i++)
    {
      const Sample *s = &g_array_index (samples, Sample, i);
      const double position = (log10 (s->level + 1e-20) + DECADES) * BINS_A_DECADE;
      double *sum = sums[(int) CLAMP (position, 0, BINS_A_DECADE * DECADES)];

      if (counts (s, colour, line))
        {
          sum[0] += s->level;
          sum[1] += s->variance;
          sum[2]++;
        }
    }
  for (gsize i = 0; i < G_N_ELEMENTS (sums); i++)
    if (sums[i][2] >= 8)
      json_array_add_element (
          points,
          nd_json_new_numbers ((double[]) { sums[i][0] / sums[i][2], sums[i][1] / sums[i][2] }, 2));
  return points;
}

static JsonObject *
add_line (JsonObject *object, Line line)
{
  json_object_set_double_member (object, "shot", line.shot);
  json_object_set_double_member (object, "read", line.read);
  return object;
}

static JsonObject *
describe_channels (const GArray *samples, Line common)
{
  static const char *const names[] = { "red", "green", "blue" };
  JsonObject *channels = json_object_new ();

  for (int colour = 0; colour < 3; colour++)
    {
      const Line line = fit (samples, colour, common);
      JsonObject *channel = add_line (json_object_new (), line);

      json_object_set_array_member (channel, "points", bin (samples, colour, line));
      json_object_set_object_member (channels, names[colour], channel);
    }
  return channels;
}

static void
add_banding (JsonObject *entry, const NdGroup *group, double range)
{
  const NdEvidence *darks = &group->evidence[ND_EVIDENCE_DARK];
  const NdEvidence *from = darks->banded ? darks : &group->evidence[ND_EVIDENCE_PAIR];

  if (!from->banded)
    return;

  const double scale = from->banded * range * range;
  JsonObject *banding = json_object_new ();
  json_object_set_double_member (banding, "rows", MAX (from->banding.rows, 0) / scale);
  json_object_set_double_member (banding, "columns", MAX (from->banding.columns, 0) / scale);
  json_object_set_object_member (entry, "banding", banding);
}

static int
compare_pixels (gconstpointer a, gconstpointer b)
{
  return GPOINTER_TO_INT (a) - GPOINTER_TO_INT (b);
}

/* Those that half of the dark frames show, or half of the lit ones and at least two. */
static void
add_hot_pixels (JsonObject *entry, const NdGroup *group)
{
  g_autoptr (GHashTable) hot = g_hash_table_new (NULL, NULL);
  JsonArray *places = json_array_new ();

  for (int kind = 0; kind < ND_EVIDENCE_KINDS; kind++)
    {
      const NdEvidence *evidence = &group->evidence[kind];
      const int least = MAX ((evidence->frames + 1) / 2, kind == ND_EVIDENCE_DARK ? 1 : 2);
      GHashTableIter iter;
      gpointer pixel, seen;

      g_hash_table_iter_init (&iter, evidence->defects);
      while (g_hash_table_iter_next (&iter, &pixel, &seen))
        if (GPOINTER_TO_INT (seen) >= least)
          g_hash_table_add (hot, pixel);
    }

  g_autoptr (GList) sorted = g_list_sort (g_hash_table_get_keys (hot), compare_pixels);
  for (GList *item = sorted; item && json_array_get_length (places) < MOST_HOT_PIXELS;
       item = item->next)
    {
      const div_t site = div (GPOINTER_TO_INT (item->data), group->width);
      json_array_add_element (places, nd_json_new_numbers ((double[]) { site.rem, site.quot }, 2));
    }
  json_object_set_int_member (entry, "hot-pixel-count", g_hash_table_size (hot));
  json_object_set_array_member (entry, "hot-pixels", places);
}

JsonNode *
nd_group_to_entry (const NdGroup *group)
{
  const NdEvidence *singles = &group->evidence[ND_EVIDENCE_SINGLE];
  const NdEvidence *pairs = &group->evidence[ND_EVIDENCE_PAIR];
  const NdEvidence *darks = &group->evidence[ND_EVIDENCE_DARK];
  g_autoptr (GArray) samples = g_array_new (FALSE, FALSE, sizeof (Sample));
  NdSensor sensor = group->sensor;

  measure_black (darks->points, &sensor);
  add_samples (samples, (pairs->frames ? pairs : singles)->points, &sensor, FALSE);
  add_samples (samples, darks->points, &sensor, TRUE);

  /* Dark samples far above the lit frame's estimate must not count as outliers. */
  const double read = median_variance (samples, samples->len - darks->points->len);
  Line line = fit (samples, ALL_COLOURS, (Line) { sensor.shot, MAX (sensor.read, read) });
  for (int round = 0; round < 2 && pairs->frames; round++)
    {
      drop_moved (samples, line);
      line = fit (samples, ALL_COLOURS, line);
    }

  JsonNode *node = nd_json_new (JSON_NODE_OBJECT);
  JsonObject *entry = json_node_get_object (node);

  json_object_set_double_member (entry, "iso", group->iso);
  add_line (entry, line);
  json_object_set_string_member (entry, "method", pairs->frames ? "burst" : "shots");
  json_object_set_int_member (entry, "lit-frames", singles->frames);
  json_object_set_int_member (entry, "dark-frames", darks->frames);
  json_object_set_member (entry, "black", nd_json_new_numbers (sensor.black, 4));
  json_object_set_double_member (entry, "white", sensor.white);
  add_banding (entry, group, sensor.white - nd_mean_black (&sensor));
  json_object_set_object_member (entry, "channels", describe_channels (samples, line));
  add_hot_pixels (entry, group);
  return node;
}
