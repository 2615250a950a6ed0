/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Keeps preferences in a key file in the user's GIMP folder. */

#include "ui/preferences.h"

#include <libgimp/gimp.h>

#define GROUP "Neural Demosaic"

static char *
get_path (void)
{
  return g_build_filename (gimp_directory (), "neural-demosaic.ini", NULL);
}

static GKeyFile *
load (void)
{
  GKeyFile *keys = g_key_file_new ();
  g_autofree char *path = get_path ();

  g_key_file_load_from_file (keys, path, G_KEY_FILE_NONE, NULL);
  return keys;
}

char *
nd_preference_get (const char *key, const char *otherwise)
{
  g_autoptr (GKeyFile) keys = load ();
  char *value = g_key_file_get_string (keys, GROUP, key, NULL);

  return value ? value : g_strdup (otherwise);
}

void
nd_preference_set (const char *key, const char *value)
{
  g_autoptr (GKeyFile) keys = load ();
  g_autofree char *path = get_path ();
  g_autoptr (GError) error = NULL;

  g_key_file_set_string (keys, GROUP, key, value);
  if (!g_key_file_save_to_file (keys, path, &error))
    gimp_message (error->message);
}
