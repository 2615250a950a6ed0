/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The operation's properties, and the settings that they stand for. */

#include "plugin/gegl/properties.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/text.h"

#include <gegl-plugin.h>

#define USUAL_SOFTNESS 0.6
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

/* The operation always renders floats. */
static gboolean
is_property (const NdSettingInfo *info)
{
  return !info->internal && !g_str_equal (info->name, "depth");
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

static void
add (GObjectClass *klass, guint *id, GParamSpec *spec)
{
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

void
nd_properties_install (GObjectClass *klass)
{
  const NdSettingInfo *info;
  guint id = 0;

  add_error (klass, &id);
  for (const char *const *name = first_names; *name; name++)
    add (klass, &id, property_new (*name));
  add (klass, &id,
       g_param_spec_string ("cell", _ ("Cell"),
                            _ ("A colour filter by its rows, or mono; it overrides the pattern"),
                            "", FLAGS));
  for (guint i = 0; (info = nd_setting_at (i)); i++)
    if (is_property (info) && !g_strv_contains (first_names, info->name))
      add (klass, &id, setting_new (info));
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
  return !g_str_equal (value, "auto") || g_str_equal (info->initial, "auto")
         || nd_usage_error (
             error,
             _ ("%s needs numbers, since this filter measures nothing. The Neural Demosaic dialog "
                "and “neural-demosaic info” find them."),
             info->name);
}

gboolean
nd_properties_read (GObject *operation, NdSettings *settings, GError **error)
{
  const NdSettingInfo *info;
  g_autofree char *cell = NULL;

  g_object_get (operation, "cell", &cell, NULL);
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

  /* The blocks are analysed one by one, and each must get the same softness all over. */
  double *softness = settings->develop.softness;
  softness[0] = softness[1] = softness[0] == 0 ? USUAL_SOFTNESS : softness[0];
  return nd_settings_check (settings, error);
}
