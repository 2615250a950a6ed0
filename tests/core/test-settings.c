/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The table of settings: its rows, their text, and what a change invalidates. */

#include "neural-demosaic.h"

#define EVERYTHING (ND_REDO_ANALYSIS | ND_REDO_NETWORK)

static NdSettings
from_line (const char *line)
{
  NdSettings settings;

  nd_settings_init (&settings);
  g_assert_true (nd_settings_from_string (&settings, line, NULL));
  return settings;
}

static void
test_every_default_is_valid (void)
{
  const NdSettingInfo *info;

  for (guint i = 0; (info = nd_setting_at (i)); i++)
    for (guint purpose = 0; purpose <= ND_FOR_PHOTOMETRY; purpose = MAX (2 * purpose, 1))
      {
        const char *text = nd_setting_get_default (info, purpose);
        NdSettings settings = from_line ("matrix=1,0,0,0,1,0,0,0,1 noise=0,0");

        g_assert_true (nd_setting_find (info->name) == info);
        g_assert_true (info->internal || (info->label && info->help));
        g_assert_true (nd_settings_parse (&settings, info->name, text, NULL));
        g_assert_true (nd_settings_check (&settings, NULL));

        g_autofree char *again = nd_settings_format (&settings, info->name);
        g_assert_cmpstr (again, ==, text);
      }
}

/* Programs and saved filters that know nothing of a setting leave it at zero. */
static void
test_later_settings_start_at_zero (void)
{
  const NdSettings zeroed = { .develop = { .strength = 100, .repair_highlights = TRUE },
                              .repair_hot_pixels = TRUE };
  const NdSettings initial = from_line ("");
  g_autofree char *wanted = nd_settings_to_string (&zeroed);
  g_autofree char *line = nd_settings_to_string (&initial);

  g_assert_cmpstr (line, ==, wanted);
}

static void
test_temperature (void)
{
  static const char *const wrong[] = { "", "K", "5500", "5500K,", "5500Kx", "100K", "5500K,999" };
  NdSettings settings = from_line ("");

  g_assert_true (nd_settings_parse (&settings, "wb", "5500 k,-7.5", NULL));
  g_assert_cmpint (settings.develop.wb_mode, ==, ND_WB_TEMPERATURE);
  g_assert_true (settings.develop.wb[0] == 5500 && settings.develop.wb[1] == -7.5);
  for (gsize i = 0; i < G_N_ELEMENTS (wrong); i++)
    g_assert_false (nd_settings_parse (&settings, "wb", wrong[i], NULL)
                    && nd_settings_check (&settings, NULL));
}

/* Results store this line, so it must be read alike for ever. */
static void
test_stored_line (void)
{
  static const char line[] =
      "pattern=GBRG black=1,2,3,4.5 white=4095 encoding=srgb as-shot=2,1,1.5 "
      "matrix=1,0,0,0,1,0,0,-0.25,1.25 noise=0.001,1e-06 baseline=auto wb=auto strength=62.5 "
      "grain=5 exposure=-1 look=standard space=prophoto depth=float repair-highlights=no "
      "repair-hot-pixels=yes";
  NdSettings settings;

  nd_settings_init (&settings);
  g_assert_true (nd_settings_from_string (&settings, line, NULL));
  g_assert_cmpint (settings.sensor.pattern, ==, ND_PATTERN_GBRG);
  g_assert_cmpfloat (settings.sensor.read, ==, 1e-6);
  g_assert_cmpint (settings.develop.wb_mode, ==, ND_WB_AUTO);
  g_assert_cmpint (settings.develop.space, ==, ND_SPACE_PROPHOTO);
  g_assert_false (nd_settings_parse (&settings, "black", "7,8", NULL));

  g_autofree char *again = nd_settings_to_string (&settings);
  g_assert_true (g_str_has_prefix (again, line));
}

static void
test_a_field_is_copied_whole (void)
{
  const NdSettings from = from_line ("pattern=RRGG/RRGG/GGBB/GGBB matrix=2,0,0,0,1,0,0,0,1 "
                                     "daylight=2,1,1.5 noise=0.01,0.001 noise-tolerance=1.5");
  NdSettings to = from_line ("");

  nd_sensor_copy_fields (&to.sensor, &from.sensor, ~0u);
  g_autofree char *line = nd_settings_to_string (&to);
  const NdSensor sensor = from_line (line).sensor;
  const NdCfa cfa = nd_sensor_get_cfa (&sensor);

  g_assert_cmpint (nd_cfa_get_kind (&cfa), ==, ND_CFA_QUAD_BAYER);
  g_assert_cmpfloat (sensor.noise_tolerance, ==, 1.5);
  g_assert_cmpfloat (sensor.daylight[2], ==, 1.5);
  g_assert_cmpfloat (sensor.read, ==, 0.001);
}

static void
test_what_a_change_invalidates (void)
{
  static const struct
  {
    const char *line;
    guint recorded, redo;
  } changes[] = {
    { "strength=30 grain=5 exposure=2 look=standard wb=4000K", 0, 0 },
    { "strength=150", 0, ND_REDO_DENOISING },
    { "space=camera depth=float", 0, ND_REDO_NETWORK },
    { "baseline=1", 0, ND_REDO_ANALYSIS },
    { "black=64", 0, EVERYTHING },
    { "pattern=mono", 0, EVERYTHING },
    { "repair-hot-pixels=no", 0, EVERYTHING },
    { "wb=2,1,1.5", 0, EVERYTHING },
    { "wb=2,1,1.5", ND_FIELD_WB, 0 },
  };
  const NdSettings before = from_line ("");

  for (gsize i = 0; i < G_N_ELEMENTS (changes); i++)
    {
      const NdSettings after = from_line (changes[i].line);
      g_assert_cmpuint (nd_settings_compare (&before, &after, changes[i].recorded), ==,
                        changes[i].redo);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/settings/defaults", test_every_default_is_valid);
  g_test_add_func ("/settings/later-ones-start-at-zero", test_later_settings_start_at_zero);
  g_test_add_func ("/settings/temperature", test_temperature);
  g_test_add_func ("/settings/stored-line", test_stored_line);
  g_test_add_func ("/settings/copy", test_a_field_is_copied_whole);
  g_test_add_func ("/settings/compare", test_what_a_change_invalidates);
  return g_test_run ();
}
