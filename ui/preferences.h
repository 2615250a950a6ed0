/* SPDX-License-Identifier: GPL-3.0-or-later */
/* What the windows remember that is no setting of a picture. */

#pragma once

#include <glib.h>

/* Not empty if File > Open is to skip the dialog. */
#define ND_PREFERENCE_SKIP "skip-dialog"

char *nd_preference_get (const char *key, const char *otherwise);
void nd_preference_set (const char *key, const char *value);
