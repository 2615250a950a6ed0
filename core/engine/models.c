/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What `--model` names: built-in models, files, and folders of classic networks. */

#include "core/engine/models.h"

#include "base/i18n.h"
#include "core/recipe.h"
#include "core/render/parameters.h"
#include "weights/resource.h"

#include <stdlib.h>

#define RESOURCE_FOLDER "/neural-demosaic/"
#define ENDING ".safetensors"
#define MID_GREY 0.18

/* A .cnn file does not say what noise it was trained for, but its name holds the ISO. */
static const struct
{
  const char *iso;
  double shot;
} classic_noise[] = {
  { "100", 6.667e-5 },  { "200", 1e-4 },      { "400", 1.923e-4 }, { "800", 3.571e-4 },
  { "1600", 7.143e-4 }, { "3200", 1.389e-3 }, { "6400", 2.5e-3 },
};
#define N_LEVELS ((int) G_N_ELEMENTS (classic_noise))

/* A built-in name is a family, with a file for each of these endings. */
static const char *const members[] = { "", "-xtrans", "-quad" };

struct NdModels
{
  const char *family; /* interned; NULL for the user's models */
  GMutex mutex;
  NdModel *by_member[G_N_ELEMENTS (members)]; /* each is loaded when a recipe first needs it */
  NdModel *by_level[N_LEVELS];                /* a single model has the first place */
};

static int
compare_names (const void *a, const void *b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

const char *const *
nd_list_models (void)
{
  static gsize list;

  if (g_once_init_enter (&list))
    {
      char **names = g_resource_enumerate_children (nd_weights_get_resource (), RESOURCE_FOLDER,
                                                    G_RESOURCE_LOOKUP_FLAGS_NONE, NULL);
      char **kept = names;

      for (char **name = names; *name; name++)
        if (strchr (*name, '-'))
          g_free (*name);
        else
          {
            (*name)[strlen (*name) - strlen (ENDING)] = '\0';
            *kept++ = *name;
          }
      *kept = NULL;
      qsort (names, g_strv_length (names), sizeof (char *), compare_names);
      g_once_init_leave (&list, (gsize) names);
    }
  return GSIZE_TO_POINTER (list);
}

const char *
nd_models_default (gboolean on_gpu)
{
  return on_gpu ? "best" : "fast";
}

GBytes *
nd_get_built_in_model (const char *name)
{
  const char *chosen = g_str_equal (name, "auto") ? nd_models_default (TRUE) : name;
  g_autofree char *path = g_strconcat (RESOURCE_FOLDER, chosen, ENDING, NULL);

  return g_resource_lookup_data (nd_weights_get_resource (), path, G_RESOURCE_LOOKUP_FLAGS_NONE,
                                 NULL);
}

char **
nd_list_user_models (void)
{
  g_autofree char *folder = nd_model_user_folder ();
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  GPtrArray *paths = g_ptr_array_new ();

  for (const char *name; dir && (name = g_dir_read_name (dir));)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);

      /* That leaves out a link to a model that has been deleted. */
      if ((g_str_has_suffix (name, ENDING) || g_str_has_suffix (name, ".cnn"))
          && g_file_test (path, G_FILE_TEST_IS_REGULAR))
        g_ptr_array_add (paths, g_steal_pointer (&path));
    }
  g_ptr_array_sort (paths, compare_names);
  g_ptr_array_add (paths, NULL);
  return (char **) g_ptr_array_free (paths, FALSE);
}

/* The first number in the name that is a known ISO, or -1. Decimals, as in "0.100", are none. */
static int
level_of (const char *name)
{
  g_auto (GStrv) numbers = g_regex_split_simple ("[0-9]+\\.[0-9]+|[^0-9]", name, G_REGEX_RAW, 0);

  for (char **number = numbers; *number; number++)
    for (int level = 0; level < N_LEVELS; level++)
      if (g_str_equal (*number, classic_noise[level].iso))
        return level;
  return -1;
}

static gboolean
load_folder (NdModels *models, const char *folder, GError **error)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, error);
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  gboolean any = FALSE;

  if (!dir)
    return FALSE;
  for (const char *name; (name = g_dir_read_name (dir));)
    g_ptr_array_add (names, g_strdup (name));
  g_ptr_array_sort (names, compare_names);

  for (guint i = 0; i < names->len; i++)
    {
      g_autofree char *lower = g_ascii_strdown (names->pdata[i], -1);
      g_autofree char *path = g_build_filename (folder, names->pdata[i], NULL);
      const int level = g_str_has_suffix (lower, ".cnn") ? level_of (lower) : -1;

      if (level < 0 || models->by_level[level])
        continue;
      models->by_level[level] = nd_model_load (path, error);
      if (!models->by_level[level])
        return FALSE;
      any = TRUE;
    }
  if (!any)
    {
      g_autofree char *shown = g_filename_display_name (folder);
      g_set_error (error, ND_ERROR, ND_ERROR_MODEL,
                   _ ("%s: the folder holds no .cnn file with an ISO of 100 to 6400 in its name"),
                   shown);
    }
  return any;
}

NdModels *
nd_models_load (const char *spec, GError **error)
{
  g_autoptr (NdModels) models = g_new0 (NdModels, 1);

  g_mutex_init (&models->mutex);
  if (g_strv_contains (nd_list_models (), spec))
    {
      models->family = g_intern_string (spec);
      return g_steal_pointer (&models);
    }
  if (g_file_test (spec, G_FILE_TEST_IS_DIR))
    return load_folder (models, spec, error) ? g_steal_pointer (&models) : NULL;

  if (!g_file_test (spec, G_FILE_TEST_EXISTS))
    {
      g_autofree char *names = g_strjoinv (", ", (char **) nd_list_models ());
      g_autofree char *shown = g_filename_display_name (spec);
      g_set_error (error, ND_ERROR, ND_ERROR_MODEL,
                   _ ("there is no model “%s”. Use auto, %s, or the path of a model file."), shown,
                   names);
      return NULL;
    }
  models->by_level[0] = nd_model_load (spec, error);
  return models->by_level[0] ? g_steal_pointer (&models) : NULL;
}

void
nd_models_free (NdModels *models)
{
  for (int level = 0; level < N_LEVELS; level++)
    g_clear_pointer (&models->by_level[level], nd_model_free);
  for (gsize member = 0; member < G_N_ELEMENTS (members); member++)
    g_clear_pointer (&models->by_member[member], nd_model_free);
  g_mutex_clear (&models->mutex);
  g_free (models);
}

/* The shot noise that alone would give the told variance at mid grey. */
static double
equivalent_shot (const NdRecipe *recipe)
{
  const NdSensor *sensor = &recipe->settings.sensor;
  const double told = nd_recipe_told (recipe);

  return told * told * (sensor->shot + sensor->read / MID_GREY);
}

static const NdModel *
pick_by_noise (const NdModels *models, const NdRecipe *recipe)
{
  const double shot = recipe ? MAX (equivalent_shot (recipe), 1e-12) : 1;
  const NdModel *nearest = NULL;
  double least = INFINITY;

  for (int level = 0; level < N_LEVELS; level++)
    {
      const double distance = fabs (log (shot / classic_noise[level].shot));
      if (models->by_level[level] && distance < least)
        {
          nearest = models->by_level[level];
          least = distance;
        }
    }
  return nearest;
}

static const NdModel *
pick_member (NdModels *models, NdCfaKind sensor, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&models->mutex);
  const int member = sensor == ND_CFA_BAYER ? 0 : sensor == ND_CFA_XTRANS ? 1 : 2;

  if (models->by_member[member])
    return models->by_member[member];

  g_autofree char *name = g_strconcat (models->family, members[member], NULL);
  g_autoptr (GBytes) bytes = nd_get_built_in_model (name);
  if (bytes)
    models->by_member[member] = nd_model_from_bytes (bytes, name, error);
  else
    g_set_error (error, ND_ERROR, ND_ERROR_UNSUPPORTED,
                 _ ("this build has no “%s” model for %s sensors: it was made without %s%s"),
                 models->family, nd_cfa_kind_name (sensor), name, ENDING);
  return models->by_member[member];
}

const NdModel *
nd_models_pick (NdModels *models, const NdRecipe *recipe, GError **error)
{
  if (!recipe)
    return models->family ? pick_member (models, ND_CFA_BAYER, error)
                          : pick_by_noise (models, NULL);

  const NdCfa cfa = nd_sensor_get_cfa (&recipe->settings.sensor);
  const NdCfaKind sensor = nd_cfa_get_kind (&cfa);
  const NdModel *model =
      models->family ? pick_member (models, sensor, error) : pick_by_noise (models, recipe);

  if (!model || nd_transform_suits (&model->transform, sensor))
    return model;
  g_set_error (error, ND_ERROR, ND_ERROR_MODEL,
               _ ("the model %s is not made for %s sensors. Use the model fast or best."),
               model->name, nd_cfa_kind_name (sensor));
  return NULL;
}

const NdModel *
nd_models_peek (const NdModels *models)
{
  return pick_by_noise (models, NULL);
}

const char *
nd_models_name (const NdModels *models, const NdRecipe *recipe)
{
  return models->family ? models->family : pick_by_noise (models, recipe)->name;
}
