/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Builds, merges and prints a profile's JSON. */

#include "adapt/group.h"

#include <math.h>

JsonNode *
nd_json_new (JsonNodeType type)
{
  JsonNode *node = json_node_new (type);

  if (type == JSON_NODE_OBJECT)
    json_node_take_object (node, json_object_new ());
  else
    json_node_take_array (node, json_array_new ());
  return node;
}

JsonNode *
nd_json_new_numbers (const double *values, int count)
{
  JsonNode *node = nd_json_new (JSON_NODE_ARRAY);

  for (int i = 0; i < count; i++)
    json_array_add_double_element (json_node_get_array (node), values[i]);
  return node;
}

static int
compare_isos (gconstpointer a, gconstpointer b)
{
  const double first = nd_json_get ((JsonNode *) a, "iso"),
               second = nd_json_get ((JsonNode *) b, "iso");

  return (first > second) - (first < second);
}

void
nd_profile_merge (JsonNode *profile, JsonNode *earlier)
{
  JsonNode *const sources[] = { profile, earlier }, *entry;
  JsonArray *entries = json_array_new ();
  g_autoptr (GList) sorted = NULL;

  for (gsize k = 0; k < G_N_ELEMENTS (sources); k++)
    for (guint i = 0; (entry = nd_json_element (nd_json_member (sources[k], "isos"), i)); i++)
      if (!g_list_find_custom (sorted, entry, compare_isos))
        sorted = g_list_insert_sorted (sorted, entry, compare_isos);
  for (GList *item = sorted; item; item = item->next)
    json_array_add_element (entries, json_node_copy (item->data));
  json_object_set_array_member (json_node_get_object (profile), "isos", entries);

  /* The user may have added a matrix or a dump's layout. */
  g_autoptr (GList) names =
      earlier ? json_object_get_members (json_node_get_object (earlier)) : NULL;
  for (GList *name = names; name; name = name->next)
    if (!nd_json_member (profile, name->data))
      json_object_set_member (json_node_get_object (profile), name->data,
                              json_node_copy (nd_json_member (earlier, name->data)));
}

static void print (GString *text, JsonNode *node, int depth);

static void
print_line (GString *text, int depth)
{
  g_string_append_printf (text, "\n%*s", 2 * depth, "");
}

static void
print_object (GString *text, JsonObject *object, int depth)
{
  g_autoptr (GList) names = json_object_get_members (object);

  g_string_append_c (text, '{');
  for (GList *name = names; name; name = name->next)
    {
      g_autoptr (JsonNode) key = json_node_init_string (json_node_alloc (), name->data);

      print_line (text, depth + 1);
      print (text, key, 0);
      g_string_append (text, ": ");
      print (text, json_object_get_member (object, name->data), depth + 1);
      g_string_append (text, name->next ? "," : "");
    }
  print_line (text, depth);
  g_string_append_c (text, '}');
}

/* JSON-GLib would give each number a line of its own, and 17 digits. */
static void
print (GString *text, JsonNode *node, int depth)
{
  const double number = nd_json_value (node);
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  if (JSON_NODE_HOLDS_OBJECT (node))
    print_object (text, json_node_get_object (node), depth);
  else if (JSON_NODE_HOLDS_ARRAY (node))
    {
      g_string_append_c (text, '[');
      for (guint i = 0; nd_json_element (node, i); i++)
        print (g_string_append (text, i ? ", " : ""), nd_json_element (node, i), depth);
      g_string_append_c (text, ']');
    }
  else if (isfinite (number))
    g_string_append (text, g_ascii_formatd (digits, sizeof digits,
                                            number == round (number) ? "%.15g" : "%.6g", number));
  /* A number too large for a double would be written as "inf", which is no JSON. */
  else if (json_node_get_value_type (node) == G_TYPE_DOUBLE)
    g_string_append (text, "null");
  else
    {
      g_autofree char *value = json_to_string (node, FALSE);
      g_string_append (text, value);
    }
}

char *
nd_profile_to_text (JsonNode *profile)
{
  GString *text = g_string_new (NULL);

  print (text, profile, 0);
  return g_string_free (g_string_append_c (text, '\n'), FALSE);
}
