/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Camera files. Keys are the command's flags, and values are their text, numbers or arrays. */

#include "develop/camera-file.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/text.h"
#include "develop/profiles.h"

#include <string.h>

#define FORMAT_VERSION 1

/* Keys that set nothing. With the pairs below, they let `info`'s output serve as a camera file. */
static const char *const remarks[] = {
  "version", "name", "comment", "input", "frame", "kind",
  "camera",  "iso",  "origin",  "notes", "isos",  NULL,
};

static const char *const pairs[][3] = { { "size", "width", "height" },
                                        { "noise", "shot", "read" } };

/* Arrays are flattened, so that a matrix may be written by rows. */
static void
append_value (GString *text, JsonNode *node)
{
  if (JSON_NODE_HOLDS_ARRAY (node))
    {
      JsonArray *array = json_node_get_array (node);
      for (guint i = 0; i < json_array_get_length (array); i++)
        append_value (text, json_array_get_element (array, i));
      return;
    }

  const gboolean is_string = json_node_get_value_type (node) == G_TYPE_STRING;
  g_autofree char *value =
      is_string ? g_strdup (json_node_get_string (node)) : json_to_string (node, FALSE);
  g_string_append_printf (text, text->len ? ",%s" : "%s", value);
}

static gboolean
set_key (const char *key, JsonNode *first, JsonNode *second, NdSettings *settings,
         NdDumpLayout *layout, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);

  append_value (text, first);
  if (second)
    append_value (text, second);

  if (g_strv_contains (nd_dump_layout_names, key))
    return nd_dump_layout_parse (layout, key, text->str, error);

  const NdSettingInfo *info;
  for (guint i = 0; (info = nd_setting_at (i)); i++)
    if (info->field && (g_str_equal (key, info->name) || g_strcmp0 (key, info->keys[0]) == 0))
      return nd_settings_parse (settings, info->name, text->str, error);
  return nd_usage_error (
      error, _ ("a camera file has no key “%s”. Its keys are named like the flags."), key);
}

static gboolean
set_member (JsonObject *object, const char *written, NdSettings *settings, NdDumpLayout *layout,
            GError **error)
{
  g_autofree char *key = g_strdelimit (g_ascii_strdown (written, -1), "_ ", '-');
  JsonNode *node = json_object_get_member (object, written);

  if (g_strv_contains (remarks, key) || JSON_NODE_HOLDS_NULL (node))
    return TRUE;

  for (gsize i = 0; i < G_N_ELEMENTS (pairs); i++)
    if (g_str_equal (key, pairs[i][1]) || g_str_equal (key, pairs[i][2]))
      {
        JsonNode *first = json_object_get_member (object, pairs[i][1]);
        JsonNode *second = json_object_get_member (object, pairs[i][2]);
        if (!first || !second)
          return nd_usage_error (error, _ ("“%s” and “%s” must both be given"), pairs[i][1],
                                 pairs[i][2]);
        return set_key (pairs[i][0], first, second, settings, layout, error);
      }
  return set_key (key, node, NULL, settings, layout, error);
}

static gboolean
check_version (JsonObject *object, GError **error)
{
  JsonNode *node = json_object_get_member (object, "version");
  g_autoptr (GString) text = g_string_new (NULL);
  double version = FORMAT_VERSION;

  if (node)
    append_value (text, node);
  if (node && (nd_parse_numbers (text->str, &version, 1) != 1 || version < 1))
    return nd_usage_error (error, _ ("“version” must be %d"), FORMAT_VERSION);
  if (version <= FORMAT_VERSION)
    return TRUE;
  g_set_error (error, ND_ERROR, ND_ERROR_UNSUPPORTED,
               _ ("it has format version %s, and this release reads %d. Update Neural Demosaic."),
               text->str, FORMAT_VERSION);
  return FALSE;
}

gboolean
nd_camera_file_load (const char *path, NdSensor *sensor, NdDumpLayout *layout, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autoptr (JsonNode) root = nd_json_load (path, &cause);

  if (!root)
    return nd_usage_error (error, "%s", cause->message);
  if (!JSON_NODE_HOLDS_OBJECT (root))
    return nd_usage_error (error, _ ("a camera file is one JSON object, such as %s"),
                           "{\"version\": 1, \"pattern\": \"RGGB\"}");

  JsonObject *object = json_node_get_object (root);
  g_autoptr (GList) keys = json_object_get_members (object);
  NdDumpLayout new_layout = *layout;
  NdSettings settings;

  nd_settings_init (&settings);
  settings.sensor = *sensor;
  if (!check_version (object, error))
    return FALSE;
  if (nd_json_member (root, "isos") && !nd_profile_has_entries (root))
    return nd_usage_error (error,
                           _ ("each entry of “isos” needs the numbers “iso”, “shot” and “read”"));
  for (GList *key = keys; key; key = key->next)
    if (!set_member (object, key->data, &settings, &new_layout, error))
      return FALSE;
  if (!nd_settings_check (&settings, error))
    return FALSE;

  *sensor = settings.sensor;
  *layout = new_layout;
  return TRUE;
}
