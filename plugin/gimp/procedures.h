/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The plug-in's procedures. */

#pragma once

#include <libgimp/gimp.h>

#define ND_FILTER_PROCEDURE "plug-in-neural-demosaic"
/* An image has this parasite while a loader runs the filter on it. */
#define ND_OPENING_PARASITE "neural-demosaic-opening"

GimpProcedure *nd_batch_procedure_new (GimpPlugIn *plug_in, const char *name);
GimpProcedure *nd_filter_procedure_new (GimpPlugIn *plug_in, const char *name);
GimpProcedure *nd_files_procedure_new (GimpPlugIn *plug_in, const char *name);
GimpProcedure *nd_raw_procedure_new (GimpPlugIn *plug_in, const char *name);
GimpProcedure *nd_fits_procedure_new (GimpPlugIn *plug_in, const char *name);
