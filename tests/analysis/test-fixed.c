/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A sensor's fixed patterns are taken out, and a scene's are left. */

#include "base/rect.h"
#include "core/render/fixed.h"
#include "core/render/gather.h"
#include "tests/analysis/shot.h"

typedef double (*Gain) (int x, int y, int colour);

static double
autofocus_rows (int x, int y, int colour)
{
  return (y % 30 == 7 || y % 30 == 19) && colour == ND_GREEN ? 1.06 : 1;
}

static double
rows_in_flare (int x, int y, int colour)
{
  return 1 + (autofocus_rows (x, y, colour) - 1) * 1.5 * exp (-pow ((x - 90) / 90.0, 2));
}

static double
upright_rows (int x, int y, int colour)
{
  return autofocus_rows (y, x, colour);
}

static double
uneven_columns (int x, int y, int colour)
{
  return 1 + 0.03 * sin (x * x * 1.3);
}

static double
every_eighth_column (int x, int y, int colour)
{
  return x % 8 == 3 ? 1.04 : 1;
}

static double
one_column (int x, int y, int colour)
{
  return x == 141 ? 0.92 : 1;
}

static double
greens (int x, int y, int colour)
{
  return colour != ND_GREEN ? 1 : y % 2 ? 0.95 : 1.05;
}

/* Those of X-Trans that have no green beside them. */
static double
lone_greens (int x, int y, int colour)
{
  return x % 3 == 2 && y % 3 == 2 ? 1.05 : x % 3 < 2 && y % 3 < 2 ? 1 - 0.05 / 4 : 1;
}

static double
sloping_greens (int x, int y, int colour)
{
  return 1 + (greens (x, y, colour) - 1) * (1.5 * x / WIDTH - 0.5);
}

static double
lattice (int x, int y, int colour)
{
  if (x < 50 || x > 330 || y < 40 || y > 210)
    return 1;
  return x % 24 == 5 && y % 12 == 2 ? 0.55 : x % 24 == 17 && y % 12 == 9 ? 1.3 : 1;
}

static double
blind_lattice (int x, int y, int colour)
{
  return x % 16 == 4 && y % 16 == 7 ? 0.02 : 1;
}

static NdSensor
camera_with (NdCfaKind kind)
{
  const NdCfa cfa = nd_cfa_from_kind (kind);
  NdSensor sensor = camera (3e-5, 1e-8);

  set_levels (&sensor, 512, 16383);
  nd_sensor_set_cfa (&sensor, &cfa);
  return sensor;
}

static float *
with_gain (const float *sound, const NdSensor *sensor, Gain gain)
{
  const NdCfa cfa = nd_sensor_get_cfa (sensor);
  float *samples = g_new (float, PIXELS);

  for (int y = 0, i = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++, i++)
      samples[i] = (float) round (512 + (sound[i] - 512) * gain (x, y, nd_cfa_at (&cfa, x, y)));
  return samples;
}

static NdRecipe *
repaired (const float *samples, NdSampleType type, const NdSensor *sensor)
{
  g_autoptr (NdMosaic) mosaic = wrap (samples, type, NULL);
  NdSettings settings = giving (sensor, LEVELS);

  settings.repair_hot_pixels = FALSE;
  settings.repair_patterns = TRUE;
  return analysed (mosaic, &settings);
}

/* The share of the fault's root mean square that is left in what an engine gets. */
static double
share_left (const NdRecipe *recipe, const float *sound, const float *faulty)
{
  g_autofree guint16 *gathered = g_new (guint16, PIXELS);
  const NdRect whole = nd_picture_to_grid (recipe, &(NdRect) { 0, 0, WIDTH, HEIGHT });
  double before = 0, after = 0;

  nd_gather_samples (recipe, &whole, gathered);
  for (int i = 0; i < PIXELS; i++)
    {
      before += pow (faulty[i] - sound[i], 2);
      after += pow ((double) gathered[i] - sound[i], 2);
    }
  return sqrt (after / before);
}

/* Smooth light, with a few soft discs. */
static void
discs (int x, int y, double rgb[3])
{
  const double inside = 1 / (1 + exp (2 * (hypot (x % 131 - 60, y % 101 - 45) - 22)));

  for (int c = 0; c < 3; c++)
    rgb[c] = 0.15 + 0.0006 * x + 0.0003 * y + inside * (0.3 - 0.15 * c);
}

#define BAYER (1 << ND_CFA_BAYER)
#define XTRANS (1 << ND_CFA_XTRANS)
#define QUAD (1 << ND_CFA_QUAD_BAYER)
#define COLOURED (BAYER | XTRANS | QUAD)
#define ALL (COLOURED | 1 << ND_CFA_MONO)

typedef struct
{
  const char *name;
  Gain gain;
  int kinds;
  const char *note;
  double most_left[2]; /* under a filter of 2×2, and under a larger one */
} Fault;

static const Fault faults[] = {
  { "autofocus-rows", autofocus_rows, ALL, "(rows: 1", { 0.08, 0.25 } },
  { "rows-in-flare", rows_in_flare, COLOURED, "(rows: 1", { 0.1, 0.25 } },
  { "upright-rows", upright_rows, ALL, "(columns: 2", { 0.08, 0.3 } },
  { "uneven-columns", uneven_columns, ALL, "columns' gains", { 0.3, 0.42 } },
  { "every-eighth-column", every_eighth_column, ALL & ~QUAD, "columns", { 0.15, 0.4 } },
  { "one-column", one_column, ALL, "(columns: 1)", { 0.1, 0.1 } },
  { "greens", greens, ALL & ~XTRANS, "evened out", { 0.05, 0.05 } },
  { "lone-greens", lone_greens, XTRANS, "in a grid", { 0, 0.15 } },
  { "sloping-greens", sloping_greens, BAYER, "two greens", { 0.05 } },
  { "lattice", lattice, ALL, "24×12", { 0.05, 0.05 } },
  { "blind-lattice", blind_lattice, ALL, "focus pixels", { 0.05, 0.05 } },
};

static void
test_fault (gconstpointer data)
{
  const Fault *fault = data;

  for (NdCfaKind kind = 0; kind < ND_CFA_OTHER; kind++)
    if (fault->kinds >> kind & 1)
      {
        const NdSensor sensor = camera_with (kind);
        g_autofree float *sound = expose (discs, &sensor);
        g_autofree float *faulty = with_gain (sound, &sensor, fault->gain);
        g_autoptr (NdRecipe) recipe = repaired (faulty, ND_SAMPLE_U16, &sensor);

        g_assert_cmpfloat (share_left (recipe, sound, faulty), <,
                           fault->most_left[kind == ND_CFA_XTRANS || kind == ND_CFA_QUAD_BAYER]);
        g_assert_true (has_note (recipe, fault->note));
      }
}

/* Patches of strong texture lie across every line. */
static void
patchwork (int x, int y, double rgb[3])
{
  discs (x, y, rgb);
  if ((x / 48 + y / 64) % 2)
    for (int c = 0; c < 3; c++)
      rgb[c] *= 1 + 0.5 * sin (0.9 * x + 0.02 * y) * sin (0.31 * x + 0.1 * y);
}

static void
test_columns_in_texture (void)
{
  const NdSensor sensor = camera_with (ND_CFA_BAYER);
  g_autofree float *sound = expose (patchwork, &sensor);
  g_autofree float *faulty = with_gain (sound, &sensor, uneven_columns);
  g_autoptr (NdRecipe) recipe = repaired (faulty, ND_SAMPLE_U16, &sensor);

  g_assert_cmpfloat (share_left (recipe, sound, faulty), <, 0.5);
}

static void
thin_line (double distance, double contrast, int x, int y, double rgb[3])
{
  discs (x, y, rgb);
  for (int c = 0; c < 3; c++)
    rgb[c] *= 1 + contrast * exp (-distance * distance / (2 * 0.6 * 0.6));
}

static void
fence (int x, int y, double rgb[3])
{
  thin_line (x % 12 - 6, -0.6, x, y, rgb);
}

static void
faint_wires (int x, int y, double rgb[3])
{
  thin_line (y % 12 - 5, 0.06, x, y, rgb);
}

static void
dots (int x, int y, double rgb[3])
{
  thin_line (hypot (x % 16 - 7, y % 16 - 8), 0.8, x, y, rgb);
}

/* Its stripes are as fine as the rows, as unequal greens would be. */
static void
shirt (int x, int y, double rgb[3])
{
  discs (x, y, rgb);
  for (int c = 0; c < 3 && x < 170; c++)
    rgb[c] *= y % 2 ? 0.95 : 1.05;
}

static void
test_scenes_are_left (void)
{
  const Scene scenes[] = {
    fence, faint_wires, dots, shirt, sky, fabric, chart, landscape, patchwork
  };

  for (gsize i = 0; i < G_N_ELEMENTS (scenes); i++)
    for (NdCfaKind kind = 0; kind < ND_CFA_OTHER; kind++)
      {
        const NdSensor sensor = camera_with (kind);
        g_autofree float *samples = expose (scenes[i], &sensor);
        g_autoptr (NdRecipe) recipe = repaired (samples, ND_SAMPLE_U16, &sensor);

        if (nd_recipe_has_fixed (recipe))
          g_test_fail_printf ("scene %d, filter %d: %s", (int) i, kind,
                              recipe->notes[g_strv_length (recipe->notes) - 1]);
      }
}

static void
trails (int x, int y, double rgb[3])
{
  rgb[0] = rgb[1] = rgb[2] = 0.004 + 0.9 * exp (-pow ((fmod (x + 0.3 * y, 128) - 64) / 1.3, 2));
}

static void
upright_trails (int x, int y, double rgb[3])
{
  trails (y, x, rgb);
}

/* Rounds every other sample of 32 to steps of 32 above their least, if one of them is bright. */
static void
compress_block (float *block, gsize apart)
{
  float low = INFINITY, high = 0;

  for (gsize i = 0; i < 32; i += 2)
    {
      low = MIN (low, block[i * apart]);
      high = MAX (high, block[i * apart]);
    }
  for (gsize i = 0; i < 32 && high - low > 3000; i += 2)
    block[i * apart] = low + 32 * roundf ((block[i * apart] - low) / 32);
}

static void
test_lossy_blocks (void)
{
  NdSensor sensor = camera_with (ND_CFA_BAYER);

  sensor.read = 5e-8;
  for (int upright = 0; upright < 2; upright++)
    {
      g_autofree float *sound = expose (upright ? upright_trails : trails, &sensor);
      g_autofree float *lossy = g_memdup2 (sound, PIXELS * sizeof (float));
      g_autofree guint16 *gathered = g_new (guint16, PIXELS);
      double before = 0, after = 0;

      for (int i = 0; i < PIXELS; i++)
        if ((upright ? i / WIDTH : i) % 32 < 2)
          compress_block (lossy + i, upright ? WIDTH : 1);
      g_autoptr (NdRecipe) left = repaired (sound, ND_SAMPLE_U16, &sensor);
      g_autoptr (NdRecipe) recipe = repaired (lossy, ND_SAMPLE_U16, &sensor);
      nd_gather_samples (recipe, &(NdRect) { 0, 0, WIDTH, HEIGHT }, gathered);
      for (int i = 0; i < PIXELS; i++)
        {
          before += lossy[i] - sound[i];
          after += (double) gathered[i] - sound[i];
        }
      g_assert_false (nd_recipe_has_fixed (left));
      g_assert_true (has_note (recipe, "lossy"));
      g_assert_cmpfloat (fabs (after), <, 0.4 * fabs (before));
    }
}

static double
everything (int x, int y, int colour)
{
  return autofocus_rows (x, y, colour) * uneven_columns (x, y, colour) * greens (x, y, colour)
         * lattice (x, y, colour);
}

static void
test_all_at_once (void)
{
  const NdSensor sensor = camera_with (ND_CFA_BAYER);
  g_autofree float *sound = expose (discs, &sensor);
  g_autofree float *faulty = with_gain (sound, &sensor, everything);
  g_autoptr (NdRecipe) recipe = repaired (faulty, ND_SAMPLE_U16, &sensor);
  g_autoptr (NdRecipe) unasked = examined (faulty, &sensor, LEVELS);

  g_assert_cmpfloat (share_left (recipe, sound, faulty), <, 0.2);
  /* The patterns do not count as noise. */
  assert_within (recipe->settings.sensor.shot * 0.2 + recipe->settings.sensor.read,
                 sensor.shot * 0.2, 0.2);
  g_assert_false (nd_recipe_has_fixed (unasked));
}

static void
test_regions_equal_the_whole (void)
{
  static const NdRect regions[] = {
    { -20, -8, 70, 60 }, { 101, 37, 55, 33 }, { WIDTH - 9, 230, 90, 50 }, { -900, 50, 1000, 3 }
  };
  const NdSensor sensor = camera_with (ND_CFA_BAYER);
  g_autofree float *sound = expose (discs, &sensor);
  g_autofree float *faulty = with_gain (sound, &sensor, everything);
  g_autofree float *whole = g_new (float, PIXELS);
  g_autofree float *part = g_new (float, PIXELS);

  faulty[40 * WIDTH + 110] = 16383;
  g_autoptr (NdRecipe) recipe = repaired (faulty, ND_SAMPLE_FLOAT, &sensor);
  nd_gather_samples (recipe, &(NdRect) { 0, 0, WIDTH, HEIGHT }, whole);
  g_assert_cmpfloat (whole[40 * WIDTH + 110], ==, 16383);
  g_assert_cmpfloat (whole[40 * WIDTH + 111], !=, faulty[40 * WIDTH + 111]);
  for (const NdRect *r = regions; r < regions + G_N_ELEMENTS (regions); r++)
    {
      nd_gather_samples (recipe, r, part);
      for (int i = 0; i < r->width * r->height; i++)
        g_assert_cmpfloat (part[i], ==,
                           whole[nd_mirror (r->y + i / r->width, HEIGHT) * WIDTH
                                 + nd_mirror (r->x + i % r->width, WIDTH)]);
    }
}

static double
crossed_stripes (int x, int y, int colour)
{
  return autofocus_rows (x, y, colour) * one_column (x, y, colour);
}

/* Whole numbers have a quicker way past a few stripes. */
static void
test_stripes_in_whole_numbers (void)
{
  const NdSensor sensor = camera_with (ND_CFA_BAYER);
  g_autofree float *sound = expose (discs, &sensor);
  g_autofree float *faulty = with_gain (sound, &sensor, crossed_stripes);
  g_autoptr (NdRecipe) recipe = repaired (faulty, ND_SAMPLE_U16, &sensor);

  g_assert_nonnull (recipe->maps[ND_MAP_ROWS].values);
  g_assert_nonnull (recipe->maps[ND_MAP_STRIPES].values);
  for (int y = 0; y < HEIGHT; y++)
    {
      const NdRect row = { y, y, 100, 1 };
      guint16 gathered[100];
      float exact[100];

      nd_gather_samples (recipe, &row, gathered);
      nd_fixed_read (recipe, row.x, y, row.width, exact);
      for (int x = 0; x < row.width; x++)
        g_assert_cmpint (gathered[x], ==, lroundf (exact[x]));
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (faults); i++)
    {
      g_autofree char *path = g_strconcat ("/analysis/fixed/", faults[i].name, NULL);
      g_test_add_data_func (path, &faults[i], test_fault);
    }
  g_test_add_func ("/analysis/fixed/columns-in-texture", test_columns_in_texture);
  g_test_add_func ("/analysis/fixed/scenes-are-left", test_scenes_are_left);
  g_test_add_func ("/analysis/fixed/lossy-blocks", test_lossy_blocks);
  g_test_add_func ("/analysis/fixed/all-at-once", test_all_at_once);
  g_test_add_func ("/analysis/fixed/regions-equal-the-whole", test_regions_equal_the_whole);
  g_test_add_func ("/analysis/fixed/stripes-in-whole-numbers", test_stripes_in_whole_numbers);
  return g_test_run ();
}
