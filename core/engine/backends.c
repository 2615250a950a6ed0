/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The engines that exist: finding their modules, and listing their devices. */

#include "core/engine/backends.h"

#include "base/i18n.h"
#include "base/platform.h"
#include "cpu/cpu.h"
#include "net/trainer.h"

#include <gmodule.h>

#define MAX_INDEX 255

const char *
nd_backend_name (NdBackendKind kind)
{
  static const char *const names[] = { "cuda", "cudnn", "cpu" };

  return names[kind];
}

gboolean
nd_backend_parse (const char *device, NdBackendKind *kind, int *index, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (device, ":", 2);
  guint64 number = 0;

  for (*kind = 0; parts[0] && *kind <= ND_BACKEND_CPU; (*kind)++)
    if (g_str_equal (parts[0], nd_backend_name (*kind))
        && (!parts[1]
            || (*kind != ND_BACKEND_CPU
                && g_ascii_string_to_unsigned (parts[1], 10, 0, MAX_INDEX, &number, NULL))))
      {
        *index = (int) number;
        return TRUE;
      }
  g_set_error (error, ND_ERROR, ND_ERROR_SETTINGS,
               _ ("unknown device “%s”. Use auto, cpu, cuda or cudnn; cuda:1 picks a card."),
               device);
  return FALSE;
}

char *
nd_backend_format (NdBackendKind kind, int index)
{
  return kind == ND_BACKEND_CPU ? g_strdup (nd_backend_name (kind))
                                : g_strdup_printf ("%s:%d", nd_backend_name (kind), index);
}

/* An installed module lies in a folder beside the library; a built one in the build's gpu/. */
static char *
find_module (NdBackendKind kind)
{
  static const char *const beside_library[] = { "neural-demosaic", "../gpu" };
  g_autofree char *file = g_strdup_printf ("libnd-%s." ND_MODULE_SUFFIX, nd_backend_name (kind));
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
load_table (NdBackendKind kind, const char *symbol, GError **error)
{
  g_autofree char *path = find_module (kind);
  if (!path)
    {
      g_set_error (error, ND_ERROR, ND_ERROR_DEVICE,
                   _ ("this build has no %s engine; building it needs the CUDA toolkit"),
                   nd_backend_name (kind));
      return NULL;
    }

  g_autoptr (GError) cause = NULL;
  GModule *module = g_module_open_full (path, G_MODULE_BIND_LOCAL, &cause);
  if (!module)
    {
      g_set_error (error, ND_ERROR, ND_ERROR_DEVICE, _ ("the %s engine cannot be loaded: %s"),
                   nd_backend_name (kind), cause->message);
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
nd_backend_get (NdBackendKind kind, GError **error)
{
  return kind == ND_BACKEND_CPU ? nd_cpu_backend () : load_table (kind, ND_BACKEND_ENTRY, error);
}

const NdTrainer *
nd_get_trainer (const char *device, int *card, GError **error)
{
  NdBackendKind kind = ND_BACKEND_CUDNN;

  *card = 0;
  if (device && !g_str_equal (device, "auto") && !nd_backend_parse (device, &kind, card, error))
    return NULL;

  g_autoptr (GError) cause = NULL;
  const NdBackend *backend =
      kind == ND_BACKEND_CPU ? NULL : nd_backend_get (ND_BACKEND_CUDNN, &cause);
  g_autofree char *name = backend ? backend->describe (*card, &cause) : NULL;
  if (name)
    return load_table (ND_BACKEND_CUDNN, ND_TRAINER_ENTRY, error);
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

  for (NdBackendKind kind = 0; kind <= ND_BACKEND_CPU; kind++)
    {
      g_autoptr (GError) missing = NULL;
      const NdBackend *backend = nd_backend_get (kind, &missing);
      const int count = backend ? backend->count (&missing) : 0;

      if (count == 0)
        add_info (list, g_strdup (nd_backend_name (kind)), NULL, missing);
      for (int index = 0; index < count; index++)
        {
          g_autoptr (GError) problem = NULL;
          char *name = backend->describe (index, &problem);
          add_info (list, nd_backend_format (kind, index), name, problem);
        }
    }
  return list;
}
