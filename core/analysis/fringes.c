/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Measures lateral chromatic aberration: chooses tiles with edges all over the frame, and moves red
 * and blue in rounds until their edges lie on green's. */

#include "core/analysis/fringes.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "core/analysis/light.h"
#include "core/sensor/mosaic.h"

#define N ND_FRINGE_TERMS
#define MOST_TILES 320
#define PITCH 48 /* tiles so far apart compare no pixel twice */
#define MOST_ROUNDS 12
#define SETTLED 0.02 /* pixels */
/* Pixels by which one window's shift differs from the lens's, for its spectrum and its aliasing. */
#define WINDOW_DOUBT 0.15
/* The chi-square at which a window counts half. */
#define OUTLIER 3
/* Tiles share errors too, along a horizon say, which their scatter cannot show. */
#define SHARED_ERROR 2.5
/* Pixels. A scene's own colours feign about so much, and no result shows it. */
#define NEGLIGIBLE 0.06
#define LEAST_WINDOWS 24
/* The standard error in a corner, in pixels, up to which finding nothing is a finding. */
#define MOST_DOUBT 0.2

/* Samples a grid apart have one colour, and roots have even noise. */
static double
find_contrast (const NdMosaic *mosaic, const NdSensor *sensor, int left, int top)
{
  double roots[4][4], contrast = 0;

  for (int j = 0; j < 4; j++)
    for (int i = 0; i < 4; i++)
      {
        const float sample =
            nd_mosaic_sample (mosaic, left + (2 + i) * ND_TILE_GRID, top + (2 + j) * ND_TILE_GRID);
        const double level = nd_level (sensor, sample, 0);

        if (!(fabs (level) < ND_NEARLY_WHITE / 2))
          contrast -= 1;
        roots[j][i] = sqrt (fmin (fmax (level, 0), 1));
        /* Many edges count for more than one strong one. */
        if (i > 0 && j > 0)
          contrast +=
              sqrt (fabs (roots[j][i] - roots[j][i - 1]) + fabs (roots[j][i] - roots[j - 1][i]));
      }
  return contrast;
}

/* Spreads `count` tiles from one edge to the other. */
static int
place_of (int index, int count, int size)
{
  const int steps = (size - ND_TILE_PIXELS) / ND_TILE_GRID;

  return (count > 1 ? index * steps / (count - 1) : steps / 2) * ND_TILE_GRID;
}

/* The best tile of each square of them. */
static NdFringeTile *
choose_tiles (const NdMosaic *mosaic, const NdSensor *sensor, int *count, GError **error)
{
  const int columns = (mosaic->width - ND_TILE_PIXELS + PITCH / 2) / PITCH + 1;
  const int rows = (mosaic->height - ND_TILE_PIXELS + PITCH / 2) / PITCH + 1;
  const double side = MAX (sqrt ((double) columns * rows / MOST_TILES), 1);
  const int across = CLAMP ((int) (columns / side), 1, MOST_TILES);
  const int down = CLAMP ((int) (rows / side), 1, MOST_TILES);
  NdFringeTile *tiles = nd_try_alloc (sizeof (NdFringeTile) * across * down, error);
  g_autofree double *best = g_new0 (double, (gsize) across *down);

  if (!tiles)
    return NULL;
  *count = across * down;
  for (int i = 0; i < *count; i++)
    best[i] = -INFINITY;
  for (int row = 0; row < rows; row++)
    for (int column = 0; column < columns; column++)
      {
        const int x = place_of (column, columns, mosaic->width);
        const int y = place_of (row, rows, mosaic->height);
        const int square = row * down / rows * across + column * across / columns;
        const double contrast = find_contrast (mosaic, sensor, x, y);

        if (contrast > best[square])
          {
            best[square] = contrast;
            tiles[square].x = x;
            tiles[square].y = y;
          }
      }
  return tiles;
}

/* Adds `doubt` to the evidence's own error, and lowers its weight if it then still disagrees. */
static void
temper (NdFringeEvidence *evidence, double doubt)
{
  const double *w = evidence->weight, *pull = evidence->pull, v = doubt * doubt;
  const double spread = w[0] * w[2] - w[1] * w[1];
  const double divisor = 1 + v * (w[0] + w[2]) + v * v * spread;
  const double shift[2] = { (w[2] * pull[0] - w[1] * pull[1]) / spread,
                            (w[0] * pull[1] - w[1] * pull[0]) / spread };
  const double soft[3] = { (w[0] + v * spread) / divisor, w[1] / divisor,
                           (w[2] + v * spread) / divisor };
  const double x = soft[0] * shift[0] + soft[1] * shift[1];
  const double y = soft[1] * shift[0] + soft[2] * shift[1];
  const double trust = 1 / (1 + (x * shift[0] + y * shift[1]) / OUTLIER);

  *evidence = spread > 0
                  ? (NdFringeEvidence) { { trust * soft[0], trust * soft[1], trust * soft[2] },
                                         { trust * x, trust * y } }
                  : (NdFringeEvidence) { 0 };
}

typedef struct
{
  const NdMosaic *mosaic;
  const NdFringeTile *tiles;
  int count;
  int plane;
  double terms[N];
  NdFringeSums sums; /* gathered at those terms */
  int windows;
} Search;

/* Returns the number of windows that had something to say. */
static int
compare_tile (const Search *search, const NdFringeTile *tile, double doubt, NdFringeSums *sums)
{
  int windows = 0;

  *sums = (NdFringeSums) { 0 };
  for (int window = 0; window < ND_TILE_WINDOWS; window++)
    {
      double centre[2], shift[2];
      NdFringeEvidence evidence;

      nd_fringe_window_centre (tile, window, centre);
      nd_fringe_shift (search->terms, search->mosaic, centre, shift);
      /* A shift belongs to the colour's pixel, not to green's. */
      centre[0] += shift[0];
      centre[1] += shift[1];
      nd_fringe_shift (search->terms, search->mosaic, centre, shift);
      if (!nd_fringe_window_compare (tile, window, search->plane, shift, &evidence))
        continue;
      temper (&evidence, doubt);
      nd_fringe_add (sums, search->mosaic, centre, &evidence);
      windows++;
    }
  return windows;
}

static NdFringeSums
add_up (const NdFringeSums *parts, int count, double factor)
{
  NdFringeSums whole = { 0 };

  for (int part = 0; part < count; part++)
    for (int i = 0; i < N; i++)
      {
        whole.pull[i] += factor * parts[part].pull[i];
        for (int j = 0; j < N; j++)
          whole.weight[i][j] += factor * parts[part].weight[i][j];
      }
  return whole;
}

static void
search_plane (int index, int worker, gpointer data)
{
  Search *search = (Search *) data + index;
  g_autofree NdFringeSums *parts = g_new (NdFringeSums, search->count);
  double next[N] = { 0 }, doubt = 1;

  /* While the shifts are far off, no window is an outlier for saying so. */
  for (int round = 0; round < MOST_ROUNDS; round++)
    {
      double step = 0;

      memcpy (search->terms, next, sizeof next);
      search->windows = 0;
      for (int i = 0; i < search->count; i++)
        search->windows += compare_tile (search, &search->tiles[i], doubt, &parts[i]);
      search->sums = add_up (parts, search->count, 1);
      nd_fringe_solve (&search->sums, 0, next);
      for (int i = 0; i < N; i++)
        step = MAX (step, fabs (next[i] - search->terms[i]));
      if (step < SETTLED && doubt == WINDOW_DOUBT)
        break;
      doubt = CLAMP (step / 2, WINDOW_DOUBT, 1);
    }

  /* The windows of one tile often share an error. */
  const double scatter = nd_fringe_scatter (&search->sums, parts, search->count);
  search->sums = add_up (parts, search->count, 1 / (SHARED_ERROR * MAX (scatter, 1)));
}

gboolean
nd_measure_fringes (const NdMosaic *mosaic, const NdSensor *sensor, int threads, double terms[2][N],
                    gboolean shown[2], GError **error)
{
  const NdCfa cfa = nd_sensor_get_cfa (sensor);
  /* Quad Bayer leaves twice the gaps, and aliases twice as much. */
  double feigned = NEGLIGIBLE * (nd_cfa_get_kind (&cfa) == ND_CFA_QUAD_BAYER ? 2 : 1);
  int count;

  shown[0] = shown[1] = FALSE;
  if (MIN (mosaic->width, mosaic->height) < ND_TILE_PIXELS)
    return TRUE;

  g_autofree NdFringeTile *tiles = choose_tiles (mosaic, sensor, &count, error);
  if (!tiles)
    return FALSE;

  Search searches[] = { { mosaic, tiles, count, ND_RED },
                        { mosaic, tiles, count, ND_BLUE },
                        { mosaic, tiles, count, ND_CONTROL } };
  nd_fringe_tiles_load (tiles, count, mosaic, sensor, threads);
  nd_parallel_for (G_N_ELEMENTS (searches), threads, search_plane, searches);

  nd_fringe_solve (&searches[2].sums, NEGLIGIBLE / 2, searches[2].terms);
  for (int i = 0; i < N; i++)
    feigned = MAX (feigned, fabs (searches[2].terms[i]));
  for (int i = 0; i < 2; i++)
    {
      const double doubt = sqrt (nd_fringe_solve (&searches[i].sums, feigned, searches[i].terms));

      memcpy (terms[i], searches[i].terms, sizeof terms[i]);
      shown[i] =
          searches[i].windows >= LEAST_WINDOWS && doubt < MAX (MOST_DOUBT, fabs (terms[i][0]) / 4);
    }
  return TRUE;
}
