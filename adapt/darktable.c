/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Extends a profile with darktable's noiseprofiles.json. Its numbers are measured after
 * demosaicing, on a scale of their own, so only their course from ISO to ISO is used. */

#include "adapt/group.h"
#include "base/i18n.h"

#include <math.h>

static JsonNode *
load_from (const char *folder)
{
  g_autofree char *path = g_build_filename (folder, "darktable", "noiseprofiles.json", NULL);
  g_autofree char *text = NULL;

  return g_file_get_contents (path, &text, NULL, NULL) ? nd_json_parse (text, -1, NULL) : NULL;
}

static JsonNode *
load (void)
{
  JsonNode *root = load_from (g_get_user_config_dir ());

  for (const char *const *folder = g_get_system_data_dirs (); !root && *folder; folder++)
    root = load_from (*folder);
  return root;
}

static JsonNode *
find_curve (JsonNode *root, JsonNode *profile)
{
  JsonNode *maker, *model;

  for (guint i = 0; (maker = nd_json_element (nd_json_member (root, "noiseprofiles"), i)); i++)
    for (guint j = 0; (model = nd_json_element (nd_json_member (maker, "models"), j)); j++)
      {
        const NdSource named = { .make = (char *) nd_json_string (nd_json_member (maker, "maker")),
                                 .model =
                                     (char *) nd_json_string (nd_json_member (model, "model")) };
        g_autofree char *camera = nd_source_get_camera (&named);

        if (camera && nd_profile_is_for (profile, camera))
          return nd_json_member (model, "profiles");
      }
  return NULL;
}

static double
green_slope (JsonNode *entry)
{
  return nd_json_value (nd_json_element (nd_json_member (entry, "a"), 1));
}

static gboolean
is_usable (JsonNode *entry)
{
  return green_slope (entry) > 0 && nd_json_get (entry, "iso") > 0
         && !nd_json_member (entry, "skip");
}

static gboolean
is_measured (JsonNode *entry)
{
  return nd_json_get (entry, "iso") > 0 && nd_profile_entry_is_measured (entry);
}

static JsonNode *
nearest (JsonNode *entries, double iso, gboolean (*accept) (JsonNode *))
{
  JsonNode *best = NULL, *entry;
  double least = INFINITY;

  for (guint i = 0; (entry = nd_json_element (entries, i)); i++)
    {
      const double distance = fabs (log (nd_json_get (entry, "iso") / iso));
      if (accept (entry) && distance < least)
        {
          best = entry;
          least = distance;
        }
    }
  return best;
}

/* darktable's read noise is often negative, so it follows the square of the gain instead. */
static JsonObject *
scale_entry (JsonNode *entry, JsonNode *curve, JsonNode *measured)
{
  const double iso = nd_json_get (measured, "iso");
  JsonNode *anchor = nearest (curve, iso, is_usable);
  const double gain =
      green_slope (entry) / green_slope (anchor) * nd_json_get (anchor, "iso") / iso;
  JsonObject *object = json_object_new ();

  json_object_set_double_member (object, "iso", nd_json_get (entry, "iso"));
  json_object_set_double_member (object, "shot", MIN (nd_json_get (measured, "shot") * gain, 1));
  json_object_set_double_member (object, "read",
                                 MIN (nd_json_get (measured, "read") * gain * gain, 1));
  json_object_set_string_member (object, "method", ND_PROFILE_FROM_DARKTABLE);
  return object;
}

gboolean
nd_profile_extend (JsonNode *profile, GError **error)
{
  g_autoptr (JsonNode) root = load ();
  JsonNode *curve = find_curve (root, profile), *own = nd_json_member (profile, "isos"), *entry;
  const char *problem = !root    ? _ ("darktable's noiseprofiles.json is not installed")
                        : !curve ? _ ("darktable has no noise profile of this camera")
                        : !nearest (own, 100, is_measured) ? _ ("these files record no ISO")
                                                           : NULL;

  if (problem)
    {
      g_set_error_literal (error, ND_ERROR, ND_ERROR_UNSUPPORTED, problem);
      return FALSE;
    }

  g_autoptr (JsonNode) extra = nd_json_new (JSON_NODE_OBJECT);
  JsonArray *entries = json_array_new ();
  json_object_set_array_member (json_node_get_object (extra), "isos", entries);
  for (guint i = 0; (entry = nd_json_element (curve, i)); i++)
    if (is_usable (entry))
      json_array_add_object_element (
          entries,
          scale_entry (entry, curve, nearest (own, nd_json_get (entry, "iso"), is_measured)));
  nd_profile_merge (profile, extra);
  return TRUE;
}
