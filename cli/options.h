/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the command line asks for, checked. */

#pragma once

#include "develop/request.h"

typedef struct
{
  GHashTable *flags; /* see nd_flags_parse () */
  GStrv arguments;
  NdRequest request;
  GStrv devices;
  gboolean json;
} NdOptions;

/* Errors are ND_ERROR_SETTINGS, except for a camera file of a later release. */
NdOptions *nd_options_new (char **argv, GError **error);
void nd_options_free (NdOptions *options);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdOptions, nd_options_free)

gboolean nd_options_has (const NdOptions *options, const char *flag);
/* Leaves `count` as it is without the flag. */
gboolean nd_options_read_count (const NdOptions *options, const char *flag, int low, int high,
                                int *count, GError **error);
