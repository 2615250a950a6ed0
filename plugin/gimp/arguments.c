/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Makes GIMP's arguments from the request's options, and a request from their values. */

#include "plugin/gimp/arguments.h"

#include "base/i18n.h"
#include "base/text.h"
#include "develop/options.h"
#include "plugin/gimp/procedures.h"

/* Scripts may pass them by position, so this order holds. */
static const char *const first_names[] = { "strength",
                                           "grain",
                                           "exposure",
                                           "look",
                                           "wb",
                                           "pattern",
                                           "black",
                                           "white",
                                           "encoding",
                                           "noise",
                                           "as-shot",
                                           "baseline",
                                           "camera",
                                           "matrix",
                                           "repair-highlights",
                                           "repair-hot-pixels",
                                           "space",
                                           "depth",
                                           "model",
                                           "device",
                                           "tile",
                                           "threads",
                                           NULL };

static gboolean
has_word_auto (const NdSettingInfo *info)
{
  return info->words && nd_find_name (info->words, "auto") >= 0;
}

/* The choices are "auto", then the words with the ids of their enum. */
static GimpChoice *
choice_new (const NdSettingInfo *info)
{
  GimpChoice *choice = gimp_choice_new ();

  gimp_choice_add (choice, "auto", ND_AUTO, _ ("Automatic"), NULL);
  for (int i = 0; info->words[i]; i++)
    gimp_choice_add (choice, info->words[i], i,
                     info->word_labels ? _ (info->word_labels[i]) : info->words[i], NULL);
  return choice;
}

static void
add_number (GimpProcedure *procedure, const NdSettingInfo *info, gboolean files)
{
  /* A layer's kind does not decide its strength. */
  const gboolean by_job =
      info->defaults[0].text && (files || !g_str_equal (info->name, "strength"));
  const double low = info->low - by_job;
  g_autofree char *help =
      by_job ? g_strdup_printf (_ ("%s; %g gives the default"), _ (info->help), low)
             : g_strdup (_ (info->help));

  gimp_procedure_add_double_argument (procedure, info->name, _ (info->label), help, low, info->high,
                                      by_job ? low : g_ascii_strtod (info->initial, NULL),
                                      G_PARAM_READWRITE);
}

/* The text that says nothing. */
static const char *
get_silence (const NdSettingInfo *info)
{
  if (!*info->initial || (has_word_auto (info) && info->defaults[0].text))
    return "";
  return has_word_auto (info) ? info->initial : "auto";
}

static void
add (GimpProcedure *procedure, const NdSettingInfo *info, gboolean files)
{
  const char *label = _ (info->label);
  g_autofree char *syntax = nd_option_get_syntax (info);
  g_autofree char *help = g_strdup_printf ("%s (%s)", _ (info->help), syntax);

  if (GIMP_IS_LOAD_PROCEDURE (procedure) && nd_option_of (info) && nd_option_of (info)->for_batch)
    return;
  if (info->type == ND_SETTING_INTEGER)
    gimp_procedure_add_int_argument (
        procedure, info->name, label, _ (info->help), (int) info->low, (int) info->high,
        (int) g_ascii_strtoll (info->initial, NULL, 10), G_PARAM_READWRITE);
  else if (info->count == 1 && !info->field && !info->words)
    add_number (procedure, info, files);
  /* gimp-file-load passes an empty text for each string, which a choice would refuse. */
  else if ((info->type == ND_SETTING_CHOICE || info->type == ND_SETTING_SWITCH)
           && !GIMP_IS_LOAD_PROCEDURE (procedure))
    gimp_procedure_add_choice_argument (procedure, info->name, label, _ (info->help),
                                        choice_new (info), "auto", G_PARAM_READWRITE);
  else
    gimp_procedure_add_string_argument (procedure, info->name, label, help, get_silence (info),
                                        G_PARAM_READWRITE);
}

void
nd_arguments_add (GimpProcedure *procedure, gboolean files)
{
  g_autoptr (GPtrArray) options = nd_options_list (files);

  for (const char *const *name = first_names; *name; name++)
    for (guint i = 0; i < options->len; i++)
      if (g_str_equal (*name, ((NdSettingInfo *) options->pdata[i])->name))
        add (procedure, options->pdata[i], files);
}

void
nd_arguments_add_later (GimpProcedure *procedure, gboolean files)
{
  g_autoptr (GPtrArray) options = nd_options_list (files);

  for (guint i = 0; i < options->len; i++)
    if (!g_strv_contains (first_names, ((NdSettingInfo *) options->pdata[i])->name))
      add (procedure, options->pdata[i], files);
}

/* NULL if the argument says nothing. */
static char *
get_text (GimpProcedureConfig *config, const NdSettingInfo *info)
{
  g_auto (GValue) value = G_VALUE_INIT;

  if (!g_object_class_find_property (G_OBJECT_GET_CLASS (config), info->name))
    return NULL;
  g_object_get_property (G_OBJECT (config), info->name, &value);
  if (G_VALUE_HOLDS_INT (&value))
    return g_strdup_printf ("%d", g_value_get_int (&value));
  if (G_VALUE_HOLDS_DOUBLE (&value))
    {
      const double number = g_value_get_double (&value);
      return number < info->low ? NULL : nd_format_numbers (&number, 1);
    }

  g_autofree char *text = g_value_dup_string (&value);
  if (!text || !*g_strstrip (text) || (!g_ascii_strcasecmp (text, "auto") && !has_word_auto (info)))
    return NULL;
  return g_steal_pointer (&text);
}

static gboolean
has_editable (GimpProcedureConfig *config)
{
  return g_object_class_find_property (G_OBJECT_GET_CLASS (config), "editable") != NULL;
}

GHashTable *
nd_arguments_get_texts (GimpProcedureConfig *config)
{
  GHashTable *texts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (GPtrArray) options = nd_options_list (TRUE);
  gboolean editable = FALSE;

  for (guint i = 0; i < options->len; i++)
    {
      const NdSettingInfo *info = options->pdata[i];
      char *text = get_text (config, info);

      if (text)
        g_hash_table_insert (texts, g_strdup (info->name), text);
    }
  if (has_editable (config))
    g_object_get (config, "editable", &editable, NULL);
  if (editable)
    g_hash_table_insert (texts, g_strdup ("editable"), g_strdup ("yes"));
  return texts;
}

/* What the argument cannot take leaves it at its default. */
static void
set_text (GObject *config, const NdSettingInfo *info, const char *text)
{
  GParamSpec *spec = g_object_class_find_property (G_OBJECT_GET_CLASS (config), info->name);
  const int word = info->words ? nd_find_name (info->words, text) : -1;
  g_auto (GValue) value = G_VALUE_INIT;

  g_value_init (&value, spec->value_type);
  if (G_VALUE_HOLDS_INT (&value))
    g_value_set_int (&value, (int) CLAMP (g_ascii_strtoll (text, NULL, 10), 0, G_MAXINT));
  else if (G_VALUE_HOLDS_DOUBLE (&value))
    g_value_set_double (&value, g_ascii_strtod (text, NULL));
  else
    g_value_set_string (&value, word >= 0 ? info->words[word] : text);
  if (!g_param_value_validate (spec, &value))
    g_object_set_property (config, info->name, &value);
}

void
nd_arguments_set_texts (GimpProcedureConfig *config, GHashTable *texts)
{
  g_autoptr (GPtrArray) options = nd_options_list (FALSE);

  for (guint i = 0; i < options->len; i++)
    {
      const NdSettingInfo *info = options->pdata[i];
      const char *text = texts ? g_hash_table_lookup (texts, info->name) : NULL;

      gimp_config_reset_property (G_OBJECT (config), info->name);
      if (text)
        set_text (G_OBJECT (config), info, text);
    }
  g_object_set (config, "editable", texts && g_hash_table_contains (texts, "editable"), NULL);
}

void
nd_arguments_load_defaults (GimpProcedureConfig *config)
{
  /* The dialog's Save Settings writes it, and libgimp has no public way to read it. */
  g_autoptr (GFile) file = gimp_directory_file (
      "plug-in-settings", "GimpProcedureConfigRun-" ND_FILTER_PROCEDURE ".default", NULL);

  nd_arguments_set_texts (config, NULL);
  if (!gimp_config_deserialize_file (GIMP_CONFIG (config), file, NULL, NULL))
    nd_arguments_set_texts (config, NULL);
}

gboolean
nd_arguments_read (GimpProcedureConfig *config, NdRequest *request, GError **error)
{
  g_autoptr (GHashTable) texts = nd_arguments_get_texts (config);

  return nd_arguments_read_texts (texts, request, error);
}

gboolean
nd_arguments_read_texts (GHashTable *texts, NdRequest *request, GError **error)
{
  if (!nd_request_init (request, texts, "", error))
    return FALSE;

  if (!request->engine.threads && gimp_get_num_processors () < (int) g_get_num_processors ())
    request->settings.threads = request->engine.threads = gimp_get_num_processors ();
  return TRUE;
}

gboolean
nd_arguments_are_of (GimpProcedureConfig *config, GimpImage *image)
{
  /* GIMP keeps an image's own last values under this name. */
  g_autofree char *own = g_strconcat (G_OBJECT_TYPE_NAME (config), "-last", NULL);
  g_auto (GStrv) parasites = gimp_image_get_parasite_list (image);

  return parasites && g_strv_contains ((const char *const *) parasites, own);
}

void
nd_arguments_yield (GimpProcedureConfig *config, guint fields)
{
  g_autoptr (GPtrArray) options = nd_options_list (FALSE);

  for (guint i = 0; i < options->len; i++)
    {
      const NdSettingInfo *info = options->pdata[i];
      if (fields & info->field)
        gimp_config_reset_property (G_OBJECT (config), info->name);
    }
}
