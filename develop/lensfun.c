/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Finds a lens in Lensfun's database, and samples its corrections. */

#include "base/error.h"
#include "base/i18n.h"
#include "base/platform.h"
#include "develop/lens.h"
#include "io/metadata/lens.h"

#include <lensfun.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#define CHECK_LEAKS(on) ((on) ? __lsan_enable () : __lsan_disable ())
#else
#define CHECK_LEAKS(on)
#endif

#define FAR_AWAY 1000
#define MOST_LISTED 8
/* A calibration holds for sensors up to so much larger, and for focal lengths so far outside. */
#define SLACK 1.04f

/* Lensfun's searches write their scores into the database. */
G_LOCK_DEFINE_STATIC (database);

/* A download brings the database along, for systems without one. Its binaries lie in its top
 * folder, or up to two below. */
static void
load_carried (lfDatabase *database)
{
  static const char *const tops[] = { ".", "..", "../.." };
  g_autofree char *own = nd_platform_own_folder ();

  for (gsize i = 0; own && i < G_N_ELEMENTS (tops); i++)
    {
      g_autofree char *folder =
          g_build_filename (own, tops[i], "share", "neural-demosaic", "lensfun", NULL);
      if (lf_db_load_directory (database, folder))
        return;
    }
}

static const lfDatabase *
get_database (void)
{
  static lfDatabase *database;

  if (database)
    return database;

  database = lf_db_new ();
  /* Lensfun 0.3.4 leaks a folder's name here, once. */
  CHECK_LEAKS (FALSE);
  const lfError failure = lf_db_load (database);
  CHECK_LEAKS (TRUE);
  if (failure != LF_NO_ERROR)
    load_carried (database);
  return database;
}

static void
add_words (GHashTable *words, const char *text)
{
  g_autofree char *lower = g_ascii_strdown (text ? text : "", -1);

  for (char *at = lower, *end; *at; at = end)
    if (g_ascii_isdigit (*at))
      {
        end = at + strspn (at, "0123456789.");
        g_autofree char *number = g_strndup (at, end - at);
        g_hash_table_add (words, g_strdup_printf ("%.0f", g_ascii_strtod (number, NULL) * 100));
      }
    else if ((end = at + strspn (at, "abcdefghijklmnopqrstuvwxyz")) > at)
      g_hash_table_add (words, g_strndup (at, end - at));
    else
      end++;
}

/* A name's runs of letters and its numbers, with those that a name may leave out. */
static GHashTable *
split_name (const char *name, const lfLens *lens)
{
  GHashTable *words = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  add_words (words, name);
  add_words (words, lens->Maker);
  add_words (words, "f mm mmf zoom lens");
  return words;
}

/* How many more words the lens's name has, or -1 if it lacks one. Lensfun's own loose score would
 * take a lens for its successor, whose name only adds a "II". */
static int
compare_names (const lfLens *lens, const char *name)
{
  g_autoptr (GHashTable) own = split_name (lens->Model, lens);
  g_autoptr (GHashTable) asked = split_name (name, lens);
  GHashTableIter iter;
  gpointer word;

  g_hash_table_iter_init (&iter, asked);
  while (g_hash_table_iter_next (&iter, &word, NULL))
    if (!g_hash_table_contains (own, word))
      return -1;
  return (int) (g_hash_table_size (own) - g_hash_table_size (asked));
}

typedef struct
{
  const lfLens **lenses; /* those that fit the camera's mount */
  float crop;            /* the camera's, or 0 */
} Search;

/* Lists the names that match. Of a lens's calibrations, it gives the one for the nearest sensor. */
static const lfLens *
find_matches (const Search *search, const char *name, gboolean exact, GPtrArray *names)
{
  const lfLens *best = NULL;

  g_ptr_array_set_size (names, 0);
  for (const lfLens **lens = search->lenses; lens && *lens; lens++)
    {
      const int more = compare_names (*lens, name);

      if (more < 0 || (exact && more > 0)
          || (search->crop > 0 && (*lens)->CropFactor > search->crop * SLACK))
        continue;
      if (!g_ptr_array_find_with_equal_func (names, (*lens)->Model, g_str_equal, NULL))
        g_ptr_array_add (names, (*lens)->Model);
      if (!best || (*lens)->CropFactor > best->CropFactor)
        best = *lens;
    }
  return names->len == 1 ? best : NULL;
}

/* A part of a name will do, if only one lens has it. */
static const lfLens *
find_named (const Search *search, const char *name, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (0, NULL, TRUE);
  const lfLens *lens = find_matches (search, name, TRUE, names);

  if (lens || (lens = find_matches (search, name, FALSE, names)))
    return lens;
  if (names->len == 0)
    {
      nd_usage_error (error,
                      _ ("Lensfun knows no lens “%s” for this camera. Give a part of its "
                         "name, such as 18-55, to see those that it knows."),
                      name);
      return NULL;
    }

  const guint count = names->len;
  g_ptr_array_set_size (names, (int) MIN (count, MOST_LISTED));
  g_autofree char *list = g_strjoinv ("; ", (char **) names->pdata);
  nd_usage_error (error, _ ("%u lenses in Lensfun match “%s”. Give one of them, such as: %s"),
                  count, name, list);
  return NULL;
}

/* Focal lengths and apertures alone, as in "18-55mm f/3.5-5.6", name no lens. */
static const lfLens *
find_recorded (const Search *search, const NdLensRecord *record)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  const lfLens *lens = NULL;

  for (int i = 0; !lens && search->crop > 0 && i < ND_LENS_NAMES; i++)
    if (strpbrk (record->names[i], "ABCDEGHIJKLMNOPQRSTUVWXYZ"))
      lens = find_matches (search, record->names[i], TRUE, names);
  return lens;
}

/* Along a line from the centre. */
static void
sample (const lfLens *found, float crop, float focal, const NdLensRecord *record,
        const NdMosaic *mosaic, NdLens *lens)
{
  /* Only the sensor's shape matters to Lensfun. */
  const float wide =
      MIN (lens->centre[0], (float) nd_mosaic_get_width (mosaic) - 1 - lens->centre[0]);
  const float share = (wide + 0.5f) / lens->radius[0], radius = 2000;
  const int width = (int) lroundf (2 * radius * share) | 1;
  const int height = (int) lroundf (2 * radius * sqrtf (MAX (1 - share * share, 0.01f))) | 1;
  const float x = (float) (width - 1) / 2, y = (float) (height - 1) / 2;
  lfLens centred = *found;

  centred.CenterX = centred.CenterY = 0;
  lfModifier *modifier = lf_modifier_new (&centred, crop, width, height);
  lf_modifier_initialize (modifier, &centred, LF_PF_F32, focal, record->aperture,
                          record->metres > 0 ? record->metres : FAR_AWAY, 1, found->Type,
                          LF_MODIFY_TCA | LF_MODIFY_DISTORTION
                              | (record->aperture > 0 ? LF_MODIFY_VIGNETTING : 0),
                          FALSE);

  for (int k = 0; k < ND_LENS_KNOTS; k++)
    {
      const float away = radius * (float) nd_lens_knot_radius (MAX (k, 1));
      float green[2] = { x + away, y }, colours[3][2];

      const gboolean bent =
          lf_modifier_apply_geometry_distortion (modifier, green[0], y, 1, 1, green);
      const gboolean split =
          lf_modifier_apply_subpixel_distortion (modifier, green[0], y, 1, 1, (float *) colours);
      for (int c = 0; c < 3; c++)
        lens->scales[c][k] = (bent ? (green[0] - x) / away : 1)
                             + (split ? (colours[c][0] - colours[ND_GREEN][0]) / away : 0);
    }
  for (int i = 0; i < ND_LENS_GRID * ND_LENS_GRID; i++)
    {
      const float away = radius * (float) MIN (nd_lens_grid_radius (lens, mosaic, i), 1);
      lf_modifier_apply_color_modification (modifier, nd_lens_gains (lens, i), x + away, y, 1, 1,
                                            LF_CR_3 (RED, GREEN, BLUE), 0);
    }
  lf_modifier_destroy (modifier);
}

static const lfLens *
find_locked (const NdLensRecord *record, const char *name, float *crop, GError **error)
{
  const lfDatabase *database = get_database ();
  const lfCamera **cameras =
      *record->model ? lf_db_find_cameras (database, record->make, record->model) : NULL;
  const lfCamera *camera = cameras ? cameras[0] : NULL;
  /* It tells of a mode that reads a part of the sensor, but is rounded to whole millimetres. */
  const float stated = record->focal > 0 ? record->focal_35 / record->focal : 0;
  const Search search = {
    lf_db_find_lenses_hd (database, camera, NULL, NULL, 0),
    camera && stated < 1.15f * camera->CropFactor ? camera->CropFactor : stated,
  };
  const lfLens *lens = name ? find_named (&search, name, error) : find_recorded (&search, record);

  *crop = search.crop > 0 || !lens ? search.crop : lens->CropFactor;
  lf_free ((void *) search.lenses);
  lf_free ((void *) cameras);
  return lens;
}

const char *
nd_lensfun_find (const NdSource *source, const char *name, NdLens *lens, GError **error)
{
  static const NdLensRecord nothing;
  const NdLensRecord *record = source->lens ? source->lens : &nothing;
  float crop;

  G_LOCK (database);
  const lfLens *found = find_locked (record, name, &crop, error);
  G_UNLOCK (database);
  if (!found)
    return NULL;

  /* A lens without contacts leaves no focal length, or the last one's. */
  const float focal = name && found->MinFocal == found->MaxFocal ? found->MinFocal : record->focal;
  if (!(focal * SLACK >= found->MinFocal && focal <= found->MaxFocal * SLACK))
    {
      nd_usage_error (error, _ ("the file records no focal length that the %s has"), found->Model);
      return NULL;
    }

  g_autofree char *title = g_strconcat ("Lensfun: ", found->Model, NULL);
  nd_lens_init (lens, source);
  sample (found, crop, focal, record, source->mosaic, lens);
  nd_lens_settle (lens, title);
  return g_intern_string (found->Model);
}
