/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Reads darktable's cameras.xml, which often knows a body before LibRaw does. */

#include "io/raw/cameras-xml.h"

#include "base/platform.h"
#include "io/raw/camera-key.h"

#include <string.h>

typedef struct
{
  GPtrArray *cameras;
  NdListedCamera *camera; /* the open entry, or NULL if it is of no use */
  char *make;             /* as it is shown */
  int row;                /* of the matrix, or -1 if that has four rows */
} Parser;

typedef struct
{
  const char **names, **values;
} Attributes;

static const char *
text_of (Attributes attributes, const char *name)
{
  for (int i = 0; attributes.names[i]; i++)
    if (g_str_equal (attributes.names[i], name))
      return attributes.values[i];
  return "";
}

static int
number_of (Attributes attributes, const char *name)
{
  const gint64 value = g_ascii_strtoll (text_of (attributes, name), NULL, 10);

  return (int) CLAMP (value, -(1 << 24), 1 << 24);
}

static void
add_name (Parser *parser, const char *model)
{
  g_ptr_array_add (parser->camera->names, g_strjoin (" ", parser->make, model, NULL));
  g_ptr_array_add (parser->camera->keys, nd_camera_key (parser->make, model));
}

static void
start_camera (Parser *parser, Attributes attributes)
{
  const char *mode = text_of (attributes, "mode");

  parser->camera = NULL;
  if (g_str_has_prefix (mode, "sRaw") || g_str_has_prefix (mode, "sNEF"))
    return;

  NdListedCamera *camera = parser->camera = g_new0 (NdListedCamera, 1);
  camera->names = g_ptr_array_new ();
  camera->keys = g_ptr_array_new ();
  camera->levels = g_array_new (FALSE, FALSE, sizeof (NdCameraLevels));
  camera->dng = g_str_equal (mode, "dng");
  g_ptr_array_add (camera->keys,
                   nd_camera_key (text_of (attributes, "make"), text_of (attributes, "model")));
  g_ptr_array_add (parser->cameras, camera);
  g_free (parser->make);
  parser->make = g_strdup (text_of (attributes, "make"));
}

static void
add_levels (NdListedCamera *camera, Attributes attributes)
{
  g_auto (GStrv) list = g_strsplit (text_of (attributes, "iso_list"), " ", -1);
  NdCameraLevels levels = { number_of (attributes, "black"), number_of (attributes, "white"),
                            number_of (attributes, "iso_min"), number_of (attributes, "iso_max") };

  if (!list[0])
    g_array_append_val (camera->levels, levels);
  for (char **iso = list; *iso; iso++)
    {
      levels.iso_min = levels.iso_max = (int) g_ascii_strtoll (*iso, NULL, 10);
      if (levels.iso_min > 0)
        g_array_append_val (camera->levels, levels);
    }
}

static void
on_start (GMarkupParseContext *context, const char *element, const char **names,
          const char **values, gpointer data, GError **error)
{
  Parser *parser = data;
  NdListedCamera *camera = parser->camera;
  const Attributes attributes = { names, values };

  if (g_str_equal (element, "Camera"))
    start_camera (parser, attributes);
  else if (!camera)
    return;
  else if (g_str_equal (element, "ID"))
    {
      g_free (parser->make);
      parser->make = g_strdup (text_of (attributes, "make"));
      add_name (parser, text_of (attributes, "model"));
    }
  else if (g_str_equal (element, "Alias") && *text_of (attributes, "id"))
    add_name (parser, text_of (attributes, "id"));
  else if (g_str_equal (element, "Crop"))
    {
      camera->crop = (NdRect) { number_of (attributes, "x"), number_of (attributes, "y"),
                                number_of (attributes, "width"), number_of (attributes, "height") };
      camera->has_crop = TRUE;
    }
  else if (g_str_equal (element, "Sensor"))
    add_levels (camera, attributes);
  else if (g_str_equal (element, "ColorMatrix"))
    parser->row = number_of (attributes, "planes") == 3 ? 0 : -1;
}

static void
on_text (GMarkupParseContext *context, const char *text, gsize size, gpointer data, GError **error)
{
  Parser *parser = data;
  const char *element = g_markup_parse_context_get_element (context);

  if (!parser->camera || !element)
    return;
  if (g_str_equal (element, "Alias"))
    {
      g_autofree char *model = g_strndup (text, size);
      g_ptr_array_add (parser->camera->keys, nd_camera_key (parser->make, model));
    }
  else if (g_str_equal (element, "ColorMatrixRow") && parser->row >= 0 && parser->row < 3)
    {
      g_autofree char *numbers = g_strndup (text, size);
      char *next = numbers;
      for (int i = 0; i < 3; i++)
        parser->camera->matrix[3 * parser->row + i] = g_ascii_strtod (next, &next) / 10000;
      parser->row++;
    }
}

static gboolean
load_from (const char *folder, GPtrArray *cameras)
{
  static const GMarkupParser handlers = { .start_element = on_start, .text = on_text };
  g_autofree char *path = g_build_filename (folder, "darktable", "rawspeed", "cameras.xml", NULL);
  g_autofree char *text = NULL;
  Parser parser = { cameras };
  gsize size;

  if (!g_file_get_contents (path, &text, &size, NULL))
    return FALSE;

  /* What was read before a fault in the file is still good. */
  g_autoptr (GMarkupParseContext) context =
      g_markup_parse_context_new (&handlers, 0, &parser, NULL);
  g_markup_parse_context_parse (context, text, (gssize) size, NULL);
  g_free (parser.make);
  return TRUE;
}

static gpointer
load (gpointer unused)
{
  const char *const *elsewhere = nd_platform_names ()->darktable_data;
  const char *const own[] = { g_get_user_data_dir (), NULL };
  const char *const *const lists[] = { own, g_get_system_data_dirs (), elsewhere };
  GPtrArray *cameras = g_ptr_array_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    for (const char *const *folder = lists[i]; *folder; folder++)
      if (load_from (*folder, cameras))
        return cameras;
  return cameras;
}

const GPtrArray *
nd_darktable_cameras (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, load, NULL);
}

gboolean
nd_camera_has_key (const NdListedCamera *camera, const char *key)
{
  return g_ptr_array_find_with_equal_func (camera->keys, key, g_str_equal, NULL);
}

const NdCameraLevels *
nd_camera_get_levels (const NdListedCamera *camera, double iso)
{
  const NdCameraLevels *usual = NULL;

  for (guint i = 0; i < camera->levels->len; i++)
    {
      const NdCameraLevels *levels = &g_array_index (camera->levels, NdCameraLevels, i);
      if (levels->iso_min == 0 && levels->iso_max == 0)
        usual = levels;
      else if (iso >= levels->iso_min && (levels->iso_max == 0 || iso <= levels->iso_max))
        return levels;
    }
  return usual;
}
