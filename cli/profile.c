/* SPDX-License-Identifier: GPL-3.0-or-later */
/* `neural-demosaic profile`: measures a camera's noise and saves it, with a plot. */

#include "adapt/profile.h"
#include "base/i18n.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "develop/inputs.h"
#include "io/output.h"

#include <string.h>

static gboolean
add_item (NdProfiler *profiler, const NdOptions *options, NdItem *item)
{
  g_autoptr (NdSource) source = item->error
                                    ? NULL
                                    : nd_item_read (item, &options->request.layout,
                                                    options->request.engine.threads, &item->error);
  g_autofree char *name = nd_item_get_name (item);
  NdSettings settings;

  if (source && nd_request_get_settings (&options->request, source->kind, &settings, &item->error)
      && nd_profiler_add (profiler, source, &settings, &item->error))
    return TRUE;
  nd_console_error (name, item->error->message);
  return FALSE;
}

/* Without -o, the place where the profile will be found. */
static char *
choose_path (const NdOptions *options, JsonNode *profile, GError **error)
{
  const char *camera = nd_json_string (nd_json_member (profile, "camera"));

  if (options->request.output)
    return g_strdup (options->request.output);
  if (!camera || nd_json_member (profile, "shot"))
    {
      nd_usage_error (error,
                      _ ("these files record no camera and ISO to find a profile by. Name it "
                         "with -o FILE.json, and use it with --camera."));
      return NULL;
    }

  char *found = nd_profile_find (camera, NULL);
  if (found)
    return found;

  g_autofree char *folder = nd_profile_folder ();
  g_autofree char *stem =
      g_strcanon (g_ascii_strdown (camera, -1), G_CSET_a_2_z G_CSET_DIGITS, '-');
  g_mkdir_with_parents (folder, 0777);
  return g_strconcat (folder, G_DIR_SEPARATOR_S, stem, ".json", NULL);
}

static gboolean
refuse_to_replace (const char *path, GError **error)
{
  g_set_error_literal (
      error, ND_ERROR, ND_ERROR_OUTPUT,
      _ ("it exists, and is no profile of this camera. Use --overwrite or another name."));
  nd_name_error (error, path);
  return FALSE;
}

static gboolean
merge_earlier (JsonNode *profile, const char *path, const char *plot_path, GError **error)
{
  g_autoptr (GError) problem = NULL;
  g_autoptr (JsonNode) earlier = nd_profile_load (path, &problem);
  g_autofree char *plot = NULL;

  if (g_error_matches (problem, ND_ERROR, ND_ERROR_UNSUPPORTED))
    {
      g_propagate_error (error, g_steal_pointer (&problem));
      nd_name_error (error, path);
      return FALSE;
    }

  if (g_file_test (path, G_FILE_TEST_EXISTS)
      && !(earlier
           && nd_profile_is_for (earlier, nd_json_string (nd_json_member (profile, "camera")))))
    return refuse_to_replace (path, error);
  if (g_file_test (plot_path, G_FILE_TEST_IS_REGULAR)
      && !(g_file_get_contents (plot_path, &plot, NULL, NULL) && strstr (plot, ND_PLOT_MARK)))
    return refuse_to_replace (plot_path, error);
  nd_profile_merge (profile, earlier);
  return TRUE;
}

static gboolean
write_text (const char *path, const char *text, GError **error)
{
  g_autoptr (NdOutput) output = nd_output_new (path, NULL, error);

  return output && nd_output_write (output, text, strlen (text), error)
         && nd_output_commit (output, error);
}

static gboolean
save (const NdOptions *options, JsonNode *profile, GError **error)
{
  g_autofree char *path = choose_path (options, profile, error);
  if (!path)
    return FALSE;

  g_autofree char *stem = g_strndup (path, strlen (path) - strlen (".json"));
  g_autofree char *plot_path = g_strconcat (stem, ".svg", NULL);
  if (!options->request.overwrite && !merge_earlier (profile, path, plot_path, error))
    return FALSE;

  g_autoptr (GError) missing = NULL;
  if (nd_options_has (options, "darktable") && !nd_profile_extend (profile, &missing))
    nd_console_note ("--darktable", missing->message);

  g_autofree char *text = nd_profile_to_text (profile);
  g_autofree char *plot = nd_profile_plot (profile);
  if (!write_text (path, text, error) || !write_text (plot_path, plot, error))
    return FALSE;

  g_autofree char *name = g_filename_display_name (path);
  JsonNode *entry;
  for (guint i = 0; (entry = nd_json_element (nd_json_member (profile, "isos"), i)); i++)
    {
      g_autofree char *iso = g_strdup_printf ("ISO %.0f", nd_json_get (entry, "iso"));
      if (nd_profile_entry_is_measured (entry))
        nd_console_say (nd_json_get (entry, "iso") > 0 ? iso : NULL,
                        _ ("shot noise %.3g, read noise %.3g"), nd_json_get (entry, "shot"),
                        nd_json_get (entry, "read"));
    }
  nd_console_say (name, _ ("saved, with its plot beside it"));
  return TRUE;
}

int
nd_command_profile (const NdOptions *options)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (NdInputs) inputs = NULL;

  if (options->request.output && !g_str_has_suffix (options->request.output, ".json"))
    nd_usage_error (&error, _ ("a profile's name must end in .json"));
  else
    inputs = nd_inputs_new ((const char **) options->arguments + 1, &options->request, &error);
  if (!inputs)
    return nd_console_fail (error);

  g_autoptr (NdProfiler) profiler = nd_profiler_new ();
  int added = 0, failed = 0;
  for (NdItem *item; (item = nd_inputs_next (inputs)); nd_item_free (item))
    {
      nd_console_progress (_ ("Measuring"),
                           inputs->pipe ? -1 : (double) (added + failed) / inputs->items->len);
      if (add_item (profiler, options, item))
        added++;
      else
        failed++;
    }
  nd_console_clear_progress ();
  if (added == 0)
    return ND_EXIT_FAILED;

  g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (JsonNode) profile = nd_profiler_finish (profiler, notes, &error);
  for (guint i = 0; i < notes->len; i++)
    nd_console_note (NULL, notes->pdata[i]);
  if (!profile || !save (options, profile, &error))
    return nd_console_fail (error);
  return failed ? ND_EXIT_FAILED : ND_EXIT_DONE;
}
