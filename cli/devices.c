/* SPDX-License-Identifier: GPL-3.0-or-later */
/* `neural-demosaic devices`: what was found, what will be used, and how to get what is missing. */

#include "base/i18n.h"
#include "base/parallel.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/engines.h"
#include "io/raw/cameras-xml.h"

static void
describe_cameras (void)
{
  g_print (
      "LibRaw %s\n  %s\n", nd_libraw_version (),
      _ ("For a camera that is newer, convert its files to DNG, or build with a newer LibRaw."));
  if (nd_darktable_cameras ()->len > 0)
    g_print (_ ("darktable's camera data: %u entries\n"), nd_darktable_cameras ()->len);
  else
    g_print (
        "%s\n  %s\n", _ ("darktable's camera data: not found"),
        _ ("Install darktable for the levels and colours of cameras that LibRaw does not list."));
}

static void
list_devices (void)
{
  g_autoptr (GPtrArray) devices = nd_list_devices ();
  int usable = 0;

  g_print ("%s\n", _ ("Devices, in the order that auto tries them:"));
  for (guint i = 0; i < devices->len; i++)
    {
      const NdDeviceInfo *info = devices->pdata[i];
      if (info->name)
        g_print ("  %-8s %s\n", info->device, info->name);
      else
        g_print ("  %-8s %s %s\n", info->device, _ ("not usable:"), info->problem);
      usable += info->name != NULL;
    }
  if (usable == 1)
    g_print ("  %s\n",
             _ ("A GPU needs a driver with Vulkan 1.2, or for cuda NVIDIA's own driver and a "
                "GeForce 16, an RTX 20 or a newer card."));
}

int
nd_command_devices (const NdOptions *options)
{
  g_autofree char *models = g_strjoinv (", ", (char **) nd_list_models ());
  g_autoptr (GError) error = NULL;

  if (options->arguments[1])
    {
      nd_usage_error (&error, _ ("devices takes no file"));
      return nd_console_fail (error);
    }

  g_print ("Neural Demosaic %s\n", nd_version ());
  describe_cameras ();
  g_print (_ ("Models: %s\n"), models);
  g_print (_ ("Processors: %d\n"), nd_thread_count (options->request.engine.threads));
  list_devices ();

  g_autoptr (NdEngines) engines = nd_engines_start (options);
  if (!nd_engines_wait (engines, &error))
    return nd_console_fail (error);
  for (int i = 0; i < nd_engines_count (engines); i++)
    {
      NdEngine *engine = nd_engines_get (engines, i);
      g_print (_ ("Will use: %s, with the model %s\n"), nd_engine_get_device (engine),
               nd_engine_get_model (engine, NULL));
    }
  return ND_EXIT_DONE;
}
