/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finds a camera's noise profile, and interpolates it between ISOs. */

#include "develop/profiles.h"

#include "base/i18n.h"
#include "io/format.h"
#include "io/raw/camera-key.h"

#include <math.h>

/* A measured profile loses only to a picture that is plainly different, such as a long exposure. */
#define TOLERANCE 1.5

char *
nd_profile_folder (void)
{
  return g_build_filename (g_get_user_data_dir (), "neural-demosaic", "profiles", NULL);
}

gboolean
nd_profile_has_entries (JsonNode *profile)
{
  JsonNode *entries = nd_json_member (profile, "isos"), *entry;
  guint count = 0;

  for (; (entry = nd_json_element (entries, count)); count++)
    {
      const double iso = nd_json_get (entry, "iso");
      const double shot = nd_json_get (entry, "shot"), read = nd_json_get (entry, "read");
      if (!(iso >= 0 && iso < 1e9 && shot >= 0 && shot <= 1 && read >= 0 && read <= 1))
        return FALSE;
    }
  return count > 0;
}

JsonNode *
nd_profile_load (const char *path, GError **error)
{
  g_autoptr (GError) cause = NULL;
  /* Opening a pipe would wait for its writer. */
  g_autoptr (JsonNode) profile =
      g_file_test (path, G_FILE_TEST_IS_REGULAR) ? nd_json_load (path, &cause) : NULL;

  if (cause)
    g_set_error_literal (error, ND_ERROR, ND_ERROR_INPUT, cause->message);
  else if (nd_json_get (profile, "version") > ND_PROFILE_VERSION)
    g_set_error_literal (error, ND_ERROR, ND_ERROR_UNSUPPORTED,
                         _ ("it is a profile from a later release. Update Neural Demosaic."));
  else if (!nd_profile_has_entries (profile))
    g_set_error_literal (error, ND_ERROR, ND_ERROR_INPUT, _ ("it is no noise profile"));
  else
    return g_steal_pointer (&profile);
  return NULL;
}

gboolean
nd_profile_is_for (JsonNode *profile, const char *camera)
{
  const char *own = nd_json_string (nd_json_member (profile, "camera"));
  g_autofree char *own_key = nd_camera_key (NULL, own ? own : "");
  g_autofree char *key = nd_camera_key (NULL, camera ? camera : "");

  return g_str_equal (own_key, key);
}

static int
compare_paths (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

GPtrArray *
nd_profile_list (void)
{
  g_autofree char *folder = nd_profile_folder ();
  g_autoptr (GDir) files = g_dir_open (folder, 0, NULL);
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);

  for (const char *name; files && (name = g_dir_read_name (files));)
    if (g_str_has_suffix (name, ".json"))
      g_ptr_array_add (paths, g_build_filename (folder, name, NULL));
  g_ptr_array_sort (paths, compare_paths);
  return paths;
}

char *
nd_profile_find (const char *camera, GPtrArray *notes)
{
  g_autoptr (GPtrArray) paths = nd_profile_list ();

  for (guint i = 0; i < paths->len; i++)
    {
      g_autofree char *shown = g_filename_display_name (paths->pdata[i]);
      g_autoptr (GError) error = NULL;
      g_autoptr (JsonNode) profile = nd_profile_load (paths->pdata[i], &error);

      if (profile && nd_profile_is_for (profile, camera))
        return g_strdup (paths->pdata[i]);
      if (!profile && notes)
        g_ptr_array_add (notes, g_strdup_printf (_ ("%s is ignored: %s"), shown, error->message));
    }
  return NULL;
}

char *
nd_source_get_camera (const NdSource *source)
{
  if (!source->model || !*source->model)
    return NULL;

  /* "NIKON CORPORATION" makes the "NIKON D5000", and LibRaw calls it "Nikon" and "D5000". */
  const char *make = source->make ? source->make : "";
  g_autofree char *brand = g_strndup (make, strcspn (make, " "));
  g_autofree char *name = g_ascii_strncasecmp (source->model, brand, strlen (brand)) == 0
                              ? g_strdup (source->model)
                              : g_strjoin (" ", brand, source->model, NULL);
  return g_utf8_make_valid (name, -1);
}

NdMosaic *
nd_mosaic_with_sensor (NdMosaic *mosaic, const NdSensor *sensor)
{
  const int width = nd_mosaic_get_width (mosaic), height = nd_mosaic_get_height (mosaic);
  const NdSampleType type = nd_mosaic_get_sample_type (mosaic);
  const char *first = nd_mosaic_get_row (mosaic, 0);
  const gsize stride = (const char *) nd_mosaic_get_row (mosaic, 1) - first;
  g_autoptr (GBytes) samples =
      g_bytes_new_with_free_func (first, (height - 1) * stride + width * nd_sample_bytes (type),
                                  (GDestroyNotify) nd_mosaic_unref, nd_mosaic_ref (mosaic));
  NdMosaic *result = nd_mosaic_new (samples, type, width, height, stride, sensor, NULL);

  if (nd_mosaic_get_gain_map (mosaic))
    nd_mosaic_set_gain_map (result, nd_mosaic_get_gain_map (mosaic), NULL);
  return result;
}

gboolean
nd_profile_entry_is_measured (JsonNode *entry)
{
  return g_strcmp0 (nd_json_string (nd_json_member (entry, "method")), ND_PROFILE_FROM_DARKTABLE)
         != 0;
}

/* Shot noise grows with the gain. Read noise is a constant plus a part that grows with its square.
 */
static gboolean
interpolate (JsonNode *profile, double iso, NdSensor *sensor)
{
  JsonNode *entries = nd_json_member (profile, "isos"), *entry, *below = NULL, *above = NULL;
  double low = 0, high = INFINITY;

  for (guint i = 0; (entry = nd_json_element (entries, i)); i++)
    {
      const double own = nd_json_get (entry, "iso");
      if (own <= iso && own > low)
        {
          below = entry;
          low = own;
        }
      if (own >= iso && own < high)
        {
          above = entry;
          high = own;
        }
    }
  if (!below || !above)
    return FALSE;

  const double s = high > low ? (iso - low) / (high - low) : 0, r = s * (iso + low) / (high + low);
  sensor->shot = (1 - s) * nd_json_get (below, "shot") + s * nd_json_get (above, "shot");
  sensor->read = (1 - r) * nd_json_get (below, "read") + r * nd_json_get (above, "read");
  sensor->noise_tolerance =
      nd_profile_entry_is_measured (below) && nd_profile_entry_is_measured (above) ? TOLERANCE : 0;
  sensor->known |= ND_FIELD_NOISE;
  return TRUE;
}

/* A pixel that is hot at one ISO is a suspect at all. */
static void
use_hot_pixels (JsonNode *profile, NdMosaic *mosaic)
{
  g_autoptr (GArray) places = g_array_new (FALSE, FALSE, sizeof (int[2]));
  JsonNode *entries = nd_json_member (profile, "isos"), *entry, *pair;
  double x, y;

  for (guint i = 0; (entry = nd_json_element (entries, i)); i++)
    for (guint k = 0; (pair = nd_json_element (nd_json_member (entry, "hot-pixels"), k)); k++)
      if (nd_json_number (nd_json_element (pair, 0), 0, ND_MAX_SIDE, &x)
          && nd_json_number (nd_json_element (pair, 1), 0, ND_MAX_SIDE, &y))
        g_array_append_vals (places, (int[]) { (int) x, (int) y }, 1);
  if (places->len > 0)
    nd_mosaic_set_suspects (mosaic, (const int *) places->data, places->len);
}

void
nd_source_use_profile (NdSource *source, const char *path)
{
  g_autofree char *camera = source->iso > 0 ? nd_source_get_camera (source) : NULL;
  g_autofree char *found = camera && !path ? nd_profile_find (camera, source->notes) : NULL;
  g_autoptr (JsonNode) profile = path || found ? nd_profile_load (path ? path : found, NULL) : NULL;
  NdSensor sensor = *nd_mosaic_get_sensor (source->mosaic);

  if (interpolate (profile, round (source->iso), &sensor))
    {
      g_autoptr (NdMosaic) plain = source->mosaic;
      source->mosaic = nd_mosaic_with_sensor (plain, &sensor);
    }
  use_hot_pixels (profile, source->mosaic);
}
