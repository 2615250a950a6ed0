/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Compares the colours' edges in one small part of a mosaic.
 *
 * Where two surfaces meet, each colour is a mix of them in linear light, and so a straight function
 * of green whatever their colours are. What that function leaves over, in the form of green's
 * slope, is the shift. Logarithms would move an edge by its contrast, and find fringes wherever
 * colours meet. */

#include "core/analysis/fringes-tile.h"

#include "base/parallel.h"
#include "base/wide.h"
#include "core/analysis/light.h"
#include "core/sensor/mosaic.h"

#define PIXELS ND_TILE_PIXELS
#define POINTS ND_TILE_POINTS
#define TAPS 12
#define WINDOW 6
#define ACROSS 4
#define MARGIN 6
G_STATIC_ASSERT (2 * MARGIN + ACROSS * WINDOW == POINTS && 2 * POINTS + TAPS <= PIXELS + 2);
/* The blurs, in pixels: enough to hide each filter's cell. */
#define BAYER_SIGMA 1.7
#define OTHER_SIGMA 2
/* The least share of a colour's variance that green must explain. */
#define LEAST_LIKENESS 0.5
/* The blur leaves a window about so many independent points. */
#define FREEDOM 4
/* Noise on a smooth slope has a weight of about 1, and says nothing. */
#define LEAST_WEIGHT 2.5

typedef float Plane[POINTS][POINTS];
typedef float Pixels[PIXELS][PIXELS];

typedef struct
{
  NdFringeTile *tiles;
  const NdMosaic *mosaic;
  const NdSensor *sensor;
  float kernel[TAPS];
  Pixels masks[ND_CONTROL + 1];
  Plane cover[ND_CONTROL + 1]; /* the blurred masks */
} Loader;

/* Halves the rows, and turns them into columns. */
static inline void
blur_and_turn (const float *restrict from, gsize width, const float *kernel, float *restrict to)
{
  for (gsize y = 0; y < POINTS; y++)
    {
      float sums[PIXELS];

      for (gsize x = 0; x < width; x++)
        {
          float sum = 0;
#pragma GCC unroll 12
          for (gsize k = 0; k < TAPS; k++)
            sum += kernel[k] * from[(2 * y + k) * width + x];
          sums[x] = sum;
        }
      for (gsize x = 0; x < width; x++)
        to[x * POINTS + y] = sums[x];
    }
}

static void
blur (Pixels pixels, const float *kernel, Plane plane)
{
  float half[PIXELS * POINTS];

  blur_and_turn ((float *) pixels, PIXELS, kernel, half);
  blur_and_turn (half, POINTS, kernel, (float *) plane);
}

static void
read_light (const Loader *loader, const NdFringeTile *tile, Pixels light)
{
  const NdSensor *sensor = loader->sensor;
  const NdMosaic *mosaic = loader->mosaic;
  float black[2][PIXELS], scale[2][PIXELS];

  for (int site = 0; site < 4; site++)
    for (int x = site % 2; x < PIXELS; x += 2)
      {
        black[site / 2][x] = (float) sensor->black[site];
        scale[site / 2][x] = (float) (1 / (sensor->white - sensor->black[site]));
      }
  for (int y = 0; y < PIXELS; y++)
    {
      const void *row = mosaic->samples + (gsize) (tile->y + y) * mosaic->stride;

      if (mosaic->type == ND_SAMPLE_FLOAT)
        memcpy (light[y], (const float *) row + tile->x, sizeof light[y]);
      else
        for (gsize x = 0; x < PIXELS; x++)
          light[y][x] = ((const guint16 *) row + tile->x)[x];
    }
  for (int y = 0; y < PIXELS; y++)
    for (int x = 0; x < PIXELS; x++)
      {
        const float level = (light[y][x] - black[y & 1][x]) * scale[y & 1][x];

        light[y][x] = fabsf (level) < (float) ND_NEARLY_WHITE ? level : NAN;
      }
  for (int y = 0; y < PIXELS && sensor->encoding != ND_ENCODING_LINEAR; y++)
    for (int x = 0; x < PIXELS; x++)
      light[y][x] = (float) nd_light (sensor, light[y][x]);
}

static void
load_tile (int index, int worker, gpointer data)
{
  const Loader *loader = data;
  NdFringeTile *tile = &loader->tiles[index];
  Pixels light, own;

  read_light (loader, tile, light);
  for (int c = 0; c <= ND_CONTROL; c++)
    {
      for (int y = 0; y < PIXELS; y++)
        for (int x = 0; x < PIXELS; x++)
          own[y][x] = light[y][x] * loader->masks[c][y][x];
      blur (own, loader->kernel, tile->planes[c]);
      for (int y = 0; y < POINTS; y++)
        for (int x = 0; x < POINTS; x++)
          tile->planes[c][y][x] /= loader->cover[c][y][x];
    }
}
ND_DEFINE_WIDE_TASK (load_tile)

static gboolean
is_in_plane (const NdCfa *cfa, int x, int y, int plane)
{
  if (plane != ND_CONTROL)
    return nd_cfa_at (cfa, x, y) == plane;
  return nd_cfa_at (cfa, x, y) == ND_GREEN
         && memchr (cfa->colours[y % cfa->height], ND_RED, cfa->width);
}

void
nd_fringe_tiles_load (NdFringeTile *tiles, int count, const NdMosaic *mosaic,
                      const NdSensor *sensor, int threads)
{
  const NdCfa cfa = nd_sensor_get_cfa (sensor);
  const double sigma = nd_cfa_fits_sites (&cfa) ? BAYER_SIGMA : OTHER_SIGMA;
  g_autofree Loader *loader = g_new (Loader, 1);

  loader->tiles = tiles;
  loader->mosaic = mosaic;
  loader->sensor = sensor;
  for (int k = 0; k < TAPS; k++)
    loader->kernel[k] = (float) exp (-0.5 * pow ((k - (TAPS - 1) / 2.0) / sigma, 2));
  for (int c = 0; c <= ND_CONTROL; c++)
    {
      for (int y = 0; y < PIXELS; y++)
        for (int x = 0; x < PIXELS; x++)
          loader->masks[c][y][x] = is_in_plane (&cfa, x, y, c) ? 1 : 0;
      blur (loader->masks[c], loader->kernel, loader->cover[c]);
    }
  nd_parallel_for (count, threads, ND_WIDEST (load_tile), loader);
}

/* In points. */
static void
find_corner (int window, int *left, int *top)
{
  *left = MARGIN + window % ACROSS * WINDOW;
  *top = MARGIN + window / ACROSS * WINDOW;
}

void
nd_fringe_window_centre (const NdFringeTile *tile, int window, double centre[2])
{
  int left, top;

  find_corner (window, &left, &top);
  centre[0] = tile->x + 2 * left + WINDOW - 1 + (TAPS - 1) / 2.0;
  centre[1] = tile->y + 2 * top + WINDOW - 1 + (TAPS - 1) / 2.0;
}

/* Catmull-Rom weights for a shift in pixels. Returns the first one's offset in points. */
static int
find_weights (double shift, float weights[4])
{
  const double place = CLAMP (shift / 2, 2 - MARGIN, MARGIN - 2.001);
  const float t = (float) (place - floor (place));

  weights[0] = ((2 - t) * t - 1) * t / 2;
  weights[1] = ((3 * t - 5) * t * t + 2) / 2;
  weights[2] = ((4 - 3 * t) * t + 1) * t / 2;
  weights[3] = (t - 1) * t * t / 2;
  return (int) floor (place) - 1;
}

enum
{
  GREEN,
  SLOPE_X,
  SLOPE_Y,
  COLOUR,
  N_TERMS
};

typedef float Terms[N_TERMS][WINDOW * WINDOW];

static void
gather (const NdFringeTile *tile, int window, int colour, const double shift[2], Terms terms)
{
  float across[4], down[4], rows[WINDOW + 3][WINDOW];
  const int dx = find_weights (shift[0], across), dy = find_weights (shift[1], down);
  const float (*g)[POINTS] = tile->planes[ND_GREEN];
  int left, top;

  find_corner (window, &left, &top);
  for (int j = 0; j < WINDOW + 3; j++)
    for (int i = 0; i < WINDOW; i++)
      {
        const float *p = &tile->planes[colour][top + dy + j][left + dx + i];
        rows[j][i] = across[0] * p[0] + across[1] * p[1] + across[2] * p[2] + across[3] * p[3];
      }
  for (int j = 0; j < WINDOW; j++)
    for (int i = 0; i < WINDOW; i++)
      {
        const int x = left + i, y = top + j, at = j * WINDOW + i;

        terms[GREEN][at] = g[y][x];
        terms[SLOPE_X][at] = (8 * (g[y][x + 1] - g[y][x - 1]) - g[y][x + 2] + g[y][x - 2]) / 24;
        terms[SLOPE_Y][at] = (8 * (g[y + 1][x] - g[y - 1][x]) - g[y + 2][x] + g[y - 2][x]) / 24;
        terms[COLOUR][at] = down[0] * rows[j][i] + down[1] * rows[j + 1][i]
                            + down[2] * rows[j + 2][i] + down[3] * rows[j + 3][i];
      }
}

/* `b` may be NULL, for ones. */
static inline float
dot (const float *a, const float *b)
{
  float sums[4] = { 0 };

  for (int i = 0; i < WINDOW * WINDOW; i += 4)
    for (int lane = 0; lane < 4; lane++)
      sums[lane] += a[i + lane] * (b ? b[i + lane] : 1);
  return sums[0] + sums[1] + sums[2] + sums[3];
}

/* Takes what a term explains out of the later ones' covariances. */
static void
explain (double c[N_TERMS][N_TERMS], int term)
{
  for (int i = term + 1; i < N_TERMS; i++)
    for (int j = i; j < N_TERMS; j++)
      c[i][j] -= c[term][i] * c[term][j] / c[term][term];
}

static gboolean
compare (const NdFringeTile *tile, int window, int colour, const double shift[2],
         NdFringeEvidence *evidence)
{
  double c[N_TERMS][N_TERMS];
  Terms terms;

  gather (tile, window, colour, shift, terms);
  for (int i = 0; i < N_TERMS; i++)
    {
      const float mean = dot (terms[i], NULL) / (WINDOW * WINDOW);
      for (int at = 0; at < WINDOW * WINDOW; at++)
        terms[i][at] -= mean;
      for (int j = 0; j <= i; j++)
        c[j][i] = dot (terms[j], terms[i]);
      /* An edge along an axis has no slope in the other. */
      c[i][i] += 1e-6 * c[GREEN][GREEN];
    }

  const double gain = c[GREEN][COLOUR] / c[GREEN][GREEN], variance = c[COLOUR][COLOUR];
  explain (c, GREEN);
  NdFringeEvidence found = { { c[SLOPE_X][SLOPE_X], c[SLOPE_X][SLOPE_Y], c[SLOPE_Y][SLOPE_Y] },
                             { c[SLOPE_X][COLOUR], c[SLOPE_Y][COLOUR] } };
  explain (c, SLOPE_X);
  explain (c, SLOPE_Y);

  const double rest = MAX (c[COLOUR][COLOUR], 1e-5 * variance);
  if (!(gain > 0 && rest < (1 - LEAST_LIKENESS) * variance))
    return FALSE;
  for (int i = 0; i < 3; i++)
    evidence->weight[i] = found.weight[i] * gain * gain * FREEDOM / rest;
  for (int i = 0; i < 2; i++)
    evidence->pull[i] = -found.pull[i] * gain * FREEDOM / rest;
  return evidence->weight[0] + evidence->weight[2] > LEAST_WEIGHT;
}

ND_WIDE static gboolean
compare_wide (const NdFringeTile *tile, int window, int colour, const double shift[2],
              NdFringeEvidence *evidence)
{
  return compare (tile, window, colour, shift, evidence);
}

gboolean
nd_fringe_window_compare (const NdFringeTile *tile, int window, int colour, const double shift[2],
                          NdFringeEvidence *evidence)
{
  return ND_WIDEST (compare) (tile, window, colour, shift, evidence);
}
