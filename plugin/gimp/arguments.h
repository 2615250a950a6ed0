/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The arguments that all the procedures share. They drive the dialog, scripts and saved settings.
 */

#pragma once

#include "develop/request.h"
#include "plugin/gimp/target.h"

/* Adds those of the first release. `files` is for a procedure that reads files. */
void nd_arguments_add (GimpProcedure *procedure, gboolean files);
/* Adds the rest, which go after all of a procedure's own. */
void nd_arguments_add_later (GimpProcedure *procedure, gboolean files);

gboolean nd_arguments_read (GimpProcedureConfig *config, NdRequest *request, GError **error);

/* Last values that come from another image give way to what this one's file has recorded. */
void nd_arguments_yield (GimpProcedureConfig *config, GimpImage *image, const NdSensor *recorded);
