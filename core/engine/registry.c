/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The engines that exist: finding their modules, and listing their devices. */

#include "core/engine/registry.h"

#include "base/i18n.h"
#include "base/platform.h"
#include "cpu/cpu.h"
#include "net/trainer.h"

#include <gmodule.h>

#define MAX_INDEX 255

const NdEngineKind nd_engine_kinds[] = {
  { "cuda", .built_with = N_ ("the CUDA toolkit") },
  { "cudnn", .built_with = N_ ("the CUDA toolkit"), .trains = TRUE },
  { "vulkan", .built_with = N_ ("glslc and Vulkan's headers"), .any_make = TRUE },
  { "cpu", .built_in = nd_cpu_backend },
  { NULL },
};

const char *const *
nd_list_engines (void)
{
  static const char *names[G_N_ELEMENTS (nd_engine_kinds)];
  static gsize listed;

  if (g_once_init_enter (&listed))
    {
      for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
        names[i] = nd_engine_kinds[i].name;
      g_once_init_leave (&listed, TRUE);
    }
  return names;
}

const NdEngineKind *
nd_backend_parse (const char *device, int *index, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (device, ":", 2);
  guint64 number = 0;

  for (const NdEngineKind *kind = nd_engine_kinds; parts[0] && kind->name; kind++)
    if (g_str_equal (parts[0], kind->name)
        && (!parts[1]
            || (!kind->built_in
                && g_ascii_string_to_unsigned (parts[1], 10, 0, MAX_INDEX, &number, NULL))))
      {
        *index = (int) number;
        return kind;
      }

  g_autofree char *names = g_strjoinv (", ", (char **) nd_list_engines ());
  g_set_error (error, ND_ERROR, ND_ERROR_SETTINGS,
               _ ("unknown device “%s”. Use auto or one of %s; cuda:1 picks a card."), device,
               names);
  return NULL;
}

char *
nd_backend_format (const NdEngineKind *kind, int index)
{
  return kind->built_in ? g_strdup (kind->name) : g_strdup_printf ("%s:%d", kind->name, index);
}

/* An installed module lies in a folder beside the library; a built one in the build's gpu/. */
static char *
find_module (const NdEngineKind *kind)
{
  static const char *const beside_library[] = { "neural-demosaic", "../gpu" };
  g_autofree char *file = g_strdup_printf ("libnd-%s." ND_MODULE_SUFFIX, kind->name);
  g_autofree char *own = nd_platform_own_folder ();
  const char *chosen = g_getenv ("ND_MODULE_PATH");

  for (gsize i = 0; (chosen || own) && i < G_N_ELEMENTS (beside_library); i++)
    {
      g_autofree char *path = chosen ? g_build_filename (chosen, file, NULL)
                                     : g_build_filename (own, beside_library[i], file, NULL);
      if (g_file_test (path, G_FILE_TEST_EXISTS))
        return g_steal_pointer (&path);
    }
  return NULL;
}

/* The table that an entry point of the module returns. Each starts with its version. */
static gconstpointer
load_table (const NdEngineKind *kind, const char *symbol, GError **error)
{
  g_autofree char *path = find_module (kind);
  if (!path)
    {
      g_set_error (error, ND_ERROR, ND_ERROR_DEVICE,
                   _ ("this build has no %s engine; building it needs %s"), kind->name,
                   _ (kind->built_with));
      return NULL;
    }

  g_autoptr (GError) cause = NULL;
  GModule *module = g_module_open_full (path, G_MODULE_BIND_LOCAL, &cause);
  if (!module)
    {
      g_set_error (error, ND_ERROR, ND_ERROR_DEVICE, _ ("the %s engine cannot be loaded: %s"),
                   kind->name, cause->message);
      return NULL;
    }

  const char *const *(*entry) (void) = NULL;
  g_module_make_resident (module);
  if (g_module_symbol (module, symbol, (gpointer *) &entry) && g_str_equal (*entry (), ND_VERSION))
    return entry ();
  g_set_error (error, ND_ERROR, ND_ERROR_DEVICE,
               _ ("%s belongs to another release. Install Neural Demosaic again."), path);
  return NULL;
}

const NdBackend *
nd_backend_get (const NdEngineKind *kind, GError **error)
{
  return kind->built_in ? kind->built_in () : load_table (kind, ND_BACKEND_ENTRY, error);
}

const NdTrainer *
nd_get_trainer (const char *device, int *card, GError **error)
{
  const NdEngineKind *trainer = nd_engine_kinds;

  while (!trainer->trains)
    trainer++;
  *card = 0;

  const NdEngineKind *named =
      device && !g_str_equal (device, "auto") ? nd_backend_parse (device, card, error) : trainer;
  if (!named)
    return NULL;

  g_autoptr (GError) cause = NULL;
  const NdBackend *backend = named->built_in ? NULL : nd_backend_get (trainer, &cause);
  g_autofree char *name = backend ? backend->describe (*card, &cause) : NULL;
  if (name)
    return load_table (trainer, ND_TRAINER_ENTRY, error);
  g_set_error (error, ND_ERROR, ND_ERROR_DEVICE, _ ("training needs an NVIDIA GPU and cuDNN 9: %s"),
               cause ? cause->message : _ ("it does not run on the CPU"));
  return NULL;
}

static void
free_info (gpointer data)
{
  NdDeviceInfo *info = data;

  g_free (info->device);
  g_free (info->name);
  g_free (info->problem);
  g_free (info);
}

static void
add_info (GPtrArray *list, char *device, char *name, const GError *problem)
{
  NdDeviceInfo *info = g_new (NdDeviceInfo, 1);

  *info = (NdDeviceInfo) { device, name, problem ? g_strdup (problem->message) : NULL };
  g_ptr_array_add (list, info);
}

GPtrArray *
nd_list_devices (void)
{
  GPtrArray *list = g_ptr_array_new_with_free_func (free_info);

  for (const NdEngineKind *kind = nd_engine_kinds; kind->name; kind++)
    {
      g_autoptr (GError) missing = NULL;
      const NdBackend *backend = nd_backend_get (kind, &missing);
      const int count = backend ? backend->count (&missing) : 0;

      if (count == 0)
        add_info (list, g_strdup (kind->name), NULL, missing);
      for (int index = 0; index < count; index++)
        {
          g_autoptr (GError) problem = NULL;
          g_autofree char *own = backend->describe (index, &problem);
          char *name = own && nd_backend_is_software (backend, index)
                           ? g_strdup_printf (_ ("%s, in software, which auto never takes"), own)
                           : g_steal_pointer (&own);
          add_info (list, nd_backend_format (kind, index), name, problem);
        }
    }
  return list;
}
