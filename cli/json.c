/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The JSON lines of `info` and --json. */

#include "cli/json.h"

#include "base/text.h"

#include <json-glib/json-glib.h>

static const char *const status_names[] = { "pending", "done", "skipped", "failed" };
static const char *const nd_origin_names[] = { "given", "read", "guessed" };
static const char *const kind_names[] = { "picture", "raw", "fits", "dump" };

static const struct
{
  const char *name;
  NdField field;
} origin_keys[] = {
  { "pattern", ND_FIELD_PATTERN },   { "black", ND_FIELD_BLACK }, { "white", ND_FIELD_WHITE },
  { "encoding", ND_FIELD_ENCODING }, { "wb", ND_FIELD_WB },       { "matrix", ND_FIELD_MATRIX },
  { "shot", ND_FIELD_NOISE },        { "read", ND_FIELD_NOISE },  { "baseline", ND_FIELD_BASELINE },
};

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

static void
add_numbers (GString *json, const char *key, const double *values, int count)
{
  add (json, key, "[");
  for (int i = 0; i < count; i++)
    add_number (json, NULL, values[i]);
  g_string_append_c (json, ']');
}

static void
add_sensor (GString *json, const NdValues *values)
{
  const NdSensor *sensor = &values->settings.sensor;

  add_string (json, "kind", kind_names[values->kind]);
  add_number (json, "width", values->width);
  add_number (json, "height", values->height);
  add_string (json, "pattern", nd_pattern_names[sensor->pattern]);
  add_numbers (json, "black", sensor->black, 4);
  add_number (json, "white", sensor->white);
  add_string (json, "encoding", nd_setting_find ("encoding")->words[sensor->encoding]);
  add_numbers (json, "wb", sensor->wb, 3);
  add_numbers (json, "matrix", sensor->matrix, 9);
  add_number (json, "shot", sensor->shot);
  add_number (json, "read", sensor->read);
  add_number (json, "baseline", sensor->baseline);

  add (json, "origin", "{");
  for (gsize i = 0; i < G_N_ELEMENTS (origin_keys); i++)
    add_string (json, origin_keys[i].name,
                nd_origin_names[nd_values_get_origin (values, origin_keys[i].field)]);
  g_string_append_c (json, '}');
}

static void
add_develop (GString *json, const NdSettings *settings)
{
  const NdDevelop *develop = &settings->develop;

  add (json, "develop", "{");
  add_number (json, "strength", develop->strength);
  add_number (json, "grain", develop->grain);
  add_numbers (json, "wb", develop->wb, 3);
  add_number (json, "exposure", develop->exposure);
  add_string (json, "look", nd_setting_find ("look")->words[develop->look]);
  add_string (json, "space", nd_setting_find ("space")->words[develop->space]);
  add_string (json, "depth", nd_setting_find ("depth")->words[develop->depth]);
  add (json, "repair-highlights", develop->repair_highlights ? "true" : "false");
  add (json, "repair-hot-pixels", settings->repair_hot_pixels ? "true" : "false");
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
      add_develop (json, &item->values.settings);
    }
  return finish (json, item);
}
