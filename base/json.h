/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reading JSON that may be damaged: nothing here warns or recurses without bound. */

#pragma once

#include <json-glib/json-glib.h>

#define ND_MAX_JSON_DEPTH 16
#define ND_MAX_JSON_SIZE (2 << 20)

/* `length` may be -1. The error is ND_ERROR_INPUT, and says where the text is malformed. */
JsonNode *nd_json_parse (const char *text, gssize length, GError **error);
/* The same for a file or a pipe, in UTF-8 or UTF-16. */
JsonNode *nd_json_load (const char *path, GError **error);

/* Each takes NULL, and gives NULL or FALSE for a node that is missing or of another type. */
JsonNode *nd_json_member (JsonNode *object, const char *name);
JsonArray *nd_json_array (JsonNode *node);
JsonNode *nd_json_element (JsonNode *array, guint index);
const char *nd_json_string (JsonNode *node);
gboolean nd_json_number (JsonNode *node, double low, double high, double *value);
gboolean nd_json_integer (JsonNode *node, gint64 low, gint64 high, gint64 *value);

/* A number, and an object's member that is one; else NaN. */
double nd_json_value (JsonNode *node);
double nd_json_get (JsonNode *object, const char *name);
