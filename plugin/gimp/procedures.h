/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The plug-in's procedures. */

#pragma once

#include <libgimp/gimp.h>

GimpProcedure *nd_filter_procedure_new (GimpPlugIn *plug_in, const char *name);
GimpProcedure *nd_files_procedure_new (GimpPlugIn *plug_in, const char *name);
GimpProcedure *nd_raw_procedure_new (GimpPlugIn *plug_in, const char *name);
GimpProcedure *nd_fits_procedure_new (GimpPlugIn *plug_in, const char *name);
