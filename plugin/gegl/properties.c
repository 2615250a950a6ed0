/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The operation's properties, and the settings that they stand for. */

#include "plugin/gegl/properties.h"

#include "base/i18n.h"
#include "base/text.h"

#include <gegl-plugin.h>

#define FLAGS (G_PARAM_READWRITE | G_PARAM_CONSTRUCT | GEGL_PARAM_PAD_INPUT)

/* Lists of numbers are text, as for the command. That also keeps all their digits in an XCF file,
 * which holds a double in single precision. */
static const struct
{
  const char *name, *initial, *label, *help;
} texts[] = {
  { "wb", "camera", N_ ("White balance"),
    N_ ("Gains for red, green and blue, or “camera” for the as-shot ones") },
  { "black", "0", N_ ("Black level"), N_ ("One number, or four for the top left 2×2 pixels") },
  { "white", "65535", N_ ("White level"), N_ ("The number at which the sensor clips") },
  { "as-shot", "1,1,1", N_ ("As-shot gains"),
    N_ ("The gains for red, green and blue that the network works with") },
  { "matrix", "1,0,0,0,1,0,0,0,1", N_ ("Matrix"),
    N_ ("Nine numbers: white-balanced camera RGB to linear sRGB") },
  { "noise", "0,0", N_ ("Noise"),
    N_ ("SHOT,READ: the variance is SHOT × x + READ, with black 0 and white 1") },
  { "baseline", "0", N_ ("Baseline exposure"), N_ ("Stops that the standard look adds") },
};

static GType pattern_type, encoding_type, look_type, space_type;

/* The values live as long as the type. */
static GType
register_enum (GTypeModule *module, const char *type, const char *const *names, int count)
{
  GEnumValue *values = g_new0 (GEnumValue, count + 1);

  for (int i = 0; i < count; i++)
    values[i] = (GEnumValue) { i, names[i], names[i] };
  return g_type_module_register_enum (module, type, values);
}

void
nd_properties_register_enums (GTypeModule *module)
{
  pattern_type = register_enum (module, "NdGeglPattern", nd_pattern_names, ND_PATTERN_BGGR + 1);
  encoding_type = register_enum (module, "NdGeglEncoding", nd_setting_find ("encoding")->words, ND_ENCODING_SRGB + 1);
  look_type = register_enum (module, "NdGeglLook", nd_setting_find ("look")->words, ND_LOOK_STANDARD + 1);
  space_type = register_enum (module, "NdGeglSpace", nd_setting_find ("space")->words, ND_SPACE_CAMERA + 1);
}

static GParamSpec *
percentage (const char *name, const char *label, const char *help, double initial, double most)
{
  GParamSpec *spec =
      gegl_param_spec_double (name, label, help, 0, most, initial, 0, most, 1, FLAGS);

  gegl_param_spec_double_set_digits (GEGL_PARAM_SPEC_DOUBLE (spec), 1);
  gegl_param_spec_double_set_steps (GEGL_PARAM_SPEC_DOUBLE (spec), 1, 10);
  return spec;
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
  GParamSpec *exposure = gegl_param_spec_double ("exposure", _ ("Exposure"), _ ("In stops"), -20,
                                                 20, 0, -5, 5, 1, FLAGS);
  guint id = 0;

  gegl_param_spec_double_set_digits (GEGL_PARAM_SPEC_DOUBLE (exposure), 2);
  gegl_param_spec_double_set_steps (GEGL_PARAM_SPEC_DOUBLE (exposure), 0.1, 1);
  add_error (klass, &id);
  add (klass, &id,
       percentage ("strength", _ ("Strength"),
                   _ ("0 only demosaics, 100 removes the measured noise"), 100, 200));
  add (klass, &id,
       percentage ("grain", _ ("Grain"), _ ("Per cent of the removed luminance noise to put back"),
                   0, 100));
  add (klass, &id, exposure);
  add (klass, &id,
       gegl_param_spec_enum ("look", _ ("Look"), _ ("The standard look has a camera's tone curve"),
                             look_type, ND_LOOK_NONE, FLAGS));
  add (klass, &id,
       g_param_spec_boolean ("repair-highlights", _ ("Repair highlights"),
                             _ ("Rebuild clipped colours from the others"), TRUE, FLAGS));
  add (klass, &id,
       g_param_spec_boolean ("repair-hot-pixels", _ ("Repair hot pixels"),
                             _ ("Replace single pixels that are stuck"), TRUE, FLAGS));
  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    add (klass, &id,
         g_param_spec_string (texts[i].name, _ (texts[i].label), _ (texts[i].help),
                              texts[i].initial, FLAGS));
  add (
      klass, &id,
      g_param_spec_string ("scale", _ ("Full scale"),
                           _ ("The number that a white pixel of the layer stands for: 65535 for 16 "
                              "bits, 255 for 8, and 1 for floats"),
                           "65535", FLAGS));
  add (klass, &id,
       gegl_param_spec_enum ("pattern", _ ("Pattern"), _ ("The colours of the top left 2×2 pixels"),
                             pattern_type, ND_PATTERN_RGGB, FLAGS));
  add (klass, &id,
       gegl_param_spec_enum ("encoding", _ ("Encoding"), _ ("How the numbers relate to light"),
                             encoding_type, ND_ENCODING_LINEAR, FLAGS));
  add (klass, &id,
       gegl_param_spec_enum ("space", _ ("Colour space"), _ ("The space to develop in"), space_type,
                             ND_SPACE_SRGB, FLAGS));
  add (klass, &id,
       g_param_spec_string ("model", _ ("Model"), _ ("The name of a built-in model, or a file"),
                            "fast", FLAGS));
  add (klass, &id,
       g_param_spec_string ("device", _ ("Device"), _ ("cpu, cuda or cudnn"), "cpu", FLAGS));
}

static gboolean
read_text (GObject *operation, const char *name, NdSettings *settings, GError **error)
{
  g_autofree char *text = NULL;

  g_object_get (operation, name, &text, NULL);
  if (!nd_settings_parse (settings, name, text, error))
    return FALSE;

  g_autofree char *value = nd_settings_format (settings, name);
  if (!g_str_equal (value, "auto"))
    return TRUE;
  g_set_error (
      error, ND_ERROR, ND_ERROR_SETTINGS,
      _ ("%s needs numbers, since this filter measures nothing. The Neural Demosaic dialog "
         "and “neural-demosaic info” find them."),
      name);
  return FALSE;
}

gboolean
nd_properties_read (GObject *operation, NdSettings *settings, GError **error)
{
  NdDevelop *develop = &settings->develop;

  nd_settings_init (settings);
  settings->sensor.known = ND_FIELD_PATTERN | ND_FIELD_ENCODING;
  develop->depth = ND_DEPTH_FLOAT;
  g_object_get (operation, "strength", &develop->strength, "grain", &develop->grain, "exposure",
                &develop->exposure, "look", &develop->look, "space", &develop->space,
                "repair-highlights", &develop->repair_highlights, "repair-hot-pixels",
                &settings->repair_hot_pixels, "pattern", &settings->sensor.pattern, "encoding",
                &settings->sensor.encoding, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    if (!read_text (operation, texts[i].name, settings, error))
      return FALSE;
  return nd_settings_check (settings, error);
}
