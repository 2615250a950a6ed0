/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What a procedure tells its caller. */

#include "plugin/gimp/report.h"

#include "base/i18n.h"

void
nd_report_add (GimpProcedure *procedure)
{
  gimp_procedure_add_string_return_value (procedure, "device", _ ("Device"),
                                          _ ("The device that did the work, such as cpu or cuda:0"),
                                          NULL, G_PARAM_READWRITE);
  gimp_procedure_add_string_return_value (procedure, "model", _ ("Model"),
                                          _ ("The model that was used"), NULL, G_PARAM_READWRITE);
  gimp_procedure_add_string_array_return_value (procedure, "notes", _ ("Notes"),
                                                _ ("Remarks, such as a guess that may be wrong"),
                                                G_PARAM_READWRITE);
}

static void
add_note (NdReport *report, const char *note)
{
  if (note && !g_ptr_array_find_with_equal_func (report->notes, note, g_str_equal, NULL))
    g_ptr_array_add (report->notes, g_strdup (note));
}

void
nd_report_record (NdReport *report, const GPtrArray *notes, NdEngine *engine, const char *model)
{
  if (!report->notes)
    report->notes = g_ptr_array_new_null_terminated (1, g_free, TRUE);

  g_free (report->device);
  g_free (report->model);
  report->device = g_strdup (nd_engine_get_device (engine));
  report->model = g_strdup (model);

  for (guint i = 0; i < notes->len; i++)
    add_note (report, notes->pdata[i]);
  add_note (report, nd_engine_get_fallback_reason (engine));
}

void
nd_report_return (NdReport *report, GimpValueArray *values)
{
  const int first = gimp_value_array_length (values) - 3;

  g_value_set_string (gimp_value_array_index (values, first), report->device);
  g_value_set_string (gimp_value_array_index (values, first + 1), report->model);
  g_value_set_boxed (gimp_value_array_index (values, first + 2),
                     report->notes ? report->notes->pdata : NULL);
}

void
nd_report_clear (NdReport *report)
{
  g_free (report->device);
  g_free (report->model);
  g_clear_pointer (&report->notes, g_ptr_array_unref);
}

GimpValueArray *
nd_return_error (GimpProcedure *procedure, GError *error)
{
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    {
      g_error_free (error);
      return gimp_procedure_new_return_values (procedure, GIMP_PDB_CANCEL, NULL);
    }

  const gboolean calling = g_error_matches (error, ND_ERROR, ND_ERROR_SETTINGS);
  return gimp_procedure_new_return_values (
      procedure, calling ? GIMP_PDB_CALLING_ERROR : GIMP_PDB_EXECUTION_ERROR, error);
}
