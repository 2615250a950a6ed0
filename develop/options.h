/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What a request can be told by name: the library's settings, then options about files and engines.
 * The command's flags and GIMP's arguments are made from this list. */

#pragma once

#include "develop/request.h"

typedef struct
{
  NdSettingInfo info; /* its `redo` is not 0 if the result depends on it */
  gsize offset;       /* in NdRequest: of a string for ND_SETTING_TEXT, else of an int */
  gboolean for_files; /* it means nothing for a layer */
  const char *const *(*list) (void); /* its usual values, or NULL */
  gboolean for_batch;                /* it means nothing for a file that is opened, either */
} NdOption;

/* The options alone. NULL past the last. */
const NdOption *nd_option_at (guint index);
/* The option of an entry in nd_options_list (), or NULL if that is a setting. */
const NdOption *nd_option_of (const NdSettingInfo *info);

/* Of NdSettingInfo *: all that users may set. Those for files are left out without `files`. */
GPtrArray *nd_options_list (gboolean files);
/* How its value is written, such as "auto|yes|no" or "0..200". */
char *nd_option_get_syntax (const NdSettingInfo *info);
