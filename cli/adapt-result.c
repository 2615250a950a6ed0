/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The model that `adapt` writes, and its place in the dialog's list. */

#include "cli/adapt.h"

#include "base/i18n.h"
#include "cli/console.h"
#include "io/output.h"

#include <glib/gstdio.h>

static gboolean
refuse (const char *path, const char *reason, GError **error)
{
  g_set_error_literal (error, ND_ERROR, ND_ERROR_OUTPUT, reason);
  nd_name_error (error, path);
  return FALSE;
}

gboolean
nd_adapt_check_output (NdAdaptation *run, GError **error)
{
  const NdOptions *options = run->options;
  const gboolean resume = nd_options_has (options, "resume");

  if (g_str_has_suffix (options->request.output, ".cnn") && !nd_model_fits_cnn (run->model))
    return nd_usage_error (error, _ ("a .cnn file holds only the classic network. Name the result "
                                     "NAME.safetensors."));

  run->checkpoint = g_strconcat (options->request.output, ".checkpoint", NULL);
  const gboolean paused = g_file_test (run->checkpoint, G_FILE_TEST_EXISTS);
  if (resume && !g_file_test (run->checkpoint, G_FILE_TEST_IS_REGULAR))
    return refuse (run->checkpoint, _ ("there is no such checkpoint to resume"), error);
  if (paused && !resume && !options->request.overwrite)
    return refuse (run->checkpoint,
                   _ ("it holds an unfinished run. Add --resume, or --overwrite to start again."),
                   error);
  if (g_file_test (options->request.output, G_FILE_TEST_EXISTS) && !options->request.overwrite)
    return refuse (options->request.output, _ ("it exists. Use --overwrite or another name."),
                   error);

  g_autoptr (NdOutput) trial = nd_output_new (options->request.output, NULL, error);
  return trial != NULL;
}

/* A link, so that the model is not there twice, and nothing but an older link is ever replaced. */
static gboolean
list_for_dialog (const char *path, GError **error)
{
  g_autofree char *folder = nd_model_user_folder ();
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *place = g_build_filename (folder, name, NULL);
  g_autoptr (GFile) link = g_file_new_for_path (place);
  g_autoptr (GFile) target = g_file_new_for_path (path);

  if (nd_same_file (path, place))
    return TRUE;
  g_mkdir_with_parents (folder, 0777);
  if (g_file_test (place, G_FILE_TEST_IS_SYMLINK))
    g_unlink (place);
  return g_file_make_symbolic_link (link, g_file_peek_path (target), NULL, error);
}

static gboolean
write_model (NdAdaptation *run, NdTuner *tuner, GError **error)
{
  const char *path = run->options->request.output;
  g_autofree float *weights = nd_tuner_get_weights (tuner, error);
  if (!weights)
    return FALSE;

  g_autofree char *name = g_filename_display_basename (path);
  g_autofree char *profile =
      g_filename_display_basename (g_hash_table_lookup (run->options->flags, "profile"));
  g_autofree char *description = g_strdup_printf ("%s, adapted to %s in %d steps", run->model->name,
                                                  profile, tuner->position.steps);
  *strrchr (name, '.') = '\0';
  nd_model_set_parameters (run->model, weights);

  g_autoptr (GBytes) bytes = g_str_has_suffix (path, ".cnn")
                                 ? nd_model_to_cnn (run->model)
                                 : nd_model_to_safetensors (run->model, name, description);
  /* Unlike NdOutput, this waits for the disk: the checkpoint is deleted next. */
  return g_file_set_contents_full (
      path, g_bytes_get_data (bytes, NULL), (gssize) g_bytes_get_size (bytes),
      G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0666, error);
}

static void
print_json (const NdTuner *tuner, double before, double after)
{
  const NdPosition *position = &tuner->position;
  g_autofree char *line = g_strdup_printf (
      "{\"before\": %.3f, \"after\": %.3f, \"steps\": %d, \"seconds\": %.1f, \"batch\": %d, "
      "\"examples\": %lld}",
      before, after, position->steps, position->seconds, tuner->tuning.batch,
      (long long) position->examples);

  nd_console_print (line);
}

gboolean
nd_adapt_hand_over (NdAdaptation *run, NdTuner *tuner, double before, GError **error)
{
  g_autofree char *name = g_filename_display_name (run->options->request.output);
  g_autoptr (GError) unlisted = NULL;
  double after;

  if (!nd_tuner_score (tuner, &after, error))
    return FALSE;
  if (run->options->json)
    print_json (tuner, before, after);
  if (after <= before)
    {
      g_unlink (run->checkpoint);
      g_set_error (
          error, ND_ERROR, ND_ERROR_MODEL,
          _ ("the held-out score went from %.2f to %.2f dB, so no model is written. Try more "
             "pictures, dark frames or a lower --rate."),
          before, after);
      return FALSE;
    }

  if (!write_model (run, tuner, error))
    return FALSE;
  g_unlink (run->checkpoint);
  nd_console_say (name, _ ("saved; the held-out score rose from %.2f to %.2f dB"), before, after);
  if (!list_for_dialog (run->options->request.output, &unlisted))
    nd_console_say (name, _ ("GIMP's dialog will not list it: %s"), unlisted->message);
  return TRUE;
}
