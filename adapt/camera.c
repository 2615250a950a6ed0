/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads what a profile says of each ISO. */

#include "adapt/camera.h"

#include "base/i18n.h"
#include "develop/camera-file.h"
#include "develop/profiles.h"

#include <math.h>

static double
read_banding (JsonNode *entry, const char *direction)
{
  const double variance = nd_json_get (nd_json_member (entry, "banding"), direction);

  return variance > 0 ? MIN (variance, 1) : 0;
}

static NdLevel
read_level (JsonNode *entry)
{
  NdSensor sensor = {
    .known = ND_FIELD_NOISE | ND_FIELD_BLACK | ND_FIELD_WHITE,
    .shot = nd_json_get (entry, "shot"),
    .read = nd_json_get (entry, "read"),
    .white = nd_json_get (entry, "white"),
  };

  for (guint place = 0; place < 4; place++)
    {
      sensor.black[place] =
          nd_json_value (nd_json_element (nd_json_member (entry, "black"), place));
      if (!(sensor.black[place] < sensor.white))
        sensor.known = ND_FIELD_NOISE;
    }
  return (NdLevel) { nd_json_get (entry, "iso"), sensor, read_banding (entry, "rows"),
                     read_banding (entry, "columns"), g_ptr_array_new_with_free_func (g_free) };
}

NdSimulatedCamera *
nd_camera_new (const char *profile, const NdSensor *given, double iso, GError **error)
{
  g_autoptr (JsonNode) root = nd_profile_load (profile, error);
  g_autoptr (NdSimulatedCamera) camera = g_new0 (NdSimulatedCamera, 1);
  JsonNode *entries = nd_json_member (root, "isos"), *entry;
  NdDumpLayout layout = { 0 };

  if (!root || !nd_camera_file_load (profile, &camera->sensor, &layout, error))
    return NULL;
  nd_sensor_copy_fields (&camera->sensor, given, ~0U);
  camera->one_iso = iso > 0;
  camera->levels = g_new (NdLevel, json_array_get_length (nd_json_array (entries)));
  for (guint i = 0; (entry = nd_json_element (entries, i)); i++)
    if (!camera->one_iso || nd_json_get (entry, "iso") == iso)
      camera->levels[camera->n_levels++] = read_level (entry);

  if (camera->n_levels > 0)
    return g_steal_pointer (&camera);
  g_set_error (error, ND_ERROR, ND_ERROR_INPUT, _ ("the profile has no ISO %.0f"), iso);
  return NULL;
}

void
nd_camera_free (NdSimulatedCamera *camera)
{
  for (guint i = 0; i < camera->n_levels; i++)
    g_ptr_array_unref (camera->levels[i].darks);
  g_free (camera->levels);
  g_free (camera);
}

NdLevel *
nd_camera_find_level (const NdSimulatedCamera *camera, const NdSource *source, GError **error)
{
  const double iso = round (source->iso);

  for (NdLevel *level = camera->levels; level < camera->levels + camera->n_levels; level++)
    if (level->iso == iso || (camera->n_levels == 1 && (iso == 0 || level->iso == 0)))
      return level;
  if (iso == 0)
    g_set_error_literal (
        error, ND_ERROR, ND_ERROR_INPUT,
        _ ("it records no ISO, and the profile has several. Choose one with --iso."));
  else if (!camera->one_iso)
    g_set_error (error, ND_ERROR, ND_ERROR_INPUT, _ ("the profile has no ISO %.0f"), iso);
  return NULL;
}
