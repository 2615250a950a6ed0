/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Measures how soft the lens is, from the sharpest edges among the green samples.
 *
 * A blurred step is fitted to small windows of the mosaic. Lines and textures do not fit one, and
 * edges that are out of focus or soft in themselves only raise the figure, so a low quantile is the
 * lens's. The samples are fitted where they lie, which works under any colour filter. */

#include "base/parallel.h"
#include "core/analysis/light.h"
#include "core/analysis/measure.h"

#define SIDE 8
#define MOST_WINDOWS 120000
#define LEAST_FITS 500
#define MOST_FITS 4000
#define PIXELS_A_FIT 2000
#define ROUNDS 5
/* A step must be this many sigmas of the noise high, and this share of its bright side. */
#define LEAST_SIGMAS 12
#define LEAST_CONTRAST 0.3
#define MOST_MISFIT 0.035 /* beyond the noise, as a share of the step */
#define QUANTILE 0.25
#define ENOUGH_EDGES 16
#define INNER 0.25 /* squared distance from the centre; a corner's is 1 */

/* A pixel's own width blurs by this much. Undoing that too would make edges jagged. */
#define PIXEL_SIGMA 0.29
#define USUAL 0.6
/* Beyond these the picture is shaken or out of focus, which sharpening does not mend. */
#define MOST_IN_CENTRE 1.0
#define MOST_MORE_IN_CORNER 0.3

typedef struct
{
  float x[SIDE * SIDE], y[SIDE * SIDE], light[SIDE * SIDE];
  int count;
  float mean, variance;
  float normal[2]; /* the direction in which the light rises */
} Window;

typedef struct
{
  int x, y;
  float radius2;
  float sigma; /* 0 if it is no clean edge */
} Edge;

typedef struct
{
  const NdMosaic *mosaic;
  const NdSensor *sensor;
  NdCfa cfa;
  int step, columns, rows;
  gboolean *promising; /* for each window */
  GArray *edges;
} Search;

/* FALSE if a sample is clipped or no number. */
static gboolean
read_window (const Search *search, int left, int top, Window *w)
{
  const NdSensor *sensor = search->sensor;
  const NdCfa *cfa = &search->cfa;
  const double scale = 1 / (sensor->white - nd_mean_black (sensor));

  w->count = 0;
  for (int y = 0; y < SIDE; y++)
    {
      const guint8 *colours = cfa->colours[(top + y) % cfa->height];

      for (int x = 0, phase = left % cfa->width; x < SIDE; x++)
        {
          if (colours[phase] == ND_GREEN)
            {
              const double level = (nd_mosaic_sample (search->mosaic, left + x, top + y)
                                    - sensor->black[nd_site (left + x, top + y)])
                                   * scale;
              if (!(fabs (level) < ND_NEARLY_WHITE))
                return FALSE;
              w->x[w->count] = (float) x - (SIDE - 1) / 2.0f;
              w->y[w->count] = (float) y - (SIDE - 1) / 2.0f;
              w->light[w->count++] = (float) nd_light (sensor, level);
            }
          phase = phase + 1 < cfa->width ? phase + 1 : 0;
        }
    }
  return w->count >= 2 * SIDE;
}

static double
noise_variance (const Search *search, const Window *w)
{
  return search->sensor->shot * MAX (w->mean, 0) + search->sensor->read;
}

/* Whether the light varies enough, and mostly from one side to the other. */
static gboolean
has_slope (const Search *search, Window *w)
{
  float sum = 0, squares = 0, across = 0, down = 0;

  for (int i = 0; i < w->count; i++)
    sum += w->light[i];
  w->mean = sum / (float) w->count;
  for (int i = 0; i < w->count; i++)
    {
      const float v = w->light[i] - w->mean;
      squares += v * v;
      across += v * w->x[i];
      down += v * w->y[i];
    }
  w->variance = squares / (float) w->count;

  const float moment = sqrtf (across * across + down * down);
  const float spread = (float) w->count * (SIDE * SIDE - 1) / 12;
  if (moment * moment <= 0.62f * squares * spread
      || 4 * w->variance < LEAST_SIGMAS * LEAST_SIGMAS * noise_variance (search, w)
      || 2 * sqrtf (w->variance) < LEAST_CONTRAST * w->mean)
    return FALSE;
  w->normal[0] = across / moment;
  w->normal[1] = down / moment;
  return TRUE;
}

enum
{
  MIDDLE,
  HEIGHT, /* half the step's */
  ACROSS, /* these four give a sample's distance from the edge, in sigmas */
  DOWN,
  OFFSET,
  BEND,
  UNKNOWNS
};

/* Gauss and Jordan's elimination, which needs no pivots for normal equations. */
static void
solve (double m[UNKNOWNS][UNKNOWNS + 1])
{
  for (int k = 0; k < UNKNOWNS; k++)
    for (int row = 0; row < UNKNOWNS; row++)
      {
        const double factor = row == k ? 0 : m[row][k] / m[k][k];
        for (int column = k; column <= UNKNOWNS; column++)
          m[row][column] -= factor * m[k][column];
      }
}

/* One damped round of Gauss and Newton's. Returns the mean square error before it. */
static double
refine (const Window *w, double p[UNKNOWNS])
{
  double m[UNKNOWNS][UNKNOWNS + 1] = { 0 };
  double squares = 0;

  for (int i = 0; i < w->count; i++)
    {
      const float along = w->normal[0] * w->y[i] - w->normal[1] * w->x[i];
      const float bend = along * along / SIDE;
      const float t =
          (float) (p[ACROSS] * w->x[i] + p[DOWN] * w->y[i] + p[OFFSET] + p[BEND] * bend);
      const double shape = erff (t * (float) (1 / G_SQRT2));
      const double slope = p[HEIGHT] * sqrt (2 / G_PI) * expf (-t * t / 2);
      const double miss = w->light[i] - p[MIDDLE] - p[HEIGHT] * shape;
      const double terms[UNKNOWNS + 1] = {
        1, shape, slope * w->x[i], slope * w->y[i], slope, slope * bend, miss
      };

      squares += miss * miss;
      for (int row = 0; row < UNKNOWNS; row++)
        for (int column = 0; column <= UNKNOWNS; column++)
          m[row][column] += terms[row] * terms[column];
    }
  for (int k = ACROSS; k < UNKNOWNS; k++)
    m[k][k] += 0.02 * w->variance;
  solve (m);
  for (int k = 0; k < UNKNOWNS; k++)
    p[k] += m[k][UNKNOWNS] / m[k][k];
  return squares / (w->count - UNKNOWNS);
}

static void
fit_edge (int index, int worker, gpointer data)
{
  const Search *search = data;
  Edge *edge = &g_array_index (search->edges, Edge, index);
  Window w;

  if (!read_window (search, edge->x, edge->y, &w) || !has_slope (search, &w))
    return;

  float low = w.mean, high = w.mean;
  for (int i = 0; i < w.count; i++)
    {
      low = MIN (low, w.light[i]);
      high = MAX (high, w.light[i]);
    }

  const double step = high - low, middle = (low + high) / 2;
  double p[UNKNOWNS] = { middle, step / 2, w.normal[0], w.normal[1],
                         SIDE * (w.mean - middle) / step };
  for (int round = 0; round < ROUNDS; round++)
    refine (&w, p);

  const double sigma = 1 / hypot (p[ACROSS], p[DOWN]), offset = fabs (p[OFFSET]) * sigma;
  if (refine (&w, p) < 1.5 * noise_variance (search, &w) + pow (step * MOST_MISFIT, 2)
      && offset < SIDE / 5.0 && sigma < SIDE / 3.0)
    edge->sigma = (float) sigma;
}

static void
scan_row (int row, int worker, gpointer data)
{
  const Search *search = data;
  Window w;

  for (int column = 0; column < search->columns; column++)
    search->promising[row * search->columns + column] =
        read_window (search, column * search->step, row * search->step, &w)
        && has_slope (search, &w);
}

/* An even share of the promising windows. */
static void
choose_edges (const Search *search)
{
  const int count = search->columns * search->rows;
  const double half_width = search->mosaic->width / 2.0, half_height = search->mosaic->height / 2.0;
  const int fits = (int) CLAMP (4 * half_width * half_height / PIXELS_A_FIT, LEAST_FITS, MOST_FITS);
  int found = 0;

  for (int i = 0; i < count; i++)
    found += search->promising[i];
  for (int i = 0, credit = 0; i < count; i++)
    if (search->promising[i] && (credit += MIN (found, fits)) >= found)
      {
        Edge edge = { i % search->columns * search->step, i / search->columns * search->step };

        edge.radius2 =
            (float) pow (hypot (edge.x + SIDE / 2.0 - half_width, edge.y + SIDE / 2.0 - half_height)
                             / hypot (half_width, half_height),
                         2);
        g_array_append_val (search->edges, edge);
        credit -= found;
      }
}

static int
by_sigma (gconstpointer a, gconstpointer b)
{
  const float first = ((const Edge *) a)->sigma, second = ((const Edge *) b)->sigma;

  return (first > second) - (first < second);
}

/* The softness between two squared distances from the centre, or 0 with too few edges. `radius2`
 * gets where its sharpest edges lie. The edges are sorted. */
static double
measure_ring (const GArray *edges, double from, double to, double *radius2)
{
  g_autoptr (GPtrArray) ring = g_ptr_array_new ();

  for (guint i = 0; i < edges->len; i++)
    {
      Edge *edge = &g_array_index (edges, Edge, i);
      if (edge->sigma > 0 && edge->radius2 >= from && edge->radius2 < to)
        g_ptr_array_add (ring, edge);
    }
  if (ring->len < ENOUGH_EDGES)
    return 0;

  const guint sharpest = (guint) (QUANTILE * ring->len);
  *radius2 = 0;
  for (guint i = 0; i < sharpest; i++)
    *radius2 += ((Edge *) ring->pdata[i])->radius2 / (double) sharpest;

  const double sigma = ((Edge *) ring->pdata[sharpest])->sigma;
  return sqrt (MAX (sigma * sigma - PIXEL_SIGMA * PIXEL_SIGMA, PIXEL_SIGMA * PIXEL_SIGMA));
}

static NdSoftness
in_hundredths (double centre, double corner)
{
  return (NdSoftness) { round (100 * centre) / 100, round (100 * corner) / 100 };
}

NdSoftness
nd_measure_softness (const NdMosaic *mosaic, const NdSensor *sensor, int threads)
{
  const double area = (double) mosaic->width * mosaic->height;
  const int step = MAX ((int) ceil (sqrt (area / MOST_WINDOWS)), SIDE / 2);
  g_autoptr (GArray) edges = g_array_new (FALSE, FALSE, sizeof (Edge));
  Search search = { mosaic, sensor, nd_sensor_get_cfa (sensor), step, .edges = edges };

  if (MIN (mosaic->width, mosaic->height) < SIDE)
    return (NdSoftness) { USUAL, USUAL };
  search.columns = (mosaic->width - SIDE) / step + 1;
  search.rows = (mosaic->height - SIDE) / step + 1;

  g_autofree gboolean *promising = g_new (gboolean, (gsize) search.columns * search.rows);
  search.promising = promising;
  nd_parallel_for (search.rows, threads, scan_row, &search);
  choose_edges (&search);
  nd_parallel_for ((int) edges->len, threads, fit_edge, &search);
  g_array_sort (edges, by_sigma);

  double near = 0, far = 0;
  const double inner = measure_ring (edges, 0, INNER, &near);
  const double outer = measure_ring (edges, INNER, 1, &far);
  if (inner == 0 || outer <= inner)
    {
      const double all = measure_ring (edges, 0, 1, &near);
      const double sigma = all > 0 ? MIN (all, MOST_IN_CENTRE) : USUAL;
      return in_hundredths (sigma, sigma);
    }

  const double rise = MIN ((outer - inner) / (far - near), MOST_MORE_IN_CORNER);
  const double centre = MIN (inner - rise * near, MOST_IN_CENTRE);
  return in_hundredths (centre, centre + rise);
}
