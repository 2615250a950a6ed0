/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What a procedure tells its caller. */

#pragma once

#include "io/io.h"

#include <libgimp/gimp.h>

/* The return values "device", "model" and "notes". */
void nd_report_add (GimpProcedure *procedure);

typedef struct
{
  char *device, *model;
  GPtrArray *notes;
} NdReport;

/* Takes note of one finished render. */
void nd_report_record (NdReport *report, const GPtrArray *notes, NdEngine *engine,
                       const char *model);
/* Sets the last three of the values. */
void nd_report_return (NdReport *report, GimpValueArray *values);
void nd_report_clear (NdReport *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (NdReport, nd_report_clear)

/* Takes the error, and tells a wrong call from a failure and from a cancel. */
GimpValueArray *nd_return_error (GimpProcedure *procedure, GError *error);
