/* SPDX-License-Identifier: GPL-3.0-or-later */
/* JSON, as a camera file and as a noise profile. */

#include "adapt/profile.h"

#include "develop/camera-file.h"
#include "tests/fuzz/fuzz.h"

static void
check_camera_file (const char *path)
{
  g_autoptr (GError) error = NULL;
  NdSensor sensor = { 0 };
  NdDumpLayout layout = { 0 };
  const gboolean loaded = nd_camera_file_load (path, &sensor, &layout, &error);

  check_outcome (loaded, error);
  g_assert_true (loaded || (sensor.known == 0 && layout.width == 0));
}

static void
check_noise (const char *path)
{
  static const guint16 samples[4];
  g_autoptr (GBytes) bytes = g_bytes_new_static (samples, sizeof samples);
  g_autoptr (NdMosaic) mosaic = nd_mosaic_new (bytes, ND_SAMPLE_U16, 2, 2, 4, NULL, NULL);
  g_autoptr (NdSource) source = nd_source_new (ND_SOURCE_RAW, NULL, mosaic);
  NdSettings settings;

  source->iso = 400;
  nd_source_use_profile (source, path);
  nd_settings_init (&settings);
  settings.sensor = *nd_mosaic_get_sensor (source->mosaic);
  g_assert_true (nd_settings_check (&settings, NULL));
}

void
fuzz (GBytes *input)
{
  const char *path = fuzz_file (input);
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) earlier = nd_profile_load (path, &error);

  check_outcome (earlier != NULL, error);
  check_camera_file (path);
  if (!earlier)
    return;
  check_noise (path);
  nd_profile_is_for (earlier, "Nikon D5000");

  /* `profile` merges it into a new one, and writes that out. */
  g_autoptr (JsonNode) profile = json_from_string ("{\"version\": 1, \"isos\": []}", NULL);
  nd_profile_merge (profile, earlier);

  g_autofree char *text = nd_profile_to_text (profile);
  g_autoptr (JsonNode) again = nd_json_parse (text, -1, &error);
  g_assert_no_error (error);
  g_free (nd_profile_plot (profile));
}
