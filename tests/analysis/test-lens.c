/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Measuring colour fringes, and a lens's data in a recipe. */

#include "core/sensor/lens.h"
#include "tests/analysis/shot.h"

#define RADIUS hypot (WIDTH / 2.0, HEIGHT / 2.0)
#define CELL 22
#define BARREL (-0.08)

/* What the scene function below sees through. */
static double corner[3], axis[2], saturation;

static double
dice (int x, int y, int which)
{
  return fmod (fabs (sin (x * 12.9898 + y * 78.233 + which * 37.719)) * 43758.5453, 1);
}

/* Soft discs, each of its own colour and size. */
static void
discs (int x, int y, double rgb[3])
{
  for (int c = 0; c < 3; c++)
    {
      const double u = x - corner[c] * (x - (WIDTH - 1) / 2.0 - axis[0]) / RADIUS + CELL;
      const double v = y - corner[c] * (y - (HEIGHT - 1) / 2.0 - axis[1]) / RADIUS + CELL;
      const int i = (int) (u / CELL), j = (int) (v / CELL);
      const double distance = hypot (u - (i + 0.4 + 0.2 * dice (i, j, 5)) * CELL,
                                     v - (j + 0.4 + 0.2 * dice (i, j, 6)) * CELL);
      const double inside = erfc ((distance - 3 - 4 * dice (i, j, 3)) / 1.2) / 2;
      const double own = saturation * dice (i, j, c) + (1 - saturation) * dice (i, j, 4);

      rgb[c] = 0.12 + inside * (0.7 * own - 0.1);
    }
}

static NdRecipe *
measured (const NdSensor *sensor, Scene scene, const NdLens *lens)
{
  g_autofree float *samples = expose (scene, sensor);
  g_autoptr (NdMosaic) bare = wrap (samples, ND_SAMPLE_FLOAT, NULL);
  g_autoptr (NdMosaic) mosaic = nd_mosaic_with_lens (bare, lens, NULL);
  NdSettings settings = giving (sensor, LEVELS);

  settings.fringe_mode = ND_FRINGES_AUTO;
  return analysed (mosaic, &settings);
}

static void
assert_shifts (const NdRecipe *recipe, double tolerance)
{
  for (int i = 0; i < 4 * 4; i++)
    {
      const int x = i % 2 * (WIDTH - 1), y = i / 2 % 2 * (HEIGHT - 1), index = i / 4;
      const double away =
          index % 2 ? x - (WIDTH - 1) / 2.0 - axis[0] : y - (HEIGHT - 1) / 2.0 - axis[1];

      g_assert_cmpfloat_with_epsilon (nd_map_at (&recipe->maps[ND_MAP_SHIFTS], x, y, index),
                                      -corner[index < 2 ? 0 : 2] * away / RADIUS, tolerance);
    }
}

static void
test_fringes (void)
{
  static const struct
  {
    NdCfaKind kind;
    double red, blue, axis_x, shot, tolerance;
  } cases[] = {
    { ND_CFA_BAYER, 1, -0.6, 0, 1e-4, 0.08 },  { ND_CFA_BAYER, -5, 4, 0, 1e-4, 0.08 },
    { ND_CFA_BAYER, 2.5, -2, 70, 1e-4, 0.08 }, { ND_CFA_BAYER, 2, -1.5, 0, 5e-3, 0.25 },
    { ND_CFA_XTRANS, 2, -1.5, 0, 1e-4, 0.12 }, { ND_CFA_QUAD_BAYER, 2, -1.5, 0, 1e-4, 0.15 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      const NdCfa cfa = nd_cfa_from_kind (cases[i].kind);
      NdSensor sensor = camera (cases[i].shot, 0);

      nd_sensor_set_cfa (&sensor, &cfa);
      corner[0] = cases[i].red;
      corner[2] = cases[i].blue;
      axis[0] = cases[i].axis_x;
      saturation = 0.5;
      g_autoptr (NdRecipe) recipe = measured (&sensor, discs, NULL);
      assert_shifts (recipe, cases[i].tolerance);

      /* The stored text stands for the measurement. */
      g_autofree char *text = nd_settings_format (&recipe->settings, "fringes");
      NdSettings settings = giving (&sensor, LEVELS);
      g_assert_true (nd_settings_parse (&settings, "fringes", text, NULL));
      g_autoptr (NdRecipe) again = analysed (recipe->mosaic, &settings);
      g_assert_true (nd_map_equal (&again->maps[ND_MAP_SHIFTS], &recipe->maps[ND_MAP_SHIFTS]));
    }
}

static NdLens
barrel (void)
{
  NdLens lens = { ND_LENS_DISTORTION | ND_LENS_FRINGES | ND_LENS_VIGNETTING,
                  "test",
                  { 0, 0, WIDTH, HEIGHT },
                  TRUE,
                  { (WIDTH - 1) / 2.0f, (HEIGHT - 1) / 2.0f },
                  { (float) RADIUS, (float) RADIUS } };

  for (int c = 0; c < 3; c++)
    {
      for (int k = 0; k < ND_LENS_KNOTS; k++)
        lens.scales[c][k] =
            (float) ((1 + BARREL * pow (nd_lens_knot_radius (k), 2)) * (1 + (1 - c) / RADIUS));
      for (int i = 0; i < ND_LENS_GRID * ND_LENS_GRID; i++)
        lens.gains[i / ND_LENS_GRID][i % ND_LENS_GRID][c] =
            1 + (float) (c + 1) * (float) (i % ND_LENS_GRID) / 32;
    }
  return lens;
}

static void
test_no_fringes_are_made (void)
{
  const NdSensor sensor = camera (1e-4, 0);
  const NdLens lens = barrel ();
  const Scene scenes[] = { discs, chart, landscape, fabric, sky, ramp };

  corner[0] = corner[2] = 0;
  saturation = 1;
  for (gsize i = 0; i < G_N_ELEMENTS (scenes); i++)
    {
      /* A picture that shows none overrules the lens data. */
      g_autoptr (NdRecipe) recipe = measured (&sensor, scenes[i], i == 0 ? &lens : NULL);
      g_assert_null (recipe->maps[ND_MAP_SHIFTS].values);
    }
}

static void
test_without_edges_the_data_counts (void)
{
  const NdSensor sensor = camera (1e-4, 0);
  const NdLens lens = barrel ();
  g_autoptr (NdRecipe) recipe = measured (&sensor, ramp, &lens);

  corner[0] = 1;
  corner[2] = -1;
  axis[0] = 0;
  assert_shifts (recipe, 0.02);
  g_assert_true (has_note (recipe, "too few edges"));
}

static NdRecipe *
corrected (Scene scene, const NdLens *lens, gboolean distortion)
{
  NdSensor sensor = camera (0, 0);
  sensor.wb[0] = sensor.wb[2] = 1;
  g_autofree float *samples = expose (scene, &sensor);
  g_autoptr (NdMosaic) bare = wrap (samples, ND_SAMPLE_FLOAT, NULL);
  g_autoptr (NdMosaic) mosaic = nd_mosaic_with_lens (bare, lens, NULL);
  NdSettings settings = giving (&sensor, LEVELS | ND_FIELD_NOISE | ND_FIELD_WB);

  settings.distortion = distortion;
  settings.vignetting = !distortion;
  settings.repair_hot_pixels = FALSE;
  settings.develop.space = ND_SPACE_CAMERA;
  settings.develop.depth = ND_DEPTH_FLOAT;
  return analysed (mosaic, &settings);
}

static float picture[HEIGHT][WIDTH][3];

static void
render_plain (const NdRecipe *recipe)
{
  g_assert_true (nd_render_plain (recipe, NULL, 1, picture, sizeof picture[0], NULL));
}

static void
places (int x, int y, double rgb[3])
{
  rgb[0] = x / 1000.0;
  rgb[1] = 0.2;
  rgb[2] = y / 1000.0;
}

static void
test_distortion (void)
{
  NdLens lens = barrel ();
  g_autoptr (NdRecipe) recipe = corrected (places, &lens, TRUE);

  render_plain (recipe);
  for (int y = 9; y < HEIGHT - 9; y += 7)
    for (int x = 9; x < WIDTH - 9; x += 7)
      {
        const double u = x - lens.centre[0], v = y - lens.centre[1];
        const double scale = 1 + BARREL * pow (hypot (u, v) / RADIUS, 2);

        g_assert_cmpfloat_with_epsilon (picture[y][x][0] * 1000, lens.centre[0] + u * scale, 0.15);
        g_assert_cmpfloat_with_epsilon (picture[y][x][2] * 1000, lens.centre[1] + v * scale, 0.15);
      }

  /* Widened, the middle of the top reaches the mosaic's. */
  lens.keeps_scale = FALSE;
  g_autoptr (NdRecipe) wide = corrected (places, &lens, TRUE);
  g_assert_cmpfloat_with_epsilon (nd_map_at (&wide->maps[ND_MAP_WARP], lens.centre[0], 0, 0), 0,
                                  0.1);

  /* A pincushion is enlarged until its corners are the mosaic's. */
  for (int k = 0; k < ND_LENS_KNOTS; k++)
    lens.scales[1][k] = 2 - lens.scales[1][k];
  g_autoptr (NdRecipe) narrow = corrected (places, &lens, TRUE);
  g_assert_cmpfloat_with_epsilon (nd_map_at (&narrow->maps[ND_MAP_WARP], 0, 0, 1), 0, 0.05);
  g_assert_cmpfloat (nd_map_at (&narrow->maps[ND_MAP_WARP], lens.centre[0], 0, 0), >, 3);

  for (int k = 0; k < ND_LENS_KNOTS; k++)
    lens.scales[1][k] = (float) (1 - 0.9 * pow (nd_lens_knot_radius (k), 2));
  g_autoptr (NdRecipe) folded = corrected (places, &lens, TRUE);
  g_assert_false (folded->settings.distortion);
  g_assert_true (has_note (folded, "fold"));
}

static void
lamps (int x, int y, double rgb[3])
{
  rgb[0] = rgb[1] = rgb[2] = x % 32 < 6 && y % 32 < 6 ? 0.9 : 0.002;
}

static void
test_lamps_get_no_ring (void)
{
  const NdLens lens = barrel ();
  g_autoptr (NdRecipe) recipe = corrected (lamps, &lens, TRUE);

  render_plain (recipe);
  for (int i = 0; i < PIXELS; i++)
    g_assert_cmpfloat (picture[i / WIDTH][i % WIDTH][1], >, 0.9 * 0.002);
}

static void
test_warped_parts_equal_the_whole (void)
{
  static const NdRect areas[] = { { 0, 0, 1, 1 }, { 5, 0, 370, 3 }, { 350, 40, 34, 216 } };
  const NdLens lens = barrel ();
  g_autoptr (NdRecipe) recipe = corrected (fabric, &lens, TRUE);
  static float part[HEIGHT][WIDTH][3];

  render_plain (recipe);
  for (const NdRect *area = areas; area < areas + G_N_ELEMENTS (areas); area++)
    {
      g_assert_true (nd_render_plain (recipe, area, 1, part, sizeof part[0], NULL));
      for (int y = 0; y < area->height; y++)
        assert_close (part[y][0], picture[area->y + y][area->x], (gsize) 3 * area->width, 0);
    }
}

static void
test_vignetting (void)
{
  NdLens lens = barrel ();
  g_autoptr (NdRecipe) recipe = corrected (places, &lens, FALSE);
  g_autoptr (GError) error = NULL;

  render_plain (recipe);
  assert_within (picture[100][300][0], 0.3 * (1 + 300.0 / (WIDTH - 1)), 1e-3);
  assert_within (picture[100][300][1], 0.2 * (1 + 600.0 / (WIDTH - 1)), 1e-3);
  assert_within (picture[100][300][2], 0.1 * (1 + 900.0 / (WIDTH - 1)), 1e-3);

  /* The recipe's own mosaic is not lifted twice. */
  g_autoptr (NdRecipe) again = analysed (recipe->mosaic, &recipe->settings);
  render_plain (again);
  assert_within (picture[100][300][1], 0.2 * (1 + 600.0 / (WIDTH - 1)), 1e-3);

  lens.gains[3][4][1] = NAN;
  g_assert_null (nd_mosaic_with_lens (recipe->mosaic, &lens, &error));
  g_assert_error (error, ND_ERROR, ND_ERROR_INPUT);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/lens/fringes", test_fringes);
  g_test_add_func ("/lens/none-made", test_no_fringes_are_made);
  g_test_add_func ("/lens/fallback", test_without_edges_the_data_counts);
  g_test_add_func ("/lens/distortion", test_distortion);
  g_test_add_func ("/lens/lamps", test_lamps_get_no_ring);
  g_test_add_func ("/lens/parts", test_warped_parts_equal_the_whole);
  g_test_add_func ("/lens/vignetting", test_vignetting);
  return g_test_run ();
}
