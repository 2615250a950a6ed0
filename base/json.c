/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reading JSON that may be damaged. */

#include "base/json.h"

#include "base/i18n.h"
#include "base/memory.h"
#include "neural-demosaic.h"

#include <math.h>
#include <string.h>

/* json-glib recurses once for each level. It also takes single quotes and comments, in which
 * brackets could hide from this count; JSON has neither, so they are refused. So is
 * a second document, on which it would abort. */
static gboolean
check_nesting (const char *text, gsize length, GError **error)
{
  gboolean quoted = FALSE;
  gboolean begun = FALSE;
  int depth = 0;

  for (gsize i = 0; i < length; i++)
    {
      const char c = text[i];
      if (depth == 0 && !g_ascii_isspace (c) && (begun || (c != '[' && c != '{')))
        {
          g_set_error_literal (error, ND_ERROR, ND_ERROR_INPUT,
                               _ ("it has text before or after its outer brackets"));
          return FALSE;
        }
      begun = begun || !g_ascii_isspace (c);
      if (quoted && c == '\\')
        i++;
      else if (c == '"')
        quoted = !quoted;
      else if (!quoted)
        {
          depth += (c == '[' || c == '{') - (c == ']' || c == '}');
          if (depth > ND_MAX_JSON_DEPTH)
            g_set_error (error, ND_ERROR, ND_ERROR_INPUT,
                         _ ("it is nested more than %d levels deep"), ND_MAX_JSON_DEPTH);
          else if (strchr ("'/#", c))
            g_set_error_literal (error, ND_ERROR, ND_ERROR_INPUT,
                                 _ ("it has a comment, a single quote or a stray character"));
          else
            continue;
          return FALSE;
        }
    }
  return TRUE;
}

JsonNode *
nd_json_parse (const char *text, gssize length, GError **error)
{
  const gsize size = length < 0 ? strlen (text) : (gsize) length;
  g_autoptr (JsonParser) parser = json_parser_new_immutable ();
  g_autoptr (GError) cause = NULL;

  if (size > 0 && check_nesting (text, size, &cause)
      && json_parser_load_from_data (parser, text, (gssize) size, &cause)
      && json_parser_get_root (parser))
    return json_parser_steal_root (parser);

  /* json-glib may quote half a character. */
  g_autofree char *reason = g_utf8_make_valid (cause ? cause->message : _ ("it is empty"), -1);
  g_set_error (error, ND_ERROR, ND_ERROR_INPUT, _ ("it is not valid JSON: %s"),
               reason + (g_str_has_prefix (reason, "<data>:") ? 7 : 0));
  return NULL;
}

/* Windows' editors and shells save UTF-16, or mark their UTF-8, or use their own code page. */
static char *
to_utf8 (const char *text, gsize length)
{
  if (length >= 2 && (memcmp (text, "\xff\xfe", 2) == 0 || memcmp (text, "\xfe\xff", 2) == 0))
    return g_convert (text, (gssize) length, "UTF-8", "UTF-16", NULL, NULL, NULL);
  if (length >= 3 && memcmp (text, "\xef\xbb\xbf", 3) == 0)
    return g_utf8_make_valid (text + 3, (gssize) length - 3);
  return g_utf8_make_valid (length ? text : "", (gssize) length);
}

JsonNode *
nd_json_load (const char *path, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFileInputStream) stream = g_file_read (file, NULL, error);
  g_autofree char *text = stream ? nd_try_alloc (ND_MAX_JSON_SIZE + 1, error) : NULL;
  gsize length;

  if (!text
      || !g_input_stream_read_all (G_INPUT_STREAM (stream), text, ND_MAX_JSON_SIZE + 1, &length,
                                   NULL, error))
    return NULL;
  if (length > ND_MAX_JSON_SIZE)
    {
      g_set_error (error, ND_ERROR, ND_ERROR_INPUT, _ ("it is over the limit of %d MB for JSON"),
                   ND_MAX_JSON_SIZE >> 20);
      return NULL;
    }

  g_autofree char *utf8 = to_utf8 (text, length);
  return nd_json_parse (utf8 ? utf8 : "", -1, error);
}

JsonNode *
nd_json_member (JsonNode *object, const char *name)
{
  if (!object || !JSON_NODE_HOLDS_OBJECT (object))
    return NULL;
  return json_object_get_member (json_node_get_object (object), name);
}

JsonArray *
nd_json_array (JsonNode *node)
{
  return node && JSON_NODE_HOLDS_ARRAY (node) ? json_node_get_array (node) : NULL;
}

JsonNode *
nd_json_element (JsonNode *array, guint index)
{
  JsonArray *elements = nd_json_array (array);

  return elements && index < json_array_get_length (elements)
             ? json_array_get_element (elements, index)
             : NULL;
}

static gboolean
holds (JsonNode *node, GType type)
{
  return node && JSON_NODE_HOLDS_VALUE (node) && json_node_get_value_type (node) == type;
}

const char *
nd_json_string (JsonNode *node)
{
  return holds (node, G_TYPE_STRING) ? json_node_get_string (node) : NULL;
}

gboolean
nd_json_number (JsonNode *node, double low, double high, double *value)
{
  if (!holds (node, G_TYPE_DOUBLE) && !holds (node, G_TYPE_INT64))
    return FALSE;
  *value = json_node_get_double (node);
  return *value >= low && *value <= high;
}

gboolean
nd_json_integer (JsonNode *node, gint64 low, gint64 high, gint64 *value)
{
  if (!holds (node, G_TYPE_INT64))
    return FALSE;
  *value = json_node_get_int (node);
  return *value >= low && *value <= high;
}

double
nd_json_value (JsonNode *node)
{
  double value;

  return nd_json_number (node, -G_MAXDOUBLE, G_MAXDOUBLE, &value) ? value : NAN;
}

double
nd_json_get (JsonNode *object, const char *name)
{
  return nd_json_value (nd_json_member (object, name));
}
