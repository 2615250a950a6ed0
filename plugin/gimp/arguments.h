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

/* From each argument that says something to its text. Both are owned. */
GHashTable *nd_arguments_get_texts (GimpProcedureConfig *config);
gboolean nd_arguments_read_texts (GHashTable *texts, NdRequest *request, GError **error);

/* The rest are for the filter's config. Without `texts`, it gets the factory's defaults. */
void nd_arguments_set_texts (GimpProcedureConfig *config, GHashTable *texts);
/* What the user has saved with Save Settings, or else the factory's defaults. */
void nd_arguments_load_defaults (GimpProcedureConfig *config);
/* Whether GIMP has taken the last values from this image. */
gboolean nd_arguments_are_of (GimpProcedureConfig *config, GimpImage *image);
/* Resets those that describe these NdField bits of a sensor. */
void nd_arguments_yield (GimpProcedureConfig *config, guint fields);
