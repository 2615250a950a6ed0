/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The arguments that all the procedures share. They drive the dialog, scripts and saved settings.
 */

#pragma once

#include "plugin/gimp/target.h"
#include "ui/request.h"

/* With `by_kind`, the default strength depends on the kind of file. */
void nd_arguments_add (GimpProcedure *procedure, gboolean by_kind);

/* For a file that is to be written. It leaves the request's `format` empty. */
gboolean nd_arguments_read (GimpProcedureConfig *config, NdSourceKind kind, NdFormat format,
                            NdRequest *request, GError **error);
/* For a layer of `image`, which is NULL if it is yet to be made. */
gboolean nd_arguments_read_for_layer (GimpProcedureConfig *config, GimpImage *image,
                                      const NdSource *source, NdRequest *request, NdTarget *target,
                                      GError **error);

/* Last values that come from another image give way to what this one's file has recorded. */
void nd_arguments_yield (GimpProcedureConfig *config, GimpImage *image, const NdSensor *recorded);
