/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the command line asks for, checked. */

#pragma once

#include "io/dump/dump.h"

#define ND_STANDARD_STREAM "-"

typedef struct
{
  GHashTable *flags; /* see nd_flags_parse (); it owns the constant strings below */
  GStrv arguments;

  NdSensor sensor; /* from the flags, over the camera file */
  NdDumpLayout layout;
  const char *camera_file; /* NULL if --camera names none */
  const char *same_as, *dark, *flat, *flat_dark;
  double kelvin, tint; /* of --wb; 0 kelvin if it is no temperature */

  const char *output; /* NULL writes beside each input */
  const char *suffix;
  gboolean to_file;   /* `output` is no folder */
  gboolean to_stdout; /* without a format, bare RGB frames */
  gboolean has_format;
  NdFormat format;
  int quality;
  int keep_flux; /* negative for auto */
  gboolean overwrite, json;

  GStrv devices;
  NdEngineOptions engine; /* without the device */
} NdOptions;

/* Errors are ND_ERROR_SETTINGS, except for a camera file of a later release. */
NdOptions *nd_options_new (char **argv, GError **error);
void nd_options_free (NdOptions *options);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdOptions, nd_options_free)

gboolean nd_options_has (const NdOptions *options, const char *flag);
/* Leaves `count` as it is without the flag. */
gboolean nd_options_read_count (const NdOptions *options, const char *flag, int low, int high,
                                int *count, GError **error);
NdFormat nd_options_get_format (const NdOptions *options, NdSourceKind kind);
gboolean nd_options_keep_flux (const NdOptions *options, NdSourceKind kind);
/* The defaults for that kind of input, with the flags over them. */
gboolean nd_options_get_settings (const NdOptions *options, NdSourceKind kind, NdSettings *settings,
                                  GError **error);
