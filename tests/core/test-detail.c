/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Sharpening, grain, purple fringes and dithering on made-up results, and the measured softness. */

#include "core/recipe.h"
#include "core/render/parameters.h"
#include "core/stages/chain.h"
#include "tests/support/support.h"

#define SIDE 64
#define MIDDLE 32
#define COUNT ((gsize) 3 * SIDE * SIDE)
#define SIGMA 0.8
#define AT(pixels, x, y) ((pixels) + (gsize) 3 * ((y) * SIDE + (x)))

/* Balanced RGB at a place. */
typedef void (*Scene) (double x, double y, double rgb[3]);

static const double gains[3] = { 2, 1, 1.6 };

static double
step (double distance, double sigma)
{
  return 0.5 + 0.5 * erf (distance / sigma / G_SQRT2);
}

static void
grey (double light, double rgb[3])
{
  rgb[0] = rgb[1] = rgb[2] = light;
}

static void
edge (double x, double y, double rgb[3])
{
  grey (0.02 + 0.6 * step (x - MIDDLE + 0.5 + 0.2 * (y - MIDDLE), SIGMA), rgb);
}

static void
star (double x, double y, double rgb[3])
{
  grey (0.005 + 0.2 * exp (-0.5 * pow (hypot (x - MIDDLE, y - MIDDLE) / SIGMA, 2)), rgb);
}

static void
lamp (double x, double y, double rgb[3])
{
  grey (0.005 + 20 * step (6 - hypot (x - MIDDLE, y - MIDDLE), SIGMA), rgb);
}

static void
sky (double x, double y, double rgb[3])
{
  grey (0.2, rgb);
}

static float *
paint (Scene scene)
{
  float *pixels = g_new (float, COUNT);

  for (int i = 0; i < SIDE * SIDE; i++)
    {
      const int x = i % SIDE, y = i / SIDE;
      double rgb[3];

      scene (x, y, rgb);
      for (int c = 0; c < 3; c++)
        AT (pixels, x, y)[c] = (float) MIN (rgb[c] / gains[c], 1);
    }
  return pixels;
}

static NdSettings
unit_settings (void)
{
  NdSettings settings = scene_settings ();

  memset (settings.sensor.black, 0, sizeof settings.sensor.black);
  settings.sensor.white = 1;
  settings.sensor.shot = 1e-4;
  settings.sensor.read = 1e-7;
  settings.develop.softness[0] = settings.develop.softness[1] = SIGMA;
  return settings;
}

/* Red's samples see the scene that many pixels further right. */
static NdRecipe *
recipe_of (Scene scene, const NdSettings *settings, float shift)
{
  float *samples = g_new (float, (gsize) SIDE *SIDE);

  for (int i = 0; i < SIDE * SIDE; i++)
    {
      const int x = i % SIDE, y = i / SIDE, colour = x % 2 + y % 2;
      double rgb[3];

      scene ((float) x + (colour == 0 ? shift : 0), y, rgb);
      samples[i] = (float) MIN (rgb[colour] / gains[colour], 1);
    }

  g_autoptr (NdMosaic) mosaic = float_mosaic (samples, SIDE, SIDE);
  NdRecipe *recipe = analysed (mosaic, settings);
  recipe->maps[ND_MAP_SHIFTS] = nd_map_over (SIDE, SIDE, 1, 1, 4, (float[]) { 0, shift, 0, 0 });
  return recipe;
}

static float *
staged (const NdRecipe *recipe, float *result)
{
  static const NdRect whole = { 0, 0, SIDE, SIDE };
  static const NdTransform shifted = { .kind = ND_TRANSFORM_SHIFTED };
  const NdDepth depth = recipe->settings.develop.depth;
  const NdChain chain = nd_chain_new (recipe, &shifted);
  const NdImage input = nd_image_new (&whole, result);
  g_autofree void *pixels = g_new (float, COUNT);

  g_assert_true (
      nd_chain_run (&chain, &input, &whole, 1, pixels, SIDE * nd_pixel_size (depth), NULL));
  return as_floats (pixels, depth, COUNT);
}

static float *
sharpened (float *result, double amount, double strength)
{
  NdSettings settings = unit_settings ();

  settings.develop.sharpen = amount;
  settings.develop.strength = strength;
  g_autoptr (NdRecipe) recipe = recipe_of (sky, &settings, 0);
  return staged (recipe, result);
}

static void
assert_green_within (const float *pixels, double low, double high)
{
  for (gsize i = 1; i < COUNT; i += 3)
    {
      g_assert_cmpfloat (pixels[i], >=, low);
      g_assert_cmpfloat (pixels[i], <=, high);
    }
}

static void
test_edge_steepens_without_halo (void)
{
  g_autofree float *soft = paint (edge);
  double before = AT (soft, MIDDLE, MIDDLE)[1] - AT (soft, MIDDLE - 1, MIDDLE)[1];

  for (int amount = 50; amount <= 200; amount *= 2)
    {
      g_autofree float *sharp = sharpened (soft, amount, 100);
      const double rise = AT (sharp, MIDDLE, MIDDLE)[1] - AT (sharp, MIDDLE - 1, MIDDLE)[1];

      g_assert_cmpfloat (rise, >, 1.15 * before);
      assert_green_within (sharp, 0.0199, 0.6201);
      before = rise;
    }
}

static void
test_no_rings (void)
{
  g_autofree float *soft_star = paint (star);
  g_autofree float *soft_lamp = paint (lamp);
  g_autofree float *sharp_star = sharpened (soft_star, 200, 100);
  g_autofree float *sharp_lamp = sharpened (soft_lamp, 200, 100);

  assert_green_within (sharp_star, 0.00495, 0.94);
  g_assert_cmpfloat (AT (sharp_star, MIDDLE, MIDDLE)[1], >, 0.35);
  assert_green_within (sharp_lamp, 0.00495, 1);
  /* A clipped pixel that sank would escape the repair of highlights, and turn pink. */
  for (gsize i = 0; i < COUNT; i++)
    if (soft_lamp[i] == 1)
      g_assert_cmpfloat (sharp_lamp[i], ==, 1);
}

static double
deviation (const float *pixels, double mean)
{
  double sum = 0;

  for (gsize i = 1; i < COUNT; i += 3)
    sum += pow (pixels[i] - mean, 2);
  return sqrt (sum / (SIDE * SIDE));
}

/* With the noise that the network leaves, and with all of it. */
static void
test_no_grit (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (3);

  for (int strength = 0; strength <= 100; strength += 100)
    {
      const double reach = sqrt (3 * 1e-4 * 0.2) * (strength ? 0.03 : 1.3);
      g_autofree float *flat = paint (sky);

      for (gsize i = 0; i < COUNT; i += 3)
        {
          const double noise = g_rand_double_range (random, -reach, reach);
          for (int c = 0; c < 3; c++)
            flat[i + c] += (float) (noise / gains[c]);
        }
      g_autofree float *sharp = sharpened (flat, 100, strength);
      g_assert_cmpfloat (deviation (sharp, 0.2), <, 1.2 * deviation (flat, 0.2));
    }
}

static void
ramp (double x, double y, double rgb[3])
{
  grey (0.2 + 0.001 * x, rgb);
}

/* A perfect result leaves no residual, wherever a sample looked and whatever its gain. */
static void
test_grain_is_the_residual (void)
{
  g_autoptr (GBytes) doubled = g_bytes_new ((float[]) { 2, 2, 2, 2 }, sizeof (float[4]));
  NdSettings settings = unit_settings ();
  g_autofree float *result = paint (ramp);

  settings.develop.grain = 50;
  g_autoptr (NdRecipe) recipe = recipe_of (ramp, &settings, -2.3f);
  g_assert_cmpuint (nd_recipe_blend (recipe, NULL).passes, ==, ND_PASS_DENOISE);
  g_assert_true (
      nd_mosaic_set_gain_map (recipe->mosaic, &(NdGainMap) { 1, 1, 0, 0, 1, 1, doubled }, NULL));
  for (gsize i = 0; i < COUNT; i++)
    result[i] *= 2;
  AT (result, 11, 11)[2] -= 0.01f;

  g_autofree float *grainy = staged (recipe, result);
  for (int c = 0; c < 3; c++)
    AT (result, 11, 11)[c] += (float) (0.5 * 0.01 * gains[2] / gains[c]);
  for (int y = 0; y < SIDE; y++)
    assert_close (AT (grainy, 4, y), AT (result, 4, y), (gsize) 3 * (SIDE - 4), 1e-6);
}

/* Red that the network took all over comes back as red, and what it took from one sample as grey.
 * With grain, no more comes back than was taken. */
static void
test_noise_comes_back (void)
{
  NdSettings settings = unit_settings ();
  g_autofree float *truth = paint (sky), *result = paint (sky);

  settings.develop.strength = 60;
  g_autoptr (NdRecipe) recipe = recipe_of (sky, &settings, 0);
  for (gsize i = 0; i < COUNT; i += 3)
    result[i] -= 0.005f;
  g_autofree float *red = staged (recipe, result);
  for (int c = 0; c < 3; c++)
    for (int x = MIDDLE; x < MIDDLE + 6; x++)
      g_assert_cmpfloat_with_epsilon (AT (red, x, x)[c] - AT (result, x, x)[c], c ? 0 : 0.002,
                                      1e-6);

  memcpy (result, truth, COUNT * sizeof (float));
  AT (result, 11, 10)[1] -= 0.01f;
  g_autofree float *spot = staged (recipe, result);
  for (int c = 0; c < 3; c++)
    g_assert_cmpfloat_with_epsilon ((AT (spot, 11, 10)[c] - AT (result, 11, 10)[c]) * gains[c],
                                    0.004, c == 1 ? 1e-6 : 2e-4);

  settings.develop.grain = 100;
  g_autoptr (NdRecipe) all = recipe_of (sky, &settings, 0);
  g_autofree float *grainy = staged (all, result);
  g_assert_cmpfloat_with_epsilon (AT (grainy, 11, 10)[1], AT (truth, 11, 10)[1], 1e-6);
}

static void
backlit (double x, const double thing[3], double spill, double rgb[3])
{
  for (int c = 0; c < 3; c++)
    rgb[c] = thing[c] + (0.8 - thing[c]) * step (x - MIDDLE, SIGMA)
             + (c == 1 ? 0 : spill * MAX (step (x - MIDDLE, 3) - step (x - MIDDLE, SIGMA), 0));
}

static void
fringed (double x, double y, double rgb[3])
{
  backlit (x, (double[]) { 0.03, 0.03, 0.03 }, 0.4, rgb);
}

static void
purple_thing (double x, double y, double rgb[3])
{
  backlit (x, (double[]) { 0.15, 0.05, 0.25 }, 0, rgb);
}

static void
test_purple (void)
{
  NdSettings settings = unit_settings ();

  memcpy (settings.sensor.matrix, (double[]) { 1, 0, 0, 0, 1, 0, 0, 0, 1 }, sizeof (double[9]));
  settings.develop.space = ND_SPACE_LINEAR_SRGB;
  g_autoptr (NdRecipe) recipe = recipe_of (sky, &settings, 0);
  recipe->settings.fringe_mode = ND_FRINGES_GIVEN;

  g_autofree float *fringe = paint (fringed);
  g_autofree float *thing = paint (purple_thing);
  g_autofree float *mended = staged (recipe, fringe);
  g_autofree float *kept = staged (recipe, thing);
  g_assert_cmpfloat (AT (fringe, MIDDLE - 2, 0)[2] * gains[2] - AT (fringe, MIDDLE - 2, 0)[1], >,
                     0.09);
  for (int x = 0; x < SIDE; x++)
    for (int c = 0; c < 3; c++)
      {
        g_assert_cmpfloat_with_epsilon (AT (mended, x, 0)[c], AT (fringe, x, 0)[1], 0.005);
        g_assert_cmpfloat_with_epsilon (AT (kept, x, 0)[c], AT (thing, x, 0)[c] * gains[c], 0.005);
      }
}

static void
test_dither (void)
{
  static const double levels[] = { 0, 1, 40.1, 40.5, 200.8, 255 };
  NdSettings settings = unit_settings ();
  float flat[COUNT];

  settings.develop.depth = ND_DEPTH_8;
  settings.develop.dither = TRUE;
  g_autoptr (NdRecipe) recipe = recipe_of (sky, &settings, 0);
  for (gsize l = 0; l < G_N_ELEMENTS (levels); l++)
    {
      double sum = 0;

      for (gsize i = 0; i < COUNT; i++)
        flat[i] = (float) (levels[l] / 255);
      g_autofree float *rounded = staged (recipe, flat);
      assert_green_within (rounded, (floor (levels[l]) - 0.01) / 255,
                           (ceil (levels[l]) + 0.01) / 255);
      for (gsize i = 0; i < COUNT; i++)
        sum += rounded[i];
      g_assert_cmpfloat_with_epsilon (sum * 255 / COUNT, levels[l], 0.02);
    }
}

/* Discs, and thin lines that would pass for sharper edges. */
static NdSoftness
measured (NdCfaKind kind, double centre, double corner, double contrast)
{
  const int side = 400, pitch = 41;
  const NdCfa cfa = nd_cfa_from_kind (kind);
  g_autoptr (GRand) random = g_rand_new_with_seed (5);
  float *samples = g_new (float, (gsize) side *side);
  NdSettings settings = unit_settings ();

  for (int i = 0; i < side * side; i++)
    {
      const int x = i % side, y = i / side;
      const double out = pow (hypot (2.0 * x / side - 1, 2.0 * y / side - 1), 2) / 2;
      const double sigma = hypot (centre + (corner - centre) * out, 0.29);
      const double r = hypot (x % pitch - 19.3, y % pitch - 19.6);
      const double light =
          0.05 + contrast * (step (15 - r, sigma) - step (7.5 - r, sigma) + step (6.5 - r, sigma));

      samples[i] = (float) (light + sqrt (3e-4 * light) * g_rand_double_range (random, -1, 1));
    }
  nd_sensor_set_cfa (&settings.sensor, &cfa);
  settings.develop.softness[0] = 0;

  g_autoptr (NdMosaic) mosaic = float_mosaic (samples, side, side);
  g_autoptr (NdRecipe) soft = analysed (mosaic, &settings);
  settings.develop.sharpen = 100;
  g_autoptr (NdRecipe) recipe = nd_recipe_adjust (soft, &settings.develop, NULL);
  return (NdSoftness) { recipe->settings.develop.softness[0],
                        recipe->settings.develop.softness[1] };
}

static void
test_softness (void)
{
  static const struct
  {
    NdCfaKind kind;
    double centre, corner;
  } lenses[] = { { ND_CFA_BAYER, 0.45, 0.45 },    { ND_CFA_BAYER, 0.9, 0.9 },
                 { ND_CFA_BAYER, 0.6, 0.88 },     { ND_CFA_XTRANS, 0.7, 0.7 },
                 { ND_CFA_QUAD_BAYER, 0.7, 0.7 }, { ND_CFA_MONO, 0.7, 0.9 } };

  for (gsize i = 0; i < G_N_ELEMENTS (lenses); i++)
    {
      const NdSoftness found = measured (lenses[i].kind, lenses[i].centre, lenses[i].corner, 0.4);

      g_test_message ("%.2f, %.2f", found.centre, found.corner);
      g_assert_cmpfloat_with_epsilon (found.centre, lenses[i].centre, 0.06);
      g_assert_cmpfloat_with_epsilon (found.corner, lenses[i].corner, 0.08);
    }
  g_assert_cmpfloat (measured (ND_CFA_BAYER, 0.9, 0.9, 0).centre, ==, 0.6);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/detail/edge", test_edge_steepens_without_halo);
  g_test_add_func ("/detail/no-rings", test_no_rings);
  g_test_add_func ("/detail/no-grit", test_no_grit);
  g_test_add_func ("/detail/grain", test_grain_is_the_residual);
  g_test_add_func ("/detail/noise", test_noise_comes_back);
  g_test_add_func ("/detail/purple", test_purple);
  g_test_add_func ("/detail/dither", test_dither);
  g_test_add_func ("/detail/softness", test_softness);
  return g_test_run ();
}
