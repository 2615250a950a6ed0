/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The operation's properties, and the settings that they stand for. */

#include "plugin/gegl/properties.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/text.h"
#include "plugin/gegl/findings.h"

#include <gegl-plugin.h>

#define MAX_SHIFT 100
#define NUMBERS_SHOWN "show-numbers"
#define FLAGS (G_PARAM_READWRITE | G_PARAM_CONSTRUCT | GEGL_PARAM_PAD_INPUT)

/* The order of the first release. Later settings follow in the table's. */
static const char *const first_names[] = { "strength",
                                           "grain",
                                           "exposure",
                                           "look",
                                           "repair-highlights",
                                           "repair-hot-pixels",
                                           "wb",
                                           "black",
                                           "white",
                                           "as-shot",
                                           "matrix",
                                           "noise",
                                           "baseline",
                                           "scale",
                                           "pattern",
                                           "encoding",
                                           "space",
                                           "model",
                                           "device",
                                           NULL };

static const char *const seldom_changed[] = { "repair-highlights", "repair-hot-pixels",
                                              "repair-patterns",   "space",
                                              "keep-flux",         "dither",
                                              "roll-off",          NULL };

/* The operation always renders floats, and looks no lens up. */
static gboolean
is_property (const NdSettingInfo *info)
{
  return !info->internal && !g_str_equal (info->name, "depth") && !g_str_equal (info->name, "lens");
}

/* XCF files hold the pattern as an enum of Bayer's four, so "cell" takes the other filters. */
static gboolean
is_enum (const NdSettingInfo *info)
{
  return info->type == ND_SETTING_CHOICE || info->field == ND_FIELD_PATTERN;
}

static const char *
name_enum (const NdSettingInfo *info)
{
  g_autofree char *name =
      g_strdup_printf ("NdGegl%c%s", g_ascii_toupper (info->name[0]), info->name + 1);

  return g_intern_string (name);
}

void
nd_properties_register_enums (GTypeModule *module)
{
  const NdSettingInfo *info;

  for (guint i = 0; (info = nd_setting_at (i)); i++)
    if (is_property (info) && is_enum (info))
      {
        /* The values live as long as the type. */
        GEnumValue *values = g_new0 (GEnumValue, g_strv_length ((char **) info->words) + 1);

        for (int word = 0; info->words[word]; word++)
          values[word] = (GEnumValue) { word, info->words[word], info->words[word] };
        g_type_module_register_enum (module, name_enum (info), values);
      }
}

static GParamSpec *
number_new (const NdSettingInfo *info)
{
  const gboolean coarse = info->high >= 100;
  /* A slider over all of a fine range would be too quick. */
  const double reach = coarse ? info->high : 5;
  GParamSpec *spec =
      gegl_param_spec_double (info->name, _ (info->label), _ (info->help), info->low, info->high,
                              g_ascii_strtod (info->initial, NULL), MAX (info->low, -reach),
                              MIN (info->high, reach), 1, FLAGS);

  gegl_param_spec_double_set_digits (GEGL_PARAM_SPEC_DOUBLE (spec), coarse ? 1 : 2);
  gegl_param_spec_double_set_steps (GEGL_PARAM_SPEC_DOUBLE (spec), coarse ? 1 : 0.1,
                                    coarse ? 10 : 1);
  return spec;
}

/* The sensor's numbers are text, which keeps all their digits in an XCF file. That holds a double
 * in single precision. */
static GParamSpec *
setting_new (const NdSettingInfo *info)
{
  const int word = info->words ? nd_find_name (info->words, info->initial) : -1;

  if (is_enum (info))
    return gegl_param_spec_enum (info->name, _ (info->label), _ (info->help),
                                 g_type_from_name (name_enum (info)), word, FLAGS);
  if (info->type == ND_SETTING_SWITCH)
    return g_param_spec_boolean (info->name, _ (info->label), _ (info->help), word, FLAGS);
  if (info->count == 1 && !info->field && !info->words)
    return number_new (info);
  return g_param_spec_string (info->name, _ (info->label), _ (info->help), info->initial, FLAGS);
}

static GParamSpec *
property_new (const char *name)
{
  if (g_str_equal (name, "scale"))
    return g_param_spec_string (
        name, _ ("Full scale"),
        _ ("The number that a white pixel of the layer stands for: 65535 for 16 "
           "bits, 255 for 8, and 1 for floats"),
        "65535", FLAGS);
  if (g_str_equal (name, "model"))
    return g_param_spec_string (name, _ ("Model"), _ ("The name of a built-in model, or a file"),
                                "fast", FLAGS);
  if (g_str_equal (name, "device"))
    {
      g_autofree char *engines = g_strjoinv (", ", (char **) nd_list_engines ());
      return g_param_spec_string (name, _ ("Device"), engines, "cpu", FLAGS);
    }
  return setting_new (nd_setting_find (name));
}

/* The dialog starts with what a photographer changes: sliders, switches and the look. */
static void
add (GObjectClass *klass, guint *id, GParamSpec *spec)
{
  const NdSettingInfo *info = nd_setting_find (spec->name);
  const gboolean technical =
      spec->value_type == G_TYPE_STRING
      || (info && (info->field || g_strv_contains (seldom_changed, info->name)));

  if (technical && !gegl_param_spec_get_property_key (spec, "visible"))
    gegl_param_spec_set_property_key (spec, "visible", NUMBERS_SHOWN);
  g_object_class_install_property (klass, ++*id, spec);
}

/* GIMP shows an empty error box too, unless a boolean hides it. */
static void
add_error (GObjectClass *klass, guint *id)
{
  const char *help = _ ("Why the filter cannot work");
  GParamSpec *text =
      g_param_spec_string ("error", _ ("The mosaic is left as it is"), help, "", FLAGS);
  GParamSpec *flag = g_param_spec_boolean ("error-shown", "error-shown", help, FALSE, FLAGS);

  gegl_param_spec_set_property_key (text, "error", "true");
  gegl_param_spec_set_property_key (text, "visible", "error-shown");
  gegl_param_spec_set_property_key (flag, "visible", "0");
  add (klass, id, text);
  add (klass, id, flag);
}

static GParamSpec *
shift_new (const char *name, const char *label, const char *help)
{
  return number_new (&(NdSettingInfo) { name, .low = -MAX_SHIFT, .high = MAX_SHIFT, .label = label,
                                        .help = help, .initial = "0" });
}

void
nd_properties_install (GObjectClass *klass)
{
  const NdSettingInfo *info;
  guint id = 0;

  add_error (klass, &id);
  for (const char *const *name = first_names; *name; name++)
    add (klass, &id, property_new (*name));
  add (klass, &id,
       shift_new ("warmth", N_ ("Warmth"),
                  N_ ("Shifts the white balance towards blue or yellow, in mireds")));
  add (klass, &id,
       shift_new ("tint", N_ ("Tint"), N_ ("Shifts the white balance towards green or magenta")));
  add (klass, &id,
       g_param_spec_string ("cell", _ ("Cell"),
                            _ ("A colour filter by its rows, or mono; it overrides the pattern"),
                            "", FLAGS));
  for (guint i = 0; (info = nd_setting_at (i)); i++)
    if (is_property (info) && !g_strv_contains (first_names, info->name))
      add (klass, &id, setting_new (info));
  add (klass, &id,
       g_param_spec_boolean (NUMBERS_SHOWN, _ ("Show all settings"),
                             _ ("Shows the sensor's numbers, the model and the device too"), FALSE,
                             FLAGS));

  GParamSpec *findings =
      g_param_spec_string (ND_GEGL_FINDINGS, ND_GEGL_FINDINGS,
                           _ ("The camera's gain map, lens and pixel shape"), "", FLAGS);
  gegl_param_spec_set_property_key (findings, "visible", "0");
  add (klass, &id, findings);
}

static char *
get_text (GObject *operation, const NdSettingInfo *info)
{
  g_auto (GValue) value = G_VALUE_INIT;

  g_object_get_property (operation, info->name, &value);
  if (G_VALUE_HOLDS_ENUM (&value))
    return g_strdup (info->words[g_value_get_enum (&value)]);
  if (G_VALUE_HOLDS_BOOLEAN (&value))
    return g_strdup (info->words[g_value_get_boolean (&value)]);
  if (G_VALUE_HOLDS_DOUBLE (&value))
    return nd_format_numbers (&(double) { g_value_get_double (&value) }, 1);
  return g_value_dup_string (&value);
}

static gboolean
read_text (const NdSettingInfo *info, const char *text, NdSettings *settings, GError **error)
{
  if (!nd_settings_parse (settings, info->name, text, error))
    return FALSE;

  g_autofree char *value = nd_settings_format (settings, info->name);
  return !g_str_equal (value, "auto") || !(info->field || g_str_equal (info->name, "wb"))
         || nd_usage_error (
             error,
             _ ("%s needs numbers, since this filter guesses nothing. The Neural Demosaic dialog "
                "and “neural-demosaic info” find them."),
             info->name);
}

/* By the ratio between two lights' gains, so that it starts from exactly the balance that is set.
 */
static void
shift_balance (NdSettings *settings, double warmth, double tint)
{
  const NdSensor *sensor = &settings->sensor;
  NdDevelop *develop = &settings->develop;
  double from[3], to[3], kelvin, start;

  if (develop->wb_mode == ND_WB_CAMERA)
    memcpy (develop->wb, sensor->wb, sizeof develop->wb);
  else if (develop->wb_mode == ND_WB_TEMPERATURE)
    nd_wb_from_temperature (sensor, develop->wb[0], develop->wb[1], develop->wb);
  develop->wb_mode = ND_WB_CUSTOM;

  nd_wb_to_temperature (sensor, develop->wb, &kelvin, &start);
  nd_wb_from_temperature (sensor, kelvin, start, from);
  nd_wb_from_temperature (
      sensor, 1e6 / CLAMP (1e6 / kelvin - warmth, 1e6 / ND_MAX_KELVIN, 1e6 / ND_MIN_KELVIN),
      CLAMP (start + tint, -ND_MAX_TINT, ND_MAX_TINT), to);
  for (int c = 0; c < 3; c++)
    develop->wb[c] *= to[c] / from[c];
}

gboolean
nd_properties_read (GObject *operation, const char *internal, NdSettings *settings, GError **error)
{
  const NdSettingInfo *info;
  g_autofree char *cell = NULL;
  double warmth = 0, tint = 0;

  g_object_get (operation, "cell", &cell, "warmth", &warmth, "tint", &tint, NULL);
  nd_settings_init (settings);
  settings->develop.depth = ND_DEPTH_FLOAT;
  for (guint i = 0; (info = nd_setting_at (i)); i++)
    if (is_property (info))
      {
        g_autofree char *text = get_text (operation, info);
        const gboolean by_cell = info->field == ND_FIELD_PATTERN && cell && *cell;

        if (!read_text (info, by_cell ? cell : text, settings, error))
          return FALSE;
      }

  if ((internal && !nd_settings_from_string (settings, internal, error))
      || !nd_settings_check (settings, error))
    return FALSE;
  if (warmth != 0 || tint != 0)
    shift_balance (settings, warmth, tint);
  return TRUE;
}
