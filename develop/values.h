/* SPDX-License-Identifier: GPL-3.0-or-later */
/* Settings as text, the same for every front end and in every locale. */

#pragma once

#include "neural-demosaic.h"

G_BEGIN_DECLS

/* NULL-terminated, and indexed by the enum. */
extern const char *const nd_pattern_names[];
extern const char *const nd_encoding_names[];
extern const char *const nd_look_names[];
extern const char *const nd_space_names[];
extern const char *const nd_depth_names[];
extern const char *const nd_origin_names[];

/* The index of `text` in `names`, whatever its case, or -1. */
int nd_find_name (const char *const *names, const char *text);

/* Reads finite numbers that commas, or else spaces, set apart. Returns how many, or -1 if the text
 * is no such list or has more than `most`. */
int nd_parse_numbers (const char *text, double *values, int most);
/* "N,N,N", with just the digits that nd_parse_numbers () needs to give the same values. */
char *nd_format_numbers (const double *values, int count);

/* Sets one setting from text. The names are the command's flags:
 *
 *   pattern    auto|RGGB|GRBG|GBRG|BGGR     strength, grain, exposure   N
 *   black      auto|N|N,N,N,N               look    none|standard
 *   white      auto|N                       space   see nd_space_names
 *   encoding   auto|linear|srgb             depth   16|8|float
 *   matrix     auto|nine numbers            wb      camera|auto|R,G,B
 *   noise      auto|SHOT,READ               repair-hot-pixels, repair-highlights   yes|no
 *   as-shot    auto|R,G,B  (NdSensor.wb)
 *   baseline   auto|N
 *
 * In the left column an empty text means auto, which clears the field's bit in `known`. The error
 * is ND_ERROR_SETTINGS, starts with the name, and leaves the settings unchanged. Ranges are left to
 * nd_settings_check (). */
gboolean nd_settings_parse (NdSettings *settings, const char *name, const char *text,
                            GError **error);
/* The text that nd_settings_parse () takes for that setting's value. */
char *nd_settings_format (const NdSettings *settings, const char *name);

/* All settings as "name=text name=text ...", in ASCII. */
char *nd_settings_to_string (const NdSettings *settings);
/* Sets those that such a line names. Names that it does not know are skipped. */
gboolean nd_settings_from_string (NdSettings *settings, const char *line, GError **error);

G_END_DECLS
