/* SPDX-License-Identifier: GPL-3.0-or-later */
/* A camera's name, in a form that ignores how it is spelled. */

#include "io/raw/camera-key.h"

#include <string.h>

static void
append_squashed (GString *key, const char *text)
{
  for (const char *c = text; *c; c++)
    if (g_ascii_isalnum (*c))
      g_string_append_c (key, g_ascii_tolower (*c));
}

char *
nd_camera_key (const char *make, const char *model)
{
  /* Makers' lists and files disagree on all of these. */
  static const char *const spellings[][2] = {
    { "mark", "" },
    { "rx100vii", "rx1007" },
    { "rx100vi", "rx1006" },
    { "rx100v", "rx1005" },
    { "iii", "3" },
    { "ii", "2" },
    { "iv", "4" },
    { "rx0m", "rx0" },
    { "rx10m", "rx10" },
    { "rx100m", "rx100" },
    { "rx1rm", "rx1r" },
    { "gh5m", "gh5" },
    { "digital", "" },
    { "finepix", "" },
    { "coolpix", "" },
    { "nikone", "nikon" },
    { "easyshare", "" },
    { "zoom", "" },
    { "camera", "" },
    { "omsolutions", "olympus" },
    { "omsystem", "olympus" },
    { "omom", "olympusom" },
  };
  const gsize brand = make ? strcspn (make, " ") : 0;
  GString *key = g_string_new (NULL);

  /* "NIKON CORPORATION" and "NIKON D5000" make "nikond5000". */
  if (make && (g_ascii_strncasecmp (model, make, brand) != 0 || model[brand] != ' '))
    append_squashed (key, make);
  append_squashed (key, model);
  for (gsize i = 0; i < G_N_ELEMENTS (spellings); i++)
    g_string_replace (key, spellings[i][0], spellings[i][1], 0);
  return g_string_free (key, FALSE);
}
