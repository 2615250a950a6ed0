/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Develops many files in one call, so that the device is started only once. */

#include "plugin/gimp/procedures.h"

#include "base/error.h"
#include "base/i18n.h"
#include "develop/run.h"
#include "plugin/gimp/arguments.h"
#include "plugin/gimp/report.h"
#include "plugin/gimp/result.h"

typedef struct
{
  NdProgress progress; /* first, as the monitor's data is also take_engine ()'s */
  NdRequest request;
  NdRun *run;
  NdEngine *engine;
  GPtrArray *outputs;
  NdReport report;
} Batch;

static void
batch_clear (Batch *batch)
{
  g_clear_pointer (&batch->run, nd_run_free);
  g_clear_pointer (&batch->engine, nd_engine_free);
  g_clear_pointer (&batch->outputs, g_ptr_array_unref);
  nd_report_clear (&batch->report);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Batch, batch_clear)

/* Finds what would fail for every file alike. */
static gboolean
prepare (Batch *batch, GimpProcedureConfig *config, GError **error)
{
  NdRequest *request = &batch->request;
  g_auto (GStrv) inputs = NULL;
  g_autofree char *folder = NULL;

  if (!nd_arguments_read (config, request, error))
    return FALSE;
  g_object_get (config, "inputs", &inputs, "output", &folder, "overwrite", &request->overwrite,
                NULL);
  if (!inputs || !inputs[0] || !folder || !*folder)
    return nd_usage_error (error, _ ("Give at least one input, and the output folder."));
  for (char **input = inputs; *input; input++)
    if (nd_is_pipe (*input))
      return nd_usage_error (error, _ ("%s is a pipe, which only the command reads."), *input);

  request->output = g_intern_string (folder);
  request->format = gimp_procedure_config_get_choice_id (config, "format");
  request->has_format = TRUE;
  if (nd_request_check (request, ND_SOURCE_PICTURE, error))
    batch->run = nd_run_new (request, (const char **) inputs, NULL, NULL, error);
  batch->engine = batch->run ? nd_engine_new (&request->engine, error) : NULL;
  return batch->engine != NULL;
}

static NdEngine *
take_engine (gpointer batch, gboolean *contended)
{
  return ((Batch *) batch)->engine;
}

/* One bad file does not stop the rest. The error has a line for each. */
static gboolean
develop_all (Batch *batch, GError **error)
{
  const NdWorker worker = { take_engine, nd_progress_monitor (&batch->progress) };
  g_autoptr (GString) failures = g_string_new (NULL);

  batch->progress.count = (int) batch->run->inputs->items->len;
  gimp_progress_init_printf (_ ("Developing on %s"), nd_engine_get_device_name (batch->engine));
  for (; batch->progress.index < batch->progress.count; batch->progress.index++)
    {
      g_autoptr (NdItem) item = nd_run_next (batch->run, NULL);
      g_autofree char *name = nd_item_get_name (item);

      if (!item->error && nd_run_develop (batch->run, item, &worker, NULL))
        {
          nd_report_record (&batch->report, item->notes, batch->engine, item->model);
          g_ptr_array_add (batch->outputs, g_steal_pointer (&item->output));
          continue;
        }
      g_string_append_printf (failures, "%s%s: %s", failures->len ? "\n" : "", name,
                              item->error->message);
      if (g_error_matches (item->error, G_IO_ERROR, G_IO_ERROR_NO_SPACE))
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
  g_auto (Batch) batch = { .outputs = g_ptr_array_new_null_terminated (1, g_free, TRUE) };

  if (!prepare (&batch, config, &error) || !develop_all (&batch, &error))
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

  for (NdFormat format = 0; format < ND_N_FORMATS; format++)
    gimp_choice_add (formats, nd_format_get_ending (format), format, nd_format_get_ending (format),
                     NULL);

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
  nd_arguments_add_later (procedure, TRUE);
  gimp_procedure_add_string_array_return_value (
      procedure, "outputs", _ ("Outputs"), _ ("The paths of the results, in the inputs' order"),
      G_PARAM_READWRITE);
  nd_report_add (procedure);
  return procedure;
}
