/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The camera bodies that are known, and the colour matrix that goes with one. */

#include "io/raw/cameras.h"

#include "base/i18n.h"
#include "io/io.h"
#include "io/raw/camera-key.h"
#include "io/raw/cameras-xml.h"
#include "io/raw/libraw-handle.h"
#include "io/raw/matrix.h"
#include "io/tiff/ifd.h"

#include <stdlib.h>
#include <string.h>

/* A body on LibRaw's list. */
typedef struct
{
  char *make;
  char *model; /* the first of its names, which LibRaw's table of matrices goes by */
  char *name;
} Listed;

static void
add_listed (GHashTable *table, const char *make, const char *first, const char *series,
            const char *alias)
{
  g_autofree char *name = g_strconcat (make, " ", series, alias, NULL);
  g_autofree char *key = nd_camera_key (NULL, name);

  if (g_hash_table_contains (table, key))
    return;

  Listed *listed = g_new (Listed, 1);
  *listed = (Listed) { g_strdup (make), g_strdup (first), g_steal_pointer (&name) };
  g_hash_table_insert (table, g_steal_pointer (&key), listed);
}

/* An entry reads "Canon EOS 550D / Rebel T2i / Kiss X4" or "Sony ILCE-7M3 (A7 III)". */
static void
add_entry (GHashTable *table, const char *entry)
{
  static const char *const long_makes[] = { "Phase One ", "OM Digital Solutions " };
  gsize length = strcspn (entry, " ");

  for (gsize i = 0; i < G_N_ELEMENTS (long_makes); i++)
    if (g_str_has_prefix (entry, long_makes[i]))
      length = strlen (long_makes[i]) - 1;

  g_autofree char *make = g_strndup (entry, length);
  g_auto (GStrv) aliases = g_strsplit_set (entry + length, "/,()", -1);
  if (!aliases[0])
    return;

  /* Later names leave out the series, such as "EOS " or "DMC-". */
  const char *first = g_strstrip (aliases[0]);
  const gsize end = strcspn (first, " -");
  g_autofree char *series = g_strndup (first, first[end] && end >= 2 ? end + 1 : 0);
  for (char **alias = aliases; *alias; alias++)
    {
      const char *name = g_strstrip (*alias);
      if (strlen (name) < 2 && alias != aliases)
        continue;
      if (strstr (name, "hack") || strstr (name, "only"))
        continue;
      if (g_str_has_prefix (name, "Typ "))
        {
          g_autofree char *line = g_strconcat (first, " ", NULL);
          add_listed (table, make, first, line, name);
        }
      else if (alias == aliases || g_str_has_prefix (name, series) || g_str_equal (make, "Sony"))
        add_listed (table, make, first, "", name);
      else
        add_listed (table, make, first, series, name);
    }
}

static gpointer
index_list (gpointer unused)
{
  GHashTable *table = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (const char **entry = libraw_cameraList (); *entry; entry++)
    add_entry (table, *entry);
  return table;
}

/* From key to Listed. It is never freed. */
static GHashTable *
libraw_list (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, index_list, NULL);
}

gboolean
nd_libraw_lists (const char *key)
{
  return g_hash_table_contains (libraw_list (), key);
}

/* LibRaw's C interface has no call for its table of matrices, but consults it for a DNG that names
 * a camera and has no matrix of its own. */
static gboolean
ask_libraw (const char *make, const char *model, NdSensor *sensor)
{
  const int side = 32;
  const int size = side * side * 2;
  g_autoptr (NdIfd) ifd = nd_ifd_new ();
  g_autoptr (GByteArray) file = g_byte_array_new_take (g_malloc0 (8 + size), 8 + size);
  g_autoptr (libraw_data_t) raw = nd_libraw_new ();
  double matrix[9];

  nd_ifd_set_image (ifd, side, side, 1, 16, ND_PHOTOMETRIC_CFA, ND_COMPRESSION_NONE);
  nd_ifd_set_text (ifd, ND_TAG_MAKE, make);
  nd_ifd_set_text (ifd, ND_TAG_MODEL, model);
  nd_ifd_set_number (ifd, ND_TAG_STRIP_OFFSETS, ND_TYPE_LONG, 8);
  nd_ifd_set_number (ifd, ND_TAG_STRIP_SIZES, ND_TYPE_LONG, size);
  nd_ifd_set (ifd, ND_TAG_CFA_SIZE, ND_TYPE_SHORT, 2, (const guint16[]) { 2, 2 });
  nd_ifd_set (ifd, ND_TAG_CFA_PATTERN, ND_TYPE_BYTE, 4, "\0\1\1\2");
  nd_ifd_set (ifd, ND_TAG_DNG_VERSION, ND_TYPE_BYTE, 4, "\1\4\0\0");
  const guint64 offset = nd_ifd_append (ifd, file, 0, FALSE);
  nd_tiff_header (file->data, offset, FALSE);

  /* A fourth row belongs to a four-colour sensor. */
  if (!raw || libraw_open_buffer (raw, file->data, file->len) != LIBRAW_SUCCESS
      || raw->color.cam_xyz[3][1] != 0)
    return FALSE;
  for (int i = 0; i < 9; i++)
    matrix[i] = raw->color.cam_xyz[i / 3][i % 3];
  return nd_sensor_set_xyz_matrix (sensor, matrix);
}

static gboolean
listed_matrix (const Listed *listed, NdSensor *sensor)
{
  g_autoptr (GString) model = g_string_new (listed->model);

  /* Olympus writes "E-M10MarkII", and with blanks the table would answer for the E-M10. */
  if (g_str_has_prefix (model->str, "E-M"))
    g_string_replace (model, " ", "", 0);
  return ask_libraw (listed->make, model->str, sensor);
}

gboolean
nd_camera_find_matrix (const char *make, const char *model, NdSensor *sensor)
{
  if (!model)
    return FALSE;

  g_autofree char *key = nd_camera_key (make, model);
  const GPtrArray *cameras = nd_darktable_cameras ();
  for (guint i = 0; i < cameras->len; i++)
    {
      const NdListedCamera *camera = cameras->pdata[i];
      if (nd_camera_has_key (camera, key) && nd_sensor_set_xyz_matrix (sensor, camera->matrix))
        return TRUE;
    }

  /* The table goes by the start of a name, so a body that is not listed would get another's. */
  const Listed *listed = g_hash_table_lookup (libraw_list (), key);
  return listed && listed_matrix (listed, sensor);
}

gboolean
nd_camera_lookup (const char *name, NdSensor *sensor, GError **error)
{
  if (nd_camera_find_matrix (NULL, name, sensor))
    return TRUE;

  g_autofree char *shown = g_utf8_make_valid (name, -1);
  g_set_error (error, ND_ERROR, ND_ERROR_SETTINGS,
               _ ("no colour matrix is known for the camera “%s”. Give make and model, such as "
                  "“Nikon D5000”, or the matrix itself."),
               shown);
  return FALSE;
}

static int
compare_names (const void *a, const void *b)
{
  return g_ascii_strcasecmp (*(char *const *) a, *(char *const *) b);
}

char **
nd_camera_list (void)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  const GPtrArray *cameras = nd_darktable_cameras ();
  GPtrArray *names = g_ptr_array_new ();
  NdSensor unused = { 0 };
  GHashTableIter iter;
  gpointer key;
  gpointer listed;

  for (guint i = 0; i < cameras->len; i++)
    {
      const NdListedCamera *camera = cameras->pdata[i];
      const guint count =
          nd_sensor_set_xyz_matrix (&unused, camera->matrix) ? camera->names->len : 0;
      for (guint k = 0; k < count; k++)
        if (g_hash_table_add (seen, nd_camera_key (NULL, camera->names->pdata[k])))
          g_ptr_array_add (names, g_strdup (camera->names->pdata[k]));
    }

  g_hash_table_iter_init (&iter, libraw_list ());
  while (g_hash_table_iter_next (&iter, &key, &listed))
    if (!g_hash_table_contains (seen, key) && listed_matrix (listed, &unused))
      g_ptr_array_add (names, g_strdup (((const Listed *) listed)->name));

  g_ptr_array_sort (names, compare_names);
  g_ptr_array_add (names, NULL);
  return (char **) g_ptr_array_free (names, FALSE);
}
