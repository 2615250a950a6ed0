/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Develops many files in one call, so that the device is started only once. */

#include "plugin/gimp/procedures.h"

#include "base/i18n.h"
#include "plugin/gimp/arguments.h"
#include "plugin/gimp/report.h"
#include "plugin/gimp/result.h"

#include <errno.h>

typedef struct
{
  GimpProcedureConfig *config;
  GStrv inputs;
  char *folder;
  NdFormat format;
  gboolean overwrite;
  NdEngine *engine;
  NdProgress progress;
  GPtrArray *outputs;
  NdReport report;
} Batch;

static void
batch_clear (Batch *batch)
{
  g_strfreev (batch->inputs);
  g_free (batch->folder);
  g_clear_pointer (&batch->engine, nd_engine_free);
  g_clear_pointer (&batch->outputs, g_ptr_array_unref);
  nd_report_clear (&batch->report);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Batch, batch_clear)

/* FOLDER/NAME.tif, and NAME-2.tif for a second input of that name. */
static char *
name_output (const Batch *batch, const char *input)
{
  g_autofree char *stem = g_path_get_basename (input);
  char *dot = strrchr (stem, '.');

  if (dot && dot != stem)
    *dot = '\0';
  for (int copy = 1;; copy++)
    {
      g_autofree char *suffix = copy > 1 ? g_strdup_printf ("-%d", copy) : g_strdup ("");
      g_autofree char *base =
          g_strconcat (stem, suffix, ".", nd_format_get_ending (batch->format), NULL);
      g_autofree char *path = g_build_filename (batch->folder, base, NULL);

      if (!g_ptr_array_find_with_equal_func (batch->outputs, path, (GEqualFunc) nd_same_file, NULL))
        return g_steal_pointer (&path);
    }
}

static gboolean
may_write (const Batch *batch, const char *path, GError **error)
{
  for (char **input = batch->inputs; *input; input++)
    if (nd_same_file (*input, path))
      {
        g_set_error (error, ND_ERROR, ND_ERROR_OUTPUT,
                     _ ("%s is one of the inputs. Choose another folder."), path);
        return FALSE;
      }

  g_autofree char *provenance = nd_read_provenance (path);
  if (provenance || batch->overwrite || !g_file_test (path, G_FILE_TEST_EXISTS))
    return TRUE;

  g_set_error (error, ND_ERROR, ND_ERROR_OUTPUT,
               _ ("%s was written by another program. Set overwrite to replace it."), path);
  return FALSE;
}

static gboolean
develop_file (Batch *batch, const char *input, GError **error)
{
  g_autofree char *output = name_output (batch, input);
  g_autoptr (NdSource) source =
      may_write (batch, output, error) ? nd_source_read (input, NULL, error) : NULL;
  NdRequest request;

  if (!source || !nd_arguments_read (batch->config, source->kind, batch->format, &request, error)
      || (batch->format != ND_FORMAT_DNG && batch->format != ND_FORMAT_FITS
          && !nd_source_turn_upright (source, &request.settings.sensor, error)))
    return FALSE;

  g_autoptr (NdRecipe) recipe = nd_request_analyse (&request, source->mosaic, error);
  const NdMonitor monitor = nd_progress_monitor (&batch->progress);
  const NdWriteOptions options = { .threads = request.settings.threads };
  if (!recipe
      || !nd_write (output, batch->format, batch->engine, recipe, source, &options, &monitor,
                    error))
    return FALSE;

  nd_report_record (&batch->report, source, batch->engine, recipe);
  g_ptr_array_add (batch->outputs, g_steal_pointer (&output));
  return TRUE;
}

/* Finds what would fail for every file alike. */
static gboolean
prepare (Batch *batch, GError **error)
{
  NdRequest request;

  if (!batch->inputs || !batch->inputs[0] || !batch->folder || !*batch->folder)
    {
      g_set_error_literal (error, ND_ERROR, ND_ERROR_SETTINGS,
                           _ ("Give at least one input, and the output folder."));
      return FALSE;
    }
  if (!nd_arguments_read (batch->config, ND_SOURCE_PICTURE, batch->format, &request, error)
      || !nd_format_check (batch->format, request.settings.develop.depth, error))
    return FALSE;
  if (g_mkdir_with_parents (batch->folder, 0777) != 0)
    {
      g_set_error (error, ND_ERROR, ND_ERROR_OUTPUT, "%s: %s", batch->folder, g_strerror (errno));
      return FALSE;
    }

  batch->engine = nd_engine_new (&request.engine, error);
  return batch->engine != NULL;
}

/* One bad file does not stop the rest. The error has a line for each. */
static gboolean
develop_all (Batch *batch, GError **error)
{
  g_autoptr (GString) failures = g_string_new (NULL);

  batch->progress.count = (int) g_strv_length (batch->inputs);
  gimp_progress_init_printf (_ ("Developing on %s"), nd_engine_get_device_name (batch->engine));
  for (char **input = batch->inputs; *input; input++, batch->progress.index++)
    {
      g_autoptr (GError) failure = NULL;

      if (develop_file (batch, *input, &failure))
        continue;
      g_string_append_printf (failures, "%s%s: %s", failures->len ? "\n" : "", *input,
                              failure->message);
      if (g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_NO_SPACE))
        break;
    }

  if (failures->len)
    g_set_error_literal (error, ND_ERROR, ND_ERROR_INPUT, failures->str);
  return !failures->len;
}

static GimpValueArray *
run_files (GimpProcedure *procedure, GimpProcedureConfig *config, gpointer data)
{
  GError *error = NULL;
  g_auto (Batch) batch = {
    .config = config,
    .format = gimp_procedure_config_get_choice_id (config, "format"),
    .outputs = g_ptr_array_new_null_terminated (1, g_free, TRUE),
  };

  g_object_get (config, "inputs", &batch.inputs, "output", &batch.folder, "overwrite",
                &batch.overwrite, NULL);
  if (!prepare (&batch, &error) || !develop_all (&batch, &error))
    return nd_return_error (procedure, error);

  GimpValueArray *values = gimp_procedure_new_return_values (procedure, GIMP_PDB_SUCCESS, NULL);
  g_value_set_boxed (gimp_value_array_index (values, 1), batch.outputs->pdata);
  nd_report_return (&batch.report, values);
  return values;
}

GimpProcedure *
nd_files_procedure_new (GimpPlugIn *plug_in, const char *name)
{
  GimpProcedure *procedure =
      gimp_procedure_new (plug_in, name, GIMP_PDB_PROC_TYPE_PLUGIN, run_files, NULL, NULL);
  GimpChoice *formats = gimp_choice_new ();
  NdFormat format = ND_FORMAT_TIFF;

  for (const char *const *ending =
           (const char *const[]) { "tif", "png", "jpg", "dng", "fits", NULL };
       *ending; ending++)
    if (nd_format_from_name (*ending, &format))
      gimp_choice_add (formats, *ending, format, *ending, NULL);

  gimp_procedure_set_documentation (
      procedure, _ ("Develop many mosaic files into a folder"),
      _ ("Starts the device only once, and opens no image. If a file fails, the others are still "
         "done, and the call then fails with a line for each."),
      NULL);
  gimp_procedure_add_string_array_argument (procedure, "inputs", _ ("Inputs"),
                                            _ ("The paths of the files to develop"),
                                            G_PARAM_READWRITE);
  gimp_procedure_add_string_argument (procedure, "output", _ ("Output"),
                                      _ ("The path of the folder for the results"), NULL,
                                      G_PARAM_READWRITE);
  gimp_procedure_add_choice_argument (procedure, "format", _ ("Format"), _ ("The results' format"),
                                      formats, "tif", G_PARAM_READWRITE);
  gimp_procedure_add_boolean_argument (procedure, "overwrite", _ ("Overwrite"),
                                       _ ("Replaces files that another program wrote"), FALSE,
                                       G_PARAM_READWRITE);
  nd_arguments_add (procedure, TRUE);
  gimp_procedure_add_string_array_return_value (
      procedure, "outputs", _ ("Outputs"), _ ("The paths of the results, in the inputs' order"),
      G_PARAM_READWRITE);
  nd_report_add (procedure);
  return procedure;
}
