/* SPDX-License-Identifier: GPL-3.0-or-later */
/* The rows of the table of settings, with what only the library sees of them. */

#pragma once

#include "neural-demosaic.h"

typedef struct
{
  NdSettingInfo info;

  /* Where the value lies in NdSettings: `count` doubles, an int, or an interned string or NULL. */
  gsize offset;
  /* Numbers that have words too need an int, for the word's index. One past the last word, it means
   * that the numbers count. */
  gsize mode;
  const char *example;  /* what a wrong text is told to look like, if not the syntax */
  gboolean one_for_all; /* one number may stand for all */
  double free_up_to;    /* changes between 0 and this invalidate nothing */

  /* Each may be NULL. `parse` and `format` are tried first, and give FALSE or NULL to pass. */
  gboolean (*parse) (NdSettings *settings, const char *text);
  char *(*format) (const NdSettings *settings);
  gboolean (*check) (const NdSettings *settings, GError **error);
} NdSettingRow;

/* NULL past the last. */
static inline const NdSettingRow *
nd_setting_row (guint index)
{
  return (const NdSettingRow *) nd_setting_at (index);
}

/* The index of the word that a setting has, which may be past the last; or -1 if it has none. */
int nd_setting_get_word (const NdSettingRow *row, const NdSettings *settings);

/* See special.c. */
gboolean nd_parse_pattern (NdSettings *settings, const char *text);
char *nd_format_pattern (const NdSettings *settings);
gboolean nd_parse_wb_temperature (NdSettings *settings, const char *text);
char *nd_format_temperature (const NdSettings *settings);
gboolean nd_parse_fringes (NdSettings *settings, const char *text);
char *nd_format_fringes (const NdSettings *settings);
gboolean nd_check_fringes (const NdSettings *settings, GError **error);
gboolean nd_check_pattern (const NdSettings *settings, GError **error);
gboolean nd_check_levels (const NdSettings *settings, GError **error);
gboolean nd_check_as_shot (const NdSettings *settings, GError **error);
gboolean nd_check_matrix (const NdSettings *settings, GError **error);
gboolean nd_check_balance (const NdSettings *settings, GError **error);
