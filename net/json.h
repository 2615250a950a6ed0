/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reading JSON that may be damaged: nothing here warns or recurses without bound. */

#pragma once

#include <json-glib/json-glib.h>

#define ND_MAX_JSON_DEPTH 16

/* `length` may be -1. Errors are ND_ERROR_MODEL. */
JsonNode *nd_json_parse (const char *text, gssize length, GError **error);

/* Each takes NULL, and gives NULL or FALSE for a node that is missing or of another type. */
JsonNode *nd_json_member (JsonNode *object, const char *name);
JsonArray *nd_json_array (JsonNode *node);
const char *nd_json_string (JsonNode *node);
gboolean nd_json_number (JsonNode *node, double low, double high, double *value);
gboolean nd_json_integer (JsonNode *node, gint64 low, gint64 high, gint64 *value);
