/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Clipped light, strong colours and tone, on single pixels. */

#include "core/render/parameters.h"
#include "cpu/cpu.h"
#include "tests/support/support.h"

#define STEPS_A_STOP 12

/* As the sensor sees them: blue, red, violet, magenta, amber, green, cyan and pink. */
static const float lamps[][3] = { { 0.03f, 0.22f, 1 }, { 1, 0.16f, 0.02f }, { 0.35f, 0.22f, 1 },
                                  { 1, 0.35f, 0.9f },  { 1, 0.8f, 0.06f },  { 0.08f, 1, 0.25f },
                                  { 0.06f, 0.8f, 1 },  { 0.7f, 0.6f, 1 } };

/* `words` are settings, such as "look=standard". */
static NdFinish
finish_for (const char *words)
{
  g_autoptr (NdMosaic) mosaic = scene_mosaic (4, 4, ND_SAMPLE_U16, 1);
  g_autofree char *all = g_strconcat (
      "as-shot=2.2,1,1.4 matrix=1.7,-0.6,-0.1,-0.2,1.6,-0.4,0.05,-0.55,1.5 space=linear-srgb ",
      words, NULL);
  g_auto (GStrv) parts = g_strsplit_set (all, " =", -1);
  NdSettings settings = scene_settings ();

  for (int i = 0; parts[i]; i += 2)
    g_assert_true (nd_settings_parse (&settings, parts[i], parts[i + 1], NULL));
  g_autoptr (NdRecipe) recipe = analysed (mosaic, &settings);
  return nd_recipe_finish (recipe, ND_PASS_DENOISE);
}

typedef struct
{
  float c[3];
} Colour;

/* What the sensor makes of `light` at this many stops, finished. */
static Colour
shown (const NdFinish *finish, const float light[3], double stops)
{
  float camera[3];
  Colour out;

  for (int c = 0; c < 3; c++)
    camera[c] = (float) MIN (light[c] * exp2 (stops), 1);
  nd_cpu_finish (finish, camera, NULL, 1, out.c);
  return out;
}

static double
hue_between (Colour a, Colour b)
{
  const double turn = atan2 (sqrt (3) * (a.c[1] - a.c[2]), 2 * a.c[0] - a.c[1] - a.c[2])
                      - atan2 (sqrt (3) * (b.c[1] - b.c[2]), 2 * b.c[0] - b.c[1] - b.c[2]);

  return fabs (remainder (turn, 2 * G_PI)) * 180 / G_PI;
}

static double
luminance (Colour colour)
{
  return 0.2126 * colour.c[0] + 0.7152 * colour.c[1] + 0.0722 * colour.c[2];
}

static void
test_lamps_fade_to_white (void)
{
  static const char *const ways[] = { "space=srgb look=standard roll-off=yes",
                                      "space=srgb look=standard roll-off=yes exposure=-2" };

  for (gsize way = 0; way < G_N_ELEMENTS (ways); way++)
    for (gsize i = 0; i < G_N_ELEMENTS (lamps); i++)
      {
        const NdFinish finish = finish_for (ways[way]);
        Colour last = shown (&finish, lamps[i], -5);

        for (int step = -5 * STEPS_A_STOP; step <= 6 * STEPS_A_STOP; step++)
          {
            Colour next = shown (&finish, lamps[i], (double) step / STEPS_A_STOP);
            for (int c = 0; c < 3; c++)
              next.c[c] = MAX (next.c[c], 0), last.c[c] = MAX (last.c[c], 0);
            g_assert_cmpfloat (largest_difference (next.c, last.c, 3), <, 0.25);
            /* Blue light passes the gamut's darkest corner. */
            g_assert_cmpfloat (luminance (next), >, luminance (last) - (i == 0 ? 0.02 : 0.01));
            last = next;
          }
        g_assert_cmpfloat (nd_finish_top (last.c) - nd_finish_bottom (last.c), <, 1e-4);
      }
}

static void
test_grey_stays_grey (void)
{
  static const float greys[][3] = { { 1 / 2.2f, 1, 1 / 1.4f }, { 1 / 1.2f, 1, 1 / 3.0f } };
  const NdFinish finishes[] = { finish_for ("exposure=-2"),
                                finish_for ("exposure=-2 as-shot=1.2,1,3") };

  for (int i = 0; i < 2; i++)
    for (int step = -STEPS_A_STOP; step < 2 * STEPS_A_STOP; step++)
      {
        const Colour grey = shown (&finishes[i], greys[i], (double) step / STEPS_A_STOP);
        g_assert_cmpfloat (nd_finish_bottom (grey.c), >, 0.99 * nd_finish_top (grey.c));
      }
}

static void
test_roll_off_keeps_hue_in_gamut (void)
{
  const NdFinish plain = finish_for ("look=none"), look = finish_for ("look=standard");
  const NdFinish rolled = finish_for ("look=standard roll-off=yes exposure=2");
  const float grey[3] = { 1 / 2.2f, 1, 1 / 1.4f };

  for (int stops = -7; stops < 0; stops++)
    {
      for (gsize i = 0; i < G_N_ELEMENTS (lamps); i++)
        {
          const Colour colour = shown (&rolled, lamps[i], stops);

          g_assert_cmpfloat (hue_between (colour, shown (&plain, lamps[i], stops)), <, 0.1);
          g_assert_cmpfloat (nd_finish_bottom (colour.c), >, -0.004);
          g_assert_cmpfloat (nd_finish_top (colour.c), <=, 1);
        }
      assert_close (shown (&rolled, grey, stops - 2).c, shown (&look, grey, stops).c, 3, 1e-4);
    }
}

static double
stops_gained (const char *words, double level)
{
  const NdFinish finish = finish_for (words);
  const float grey[3] = { 1 / 2.2f, 1, 1 / 1.4f };

  return log2 (luminance (shown (&finish, grey, log2 (level))) / level);
}

static void
test_tone_reaches_its_own_range (void)
{
  const NdFinish lifted = finish_for ("shadows=100"), plain = finish_for ("shadows=0");
  const float sky[3] = { 0.07f, 0.3f, 0.4f };

  g_assert_false (plain.stages & ND_FINISH_TONE);
  g_assert_cmpfloat_with_epsilon (stops_gained ("shadows=100", 0.03), 1.45, 0.05);
  g_assert_cmpfloat (luminance (shown (&lifted, sky, 0)), <,
                     1.04 * luminance (shown (&plain, sky, 0)));
  g_assert_cmpfloat_with_epsilon (stops_gained ("highlights=-100", 1), -1.14, 0.05);
  g_assert_cmpfloat_with_epsilon (stops_gained ("highlights=-100", 0.03), 0, 0.01);
  g_assert_cmpfloat_with_epsilon (stops_gained ("contrast=100", 0.18), 0, 0.01);
  g_assert_cmpfloat_with_epsilon (stops_gained ("contrast=100", 0.72), 1.02, 0.05);

  const NdFinish no_colour = finish_for ("saturation=-100");
  const float level = (float) luminance (shown (&plain, sky, 0));
  assert_close (shown (&no_colour, sky, 0).c, ((float[]) { level, level, level }), 3, 1e-5);
}

static void
test_tone_keeps_hue_and_order (void)
{
  const NdFinish plain = finish_for ("exposure=3");
  const float skin[3] = { 0.6f, 0.9f, 0.45f };

  for (int signs = 0; signs < 16; signs++)
    {
      g_autofree char *words = g_strdup_printf (
          "exposure=3 highlights=%d shadows=%d contrast=%d saturation=%d", signs & 1 ? 100 : -100,
          signs & 2 ? 100 : -100, signs & 4 ? 100 : -100, signs & 8 ? 100 : -50);
      const NdFinish finish = finish_for (words);

      g_assert_cmpfloat (luminance (shown (&finish, skin, -INFINITY)), ==, 0);
      for (int step = -56; step < 0; step++)
        {
          const Colour colour = shown (&finish, skin, step / 4.0);

          g_assert_cmpfloat (hue_between (colour, shown (&plain, skin, -1)), <, 0.1);
          g_assert_cmpfloat (luminance (shown (&finish, skin, (step + 1) / 4.0)), >,
                             1.02 * luminance (colour));
        }
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/finish/lamps-fade-to-white", test_lamps_fade_to_white);
  g_test_add_func ("/finish/grey-stays-grey", test_grey_stays_grey);
  g_test_add_func ("/finish/roll-off-keeps-hue-in-gamut", test_roll_off_keeps_hue_in_gamut);
  g_test_add_func ("/finish/tone-reaches-its-own-range", test_tone_reaches_its_own_range);
  g_test_add_func ("/finish/tone-keeps-hue-and-order", test_tone_keeps_hue_and_order);
  return g_test_run ();
}
