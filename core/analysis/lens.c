/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Turns the lens's settings and data into a recipe's shifts, warp and gains. */

#include "core/sensor/lens.h"
#include "base/i18n.h"
#include "core/analysis/analysis.h"
#include "core/analysis/fringes.h"
#include "core/sensor/mosaic.h"
#include "net/stages/detail.h"

#define SHIFT_POINTS 33
/* Pixels between the warp's points: a straight line then bends by hundredths of a pixel. */
#define WARP_STEP 32
#define LEAST_WARP_POINTS 33
#define MAX_WARP_POINTS 513
#define LEAST_ZOOM 0.5
#define MOST_ZOOM 1.3
#define MOST_STRETCH 4
#define EDGE_POINTS 64
#define MERGED_GAINS 129

G_STATIC_ASSERT (sizeof ((NdFringes) { 0 }).shape[0] == (ND_FRINGE_TERMS - 1) * sizeof (float));

static void
fit_lens_fringes (const NdMosaic *mosaic, int colour, double terms[ND_FRINGE_TERMS])
{
  NdFringeSums sums = { 0 };

  for (int i = 0; i < ND_LENS_GRID * ND_LENS_GRID; i++)
    {
      double ideal[2], green[2], own[2];

      nd_lens_grid_place (i, mosaic->width, mosaic->height, ideal);
      nd_lens_locate (mosaic->lens, ND_GREEN, ideal, green);
      nd_lens_locate (mosaic->lens, colour, ideal, own);
      nd_fringe_add (&sums, mosaic, green,
                     &(NdFringeEvidence) { { 1, 0, 1 }, { own[0] - green[0], own[1] - green[1] } });
    }
  memset (terms, 0, ND_FRINGE_TERMS * sizeof *terms);
  nd_fringe_solve (&sums, 0, terms);
}

/* Rounded, so that the settings' text gives the same picture. */
static void
store_fringes (NdFringes *fringes, int index, const double terms[ND_FRINGE_TERMS])
{
  double rounded[ND_FRINGE_TERMS];
  float shape[ND_FRINGE_TERMS - 1];

  for (int i = 0; i < ND_FRINGE_TERMS; i++)
    rounded[i] = round (CLAMP (terms[i], -ND_MAX_FRINGE, ND_MAX_FRINGE) * 1000) / 1000 + 0.0;
  for (int i = 1; i < ND_FRINGE_TERMS; i++)
    shape[i - 1] = (float) rounded[i];
  fringes->corner[index] = rounded[0];
  memcpy (&fringes->shape[index], shape, sizeof shape);
}

static gboolean
find_fringes (const NdAnalysis *analysis, GError **error)
{
  const NdMosaic *mosaic = analysis->recipe->mosaic;
  const gboolean has_data = mosaic->lens && mosaic->lens->known & ND_LENS_FRINGES;
  NdSettings *settings = &analysis->recipe->settings;
  double terms[2][ND_FRINGE_TERMS];
  gboolean shown[2];

  if (!nd_measure_fringes (mosaic, analysis->sensor, analysis->threads, terms, shown, error))
    return FALSE;
  settings->fringe_mode = ND_FRINGES_GIVEN;
  settings->fringes = (NdFringes) { 0 };
  for (int i = 0; i < 2; i++)
    {
      if (!shown[i] && has_data)
        fit_lens_fringes (mosaic, i ? ND_BLUE : ND_RED, terms[i]);
      if (shown[i] || has_data)
        store_fringes (&settings->fringes, i, terms[i]);
    }
  if (!has_data || (shown[0] && shown[1]))
    return TRUE;
  settings->lens_data = g_intern_string (mosaic->lens->source);
  nd_analysis_note (analysis,
                    _ ("too few edges show the colour fringes, so lens data is used (%s)"),
                    mosaic->lens->source);
  return TRUE;
}

static NdMap
map_fringes (const NdMosaic *mosaic, const NdFringes *fringes)
{
  float points[SHIFT_POINTS * SHIFT_POINTS][2][2];
  gboolean any = FALSE;

  for (int index = 0; index < 2; index++)
    {
      const float *offset = fringes->shape[index].offset, *tilt = fringes->shape[index].tilt;
      const double terms[ND_FRINGE_TERMS] = {
        fringes->corner[index], fringes->shape[index].bend, offset[0], offset[1], tilt[0], tilt[1]
      };

      for (int i = 0; i < SHIFT_POINTS * SHIFT_POINTS; i++)
        {
          const int column = i % SHIFT_POINTS, row = i / SHIFT_POINTS;
          const double pixel[2] = { column * (mosaic->width - 1.0) / (SHIFT_POINTS - 1),
                                    row * (mosaic->height - 1.0) / (SHIFT_POINTS - 1) };
          double shift[2];

          /* A colour that lies further out shows each sample what belongs further in. */
          nd_fringe_shift (terms, mosaic, pixel, shift);
          for (int axis = 0; axis < 2; axis++)
            points[i][index][1 - axis] = (float) CLAMP (-shift[axis], -ND_MAX_SHIFT, ND_MAX_SHIFT);
          any |= shift[0] != 0 || shift[1] != 0;
        }
    }
  return any ? nd_map_over (mosaic->width, mosaic->height, SHIFT_POINTS, SHIFT_POINTS, 4,
                            (float *) points)
             : (NdMap) { 0 };
}

/* With a `zoom` above 1, the picture shows more of the scene. */
static void
locate_zoomed (const NdLens *lens, double zoom, const double pixel[2], double place[2])
{
  const double ideal[2] = { lens->centre[0] + (pixel[0] - lens->centre[0]) * zoom,
                            lens->centre[1] + (pixel[1] - lens->centre[1]) * zoom };

  nd_lens_locate (lens, ND_GREEN, ideal, place);
}

static gboolean
fills_frame (const NdLens *lens, double zoom)
{
  const double start[2] = { lens->frame.x, lens->frame.y };
  const double span[2] = { lens->frame.width - 1, lens->frame.height - 1 };

  for (int i = 0; i <= EDGE_POINTS; i++)
    for (int side = 0; side < 4; side++)
      {
        double pixel[2], place[2];

        for (int axis = 0; axis < 2; axis++)
          pixel[axis] =
              start[axis] + span[axis] * (axis == side / 2 ? side % 2 : (double) i / EDGE_POINTS);
        locate_zoomed (lens, zoom, pixel, place);
        for (int axis = 0; axis < 2; axis++)
          if (!(fabs (place[axis] - start[axis] - span[axis] / 2) <= span[axis] / 2 + 0.01))
            return FALSE;
      }
  return TRUE;
}

/* Upwards in steps, since a polynomial may come back into the frame further out. */
static double
find_zoom (const NdLens *lens)
{
  const double most = lens->keeps_scale ? 1 : MOST_ZOOM;
  double zoom = LEAST_ZOOM;

  for (int digit = 2; digit <= 5; digit++)
    {
      const double step = pow (10, -digit);
      while (zoom + step < most + step / 2 && fills_frame (lens, zoom + step))
        zoom += step;
    }
  return zoom;
}

/* A damaged file can ask for anything. `move` and `before` are one axis of neighbouring points. */
static gboolean
is_gentle (float move, float before, double step)
{
  const double stretch = 1 + (move - before) / step;

  return stretch > 1.0 / MOST_STRETCH && stretch < MOST_STRETCH;
}

static gboolean
map_distortion (const NdMosaic *mosaic, NdMap *map)
{
  const int columns = MIN (mosaic->width / WARP_STEP + LEAST_WARP_POINTS, MAX_WARP_POINTS);
  const int rows = MIN (mosaic->height / WARP_STEP + LEAST_WARP_POINTS, MAX_WARP_POINTS);
  const double steps[2] = { (mosaic->width - 1.0) / (columns - 1),
                            (mosaic->height - 1.0) / (rows - 1) };
  const double zoom = find_zoom (mosaic->lens);
  g_autofree float *points = g_new (float, (gsize) 2 * columns * rows);
  float *point = points;

  for (int row = 0; row < rows; row++)
    for (int column = 0; column < columns; column++, point += 2)
      {
        const double pixel[2] = { column * steps[0], row * steps[1] };
        double place[2];

        locate_zoomed (mosaic->lens, zoom, pixel, place);
        point[0] = (float) (place[1] - pixel[1]);
        point[1] = (float) (place[0] - pixel[0]);
        if ((column > 0 && !is_gentle (point[1], point[-1], steps[0]))
            || (row > 0 && !is_gentle (point[0], point[(gssize) -2 * columns], steps[1])))
          return FALSE;
      }
  if (!fills_frame (mosaic->lens, zoom))
    return FALSE;
  *map = nd_map_over (mosaic->width, mosaic->height, columns, rows, 2, points);
  return TRUE;
}

/* The same samples, with the lens's gains in the gain map. Those go by site, so a cell larger than
 * 2×2 gets green's for every colour. */
static NdMosaic *
lift_corners (const NdMosaic *mosaic, const NdCfa *cfa)
{
  const NdGainMap *g = &mosaic->gain_map;
  const NdMap own = { g->columns, g->rows, 4, g->x, g->y, g->step_x, g->step_y, g->gains };
  NdMap lens = nd_map_over (mosaic->width, mosaic->height, ND_LENS_GRID, ND_LENS_GRID, 3,
                            (const float *) mosaic->lens->gains);
  const int side = g->gains ? MERGED_GAINS : ND_LENS_GRID;
  NdGainMap merged = {
    side, side, 0, 0, (mosaic->width - 1.0) / (side - 1), (mosaic->height - 1.0) / (side - 1)
  };

  if (g->gains && MAX (g->columns, g->rows) > MERGED_GAINS)
    merged = *g;

  const gsize size = sizeof (float) * 4 * merged.columns * merged.rows;
  float *next = g_malloc (size);
  g_autoptr (GBytes) gains = merged.gains = g_bytes_new_take (next, size);
  for (int row = 0; row < merged.rows; row++)
    for (int column = 0; column < merged.columns; column++)
      for (int site = 0; site < 4; site++)
        {
          const double x = merged.x + column * merged.step_x, y = merged.y + row * merged.step_y;
          const int colour =
              nd_cfa_fits_sites (cfa) ? nd_cfa_at (cfa, site % 2, site / 2) : ND_GREEN;
          const float gain =
              nd_map_at (&lens, x, y, colour) * (g->gains ? nd_map_at (&own, x, y, site) : 1);

          *next++ = CLAMP (gain, G_MINFLOAT, ND_MAX_MAP_GAIN);
        }
  nd_map_clear (&lens);

  NdLens rest = *mosaic->lens;
  rest.known &= ~ND_LENS_VIGNETTING;
  NdMosaic *lifted = nd_mosaic_with_lens (mosaic, &rest, NULL);
  nd_mosaic_set_gain_map (lifted, &merged, NULL);
  return lifted;
}

gboolean
nd_resolve_lens (const NdAnalysis *analysis, GError **error)
{
  NdRecipe *recipe = analysis->recipe;
  NdSettings *settings = &recipe->settings;
  const NdCfa cfa = nd_sensor_get_cfa (analysis->sensor);
  const guint known = recipe->mosaic->lens ? recipe->mosaic->lens->known : 0;

  settings->lens_data = NULL;
  if (nd_cfa_get_kind (&cfa) == ND_CFA_MONO)
    settings->fringe_mode = ND_FRINGES_NO;
  if (settings->fringe_mode == ND_FRINGES_AUTO && !find_fringes (analysis, error))
    return FALSE;
  if (settings->fringe_mode == ND_FRINGES_GIVEN)
    recipe->maps[ND_MAP_SHIFTS] = map_fringes (recipe->mosaic, &settings->fringes);

  settings->distortion = settings->distortion && known & ND_LENS_DISTORTION;
  if (settings->distortion && !map_distortion (recipe->mosaic, &recipe->maps[ND_MAP_WARP]))
    {
      settings->distortion = FALSE;
      nd_analysis_note (analysis,
                        _ ("the lens data (%s) would fold the picture, so distortion stays"),
                        recipe->mosaic->lens->source);
    }

  settings->vignetting = settings->vignetting && known & ND_LENS_VIGNETTING;
  if (settings->distortion || settings->vignetting)
    settings->lens_data = g_intern_string (recipe->mosaic->lens->source);
  if (settings->vignetting)
    {
      g_autoptr (NdMosaic) before = recipe->mosaic;
      recipe->mosaic = lift_corners (before, &cfa);
    }
  return TRUE;
}
