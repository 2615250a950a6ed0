/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The JSON lines of `info` and --json. */

#include "cli/json.h"

#include "base/text.h"

#include <json-glib/json-glib.h>

static const char *const status_names[] = { "pending", "done", "skipped", "failed" };
static const char *const origin_names[] = { "given", "read", "guessed" };
static const char *const kind_names[] = { "picture", "raw", "fits", "dump" };

/* Starts a member, or an array's element if `key` is NULL, with that text. */
static void
add (GString *json, const char *key, const char *text)
{
  const char last = json->str[json->len - 1];

  if (last != '{' && last != '[')
    g_string_append (json, ", ");
  if (key)
    g_string_append_printf (json, "\"%s\": ", key);
  g_string_append (json, text);
}

static void
add_string (GString *json, const char *key, const char *value)
{
  g_autofree char *valid = value ? g_utf8_make_valid (value, -1) : NULL;
  g_autoptr (JsonNode) node = json_node_new (JSON_NODE_NULL);
  g_autofree char *text =
      json_to_string (valid ? json_node_init_string (node, valid) : node, FALSE);

  add (json, key, text);
}

/* JSON-GLib would print 0.1 as 0.10000000000000001. */
static void
add_number (GString *json, const char *key, double value)
{
  g_autofree char *text = nd_format_numbers (&value, 1);

  add (json, key, text);
}

static const char *
get_key (const NdSettingInfo *info, int index)
{
  return index == 0 && !info->keys[0] ? info->name : info->keys[index];
}

static void
add_setting (GString *json, const NdSettings *settings, const NdSettingInfo *info)
{
  g_autofree char *text = nd_settings_format (settings, info->name);
  g_autofree double *values = g_new (double, strlen (text) + 1);
  /* Measured fringes have more numbers than a user gives. */
  const int count = nd_parse_numbers (text, values, info->count ? (int) strlen (text) : 0);
  const char *key = get_key (info, 0);

  if (info->type == ND_SETTING_SWITCH)
    add (json, key, g_str_equal (text, "yes") ? "true" : "false");
  else if (count < 0)
    add_string (json, key, text);
  else if (info->count == 1 || info->keys[1])
    for (int i = 0; i < count; i++)
      add_number (json, get_key (info, i), values[i]);
  else
    {
      /* One number may have stood for all. */
      add (json, key, "[");
      for (int i = 0; i < info->count; i++)
        add_number (json, NULL, values[i % count]);
      g_string_append_c (json, ']');
    }
}

static void
add_settings (GString *json, const NdSettings *settings, gboolean of_sensor)
{
  const NdSettingInfo *info;

  for (guint i = 0; (info = nd_setting_at (i)); i++)
    if (!info->internal && (info->field != 0) == of_sensor)
      add_setting (json, settings, info);
}

static void
add_sensor (GString *json, const NdValues *values)
{
  const NdSettingInfo *info;

  add_string (json, "kind", kind_names[values->kind]);
  add_number (json, "width", values->width);
  add_number (json, "height", values->height);
  add_settings (json, &values->settings, TRUE);

  add (json, "origin", "{");
  for (guint i = 0; (info = nd_setting_at (i)); i++)
    for (int k = 0; info->field && !info->internal && k < 2 && get_key (info, k); k++)
      add_string (json, get_key (info, k),
                  origin_names[nd_values_get_origin (values, info->field)]);
  g_string_append_c (json, '}');
}

static GString *
start (const NdItem *item)
{
  GString *json = g_string_new ("{");

  add_string (json, "input", item->path);
  if (item->number)
    add_number (json, "frame", item->number);
  return json;
}

static char *
finish (GString *json, const NdItem *item)
{
  add (json, "notes", "[");
  for (guint i = 0; i < item->notes->len; i++)
    add_string (json, NULL, item->notes->pdata[i]);
  return g_string_free (g_string_append (json, "]}"), FALSE);
}

/* Many models repeat their maker, as in "NIKON CORPORATION" and "NIKON D5000". */
static char *
name_camera (const NdSource *source)
{
  const char *make = source->make ? source->make : "";
  const char *model = source->model ? source->model : "";

  if (g_ascii_strncasecmp (make, model, strcspn (make, " ")) == 0)
    make = "";
  return g_strstrip (g_strjoin (" ", make, model, NULL));
}

char *
nd_json_describe_input (const NdItem *item, const NdSource *source)
{
  GString *json = start (item);
  g_autofree char *camera = name_camera (source);

  if (*camera)
    add_string (json, "camera", camera);
  if (source->iso > 0)
    add_number (json, "iso", source->iso);
  add_sensor (json, &item->values);
  return finish (json, item);
}

char *
nd_json_describe_result (const NdItem *item)
{
  GString *json = start (item);

  add_string (json, "output", item->error ? NULL : item->output);
  add_string (json, "status", status_names[item->status]);
  add_string (json, "error", item->error ? item->error->message : NULL);
  add_string (json, "model", item->model);
  add_string (json, "device", item->device);
  if (item->values.width)
    {
      add_sensor (json, &item->values);
      add (json, "develop", "{");
      add_settings (json, &item->values.settings, FALSE);
      add_string (json, "lens-data", item->values.settings.lens_data);
      g_string_append_c (json, '}');
    }
  return finish (json, item);
}
